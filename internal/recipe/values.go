package recipe

import (
	"fmt"
	"slices"
	"strings"
)

// CheckValues refuses values that keep their own rules but would change the
// meaning of a URL, or leave a step with nothing to look for.
func (r *Recipe) CheckValues(v Values) error {
	steps := append([]Step{{Verb: Open, Value: r.URL}}, r.Steps...)
	if r.Login != nil {
		steps = slices.Concat(steps, []Step{{Verb: Open, Value: r.Login.URL}, {Verb: WaitFor, Value: r.Login.Check}}, r.Login.Steps)
	}
	if d := r.AlreadyDone; d != nil {
		steps = slices.Concat(steps, []Step{{Verb: Open, Value: d.URL}, {Verb: WaitFor, Value: d.DoneIf}, {Verb: WaitFor, Value: d.NotDoneIf}}, d.Steps)
	}
	blank := func(t Text) bool { return t != "" && strings.TrimSpace(t.Expand(v)) == "" }
	for _, s := range steps {
		if s.Verb == Open {
			if _, err := s.Value.ExpandURL(v); err != nil {
				return err
			}
		}
		if !s.Acts() && blank(s.Value) || s.Target != nil && slices.ContainsFunc([]Text{s.Target.Name, s.Target.Section, s.Target.Row}, blank) {
			return fmt.Errorf("an empty parameter leaves the step `%s` nothing to look for", s)
		}
	}
	return nil
}
