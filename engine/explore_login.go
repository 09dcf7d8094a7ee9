package engine

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// signInTry keeps a model that writes a login to the sign-in form. What is typed there passes the gate, and
// only there can a secret be typed, so these rules and not the model decide what such a form is.
type signInTry struct {
	// refs are the secrets and codes on offer, as a step spells them.
	refs []string
	// form is the group of the field that was last typed into, on the document with the number. Typed is false before any.
	typed, refused bool
	form, document int
	// strangers has all the text of the pages that were seen before the password was sent, and latest that of the one on show.
	strangers, latest string
	check             recipe.Text
}

var (
	namesUser     = regexp.MustCompile(`(?i)user|e-?mail|log ?in|account|identifier|benutzer|utilisateur|usuario`)
	namesCode     = regexp.MustCompile(`(?i)code|otp|token|2fa|mfa|verif|authenticat`)
	namesPassword = regexp.MustCompile(`(?i)pass|pwd|(^|[_-])(pw|pin|key|token|secret)($|[_-])`)
	namesSeed     = regexp.MustCompile(`(?i)otp|2fa|mfa|seed`)
	goesOn        = regexp.MustCompile(`(?i)^\PL*(next|continue|(sign|log)[ -]?(in|on)|verify|authenticate|weiter|anmelden|continuer|suivant|siguiente)\b`)
	signOut       = regexp.MustCompile(`(?im)^(sign|log) ?(out|off)$`)
	base32Seed    = regexp.MustCompile(`^[A-Za-z2-7 =-]{16,}$`)
)

// writeLogin has a model sign in, once, and returns the login that it comes to. If the site refuses that, it returns both.
func (q *quest) writeLogin(ctx context.Context) (*recipe.Login, error) {
	try, r := &signInTry{}, q.base.Clone()
	r.Steps, r.Extract, r.AlreadyDone = nil, nil, nil
	named := q.base.Goal.Secrets()
	for _, name := range slices.Sorted(maps.Keys(q.in.Secrets)) {
		secret := q.in.Secrets[name]
		if ref := typedAs(name, secret); ref != "" && (slices.Contains(named, name) || len(named) == 0 && recipe.FitsAnyOrigin(secret.Origins, r.Origins[0])) {
			// The pass takes its secrets from its steps, and drops these before it starts.
			try.refs, r.Steps = append(try.refs, string(ref)), append(r.Steps, recipe.Step{Verb: recipe.Type, Value: ref})
		}
	}
	if len(try.refs) == 0 {
		return nil, flow.Errorf(flow.CodeSecretUnavailable, "the goal says to sign in, and no secret is stored for %[1]s. "+
			"Store the user's name and the password with `rote secret set NAME --origin %[1]s`.", r.Origins[0])
	}
	if q.in.AskCode != nil {
		try.refs = append(try.refs, string(recipe.Ref(recipe.AskPrefix+"code")))
	}
	s := q.newScout("")
	s.signIn = try
	err := s.visit(ctx, r, func(ctx context.Context, p *pass) error {
		p.recipe.Steps, p.session.codes = nil, map[string]oneTimeCode{}
		maps.DeleteFunc(s.values, func(name, _ string) bool { return recipe.Ref(name).Confidential() })
		p.policy.SetSigningIn(true)
		return s.lead(ctx, p)
	})
	if flow.CodeOf(err) == flow.CodeAuthFailed && try.refused {
		return &recipe.Login{Steps: s.steps(), Check: "unknown"}, within("signing in: ", err)
	} else if !errors.Is(err, errFinished) {
		return nil, within("signing in: ", err)
	}
	s.moves = slices.DeleteFunc(s.moves, func(m move) bool { return m.quiet && m.steps[0].Clicks() })
	return &recipe.Login{Steps: s.steps(), Check: try.check}, nil
}

// allows objects to a step that is not a part of signing in.
func (t *signInTry) allows(p *pass, page *view, step recipe.Step, c *observe.Holding) error {
	if !t.typed && step.Verb == recipe.Click {
		return nil // with nothing typed, the gate lets nothing pass that a read would not
	}
	inForm := t.typed && t.document == p.page.Document() && (c == nil || c.Group == t.form)
	switch step.Verb {
	case recipe.Type:
		return t.mayType(p, page, step.Value, *c)
	case recipe.Press:
		inForm = inForm && step.Value == "Enter"
	case recipe.Click:
		inForm = inForm && c.Link == "" && (c.Type == "submit" && c.Role == "button" || goesOn.MatchString(c.Name()))
	}
	if !inForm {
		return objection("That is not a part of the sign-in form that you have typed into. If you are signed in, finish.")
	}
	return nil
}

func (t *signInTry) mayType(p *pass, page *view, value recipe.Text, c observe.Holding) error {
	form := slices.DeleteFunc(slices.Clone(page.controls), func(other observe.Holding) bool { return other.Group != c.Group })
	count := func(is func(observe.Holding) bool) int {
		return len(slices.DeleteFunc(slices.Clone(form), func(other observe.Holding) bool { return !is(other) }))
	}
	fields, passwords := count(func(h observe.Holding) bool { return h.Role == "textbox" }), count(func(h observe.Holding) bool { return h.Password })
	called, sent := c.Name()+" "+c.Field+" "+c.ID, p.policy.Attempt().Sent
	isCode := len(value.Named(recipe.TOTPPrefix))+len(value.Named(recipe.AskPrefix)) > 0
	alone := fields == 1 && count(func(h observe.Holding) bool { return goesOn.MatchString(h.Name()) }) > 0
	switch {
	case c.Type == "textarea" || c.Type == "" || passwords > 1 && !isCode || fields > 4:
		return objection("That field is not in a sign-in form.")
	case isCode && (!namesCode.MatchString(called) || fields > 1 && passwords == 0):
		return objection("That is no field for a one-time code.")
	case isCode:
		return nil
	case sent && t.passwordSent(p):
		return objection("The password has been sent, and is not sent twice. If you are signed in, finish.")
	case passwords == 0 && (!alone || !namesUser.MatchString(called)):
		return objection("That field is not in a sign-in form.")
	case c.Password && len(value.Secrets()) == 0:
		return objection("A password field takes one of the secrets.")
	case !c.Password && slices.ContainsFunc(value.Secrets(), namesPassword.MatchString):
		return objection("That secret goes only into a password field.")
	}
	return nil
}

// passwordSent reports whether a password or a code has left. The gate also counts a lone secret as one.
func (*signInTry) passwordSent(p *pass) bool {
	return p.policy.Attempt().Sent && (len(p.passwords) > 0 || len(p.session.codes) > 0)
}

// moved notes a step of the login. It ends the try if the site has refused the password, or if its page offers to sign out.
func (t *signInTry) moved(ctx context.Context, p *pass, after *view, step recipe.Step) error {
	if step.Verb == recipe.Type {
		if i := slices.IndexFunc(after.controls, func(c observe.Holding) bool { return c.Focused }); i >= 0 {
			t.form = after.controls[i].Group
		}
		t.typed, t.document = true, p.page.Document()
	}
	all, err := observe.AllText(ctx, p.page)
	for _, c := range after.controls {
		all += "\n" + c.Name()
	}
	t.latest = all
	switch attempt := p.policy.Attempt(); {
	case err != nil:
		return err
	case !t.passwordSent(p):
		t.strangers += "\n" + all
	case attempt.Down != "" && !attempt.Denied:
		return flow.Errorf(flow.CodeSiteUnavailable, "%s.", attempt.Down)
	case attempt.Denied || after.asksPassword() && step.Verb != recipe.Type && len(signOut.FindString(all)) == 0:
		t.refused = true
		failure := flow.Errorf(flow.CodeAuthFailed, "the site refused the sign-in. Check the secrets, and the picture for what it said.")
		return p.fail(ctx, flow.Event{Type: flow.EventStep, Message: "sign in"}, step.String(), failure)
	case !slices.ContainsFunc(after.controls, func(c observe.Holding) bool { return c.Role == "textbox" && namesCode.MatchString(c.Name()) }):
		if text := signOut.FindString(all); text != "" && t.mayFinish(p, text) == nil {
			return errFinished
		}
	}
	return nil
}

// mayFinish takes a text as the login's check if only a signed-in user sees it.
func (t *signInTry) mayFinish(p *pass, text string) error {
	text = strings.Join(strings.Fields(text), " ")
	if !t.passwordSent(p) {
		return objection("You have not signed in yet.")
	}
	switch phrase := words.NewPhrase(text); {
	case text == "" || strings.ContainsAny(text, "0123456789*{") || p.redactor.Message(text) != text:
		return objection("Give as value a short text that has no figure and no name of a user.")
	case !phrase.In(t.latest):
		return objectf("The page does not show %s.", p.quote(text))
	case phrase.In(t.strangers):
		return objectf("The site showed %s before you had signed in.", p.quote(text))
	}
	t.check = recipe.Literal(text)
	return nil
}
