package flowfile

import (
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// StepLine returns a step as an item of a YAML list, with its line end.
func StepLine(step recipe.Step, indent string) string {
	var out strings.Builder
	stepNodes([]recipe.Step{step}).printSteps(&out, indent)
	return out.String()
}

// Scalar returns a text as a YAML value, in quotes if it needs them.
func Scalar(text string) string { return textNode(text).inline(false) }

// IsSentence reports whether a step that did not come from a file has all that its verb needs.
func IsSentence(step recipe.Step) bool {
	if step.Verb == recipe.Drag && step.To == nil {
		return false
	}
	read, fault := parseStep(step.String())
	return fault == nil && (read.Target == nil) == (step.Target == nil)
}
