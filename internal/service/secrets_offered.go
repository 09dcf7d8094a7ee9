package service

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/store"
)

// offerSecrets adds those that a model may choose from to write the flow's login. One that
// cannot be read is left out with a note, since the login may have no need of it.
func (s *Service) offerSecrets(ctx context.Context, tx *store.Store, r store.Run, w Work) error {
	if w.Flow == nil {
		return nil
	} else if file, _ := flowfile.Parse([]byte(w.Flow.Source())); file.Explore == nil || !file.Explore.SignsIn { // it parsed before
		return nil
	}
	infos, err := s.secretsIn(ctx, tx)
	if err != nil {
		return err
	}
	for _, info := range infos {
		if !recipe.FitsAnyOrigin(info.Origins, w.Flow.SignsInTo()) || len(info.Flows) > 0 && !slices.Contains(info.Flows, r.Flow) {
			continue
		}
		opened, err := s.openSecrets(ctx, tx, r.Flow, []string{info.Name})
		if err == nil {
			err = s.readMapped(ctx, opened)
		}
		if err == nil {
			maps.Copy(w.Secrets, opened)
		} else if _, unreadable := errors.AsType[*flow.Error](err); unreadable {
			err = note(ctx, tx, r, "The secret "+info.Name+" could not be read, so the model cannot sign in with it.")
		}
		if err != nil {
			return err
		}
	}
	return checkRefusals(ctx, tx, w.Secrets)
}

// checkRefusals keeps a model from trying secrets that a site has refused. The engine
// cannot know of that, since the account follows from the login that is yet to be written.
func checkRefusals(ctx context.Context, tx *store.Store, offered map[string]Secret) error {
	accounts, err := tx.SiteAccounts(ctx, "")
	withheld := func(name string) bool { _, ok := offered[name]; return !ok }
	for _, a := range accounts {
		if a.Refusal != nil && len(a.Secrets) > 0 && !slices.ContainsFunc(a.Secrets, withheld) {
			return flow.Errorf(flow.CodeAuthFailed, "nothing was tried, since that could lock the account: an earlier sign-in failed (%s). "+
				"Set one of its secrets anew, or run `rote site-account clear %s`.", clause(*a.Refusal), flow.ShortDigest(a.ID))
		}
	}
	return err
}
