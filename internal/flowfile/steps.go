package flowfile

import (
	"slices"

	"github.com/rote/rote/internal/recipe"
)

// steps reads a list of steps and checks them against the rest of the flow.
func (r *reader) steps(n *node, login bool) []recipe.Step {
	var steps []recipe.Step
	broken := false
	for _, item := range r.list(n, "steps", MaxSteps) {
		if item.kind != scalar {
			r.fail(item, "write it as a sentence, such as `- click \"Save\"`", "a step must be one line of text")
			broken = true
			continue
		}
		step, fault := parseStep(r.scalar(item, "a step"))
		if fault != nil {
			r.fail(item, fault.suggestion, "%s", fault.cause)
			broken = true
			continue
		}
		r.checkRefs(item, step.Value, step.Verb == recipe.Type)
		if t := step.Target; t != nil {
			r.checkRefs(item, t.Name+" "+t.CSS+" "+t.Section, false)
		}
		switch {
		case step.Verb == recipe.Open:
			step.Value = r.openURL(item, step.Value)
		case step.Confirms() && login:
			r.fail(item, "use `check:` to tell that the sign-in worked", "login steps cannot confirm a write")
		case step.Confirms() && !broken && !slices.ContainsFunc(steps, recipe.Step.Acts):
			r.fail(item, "put it after the step that writes, or use `wait for` to check a text", "no action comes before this confirm")
		}
		steps = append(steps, step)
	}
	return steps
}
