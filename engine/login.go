package engine

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// errStartClean means that the login steps do not fit what the site shows to a browser that it remembers.
var errStartClean = errors.New("the login must be taken in an empty browser")

// signIn begins a session. It never gives a password twice unless the site took it: that could lock the account.
func (p *pass) signIn(ctx context.Context) error {
	s, login := &p.session, p.recipe.Login
	// What is left of a session may spare a password or a code. Learning must see every step.
	if s.current != nil && (len(login.Steps) == 0 || p.kind != flow.KindLearn && !s.silent) {
		p.log.tentative = true
		err := p.takeLogin(ctx, true)
		p.log.decide(!errors.Is(err, errStartClean))
		if !errors.Is(err, errStartClean) {
			return err
		}
		p.log.note("The login does not go as learned with what is left of the session, so it is taken in an empty browser.")
	}
	s.current = nil
	return p.takeLogin(ctx, false)
}

// takeLogin takes the login steps, in a browser that has what is left of the session if remembered is true.
func (p *pass) takeLogin(ctx context.Context, remembered bool) error {
	s, login := &p.session, p.recipe.Login
	if s.used || remembered {
		if err := p.reopen(ctx); err != nil {
			return err
		}
	}
	s.used, s.codes = true, map[string]oneTimeCode{}
	p.policy.SetSigningIn(true)
	event := flow.Event{
		Type: flow.EventStep, Phase: flow.PhaseLogin, Step: len(login.Steps) + 1, Outcome: "done",
		Message: recipe.Step{Verb: recipe.WaitFor, Value: login.Check}.String(),
	}
	failed := func(err error) error { return p.fail(ctx, event, "login check "+login.Check.Quoted(), err) }

	err := p.openFirst(ctx, flow.PhaseLogin, login.URL)
	switch {
	case len(login.Steps) == 0:
	case err == nil:
		err = p.takeLoginSteps(ctx, remembered, failed)
	case remembered && ctx.Err() == nil && flow.CodeOf(err) != flow.CodeTimeout:
		err = errStartClean
	}
	if err != nil {
		return err
	}
	sight, err := p.awaitSignedIn(ctx, remembered)
	if err != nil && remembered && len(login.Steps) > 0 && !p.policy.Attempt().Sent && ctx.Err() == nil {
		return errStartClean
	} else if err != nil {
		return failed(err)
	}
	if p.kind == flow.KindLearn {
		login.Requests, login.Seen.SignIn = p.policy.SignInRequests(), sight
	}
	s.silent = remembered && !p.policy.Attempt().Sent
	p.log.emit(event, nil)
	return nil
}

func (p *pass) takeLoginSteps(ctx context.Context, remembered bool, failed func(error) error) error {
	login := p.recipe.Login
	before, err := p.sightNow(ctx)
	switch {
	case err != nil:
		return failed(err)
	case !remembered && before == recipe.Visible:
		return failed(errProvesNothing())
	case !remembered:
		p.session.loginFloor = before
		return p.steps(ctx, flow.PhaseLogin, login.Steps)
	}
	if before < p.signedInSight(true) {
		err = p.steps(ctx, flow.PhaseLogin, login.Steps)
		if !slices.Contains([]flow.Code{flow.CodeDrift, flow.CodeAmbiguous, flow.CodeTimeout}, flow.CodeOf(err)) || ctx.Err() != nil {
			return err
		}
		if after, _ := p.sightNow(ctx); after < p.signedInSight(true) && p.policy.Attempt().Sent {
			return err
		} else if after < p.signedInSight(true) {
			return errStartClean
		}
	}
	// The site has let the browser in without some of the steps. One of those may have chosen a company or a role.
	if !p.recipe.LoginOnlyIdentifies() {
		return errStartClean
	}
	p.log.withheld = nil
	p.log.note("The site remembers the browser, so the rest of the login steps are not needed.")
	return nil
}

func errProvesNothing() error {
	return flow.Errorf(flow.CodeAuthFailed, "the text is on the page before signing in, so it proves nothing. Choose one that only a signed-in user sees.")
}

// signedInSight is the least that shows a sign-in to have worked. "Sign out" is often in a closed menu, which counts if the sign-in page has no such text.
func (p *pass) signedInSight(remembered bool) recipe.Sight {
	if seen := p.recipe.Login.Seen.SignIn; remembered && p.kind != flow.KindLearn {
		if seen == recipe.Hidden {
			return seen
		}
		return recipe.Visible
	}
	return min(p.session.loginFloor+1, recipe.Visible)
}

// signInPatience is how long a settled page that no longer asks for a password gets to show the check. Giving up early would stop the account.
const signInPatience = 5 * grace

// awaitSignedIn waits for the check after the login steps.
func (p *pass) awaitSignedIn(ctx context.Context, remembered bool) (sight recipe.Sight, err error) {
	stepCtx, cancel := p.stepTime(ctx)
	defer cancel()
	began := time.Now()
	absent := flow.Errorf(flow.CodeDrift, "the text did not appear, so the sign-in failed. Check the secrets, and the picture for what the site said.")
	err = p.await(stepCtx, func() (err error) {
		if sight, err = p.sight(stepCtx); err != nil || sight >= p.signedInSight(remembered) {
			return err
		}
		return notYet{absent, time.Since(began) < signInPatience && p.policy.Attempt().Sent && !p.asksForPassword(stepCtx)}
	})
	if flow.CodeOf(err) == flow.CodeDrift && len(p.recipe.Login.Steps) > 0 && !remembered {
		if mended, drift := p.mendLoginCheck(ctx); mended {
			return p.awaitSignedIn(ctx, remembered)
		} else if drift != nil {
			return sight, drift
		}
	}
	// It passed for drift so that await would look for another cause, such as a site that is down.
	switch code := flow.CodeOf(err); {
	case len(p.recipe.Login.Steps) == 0 && meansSignedOut(code):
		return sight, flow.Errorf(flow.CodeAuthFailed, "the imported session has ended, and the login has no steps to begin another. Sign in by hand, "+
			"save the browser's state, and import it with `rote secret set %s --origin %s --file state.json`.", p.recipe.Login.State, p.recipe.Account().Origin)
	case code == flow.CodeDrift, code == flow.CodeUnclassifiedRequest && len(p.strays(byStep)) == 0:
		return sight, flow.Errorf(flow.CodeAuthFailed, "%v", err)
	}
	return sight, err
}

// judgeSignIn says what a failed sign-in means, and how much of a refusal it is, up to sureRefusal.
func (p *pass) judgeSignIn(ctx context.Context, err error) (weight int, _ error) {
	attempt, code := p.policy.Attempt(), flow.CodeOf(err)
	if ctx.Err() != nil || slices.Contains([]flow.Code{flow.CodeChallenge, flow.CodeUndecided, flow.CodeInternal, flow.CodeBrowserFailed}, code) {
		return 0, err
	}
	if attempt.Down != "" && !attempt.Denied {
		return 0, flow.Errorf(flow.CodeSiteUnavailable, "signing in: %s.", attempt.Down)
	}
	ctx, cancel := p.stepTime(ctx)
	defer cancel()
	pending, _ := p.awaited()
	answered := attempt.Sent && attempt.Open == 0 && (code != flow.CodeTimeout || len(pending) == 0)
	// While learning, a request that the gate has kept back may be the sign-in itself.
	blocked := p.kind == flow.KindLearn && len(p.strays(byStep)) > 0
	switch down := p.missingData(false); {
	case answered && p.session.asked && code == flow.CodeAuthFailed:
		return 0, flow.Errorf(flow.CodeAuthFailed, "%v The code that was supplied may have been mistyped or too old.", err) // nothing is repeated without a person
	case p.session.asked, p.session.drifted && code == flow.CodeDrift:
		return 0, err
	case answered && (attempt.Denied || !blocked && p.asksForPassword(ctx)):
		if code != flow.CodeAuthFailed {
			err = flow.Errorf(flow.CodeAuthFailed, "login: the site refused the sign-in. Check the secrets, and the picture for what it said.")
		}
		return sureRefusal, err
	case flow.CodeOf(down) == flow.CodeSiteUnavailable && !blocked:
		return 0, down
	case !answered, code == flow.CodeSiteUnavailable:
		return 0, err
	case p.kind == flow.KindLearn:
		return 0, err // the flow is as likely to be at fault as the secrets
	case code == flow.CodeAuthFailed:
		return likelyRefusal, err
	}
	return 1, err
}

// landing returns the address of the page that the sign-in ended on, or "" if loading that again would repeat a part of it.
func (p *pass) landing() string {
	shown := p.shown()
	if shown.URL == nil || shown.Method != http.MethodGet || shown.URL.Query().Has("code") || shown.URL.Query().Has("ticket") || redact.New(nil).Message(p.activity.URL) != p.activity.URL {
		return ""
	}
	return p.activity.URL
}

// reopen replaces the browser context with one that has only the pass's current session, if it has one.
func (p *pass) reopen(ctx context.Context) error {
	p.page.Close()
	p.policy.ForgetPages()
	p.setOut()
	p.data, p.session.used, p.session.typed = nil, false, nil
	return p.openPage(ctx, p.session.current)
}

// mergeLogin reduces the proving pass's login to what the first pass saw as well.
func mergeLogin(login, first *recipe.Login) {
	shareEvidence(login.Steps, first.Steps)
	login.Requests, login.Seen = unite(first.Requests, login.Requests), login.Seen.Shared(first.Seen)
}
