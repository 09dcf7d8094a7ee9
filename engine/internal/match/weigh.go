package match

import (
	"fmt"
	"slices"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// margin is how far a control must be ahead of the next. It is more than position can give.
const margin = 0.9

// weigh picks among the controls that have the step's name. The rest of the evidence must
// not contradict the choice more than it supports it, nor fit another control as well.
func weigh(q Query, named, all []observe.Control) (Choice, error) {
	var fitting []assessment
	var refusal error
	for _, c := range named {
		a := q.assess(q.wanted(), c, all)
		if q.Name != "" {
			a.name = byLabel[words.Same] // it may have matched by a hint
		}
		if err := q.veto(a, all); err == nil {
			fitting = append(fitting, a)
		} else if refusal == nil {
			refusal = err
		}
	}
	if len(fitting) == 0 {
		return Choice{}, refusal
	}
	top := best(fitting)[0]
	var tied []observe.Control
	for _, a := range fitting {
		if a.name+a.clues > top.name+top.clues-margin {
			tied = append(tied, a.control)
		}
	}
	if !oneChoice(tied) {
		return Choice{}, ambiguous(tied)
	}
	why := top.String()
	if len(fitting) > len(tied) {
		why += runnerUp(fitting[len(tied)])
	}
	return Choice{top.control, why}, nil
}

func runnerUp(a assessment) string {
	return fmt.Sprintf(" Next best: the %s, with %.1f.", Describe(a.control), a.score())
}

// veto says why a control that has the step's name, or fits its selector, is not the one that was learned.
func (q Query) veto(a assessment, all []observe.Control) error {
	// An address has lost its record's part, so it cannot make up for another section.
	now, support := EvidenceOf(a.control, q.Redactor), a.clues-a.address
	if q.Name == "" && q.Evidence.Label != "" {
		support += map[bool]float64{true: 1, false: against}[a.likeness == words.Same]
	}
	// A field without a label goes by the text before it, which may be the button's old name.
	becameField := kinds[q.Verb] == nil && q.learnedAs("button", "link") && a.control.Role == "textbox"
	if support < 0 || becameField || a.likeness == words.Opposed && q.Name == "" && support < byField {
		return flow.Errorf(flow.CodeDrift, "the control that matches is not the one that was learned. Learned: %s. Now: %s.", q.Evidence, now)
	}
	if q.InRow {
		return nil // the other controls on the page are other records'
	}
	if peer, claimed := q.claim(a, all, margin); claimed {
		return flow.Errorf(flow.CodeDrift, "the control that matches was there beside the one that was learned, as the %s. Learned: %s.", peer, q.Evidence)
	}
	if a.anchor != "" && a.anchor != "id" && a.anchor != "address" {
		return nil
	}
	// Its name may have passed to another control, while the learned one goes on under a new name.
	want := q.wanted()
	rivals := where(all, func(c observe.Control) bool {
		return c.Ref != a.control.Ref && !c.BehindModal && q.suits(c) && LayerOf(c) == LayerOf(a.control) && (c.Link == "" || c.Link != a.control.Link) &&
			!slices.Contains(c.Around, a.control.Ref) && !slices.Contains(a.control.Around, c.Ref) &&
			mayBe(recipe.Evidence{Field: want.Field, TestID: want.TestID, ID: want.ID, Link: want.Link}, c, q)
	})
	for _, c := range rivals {
		if rival := q.assess(want, c, all); rival.anchor != "" && rival.likeness != words.Same && rival.score() > a.score()-margin {
			return flow.Errorf(flow.CodeDrift, "the %s has the name, but the %s has the %s of the control that was learned.", Describe(a.control), Describe(c), rival.anchor)
		}
	}
	return nil
}
