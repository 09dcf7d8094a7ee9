package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// moment is a point at which a pass makes sure that it is still signed in.
type moment int

const (
	// checkPage follows the reading of the already_done check, firstPage the opening of the flow's URL, and lastPage the reading of its data.
	checkPage moment = iota
	firstPage
	lastPage
)

// checkSession fails if the session has ended. Some sites then show the same page with less
// on it, so the check is looked for wherever learning saw it, and otherwise on a page that has it.
func (p *pass) checkSession(ctx context.Context, at moment) error {
	if p.recipe.Login == nil {
		return nil
	}
	err := p.lookForCheck(ctx, at)
	if err == nil || at == checkPage || errors.Is(err, errHeld) {
		return err
	}
	return p.fail(ctx, flow.Event{Type: flow.EventNote, Message: "Is the run still signed in?"}, "login check", err)
}

func (p *pass) lookForCheck(ctx context.Context, at moment) error {
	seen := &p.recipe.Login.Seen
	sight := [...]*recipe.Sight{checkPage: &seen.AlreadyDone, firstPage: &seen.First, lastPage: &seen.Last}[at]
	switch {
	case p.kind == flow.KindLearn:
		return p.learnSight(ctx, at, sight)
	case *sight != recipe.Absent:
		if err := p.expectSight(ctx, *sight); err != nil || at != lastPage || seen.SignsOut || !p.fetchedSinceDrawn() {
			return err
		}
		return p.probe(ctx)
	case at == firstPage: // testResumed has looked
		return nil
	case at == lastPage && (seen.SignsOut || p.recipe.HasWrites() && len(p.recipe.Extract)+len(p.kept) == 0):
		return nil // a write's confirm has said all that matters
	}
	// Learning cannot see the page that follows a write, which may well have the check.
	if now, err := p.sight(ctx); err == nil && now >= cmp.Or(seen.First, seen.Landing, recipe.Visible) && !p.fetchedSinceDrawn() {
		return nil
	}
	return p.probe(ctx)
}

// fetchedSinceDrawn reports whether the run's data or files may have come later than the check that the page shows.
func (p *pass) fetchedSinceDrawn() bool {
	return len(p.recipe.Extract)+len(p.kept) > 0 && p.inputDocument == p.page.Document() &&
		slices.ContainsFunc(p.policy.Passed(), func(r policy.Passed) bool { return r.At.After(p.inputAt) })
}

// testResumed makes sure of a session that the pass did not begin, unless the flow's first page will.
func (p *pass) testResumed(ctx context.Context) error {
	if !p.session.resumed || p.recipe.Login.Seen.First != recipe.Absent && p.kind != flow.KindLearn {
		return nil
	}
	return p.probe(ctx)
}

// probe loads a page that has the check only while the session lasts, if learning found one.
func (p *pass) probe(ctx context.Context) error {
	if !p.recipe.Login.Seen.Testable() {
		return nil
	}
	address, sight := p.probePage()
	if err := p.loadAfresh(ctx, address); err != nil {
		return p.endedBy(err)
	}
	return p.expectSight(ctx, sight)
}

func (p *pass) probePage() (string, recipe.Sight) {
	seen := p.recipe.Login.Seen
	if seen.First == recipe.Absent {
		return p.landingURL(), seen.Landing
	}
	address, _ := p.recipe.URL.ExpandURL(p.values) // checked when the parameters were bound
	return address, seen.First
}

func (p *pass) landingURL() string {
	if address := p.session.current.Landing; p.recipe.Allows(recipe.OriginOf(address)) {
		return address
	}
	address, _ := p.recipe.Login.URL.ExpandURL(p.values)
	return address
}

// loadAfresh opens a page for Rote's own sake, outside the steps.
func (p *pass) loadAfresh(ctx context.Context, address string) error {
	ctx, cancel := p.stepTime(ctx)
	defer cancel()
	p.noteInput()
	// An address that differs from the page's only by its fragment would not reach the site.
	if strings.Contains(address, "#") {
		if err := p.page.Navigate(ctx, "about:blank"); err != nil {
			return err
		}
	}
	if err := p.page.Navigate(ctx, address); err != nil {
		return err
	}
	return p.ready(ctx, stepQuiet)
}

func (p *pass) expectSight(ctx context.Context, want recipe.Sight) error {
	ctx, cancel := p.stepTime(ctx)
	defer cancel()
	absent := flow.Errorf(flow.CodeDrift, "the check is missing.")
	return p.endedBy(p.await(ctx, func() error {
		switch sight, err := p.sight(ctx); {
		case err != nil || sight >= min(want, recipe.Visible):
			return err
		case p.asksForPassword(ctx):
			return absent
		}
		return notYet{error: absent}
	}))
}

// endedBy takes the failure to find the check for the end of the session, unless it has a cause of its own, such as a site that is down.
func (p *pass) endedBy(err error) error {
	if !meansSignedOut(flow.CodeOf(err)) {
		return err
	}
	p.session.ended = true
	return flow.Errorf(flow.CodeAuthFailed, "the text %s is not where learning saw it, so the session has ended and the page may not be complete. "+
		"If the site has moved the text, learn the flow again.", p.recipe.Login.Check.Quoted())
}

func meansSignedOut(code flow.Code) bool {
	return slices.Contains([]flow.Code{flow.CodeDrift, flow.CodeAuthFailed, flow.CodeOriginNotAllowed, flow.CodeUnclassifiedRequest}, code)
}

func maySignalExpiry(code flow.Code) bool {
	return meansSignedOut(code) || slices.Contains([]flow.Code{
		flow.CodeAmbiguous, flow.CodeRecordNotFound, flow.CodeCheckFailed, flow.CodeContractViolated, flow.CodeIncomplete, flow.CodeTimeout, flow.CodeNoWrite,
	}, code)
}

// lookSignedOut notes how the flow's first page has the check before anyone has signed in.
func (p *pass) lookSignedOut(ctx context.Context) error {
	s, login := &p.session, p.recipe.Login
	look := func(page recipe.Text) recipe.Sight {
		address, _ := page.ExpandURL(p.values)
		s.used = true
		// A page that turns a stranger away has no check. A site that is down fails the login next.
		if p.loadAfresh(ctx, address) != nil {
			return recipe.Absent
		}
		sight, _ := p.settledSight(ctx)
		return sight
	}
	switch {
	case len(login.Steps) == 0:
		if s.loginFloor = look(login.URL); s.loginFloor == recipe.Visible {
			return p.fail(ctx, flow.Event{Type: flow.EventStep, Phase: flow.PhaseLogin, Message: "open " + string(login.URL)}, "login check "+login.Check.Quoted(), errProvesNothing())
		}
	case login.NoReuse:
		return nil
	}
	if login.URL != p.recipe.URL {
		s.firstFloor = look(p.recipe.URL)
	}
	return nil
}

// learnSight notes how the page has the check. Where it has not, it finds out whether another page can tell.
func (p *pass) learnSight(ctx context.Context, at moment, into *recipe.Sight) (err error) {
	s, seen := &p.session, &p.recipe.Login.Seen
	telling := func() (recipe.Sight, error) {
		sight, err := p.settledSight(ctx)
		if sight <= max(s.loginFloor, s.firstFloor) {
			sight = recipe.Absent
		}
		return sight, err
	}
	if *into, err = telling(); err != nil || *into != recipe.Absent && (at != lastPage || !p.fetchedSinceDrawn()) {
		return err
	}
	switch at {
	case firstPage:
		if p.recipe.Login.NoReuse && strings.Contains(string(p.recipe.URL), "#") {
			return nil // the session may live in this document alone
		}
		if seen.Landing = recipe.Absent; p.loadAfresh(ctx, p.landingURL()) == nil {
			seen.Landing, _ = telling()
		}
		address, _ := p.recipe.URL.ExpandURL(p.values)
		return p.loadAfresh(ctx, address)
	case lastPage:
		if err = p.probe(ctx); s.ended {
			seen.SignsOut, err = true, nil
		}
	}
	return err
}

func (p *pass) settledSight(ctx context.Context) (recipe.Sight, error) {
	stepCtx, cancel := p.stepTime(ctx)
	defer cancel()
	if err := p.settle(stepCtx, dataQuiet); err != nil {
		return recipe.Absent, err
	}
	return p.sightNow(ctx)
}

// sightNow is sight, which it takes again if the page navigates meanwhile.
func (p *pass) sightNow(ctx context.Context) (sight recipe.Sight, err error) {
	ctx, cancel := p.stepTime(ctx)
	defer cancel()
	err = p.await(ctx, func() (err error) {
		sight, err = p.sight(ctx)
		return err
	})
	return sight, err
}

// sight reports how the page has the login's check.
func (p *pass) sight(ctx context.Context) (recipe.Sight, error) {
	phrase := p.phrase(p.recipe.Login.Check)
	affirmed := func(s string) bool { return len(phrase.Affirmed(s)) > 0 }
	text, err := observe.Text(ctx, p.page)
	if err == nil && affirmed(text) {
		return recipe.Visible, nil
	}
	all, allErr := observe.AllText(ctx, p.page)
	controls, controlsErr := observe.Controls(ctx, p.page, "")
	switch {
	case errors.Join(err, allErr, controlsErr) != nil:
		return recipe.Absent, cmp.Or(err, allErr, controlsErr)
	case slices.ContainsFunc(controls, func(c observe.Control) bool { return slices.ContainsFunc(slices.Concat(c.Names, c.Hints), affirmed) }):
		return recipe.Visible, nil
	case affirmed(all):
		return recipe.Hidden, nil
	}
	return recipe.Absent, nil
}

func (p *pass) asksForPassword(ctx context.Context) bool {
	controls, err := observe.Controls(ctx, p.page, "input[type=password]")
	return err == nil && len(controls) > 0
}

// signedOut reports whether the site has gone back to asking for a password.
func (p *pass) signedOut(ctx context.Context) bool {
	if p.recipe.Login == nil || p.policy.SigningIn() || !p.asksForPassword(ctx) {
		return false
	}
	sight, err := p.sight(ctx)
	return err == nil && sight != recipe.Visible
}
