package engine

import (
	"slices"

	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// People try again: after a refusal, a timeout or a complaint of the site's. A run would take every try that the flow has.

// formOf names a page by its fields, which tells a form that is shown again from a wizard's next one.
func formOf(page *view) string {
	var fields []string
	for _, c := range page.controls {
		if takesValue(c.Role) {
			fields = append(fields, c.Name())
		}
	}
	return digestOf(fields)
}

// refuseRetries objects to a write that a later step seems to try again. Only the person knows which of the two the flow needs.
func refuseRetries(steps []recorded) error {
	for i, first := range steps {
		confirmed := false
		for j := i + 1; j < len(steps) && !first.step.Enters(); j++ {
			later := steps[j]
			confirmed = confirmed || later.step.Confirms()
			at := slices.IndexFunc(first.rules, func(rule string) bool { return rule != "" && slices.Contains(later.rules, rule) })
			if at >= 0 && later.retries(first, confirmed) {
				return flow.Errorf(flow.CodeInvalidRequest, "each run would send %s twice: `%s` sets it off, and later `%s` does again. Delete the try that the flow "+
					"does not need. If it needs both, record it with a confirm after each.", first.rules[at], first.step, later.step)
			}
		}
	}
	return nil
}

// retries judges a step that makes the same kind of request as an earlier one. Confirmed is true if a confirm stands between them.
func (s recorded) retries(first recorded, confirmed bool) bool {
	same := s.step.String() == first.step.String()
	if !first.sent {
		return same || !confirmed
	}
	byKey := s.step.Verb == recipe.Press || first.step.Verb == recipe.Press
	return !confirmed && s.form == first.form && (same || byKey)
}

// repeats reports whether a request has the address and the values of one that has been sent.
func repeats(w flow.Write, releases []policy.Release) bool {
	return slices.ContainsFunc(releases, func(r policy.Release) bool {
		return r.Sent && r.Write.Method == w.Method && r.Write.URL == w.URL && slices.Equal(r.Write.Files, w.Files) &&
			slices.EqualFunc(r.Write.Fields, w.Fields, func(a, b flow.Field) bool { return a.Name == b.Name && a.Value == b.Value })
	})
}

// dropFailedSignIn deletes what the steps after the one with the id have done over. Each run would
// otherwise send a mistyped password first, which counts towards a lock-out. What was entered only once stays.
func (r *record) dropFailedSignIn(id int) {
	redone := func(old recorded) bool {
		return old.id <= id && old.step.Target != nil && slices.ContainsFunc(r.steps, func(s recorded) bool {
			return s.id > id && s.step.Verb == old.step.Verb && s.step.Target != nil && *s.step.Target == *old.step.Target
		})
	}
	from := slices.IndexFunc(r.steps, func(s recorded) bool { return s.step.Verb == recipe.Type && redone(s) })
	if from < 0 {
		return
	}
	kept := slices.DeleteFunc(slices.Clone(r.steps[from:]), func(s recorded) bool {
		return redone(s) || s.id <= id && (s.step.Clicks() || s.step.Verb == recipe.Press)
	})
	r.steps = slices.Concat(r.steps[:from], kept)
}
