package engine

import (
	"context"
	"errors"
	"sync"

	"github.com/pquerna/otp"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// session is a pass's standing with the site.
type session struct {
	// way and secrets are digests of how the flow signs in, and with what.
	way, secrets string
	seeds        map[string]*otp.Key
	imported     *savedSession

	// current is the session that the browser was given or has begun. It is nil before the first.
	current *savedSession
	// resumed is true if another pass began it, and silent if the site began it without being given a password.
	resumed, silent bool
	// stranger is true in the pass that keeps the session from the site, and refreshes are the requests that it blocks.
	stranger  bool
	refreshes []recipe.Rule
	// ended is true once it is known to have.
	ended bool
	// drifted is true if the site took the sign-in and then showed something else than was learned. PassedNotice is true once a mend has gone past that.
	drifted, passedNotice bool
	// used is true once the browser context has loaded a page.
	used bool
	// loginFloor and firstFloor are how the sign-in page and the flow's first page have the check for a user who is signed out.
	loginFloor, firstFloor recipe.Sight

	// codes are those of the sign-in under way, by reference. Asked is true once a person has supplied one.
	codes map[string]oneTimeCode
	asked bool
	// typed are the secrets and codes that went into the document numbered typedIn.
	typed   []string
	typedIn int
	// fetched has as keys the origins that learning saw pages ask for data.
	fetched sync.Map
}

// maxAdoptions bounds how often a pass goes on with a session that another has saved meanwhile.
const maxAdoptions = 3

// walk does the flow's work signed in. If the session turns out to have ended, it
// signs in again once and starts over, unless a write has been released.
func (p *pass) walk(ctx context.Context) error {
	if p.recipe.Login == nil {
		return p.work(ctx)
	}
	s := &p.session
	if s.stranger {
		return p.passForMember(ctx)
	}
	if err := p.beginSession(ctx); err != nil {
		return err
	}
	for round, renewed := 0, false; ; round++ {
		p.log.tentative = true
		err := p.testResumed(ctx)
		if err == nil {
			err = p.work(ctx)
		}
		// Learning takes its steps once, but its proof may find that the first pass's session does not carry over.
		again := err != nil && (p.kind != flow.KindLearn || s.ended) && !renewed && p.mayRenew(ctx, err)
		if p.log.decide(!again); !again {
			return err
		}
		p.log.note("The session has ended.")
		if err := p.obtainSession(ctx, round < maxAdoptions); err != nil {
			return err
		}
		renewed = !s.resumed && (!s.silent || len(p.recipe.Login.Steps) == 0)
	}
}

// beginSession signs in, unless the browser was opened with a session.
func (p *pass) beginSession(ctx context.Context) error {
	s := &p.session
	if s.resumed {
		s.used = true
		if !s.current.Since.IsZero() {
			p.log.note("Going on with the saved session.")
		}
		return nil
	}
	if p.kind == flow.KindLearn && p.in.proves == nil {
		if err := p.lookSignedOut(ctx); err != nil {
			return err
		}
	}
	return p.obtainSession(ctx, true)
}

// mayRenew reports whether err came of a session that has ended, at a point from which the run can start over.
func (p *pass) mayRenew(ctx context.Context, err error) bool {
	switch code := flow.CodeOf(err); {
	case errors.Is(err, errHeld), ctx.Err() != nil, p.basic.refusal() != nil:
		return false
	case code == flow.CodeSiteUnavailable && p.session.resumed && p.page.Shown().URL == nil:
		return p.policy.Retreat() // a stale cookie can send the browser round in circles
	case !p.session.ended && !maySignalExpiry(code), !p.policy.Retreat():
		return false
	case p.session.ended, code == flow.CodeAuthFailed && p.session.resumed:
		return true
	}
	// A step may have failed only because the page is the one for strangers.
	_ = p.probe(ctx) // if that fails for another reason, err stands
	return p.session.ended
}

// obtainSession gets the pass a session: one that another run has saved meanwhile if adopt is true, or else its own.
func (p *pass) obtainSession(ctx context.Context, adopt bool) error {
	s := &p.session
	p.policy.SetSigningIn(true)
	defer p.policy.SetSigningIn(false)
	unlock, err := p.lockAccount(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	account, err := p.loadAccount(ctx)
	if err != nil {
		return err
	}
	if saved := p.reusable(account); adopt && saved != nil && saved.serial() != s.current.serial() {
		p.log.note("Going on with the session that another run has saved.")
		s.current, s.resumed, s.silent, s.ended = saved, true, false, false
		err := p.reopen(ctx)
		s.used = true
		return err
	}
	if err := account.refused(p.kind, p.recipe.Name); err != nil {
		return err
	}
	stale := s.current.serial()
	s.resumed, s.ended = false, true
	if err := p.signIn(ctx); err != nil {
		weight, err := p.judgeSignIn(ctx, err)
		return p.recordRefusal(ctx, err, weight, stale)
	}
	s.ended, s.typed = false, nil
	p.keepNewSession(ctx)
	return nil
}
