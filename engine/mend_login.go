package engine

import (
	"context"
	"strings"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/words"
)

// mendLoginCheck looks for the login's check under other words or behind a notice, after a sign-in that the site seems to have taken.
// If it finds either and may not mend it, it returns drift, which is not held against the account.
func (p *pass) mendLoginCheck(ctx context.Context) (mended bool, drift error) {
	if p.attended() || p.asksForPassword(ctx) {
		return false, nil
	}
	login := p.recipe.Login
	// A page that cannot be read offers nothing, and the sign-in's own failure stands.
	all, _ := observe.AllText(ctx, p.page)
	text, _ := observe.Text(ctx, p.page)
	phrases, _ := observe.Phrases(ctx, p.page)
	listing, _ := observe.Controls(ctx, p.page, "")
	now, likeness := p.rewording(login.Check, append(phrases, strings.Split(all, "\n")...), func(string) bool { return true })
	switch notice := match.PastNotice(text, listing, false); {
	case likeness == words.Reworded:
		drift = flow.Errorf(flow.CodeDrift, "the text did not appear. The page has %s.", now.Quoted())
	case notice.Confidence > 0 && len(text) <= maxNotice && !p.session.passedNotice:
		drift = flow.Errorf(flow.CodeDrift, "the text did not appear. The page is a notice, with the %s.", match.Describe(notice.Control))
	default:
		return false, nil
	}
	if p.session.drifted = true; !p.mayMend(ctx, drift) {
		return false, drift
	}
	if likeness != words.Reworded {
		p.session.passedNotice = true
		return p.passNotice(ctx, goal{phase: flow.PhaseLogin}) && !p.mender.unproved, drift
	}
	number := len(login.Steps) + 1
	p.addMend(mend{Mend: flow.Mend{
		Kind: flow.MendAnchor, Phase: flow.PhaseLogin, Step: number, Was: number, Before: "check: " + login.Check.Quoted(), After: "check: " + now.Quoted(),
		Evidence: "The site no longer asks for the password, and " + now.Quoted() + " rewords " + login.Check.Quoted() + ".",
	}, confidence: match.Sure})
	login.Check = now
	return true, nil
}
