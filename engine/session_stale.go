package engine

import (
	"context"
	"net/http"
	"slices"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// A page may draw "Sign out" from what the browser has stored, and fill in whatever the site gives a stranger.
// To find that out, learning loads it once with the saved state, while the gate keeps the cookies and tokens back.

// learnStale notes in the first pass's recipe whether its check would outlive a session.
func (e *Engine) learnStale(ctx context.Context, first *pass) error {
	r, saved := first.recipe, first.session.current
	if r.Login == nil || saved == nil || r.NoReuse() != "" {
		return nil
	}
	if len(saved.Browser.Origins) == 0 && !slices.ContainsFunc(saved.Browser.Cookies, func(c browser.Cookie) bool { return !c.HTTPOnly }) {
		return nil // the page has nothing to draw it from
	}
	// A refresh would use up the token that is saved.
	blind := r.Clone()
	blind.Ignore, blind.Login.Refresh = append(blind.Ignore, r.Login.Refresh...), nil
	p, err := e.newPass(flow.KindDryRun, blind, Input{Params: first.in.Params, Secrets: first.in.Secrets, AsOf: first.in.AsOf, Logger: first.in.Logger, Traffic: first.in.Traffic})
	if err != nil {
		return err
	}
	p.session.current, p.session.resumed, p.session.stranger, p.session.refreshes = saved, true, true, r.Login.Refresh
	r.Login.Seen.Stale = p.run(ctx) == nil
	return nil
}

// passForMember fails unless the page shows the check, with nothing refused.
func (p *pass) passForMember(ctx context.Context) error {
	address, want := p.probePage()
	if err := p.loadAfresh(ctx, address); err != nil {
		return err
	}
	sight, err := p.settledSight(ctx)
	denied := slices.ContainsFunc(p.page.Failed(), func(e browser.Exchange) bool {
		return e.Gate == "" && (e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden) || recipe.MatchAny(p.session.refreshes, e.Method, e.URL)
	})
	if err == nil && (denied || sight < min(want, recipe.Visible)) {
		return flow.Errorf(flow.CodeAuthFailed, "the page tells a stranger from a member.")
	}
	return err
}

// prepareRequest adds the flow's credentials. A stranger's request first loses all that stands for the session.
func (p *pass) prepareRequest(r *http.Request) {
	if p.session.stranger {
		for name, values := range r.Header {
			if name == "Cookie" || name == "Authorization" || name != "Referer" && p.redactor.Text(values[0]) != values[0] {
				r.Header.Del(name)
			}
		}
	}
	p.addCredentials(r)
}
