package flowfile

import (
	"slices"

	"github.com/rote/rote/internal/recipe"
)

// steps reads a list of steps and checks them against the rest of the flow.
// Within, unless empty, names a part of the flow that may not write.
func (r *reader) steps(n *node, within string) []recipe.Step {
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
			r.checkRefs(item, t.Name+" "+t.CSS+" "+t.Section+" "+t.Row, false)
		}
		switch {
		case step.Verb == recipe.Open:
			step.Value = r.openURL(item, step.Value)
		case step.Confirms() && within == "login":
			r.fail(item, "use `check:` to tell that the sign-in worked", "login steps cannot confirm a write")
		case (step.Confirms() || step.Verb == recipe.Upload) && within != "":
			r.fail(item, "move it to the flow's own steps", "the steps of %s cannot write", within)
		case step.Verb == recipe.Upload && !r.isFile(step.Value):
			r.fail(item, "declare `params: {doc: {type: file, example: invoice.pdf}}`, and write `upload {{doc}} to …`", "upload takes a parameter of type file")
		case step.Confirms() && !broken && !slices.ContainsFunc(steps, recipe.Step.Acts):
			r.fail(item, "put it after the step that writes, or use `wait for` to check a text", "no action comes before this confirm")
		}
		steps = append(steps, step)
	}
	return steps
}

func (r *reader) isFile(t recipe.Text) bool {
	return slices.ContainsFunc(r.recipe.Params, func(p recipe.Param) bool { return p.Type == recipe.TypeFile && t == recipe.Ref(p.Name) })
}
