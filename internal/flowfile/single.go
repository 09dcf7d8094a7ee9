package flowfile

import (
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// ReadStep reads one step as a flow with these origins and parameters would, whatever its place among others.
// The values that earlier steps of the flow's set are known to it.
func ReadStep(flow *recipe.Recipe, text string, inLogin bool) (recipe.Step, *Problem) {
	r := &reader{recipe: &recipe.Recipe{URL: flow.URL, Origins: flow.Origins, Params: flow.Params}, known: map[string]string{}}
	if inLogin {
		r.recipe.Login = &recipe.Login{}
	}
	l := &stepList{reader: r}
	for _, earlier := range flow.Steps {
		l.define(textNode(""), earlier)
	}
	r.problems = nil
	step, _ := l.sentence(textNode(strings.TrimSpace(text)), false)
	if len(r.problems) > 0 {
		return step, &r.problems[0]
	}
	return step, nil
}

// CheckStep says why a flow could not have the step, or returns "".
func CheckStep(flow *recipe.Recipe, step recipe.Step, inLogin bool) string {
	if read, problem := ReadStep(flow, step.String(), inLogin); problem != nil {
		return problem.Cause
	} else if read.String() != step.String() {
		return "it cannot be written as a step"
	}
	return ""
}
