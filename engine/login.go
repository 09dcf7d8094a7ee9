package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// signIn takes the login steps once. It never tries again: that could lock the account.
func (p *pass) signIn(ctx context.Context) error {
	login := p.recipe.Login
	p.policy.SetSigningIn(true)
	defer p.policy.SetSigningIn(false)
	if err := p.openFirst(ctx, flow.PhaseLogin, login.URL); err != nil {
		return err
	}
	check := recipe.Step{Verb: recipe.WaitFor, Value: login.Check}
	event := flow.Event{Type: flow.EventStep, Phase: flow.PhaseLogin, Step: len(login.Steps) + 1, Message: check.String(), Outcome: "done"}
	where := "login check " + login.Check.Quoted()
	within := func(try func(context.Context) error) error {
		stepCtx, cancel := p.stepTime(ctx)
		defer cancel()
		if err := p.await(stepCtx, func() error { return try(stepCtx) }); err != nil {
			return p.fail(ctx, event, where, err)
		}
		return nil
	}

	var hiddenBefore bool
	err := within(func(ctx context.Context) (err error) {
		var shown bool
		if shown, hiddenBefore, err = p.checkShown(ctx); shown {
			return flow.Errorf(flow.CodeAuthFailed, "the text is on the page before signing in, so it proves nothing. Choose one that only a signed-in user sees.")
		}
		return err
	})
	if err == nil {
		err = p.steps(ctx, flow.PhaseLogin, login.Steps)
	}
	if err != nil {
		return err
	}
	err = within(func(ctx context.Context) error {
		// "Sign out" is often in a closed menu. That counts if the sign-in page had no such text.
		shown, hidden, err := p.checkShown(ctx)
		if err != nil || shown || hidden && !hiddenBefore {
			return err
		}
		return notYet{error: flow.Errorf(flow.CodeAuthFailed, "the text did not appear, so the sign-in failed. Check the secrets, and the picture for what the site said.")}
	})
	if err != nil {
		return err
	}
	if p.kind == flow.KindLearn {
		login.Requests = p.policy.SignInRequests()
	}
	p.log.emit(event, nil)
	return nil
}

// checkShown reports whether the login's check is on the page, visibly and at all.
func (p *pass) checkShown(ctx context.Context) (shown, hidden bool, err error) {
	phrase := p.phrase(p.recipe.Login.Check)
	text, textErr := observe.Text(ctx, p.page)
	all, allErr := observe.AllText(ctx, p.page)
	controls, controlsErr := observe.Controls(ctx, p.page, "")
	if err := errors.Join(textErr, allErr, controlsErr); err != nil {
		return false, false, err
	}
	affirmed := func(s string) bool { return len(phrase.Affirmed(s)) > 0 }
	named := func(c observe.Control) bool { return slices.ContainsFunc(slices.Concat(c.Names, c.Hints), affirmed) }
	return affirmed(text) || slices.ContainsFunc(controls, named), affirmed(all), nil
}

// signedOut reports whether the site has gone back to asking for a password.
func (p *pass) signedOut(ctx context.Context) bool {
	if p.recipe.Login == nil || p.policy.SigningIn() {
		return false
	}
	controls, err := observe.Controls(ctx, p.page, "input[type=password]")
	if err != nil || len(controls) == 0 {
		return false
	}
	shown, _, err := p.checkShown(ctx)
	return err == nil && !shown
}

// walk signs in, and does the flow's work.
func (p *pass) walk(ctx context.Context) error {
	if p.recipe.Login != nil {
		if err := p.signIn(ctx); err != nil {
			return err
		}
	}
	return p.work(ctx)
}

// moment is a point at which a pass makes sure that it is still signed in.
type moment int

const (
	// checkPage follows the reading of the already_done check, firstPage the opening of the flow's URL, and lastPage the reading of its data.
	checkPage moment = iota
	firstPage
	lastPage
)

func (p *pass) checkSession(context.Context, moment) error { return nil }

// isSecret reports whether a step's value holds anything that must not be shown.
func isSecret(t recipe.Text) bool { return len(t.Secrets()) > 0 }

// textToType returns a step's value, once it is known that its secrets may go into a control on the origin.
func (p *pass) textToType(_ context.Context, at *place, control observe.Control, origin string) (string, error) {
	for _, name := range at.step.Value.Secrets() {
		secret := p.in.Secrets[name]
		if !slices.Contains(secret.Origins, origin) {
			return "", flow.Errorf(flow.CodeSecretUnavailable, "the secret %q may be typed only on %s, and this field is on %s.",
				name, strings.Join(secret.Origins, ", "), origin)
		}
		if control.Password {
			p.passwords[name] = secret.Value
		}
	}
	text := at.step.Value.Expand(p.values)
	if at.phase == flow.PhaseLogin && at.step.Verb == recipe.Type {
		p.policy.Typed(text)
	}
	return text, nil
}

// mergeLogin reduces the proving pass's login to what the first pass saw as well.
func mergeLogin(login, first *recipe.Login) {
	shareEvidence(login.Steps, first.Steps)
	login.Requests = unite(first.Requests, login.Requests)
}
