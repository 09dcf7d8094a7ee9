package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// grounds reports whether the pass records what it finds for a step. The first turn of a loop stands for all.
func (p *pass) grounds(step *recipe.Step) bool {
	return step.Evidence == nil && (p.kind == flow.KindLearn || p.watched())
}

// evidence leaves out what holds only for the values that learning happened to use. Listing has the page's other controls.
func (p *pass) evidence(control observe.Control, t *recipe.Target, listing []observe.Control) *recipe.Evidence {
	if t != nil && len((t.Name+t.CSS+t.Section).Refs()) > 0 {
		e := match.EvidenceOf(control, p.redactor)
		return &recipe.Evidence{Role: e.Role, Layer: e.Layer, Icon: e.Icon}
	}
	inRow := t != nil && t.Row != ""
	if inRow {
		listing = match.OnePerName(listing, control)
	}
	e := match.Among(control, listing, p.redactor)
	if inRow {
		action := cmp.Or(e.Action, match.Address(control.Link, p.redactor))
		e = recipe.Evidence{Role: e.Role, Layer: e.Layer, Icon: e.Icon, Field: e.Field, TestID: e.TestID, Action: action, Peers: e.Peers}
	}
	e.Topic = p.topicIn(control.Sections)
	if p.watched() {
		e.Label, e.Section, e.Link, e.Query, e.Topic, e.Action, e.Hint = "", "", "", "", "", "", "" // one sighting cannot tell the page's words from its record's
	}
	if t != nil && t.Name != "" {
		e.Label = "" // the step itself says it
	}
	p.forgetValues(&e)
	for i := range e.Peers {
		p.forgetValues(&e.Peers[i])
	}
	return &e
}

// topicIn returns the words of the headings that have no value of this run.
func (p *pass) topicIn(sections []string) string {
	return match.Topic(slices.DeleteFunc(slices.Clone(sections), func(s string) bool { return !p.isNewPhrase(s) }), p.redactor)
}

// groupEvidence keeps what holds for all radio buttons of a group, since another run chooses another.
func groupEvidence(e *recipe.Evidence) *recipe.Evidence {
	return &recipe.Evidence{Role: e.Role, Layer: e.Layer, Field: e.Field, Form: e.Form, Section: e.Section, Topic: e.Topic}
}

func (p *pass) forgetValues(e *recipe.Evidence) {
	for _, clue := range []*string{&e.Label, &e.Section, &e.Link, &e.Form, &e.Query, &e.Action, &e.Hint, &e.Before, &e.After} {
		if p.mentionsValue(*clue) {
			*clue = ""
		}
	}
}

func (p *pass) mentionsValue(text string) bool {
	return slices.ContainsFunc(p.recipe.Variables(), func(v recipe.Param) bool { return match.Mentions(text, p.values[v.Name]) })
}

// query describes the control that a target of a step means.
func (p *pass) query(step *recipe.Step, t *recipe.Target, evidence *recipe.Evidence) match.Query {
	return match.Query{
		Verb: step.Verb, Name: t.Name.Expand(p.values), Section: t.Section.Expand(p.values), ByValue: len(t.Name.Refs()) > 0, InRow: t.Row != "",
		Evidence: evidence, Topic: p.recipe.Name, Redactor: p.redactor,
	}
}

// selected lists the controls, or with a selector the elements that it matches.
func (p *pass) selected(ctx context.Context, selector recipe.Text) ([]observe.Control, error) {
	css := selector.ExpandCSS(p.values)
	controls, err := observe.Controls(ctx, p.page, css)
	if _, thrown := errors.AsType[browser.ScriptError](err); thrown && css != "" {
		return nil, flow.Errorf(flow.CodeInvalidFlow, "%q is not a CSS selector.", css)
	}
	return controls, err
}

// candidates lists what a target may mean. The caller of a live browser holds refs, so there none is used again.
func (p *pass) candidates(ctx context.Context, t *recipe.Target, q match.Query) ([]observe.Control, error) {
	if t.CSS != "" || p.live != nil {
		return p.selected(ctx, t.CSS)
	}
	return p.lister.Controls(ctx, p.page, func(kept []observe.Control) bool { return len(match.Named(q, kept)) > 0 })
}

// locate returns the control that a target of a step means, and where its record shows its key if it has one.
func (p *pass) locate(ctx context.Context, at *place, t *recipe.Target, evidence *recipe.Evidence) (observe.Control, *recipe.RowEvidence, error) {
	if t == nil {
		return p.focusedField(ctx, at, evidence)
	}
	q := p.query(at.step, t, evidence)
	controls, err := p.candidates(ctx, t, q)
	if err != nil {
		return observe.Control{}, nil, err
	}
	if q.Verb == recipe.Select && t.Name != "" && t.Row == "" {
		q = match.AsRadio(q, at.step.Value.Expand(p.values), controls)
	}
	// Only a step that acts may mean plain text: a pager's last "Next" is not a control, and a condition must know that.
	if q.TakesText() && at.step.Acts() && !at.unseen && len(match.Named(q, controls)) == 0 {
		texts, err := observe.Texts(ctx, p.page, q.Name)
		if err != nil {
			return observe.Control{}, nil, err
		}
		controls = append(controls, texts...)
	}
	if q.TakesTips() && at.step.Acts() && !at.unseen && len(match.Named(q, controls)) == 0 {
		if read, err := p.readTips(ctx, at, t, q, controls); err != nil {
			return observe.Control{}, nil, err
		} else if read {
			return p.locate(ctx, at, t, evidence)
		}
	}
	if at.listing = controls; t.Row != "" {
		return p.findInRow(ctx, at, t, q, controls)
	}
	control, err := at.choose(q, controls)
	if err != nil {
		return control, nil, notYet{error: err}
	}
	if len(t.Name.Refs()) > 0 && t == at.step.Target && at.step.Acts() && q.Verb != recipe.Check && q.Verb != recipe.Type {
		err = p.noteRecord(ctx, at, t.Name, -1, control)
	}
	return control, nil, err
}

// choose is match.Find, and keeps the reasons for the log.
func (at *place) choose(q match.Query, controls []observe.Control) (observe.Control, error) {
	choice, err := match.Find(q, controls)
	at.why = choice.Why
	return choice.Control, err
}

func (p *pass) focusedField(ctx context.Context, at *place, evidence *recipe.Evidence) (observe.Control, *recipe.RowEvidence, error) {
	controls, err := observe.Controls(ctx, p.page, "")
	if err != nil {
		return observe.Control{}, nil, err
	}
	controls = slices.DeleteFunc(controls, func(c observe.Control) bool { return !c.Focused || c.Role != "textbox" })
	if len(controls) == 0 {
		return observe.Control{}, nil, notYet{error: flow.Errorf(flow.CodeDrift, "no text field has the focus. Name one with `into`.")}
	}
	control, err := at.choose(match.Query{Verb: recipe.Type, Evidence: evidence, Redactor: p.redactor}, controls)
	if err != nil {
		err = notYet{error: err}
	}
	return control, nil, err
}
