package runner

import (
	"context"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
)

// OpenBrowser starts a live browser for the service.
func OpenBrowser(ctx context.Context, e *engine.Engine, req flow.BrowserRequest, secrets map[string]service.Secret, journal *service.BrowserJournal) (service.LiveBrowser, error) {
	in := engine.Input{Secrets: map[string]engine.Secret{}, Journal: journal}
	for name, secret := range secrets {
		in.Secrets[name] = engine.Secret(secret)
	}
	b, err := e.Open(ctx, req, in)
	if err != nil {
		return nil, err
	}
	return liveBrowser{b}, nil
}

// liveBrowser has the engine's methods, and translates those that use the engine's own types.
type liveBrowser struct{ *engine.Browser }

func (b liveBrowser) Draft(ctx context.Context, req flow.DraftRequest) (*flow.Flow, map[string]service.Secret, error) {
	draft, err := b.Browser.Draft(ctx, req)
	secrets := map[string]service.Secret{}
	for name, secret := range draft.Secrets {
		secrets[name] = service.Secret(secret)
	}
	return draft.Flow, secrets, err
}
