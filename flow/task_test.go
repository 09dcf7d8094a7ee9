package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

const taskURL = "https://www.portal.example/"

func TestAGoalSurvivesItsFile(t *testing.T) {
	pieces := []string{`"`, `'`, "“", "”", ": ", " #", "\n", "\n- ", "\nsteps:\n", "\t", "\u00a0", "\u2028", `\`, `\n`, "{", "}", "{{!", "}}", "[", "| ", "%s", "é", "😀", "a"}
	rapid.Check(t, func(t *rapid.T) {
		goal := "find " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), "") + " ?"
		if text := recipe.Text(goal); strings.Contains(goal, "{{{{") || len(text.Refs()) > 0 {
			t.Skip("it has a meaning of its own")
		}
		f, err := flow.Task{URL: taskURL, Goal: goal + " {{n}}", Params: flow.Params{"n": goal}}.Flow()
		if err != nil {
			t.Fatal(err)
		}
		bound, err := f.Bind(nil)
		if got := recipe.Text(f.Goal()).Expand(recipe.Values{"n": "N"}); got != goal+" N" || err != nil || bound["n"] != goal {
			t.Fatalf("the goal is %q and the example %q (%v), from:\n%s", got, bound["n"], err, f.Source())
		}
	})
}

func TestATasksNameFollowsFromItsURLGoalAndParameterNames(t *testing.T) {
	name := func(url, goal string, params flow.Params) string {
		f, err := flow.Task{URL: url, Goal: goal, Params: params}.Flow()
		if err != nil {
			t.Fatal(err)
		}
		return f.Name()
	}
	// A release that changed this name would learn every goal again.
	const goal, want = "Get yesterday's order count for {{shop}}", "portal-get-yesterdays-order-d20cbe2e"
	if a, b := name(taskURL, goal, flow.Params{"shop": "A"}), name("https://www.portal.example", goal+"\n", flow.Params{"shop": "2"}); a != want || b != want {
		t.Errorf("the names are %s and %s", a, b)
	}
	if name(taskURL+"eu", goal, flow.Params{"shop": "A"}) == want || name(taskURL, goal+"!", flow.Params{"shop": "A"}) == want {
		t.Error("another task has the same name")
	}
	name("http://[::1]:81/", "注文を数える", nil)
}

func TestATasksExamplesKeepTheirSpelling(t *testing.T) {
	for example, want := range map[string]string{"12": "number", "-7.50": "number", "007": "string", "+4930": "string", "1e3": "string", "2026-03-31": "date", "true": "boolean", "True": "string"} {
		f, err := flow.Task{URL: taskURL, Goal: "find {{v}}", Params: flow.Params{"v": example}}.Flow()
		if err != nil || !strings.Contains(f.Source(), fmt.Sprintf("{type: %s, example: %q}", want, example)) {
			t.Errorf("%s is no %s: %v", example, want, err)
		}
	}
}

func TestATasksFaultsNameNoLines(t *testing.T) {
	for want, task := range map[string]flow.Task{
		`there is no parameter "nr". Give it a value`: {URL: taskURL, Goal: "find {{nr}}"},
		`does not use the parameter "nr"`:             {URL: taskURL, Goal: "find 7", Params: flow.Params{"nr": "7"}},
		"not an http or https URL":                    {URL: "portal.example", Goal: "find it"},
		"the goal is empty":                           {URL: taskURL, Goal: " "},
		"control character":                           {URL: taskURL, Goal: "find \x1b[2J"},
		`Did you mean "depth_first"`:                  {URL: taskURL, Goal: "find it", Strategy: "depth-first"},
		"cannot name a flow":                          {URL: taskURL, Goal: "find it", Name: "a\nb"},
	} {
		if _, err := task.Flow(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "line ") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
