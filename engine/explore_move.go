package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// sighting tells one state of a page from another. Controls and text are digests.
type sighting struct {
	address, controls, text string
	// links has where each name of a link leads, or "" if that is not one place.
	links map[string]string
}

var numbers = regexp.MustCompile(`\[\d+ `)

func (v *view) sighting() sighting {
	s := sighting{address: v.address, text: digestOf(v.text()), links: map[string]string{}}
	var controls []any
	for _, c := range v.controls {
		controls = append(controls, c.Role, c.Name(), c.Shown, c.Checked, c.Current, c.Disclosure)
		name := words.Label(c.Name())
		if link, seen := s.links[name]; seen && link != c.Link {
			c.Link = ""
		}
		s.links[name] = c.Link
	}
	s.controls = digestOf(controls...)
	return s
}

func (v *view) asksPassword() bool {
	return slices.ContainsFunc(v.controls, func(c observe.Holding) bool { return c.Password })
}

// makeMove takes a pick's steps as learning takes any, and notes what came of them.
func (s *scout) makeMove(ctx context.Context, p *pass, page *view, m move) (*view, error) {
	m.before, s.question = page.sighting(), nil
	step, key := m.steps[0], digestOf(m.before.address, m.before.text, fmt.Sprint(m.steps))
	if s.tried[key] {
		s.setback(fmt.Sprintf("`%s` was not taken: you have taken it on this very page before.", step))
		return page, nil
	}
	s.tried[key] = true
	if step.Clicks() {
		// The step may have a selector in the place of the label. A record's name, which a value gives, may be any word.
		name := cmp.Or(step.Target.Name, recipe.Generalise(m.label, s.base.Spellings(s.values, s.task)))
		p.policy.Pressing(name.ExpandWith(s.values, func(string, string) string { return "it" }))
		defer p.policy.Pressing("")
	}
	strays, tabs, began := p.policy.Strays(), p.page.Opened(), time.Now()
	touched, err := s.takeSteps(ctx, p, m.steps)
	if err == nil && p.page.Opened() > tabs && step.Verb != recipe.Download {
		m.steps = append(m.steps, recipe.Step{Verb: recipe.Switch, Mode: recipe.NewTab})
		_, err = s.takeSteps(ctx, p, m.steps[len(m.steps)-1:])
	}
	var ours bool
	if m.sent, ours = p.keptBackSince(strays); ours && s.signIn == nil {
		s.moves = append(s.moves, m)
		return nil, keptBack{page}
	}
	if err != nil {
		return s.failedMove(ctx, p, m, touched, err)
	}
	after, err := p.view(ctx)
	if err != nil {
		return nil, err
	}
	m.after = after.sighting()
	same := m.after.address == m.before.address && m.after.text == m.before.text
	m.quiet = same && !slices.ContainsFunc(p.policy.Passed(), func(r policy.Passed) bool { return r.At.After(began) })
	s.moves, s.last = append(s.moves, m), fmt.Sprintf("`%s` was taken. %s", step, s.effect(p, m, page, after))
	if s.fruitless++; !same || step.Enters() || step.Verb == recipe.Download {
		s.fruitless = 0
	}
	if s.signIn != nil {
		err = s.signIn.moved(ctx, p, after, step)
	}
	return after, err
}

// takeSteps adds a step and its answers to the pass and takes them. It reports whether the page was given input.
func (s *scout) takeSteps(ctx context.Context, p *pass, steps []recipe.Step) (touched bool, err error) {
	phase, i := flow.PhaseSteps, len(p.recipe.Steps)
	if s.signIn != nil {
		phase = flow.PhaseLogin
	}
	p.recipe.Steps = append(p.recipe.Steps, steps...)
	at := placeOf(phase, p.recipe.Steps, i)
	if err = p.step(ctx, at); err != nil {
		p.recipe.Steps = p.recipe.Steps[:i]
		delete(p.turns, at.number)
	}
	return !at.begun.IsZero(), err
}

// keptBackSince lists the requests that the gate has kept back since it had the strays. Ours is true if a step set one off for the flow's own origins.
func (p *pass) keptBackSince(before []policy.Stray) (rules []recipe.Rule, ours bool) {
	for _, h := range p.policy.Held() {
		rules, ours = append(rules, p.policy.RuleFor(h.Write.Method, h.URL)), true
	}
	var others []recipe.Rule
	for _, stray := range p.policy.Strays() {
		switch {
		case slices.Contains(before, stray), stray.OnTimer:
		case stray.ByStep:
			rules, ours = append(rules, stray.Rule), true
		case !stray.Ours:
			others = append(others, stray.Rule)
		}
	}
	if !ours {
		return others, false
	}
	return rules, true
}

// failedMove tells the model why its step failed. A page that has been given input is no longer known to be where the steps lead.
func (s *scout) failedMove(ctx context.Context, p *pass, m move, touched bool, err error) (*view, error) {
	failure := p.asFailure(ctx, err)
	if code := failure.Code; endsAll(failure) && code != flow.CodeAuthFailed || ctx.Err() != nil || errors.Is(err, errHeld) || touched && s.signIn != nil {
		return nil, err
	}
	_, why, _ := strings.Cut(failure.Message, m.steps[0].String()+": ")
	s.setback(fmt.Sprintf("`%s` failed: %s", m.steps[0], why))
	for _, d := range p.page.Dialogs() {
		if d.Question && !d.Answered && len(m.steps) == 1 {
			first, _, _ := strings.Cut(p.redactor.Message(d.Message), "\n")
			asked := recipe.Step{Verb: recipe.Accept, Value: lastingPhrase(first, s.base.Spellings(s.values, s.task))}
			s.question = &move{steps: append(m.steps, asked), link: m.link, label: m.label}
			s.last = fmt.Sprintf("`%s` made the browser ask %s, which was declined. To say yes, reply with the action accept.", m.steps[0], p.quote(d.Message))
		}
	}
	if touched {
		return nil, errRewind
	}
	return p.view(ctx)
}

var variable = regexp.MustCompile(`\{\{[^{}]*\}\}|[^\s{}]*\d[^\s{}]*`)

// lastingPhrase returns a pattern for a message, with a wildcard for each figure that no value gives.
func lastingPhrase(message string, spellings []recipe.Spelling) recipe.Text {
	message = anyReference.ReplaceAllString(message, "0")
	return recipe.Text(variable.ReplaceAllStringFunc(string(recipe.Generalise(message, spellings)), func(part string) string {
		if strings.HasPrefix(part, "{{") {
			return part
		}
		return "*"
	}))
}

// effect says how a move has changed the page.
func (s *scout) effect(p *pass, m move, before, after *view) string {
	var said []string
	for _, alert := range p.alerts {
		said = append(said, "The browser showed the alert "+p.quote(alert)+".")
	}
	if len(m.sent) > 0 {
		said = append(said, "It sent "+s.lines(m.sent)+" to another site, which was blocked. If that is the task's change, finish.")
	}
	fresh := newLines(numbers.ReplaceAllString(before.text(), "["), numbers.ReplaceAllString(after.text(), "["))
	switch {
	case m.steps[0].Verb == recipe.Download:
		said = append(said, "The file was kept.")
	case after.address != before.address:
		said = append(said, "It led to the page above.")
	case m.after.text == m.before.text:
		said = append(said, "Nothing on the page changed.")
	case len(fresh) > 0 && !m.steps[0].Enters():
		said = append(said, words.Count(len(fresh), "line")+" of the page changed, starting with "+recipe.Quote(words.Clip(fresh[0], 120))+".")
	}
	return strings.Join(said, " ")
}
