package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/rote/rote/engine/internal/act"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// maxMends bounds the mends that one step or extractor gets in a pass.
const maxMends = 5

// take takes a step of the flow's, and mends it if it has drifted and the pass may.
func (p *pass) take(ctx context.Context, at *place) error {
	switch {
	case p.early[at.step]:
		return nil
	case at.step.IsDetour():
		return p.takeDetour(ctx, at)
	}
	if err := p.guardConfirmation(ctx, at); err != nil {
		return err
	}
	err := p.step(ctx, at)
	for range maxMends {
		if err == nil || !p.drifted(at, err) || !p.mayMend(ctx, err) {
			break
		}
		if !at.begun.IsZero() {
			return p.mendAfterInput(ctx, at, err)
		}
		if !p.climb(ctx, at, err) || p.mender.again || p.mender.unproved {
			p.mender.stuck = at
			break
		}
		if p.mender.why = ""; at.phase == flow.PhaseSteps {
			p.turns[at.number]--
		}
		*at = *placeOf(at.phase, at.list, at.number-1)
		err = p.step(ctx, at)
	}
	if err == nil && p.onTrial() {
		p.noteLaterSteps(at)
	}
	return err
}

// drifted reports whether a step's failure is of a kind that can be mended. A guard, such as `expect` or `if`, never is.
func (p *pass) drifted(at *place, err error) bool {
	step, code := at.step, flow.CodeOf(err)
	switch {
	case at.phase == flow.PhaseLogin && p.log.tentative:
		return false // the site may remember the browser, and the login is taken again if it does not
	case step.Verb == recipe.WaitFor:
		return code == flow.CodeTimeout && step.Target == nil && step.Subject+step.Mode == ""
	case code != flow.CodeDrift:
		return false
	case !at.begun.IsZero():
		return at.confirmer.Confidence > 0 || p.unanswered() != nil && at.writes()
	case p.obstacle != nil:
		return p.obstacle.Kind == act.Covered || p.obstacle.Kind == act.Disabled
	}
	return step.Target != nil && at.control == "" && (step.Acts() || step.Verb == recipe.ReadValue) || step.Verb == recipe.ReadValue && step.Subject == ""
}

// climb tries the rungs of the ladder, cheapest first, and reports whether one has changed anything.
func (p *pass) climb(ctx context.Context, at *place, cause error) bool {
	ctx, cancel := p.clock.limit(ctx, 2*p.engine.opts.StepTimeout, errStepTimeout)
	defer cancel()
	switch obstacle := p.obstacle; {
	case at.step.Target == nil:
		return p.mendWords(ctx, at)
	case obstacle != nil && obstacle.Kind == act.Covered:
		return p.passCover(ctx, p.goalOf(at), obstacle.Frame)
	case obstacle != nil:
		return p.reorder(ctx, at)
	}
	goal := p.goalOf(at)
	if p.mendRow(ctx, at) {
		return true
	}
	guess, listing := p.guess(ctx, at)
	p.mender.why = guess.Why
	// A likely name on show counts for less than the very name out of sight.
	exact := goal
	exact.reached = func(ctx context.Context) bool {
		_, usable := p.usable(ctx, at)
		return usable
	}
	if guess.Confidence > 0 && !guess.Anchored && p.reveal(ctx, exact, words.Same) {
		return true
	}
	if guess.Confidence > 0 && p.retarget(at, guess, listing) {
		return true
	}
	return p.reveal(ctx, goal, words.Same) || p.reveal(ctx, goal, words.Shortened) || p.passNotice(ctx, goal) || p.reorder(ctx, at) || p.reveal(ctx, goal, words.Unlike) || p.consult(ctx, at, cause)
}

// regrounding returns the query for a step's control under another name, and the controls to ask it of. A name that a value gives stays as it is.
func (p *pass) regrounding(ctx context.Context, at *place) (q match.Query, listing []observe.Control, ok bool) {
	step, t := at.step, at.step.Target
	if len((t.Name+t.CSS).Refs()) > 0 || t.Name == "" && (step.Evidence == nil || t.Row != "") {
		return q, nil, false
	}
	listing, err := observe.Controls(ctx, p.page, "")
	if q = p.query(step, t, step.Evidence); len(t.Section.Refs()) > 0 {
		listing = slices.DeleteFunc(listing, func(c observe.Control) bool { return !match.InSection(c.Sections, q.Section) })
	}
	if t.Row != "" {
		listing, q.Section = match.OnePerName(listing), ""
	}
	if step.Verb == recipe.Select {
		if listing = match.AsLists(listing); step.Evidence != nil && step.Evidence.Role == "radio" {
			q.Evidence = &recipe.Evidence{Role: "select", Layer: step.Evidence.Layer, Field: step.Evidence.Field, Form: step.Evidence.Form, Topic: step.Evidence.Topic}
		}
	}
	return q, listing, err == nil
}

func (p *pass) guess(ctx context.Context, at *place) (match.Guess, []observe.Control) {
	q, listing, ok := p.regrounding(ctx, at)
	if !ok {
		return match.Guess{Choice: match.Choice{Why: "Nothing but a value or a selector says which control it means."}}, nil
	}
	guess := match.Reground(q, listing)
	// Other rows have the control, so this record lacks it for a reason of its own.
	if q.InRow && match.SameLabel(guess.Name(), q.Name) {
		return match.Guess{Choice: match.Choice{Why: "Other rows still have such a control."}}, nil
	}
	return guess, listing
}

// retarget makes the step name the guessed control.
func (p *pass) retarget(at *place, guess match.Guess, listing []observe.Control) bool {
	step, t := at.step, *at.step.Target
	if len(match.Named(match.Query{Verb: step.Verb, Name: t.Name.Expand(nil)}, []observe.Control{guess.Control})) == 0 || t.Name == "" {
		named := p.targetFor(guess.Control)
		t.Name, t.CSS = named.Name, named.CSS
	}
	if t.Name+t.CSS == "" {
		return false
	}
	if t.Section != "" && t.Row == "" && len(t.Section.Refs()) == 0 {
		t.Section = recipe.Literal(cmp.Or(match.SectionFor(t.Section.Expand(nil), guess.Control), match.Uncounted(cmp.Or(guess.Sections...))))
	}
	if text := t.Section.Expand(nil); t.Section != step.Target.Section && !p.isNewPhrase(text) {
		return false
	}
	before := step.String()
	if was := step.Evidence; was != nil {
		now := p.evidence(guess.Control, &t, listing)
		// What learning left out varies with the record or the run.
		for _, clue := range [][2]*string{{&was.Section, &now.Section}, {&was.Topic, &now.Topic}, {&was.Link, &now.Link}, {&was.Query, &now.Query}, {&was.Form, &now.Form}, {&was.Action, &now.Action}} {
			if *clue[0] == "" {
				*clue[1] = ""
			}
		}
		if step.Evidence = now; guess.Type == "radio" && step.Verb == recipe.Select {
			now.Role = "radio"
			step.Evidence = groupEvidence(now)
		}
	}
	step.Target = &t
	p.noteMend(flow.MendControl, at.phase, step, before, guess.Confidence, "The "+match.Describe(guess.Control)+". "+guess.Why)
	return true
}

// targetFor returns a target that names a control without a value or a secret of this run. It is empty if there is none.
func (p *pass) targetFor(c observe.Control) recipe.Target {
	if name := cmp.Or(cmp.Or(c.Uncounted...), c.Name()); name != "" && p.redactor.Message(name) == name && !p.repeatsValue(name) {
		return recipe.Target{Name: recipe.Literal(name)}
	}
	e := match.EvidenceOf(c, p.redactor)
	for _, by := range [][2]string{{"[name=%s]", e.Field}, {":is([data-testid=%[1]s], [data-test=%[1]s], [data-qa=%[1]s], [data-cy=%[1]s])", e.TestID}, {"[id=%s]", e.ID}} {
		if by[1] != "" {
			return recipe.Target{CSS: recipe.Literal(fmt.Sprintf(by[0], strconv.Quote(by[1])))}
		}
	}
	return recipe.Target{}
}

// repeatsValue reports whether a text has a value of this run that is too long to be there by chance.
func (p *pass) repeatsValue(text string) bool {
	return slices.ContainsFunc(p.recipe.Variables(), func(v recipe.Param) bool {
		value := words.Fold(p.values[v.Name])
		return len(value) > 2 && words.IndexKey(words.Fold(text), value) >= 0
	})
}

// mendRow follows the heading of a keyed row's list, or the header of its key's column.
func (p *pass) mendRow(ctx context.Context, at *place) bool {
	step, t := at.step, *at.step.Target
	if t.Row == "" {
		return false
	}
	row := match.Row{Key: t.Row.Expand(p.values), Section: t.Section.Expand(p.values), Evidence: step.Row}
	keyed, err := observe.Keys(ctx, p.page, row.Key, observe.Refs(at.listing))
	if err != nil {
		return false
	}
	before := step.String()
	if section := match.RowSection(row, keyed); section != "" && len(t.Section.Refs()) == 0 && p.isNewPhrase(section) {
		t.Section, step.Target = recipe.Literal(section), &t
		p.noteMend(flow.MendAnchor, at.phase, step, before, match.Sure, recipe.Quote(section)+" rewords "+recipe.Quote(row.Section)+", and has the key.")
		return true
	}
	column, likeness := match.RowColumn(row, keyed, p.recipe.Name)
	if likeness < words.Qualified {
		return false
	}
	evidence := fmt.Sprintf("The key is now in the column %s, which %s %s.", recipe.Quote(column), likeness, recipe.Quote(step.Row.Column))
	step.Row = new(*step.Row)
	step.Row.Column = p.redactor.Text(column)
	// The shape cannot show that a key in another column is of the same record.
	p.noteMend(flow.MendAnchor, at.phase, step, before, map[bool]match.Confidence{true: match.Sure, false: match.Doubtful}[likeness >= words.Near], evidence)
	return true
}

// isNewPhrase reports whether a text of the page may go into a version: it has no secret, and no value of this run.
func (p *pass) isNewPhrase(text string) bool {
	return p.redactor.Message(text) == text && !p.repeatsValue(text)
}
