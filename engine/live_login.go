package engine

import (
	"context"
	"encoding/json"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// liveSignIn lets a live browser sign in with no approver, once, under the rules that hold for a model. A browser
// that is signed in has every request held: a form that asks for the password again may well make a payment.
type liveSignIn struct {
	signInTry
	// page is as it was before the step that is being taken.
	page *view
	// field is the one that was last typed into.
	field observe.Control
	// active is true while the gate lets the sign-in pass. Over is true once it never will again, and landed once the site has taken the password.
	active, over, landed bool
	// sentBy is the id of the step that last sent a password or a code, and sentOn the origin on which it was taken.
	sentBy int
	sentOn string
}

// startFrom gives the browser a storage state to start with.
func (b *Browser) startFrom(state json.RawMessage) (err error) {
	if len(state) == 0 {
		return nil
	}
	s, origins := &b.p.session, b.p.recipe.Origins
	if s.current, err = importState("state", Secret{string(state), origins}, origins); err != nil {
		return flow.Errorf(flow.CodeInvalidRequest, "the state is not a Playwright storage state with cookies or storage for the browser's origins.")
	}
	s.resumed, b.signIn.over, b.fromState = true, true, true
	return nil
}

// aboutTo tells the gate whether a step that is about to get its input is a part of signing in.
func (l *liveSignIn) aboutTo(b *Browser, step recipe.Step, control *observe.Control) {
	p := b.p
	var held *observe.Holding
	if control != nil {
		held = l.inView(*control)
	}
	if l.typed {
		l.form = l.inView(l.field).Group
	}
	// "Remember me" sends nothing, and must not end the sign-in.
	if (step.Verb == recipe.Check || step.Verb == recipe.Uncheck) && !l.over && !l.landed && l.typed && held != nil && held.Group == l.form {
		l.pause(p)
		return
	}
	if l.over || !l.typed && step.Verb != recipe.Type || l.landed && step.Verb == recipe.Type && !l.isCode(step, held) || l.allows(p, l.page, l.asCode(step, held), held) != nil {
		// What has been entered elsewhere could otherwise leave with the sign-in.
		l.over = l.over || l.landed || step.Enters()
		l.pause(p)
		return
	}
	if !l.active {
		l.active = true
		p.policy.ResumeSigningIn()
	}
	if step.Verb == recipe.Type {
		l.typed, l.document, l.field = true, p.page.Document(), held.Control
		if p.policy.Typed(step.Value.Expand(p.values)); held.Password {
			p.policy.Attempting()
		}
	}
	b.change(func() { b.signsIn = true })
}

// inView returns a control as the page before the step has it, since groups are numbered anew by each listing.
func (l *liveSignIn) inView(control observe.Control) *observe.Holding {
	held := &observe.Holding{Control: control}
	for _, c := range l.page.controls {
		if c.Role == control.Role && c.Name() == control.Name() && c.Field == control.Field && c.ID == control.ID && c.Form == control.Form {
			held = &c
		}
	}
	return held
}

func (l *liveSignIn) isCode(step recipe.Step, c *observe.Holding) bool {
	return step.Verb == recipe.Type && c != nil && !c.Password && l.landed && namesCode.MatchString(c.Name()+" "+c.Field+" "+c.ID)
}

// asCode returns a step that types a code by hand as the rules know it.
func (l *liveSignIn) asCode(step recipe.Step, c *observe.Holding) recipe.Step {
	if l.isCode(step, c) && !step.Value.Confidential() {
		step.Value = recipe.Ref(recipe.AskPrefix + "code")
	}
	return step
}

func (l *liveSignIn) pause(p *pass) {
	l.active = false
	p.policy.SetSigningIn(false)
}

// textAndNames returns all in which a sign-in's check may stand: the page's text, hidden or not, and the names of its controls.
func (p *pass) textAndNames(ctx context.Context, page *view) (string, error) {
	all, err := observe.AllText(ctx, p.page)
	for _, c := range page.controls {
		all += "\n" + c.Name()
	}
	return all, err
}

// after notes what a step has led to.
func (l *liveSignIn) after(ctx context.Context, b *Browser, page *view) error {
	p := b.p
	all, err := p.textAndNames(ctx, page)
	sent := l.active && l.passwordSent(p)
	if sent {
		b.change(func() {
			// A provider and the site may each have a field of the same name.
			if recipe.OriginOf(l.page.address) == l.sentOn {
				b.dropFailedSignIn(l.sentBy)
			}
			l.sentBy, l.sentOn = b.lastID, recipe.OriginOf(l.page.address)
		})
	}
	switch {
	case sent && page.asksPassword() && signOut.FindString(all) == "":
		// A person may try again: the site counts the attempts as it would anywhere.
		p.policy.SetSigningIn(true)
	case sent:
		l.landed = true
		b.change(func() { b.noteSignedIn(p.activity.URL, p.address(p.activity.URL)) })
	}
	if text := signOut.FindString(all); text != "" && (l.landed || b.fromState) {
		l.over = true
		l.pause(p)
		b.change(func() { b.check = text })
	}
	return err
}
