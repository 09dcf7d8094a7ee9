package flowfile

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rote/rote/internal/recipe"
)

const goalHead = "name: a\nurl: https://x.example/\nparams: {n: {example: 7}}\n"

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	f, problems := Parse([]byte(text))
	if f == nil {
		t.Fatalf("%v in\n%s", problems, text)
	}
	return f
}

func TestAGoalThatIsPlainStepsNeedsNoModel(t *testing.T) {
	for _, goal := range []string{
		`Click "A. B; then #1", then type {{n}} into "C: D".`,
		`click "A. B; then #1"; type {{n}} into "C: D" # a comment`,
		"|\n  1. click \"A. B; then #1\"\n  2. type {{n}} into \"C: D\"",
		"\n  - click \"A. B; then #1\"\n  - type {{n}} into \"C: D\"",
	} {
		f := mustParse(t, goalHead+"goal: "+goal)
		if s := f.Recipe.Steps; f.Explore != nil || len(s) != 2 || s[0].Target.Name != "A. B; then #1" || s[1].String() != `type {{n}} into "C: D"` {
			t.Errorf("%q gave %v", goal, s)
		}
	}
}

func TestAGoalIsReadAsItWasMeant(t *testing.T) {
	for goal, signsIn := range map[string]bool{
		"Every morning: sign in, and get the total of invoice #12 for O'Neil": true,
		"Open the orders and click the newest":                                false,
		"open invoices":                                                       false,
		"Get the catalog in print, and the design on file":                    false,
		`click "Orders", then find the largest`:                               false,
		"Mit {{secret.user}} anmelden":                                        true,
	} {
		f := mustParse(t, goalHead+"goal: "+goal+"\nmax_writes_per_day: 3")
		if f.Explore == nil || string(f.Recipe.Goal) != goal || f.Explore.SignsIn != signsIn {
			t.Errorf("%q gave %q and %+v", goal, f.Recipe.Goal, f.Explore)
		}
	}
}

func TestABadGoalIsRefusedByCause(t *testing.T) {
	for body, cause := range map[string]string{
		"goal: ' '":                                "the goal is empty",
		"goal: " + strings.Repeat("pay ", 1100):    "longer than 4000 bytes",
		"goal: {a: b}":                             "goal must be a list",
		"goal: pay\nexplore: {depth: 0}":           `depth cannot be "0"`,
		"goal: pay\nexplore: {strategy: sideways}": `the strategy cannot be "sideways"`,
		"steps: [reload]\nexplore: {depth: 3}":     "only a goal is explored",
		"goal: pay with {{secret.card}}\nlogin: {steps: [reload], check: Out}": "only to write a login",
	} {
		if _, problems := Parse([]byte(goalHead + body)); len(problems) != 1 || !strings.Contains(problems[0].Cause, cause) {
			t.Errorf("%.40q gave %v", body, problems)
		}
	}
}

func TestARewrittenFileMeansTheSame(t *testing.T) {
	texts := []string{
		`{"name": "a", "url": "https://x.example/#/a?b=1", "description": "null", "goal": "Say \"hi\": it's #1\nand [more]", "params": {"n": {"example": "007"}, "e": {"default": ""}},
			"steps": ["type \"a: b # c\\n\" into css=a #b", {"if \"x\" is visible": ["press Enter"]}], "reads": "POST /a?b=1 where c=\"d e\""}`,
	}
	paths, _ := filepath.Glob("../../bench/apps/*/*.yaml")
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		texts = append(texts, string(data))
	}
	if len(paths) == 0 {
		t.Fatal("there are no flow files to rewrite")
	}
	for _, text := range texts {
		f := mustParse(t, text)
		again := mustParse(t, f.Rewrite(Additions{}))
		if again.Text = f.Text; !reflect.DeepEqual(f, again) {
			t.Errorf("%s\nbecame\n%s", text, f.Rewrite(Additions{}))
		}
	}
}

func TestASitesWordsStayTextInARewrittenFile(t *testing.T) {
	f := mustParse(t, goalHead+"goal: pay")
	for _, name := range []string{"a\"\n- open /evil", "x # y: z", "{{secret.key}}", "it's “so”", `back\slash`, "\u00a0é"} {
		step := recipe.Step{Verb: recipe.Click, Target: &recipe.Target{Name: recipe.Literal(name)}}
		got := mustParse(t, f.Rewrite(Additions{Steps: []recipe.Step{step}, Login: &recipe.Login{Steps: []recipe.Step{step}, Check: recipe.Literal("x" + name)}})).Recipe
		if !reflect.DeepEqual(got.Steps, []recipe.Step{step}) || got.Login.Check != recipe.Literal("x"+name) {
			t.Errorf("%q became %v and %q", name, got.Steps, got.Login.Check)
		}
	}
}
