package engine

import (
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

// evidence leaves out what holds only for the values that learning happened to use.
func (p *pass) evidence(control observe.Control, t *recipe.Target) *recipe.Evidence {
	e := match.EvidenceOf(control, p.redactor)
	if t != nil && len((t.Name+t.CSS+t.Section).Refs()) > 0 {
		return &recipe.Evidence{Role: e.Role, Layer: e.Layer, Icon: e.Icon}
	}
	if t != nil && t.Row != "" {
		return &recipe.Evidence{Role: e.Role, Layer: e.Layer, Icon: e.Icon, Field: e.Field}
	}
	if p.watched() {
		e.Label, e.Section, e.Link = "", "", "" // one sighting cannot tell the page's words from its record's
	}
	if t != nil && t.Name != "" {
		e.Label = "" // the step itself says it
	}
	for _, v := range p.recipe.Variables() {
		for _, clue := range []*string{&e.Label, &e.Section, &e.Link, &e.Form} {
			if match.Mentions(*clue, p.values[v.Name]) {
				*clue = ""
			}
		}
	}
	return &e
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

// locate returns the control that a target of a step means, and where its record shows its key if it has one.
func (p *pass) locate(ctx context.Context, at *place, t *recipe.Target, evidence *recipe.Evidence) (observe.Control, *recipe.RowEvidence, error) {
	if t == nil {
		return p.focusedField(ctx, evidence)
	}
	controls, err := p.selected(ctx, t.CSS)
	if err != nil {
		return observe.Control{}, nil, err
	}
	q := match.Query{Verb: at.step.Verb, Name: t.Name.Expand(p.values), Section: t.Section.Expand(p.values), Evidence: evidence, Redactor: p.redactor}
	if q.ByValue = len(t.Name.Refs()) > 0; q.Verb == recipe.Select && t.Name != "" && t.Row == "" {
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
	if t.Row != "" {
		return p.findInRow(ctx, at, t, q, controls)
	}
	control, err := match.Find(q, controls)
	if err != nil {
		return control, nil, notYet{error: err}
	}
	if len(t.Name.Refs()) > 0 && t == at.step.Target && at.step.Acts() && q.Verb != recipe.Check && q.Verb != recipe.Type {
		err = p.noteRecord(ctx, at, t.Name, -1, control)
	}
	return control, nil, err
}

func (p *pass) focusedField(ctx context.Context, evidence *recipe.Evidence) (observe.Control, *recipe.RowEvidence, error) {
	controls, err := observe.Controls(ctx, p.page, "")
	if err != nil {
		return observe.Control{}, nil, err
	}
	controls = slices.DeleteFunc(controls, func(c observe.Control) bool { return !c.Focused || c.Role != "textbox" })
	if len(controls) == 0 {
		return observe.Control{}, nil, notYet{error: flow.Errorf(flow.CodeDrift, "no text field has the focus. Name one with `into`.")}
	}
	control, err := match.Find(match.Query{Verb: recipe.Type, Evidence: evidence, Redactor: p.redactor}, controls)
	if err != nil {
		err = notYet{error: err}
	}
	return control, nil, err
}
