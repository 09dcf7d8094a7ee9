package flow

import (
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// opening starts a plan's summary.
func opening(r *recipe.Recipe) string {
	if r.Login == nil {
		return "Opens " + r.Origins[0]
	}
	s := "Signs in to " + r.Origins[0]
	if secrets := r.Secrets(); len(secrets) > 0 {
		s += " with " + strings.Join(secrets, " and ")
	}
	return s
}

func planLogin(r *recipe.Recipe) []PlanStep {
	l := r.Login
	if l == nil {
		return []PlanStep{}
	}
	return planSteps(r, l.URL, append(slices.Clone(l.Steps), recipe.Step{Verb: recipe.WaitFor, Value: l.Check}), len(l.Steps))
}

func loginRequests(r *recipe.Recipe) []string {
	lines := []string{}
	if r.Login != nil {
		for _, rule := range r.Login.Requests {
			lines = append(lines, r.Line(rule)+" passes while signing in")
		}
	}
	return lines
}

func loginSettings(*recipe.Recipe) []string { return nil }
