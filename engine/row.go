package engine

import (
	"context"
	"slices"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// findInRow finds the record that has the step's key, and only then the control in it.
func (p *pass) findInRow(ctx context.Context, at *place, t *recipe.Target, q match.Query, controls []observe.Control) (observe.Control, *recipe.RowEvidence, error) {
	row, own := match.Row{Key: t.Row.Expand(p.values), Section: q.Section}, t == at.step.Target
	if own {
		row.Evidence = at.step.Row
	}
	row.Exact = row.Evidence == nil && (!p.attended() || !own) && at.step.Acts() && at.phase != flow.PhaseExtract
	q.Section = "" // it names the list
	named := match.Named(q, controls)
	keyed, err := observe.Keys(ctx, p.page, row.Key, observe.Refs(named))
	if err != nil {
		return observe.Control{}, nil, err
	}
	index, evidence, err := match.FindRow(row, keyed)
	if err != nil {
		return observe.Control{}, nil, notYet{error: err}
	}
	named = slices.DeleteFunc(named, func(c observe.Control) bool { return !slices.Contains(keyed[index].Refs, c.Ref) })
	if t.Name == "" && t.CSS == "" {
		named = match.RowSelectors(named)
	}
	control, err := at.choose(q, named)
	if flow.CodeOf(err) == flow.CodeAmbiguous {
		err = flow.Errorf(flow.CodeAmbiguous, "the row has several such controls. Name one by its label, or with `css=`.")
	}
	if err != nil {
		return control, nil, notYet{error: err}
	}
	if evidence.Whole && own && at.phase == flow.PhaseSteps {
		p.otherKeys[at.number] = keyed[index].Others
	}
	evidence.Column = p.redactor.Text(evidence.Column)
	for _, word := range []**string{&evidence.Lead, &evidence.Trail} {
		if *word != nil && p.redactor.Text(**word) != **word {
			*word = nil
		}
	}
	if own && at.step.Acts() {
		err = p.noteRecord(ctx, at, t.Row, keyed[index].Index, control)
	}
	return control, &evidence, err
}

// noteRecord ties a control's ticket to its record, and keeps what that holds for the gate to check a write against.
func (p *pass) noteRecord(ctx context.Context, at *place, key recipe.Text, index int, control observe.Control) error {
	held, err := observe.Choose(ctx, control, index)
	if err != nil || at.phase != flow.PhaseSteps {
		return err
	}
	places := func(pairs [][2]string) map[string][]string {
		values := map[string][]string{}
		for _, pair := range pairs {
			values[pair[0]] = append(values[pair[0]], pair[1])
			shape.AddParts(values, pair[0], pair[1])
		}
		return values
	}
	t, slot := at.step.Target, at.number
	checked := at.step.Verb == recipe.Check && t.Name == "" && t.CSS == ""
	if checked {
		slot += at.turn * (len(p.recipe.Steps) + 1) // the rows of all turns stay checked
	}
	p.records[slot] = shape.Record{Key: key, Values: places(held.Own), Common: places(held.Neighbour), Checked: checked, Looped: at.looped}
	return nil
}

// checkEcho makes sure that the form or dialog of a write step is that of the row which was
// picked before it. A page whose row failed to open may still show another record's.
func (p *pass) checkEcho(ctx context.Context, at *place) error {
	row, learning := p.recipe.RowBefore(at.number), p.grounds(at.step)
	if record, found := p.records[row]; !found || record.Checked || !learning && at.step.Echo == "" {
		return nil
	}
	around, err := observe.Surroundings(ctx, p.page)
	if err != nil || around == nil {
		return err
	}
	key := p.records[row].Key.Expand(p.values)
	shows := func(place, key string) bool { return words.IndexKey(words.Fold(around[place]), words.Fold(key)) >= 0 }
	if !learning {
		if shows(at.step.Echo, key) {
			return nil
		}
		return notYet{error: flow.Errorf(flow.CodeRecordNotFound, "the %s does not show %s, as it did when it was learned, so it may be another record's.", at.step.Echo, p.quote(key))}
	}
	at.step.Echo = ""
	for _, place := range recipe.Echoes {
		// A key of a digit or two is on any page by chance.
		if shows(place, key) && len(key) > 2 {
			at.step.Echo = place
			return nil
		}
		other := slices.IndexFunc(p.otherKeys[row], func(other string) bool { return len(other) > 2 && shows(place, other) })
		if other >= 0 && place != "heading" && !slices.ContainsFunc(recipe.Echoes, func(elsewhere string) bool { return shows(elsewhere, key) }) {
			return notYet{error: flow.Errorf(flow.CodeRecordNotFound, "the row of %s opened the %s of %s.", p.quote(key), place, p.quote(p.otherKeys[row][other]))}
		}
	}
	return nil
}
