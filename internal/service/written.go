package service

import (
	"context"
	"reflect"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/store"
)

// keepWritten stores what a model wrote for the version that a run made. A run that
// learns the same version with no model leaves that as it is: the steps are still a model's.
func (c *Claim) keepWritten(ctx context.Context, tx *store.Store, f store.Flow, o Outcome) error {
	if c.Flow == nil {
		return tx.InheritWritten(ctx, f.ID, o.Version.Digest(), c.Version.Digest())
	} else if o.Written == "" {
		return nil
	}
	written, err := flow.Parse([]byte(o.Written))
	if err != nil {
		return err
	}
	return tx.SetWritten(ctx, f.ID, flow.Written{Source: o.Written, Parts: writtenParts(c.Flow, written), Version: o.Version.Digest()}, written.Fingerprint())
}

func writtenParts(authored, written *flow.Flow) []string {
	before, _ := flowfile.Parse([]byte(authored.Source())) // both parsed before
	after, _ := flowfile.Parse([]byte(written.Source()))
	parts := []string{}
	if before.Recipe.Login == nil && after.Recipe.Login != nil {
		parts = append(parts, "login")
	}
	if authored.NeedsSteps() {
		parts = append(parts, "steps")
	}
	if !reflect.DeepEqual(before.Recipe.Extract, after.Recipe.Extract) {
		parts = append(parts, "extract")
	}
	if len(after.Recipe.Ignore) > len(before.Recipe.Ignore) {
		parts = append(parts, "ignore")
	}
	if len(after.Recipe.Writes) > len(before.Recipe.Writes) {
		parts = append(parts, "writes")
	}
	return parts
}

// WrittenFile returns the flow file that a model wrote for a version.
func (s *Service) WrittenFile(ctx context.Context, name, digest string) (Attachment, error) {
	f, err := s.flow(ctx, name)
	if err != nil {
		return Attachment{}, err
	}
	if _, err := version(ctx, s.store, f, digest); err != nil {
		return Attachment{}, err
	}
	written, err := s.store.Written(ctx, f.ID, digest)
	if err != nil {
		return Attachment{}, err
	} else if written == nil {
		return Attachment{}, flow.Errorf(flow.CodeNotFound, "no model wrote any of version %s: it was learned from the flow's own file.", flow.ShortDigest(digest))
	}
	return attachment(name+".yaml", "application/yaml", []byte(written.Source)), nil
}
