package flowfile

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/rote/rote/internal/recipe"
)

// Review shows a step by its wording, so that must say all that the step holds.
func TestEachStepIsWordedAsItIsWritten(t *testing.T) {
	seen := map[recipe.Verb]bool{}
	for line := range strings.Lines(`open /a?b=c d
		open /a in a new tab
		click "A" in the row {{n}} in "List"
		click css=canvas.map at 3,40
		double-click "A"
		right-click css=a > b in "List"
		hover over "A"
		drag css=.card to css=#done at 0,12
		drag "A" in the row "7" to "B" in "Board"
		type "x"
		type {{today - 7 days as MMM D, YYYY}} into css=input[name="a b"] key by key
		clear "A"
		select "A", "B" and {{c}} in "List"
		check the row {{n}}
		uncheck "A"
		pick {{day}} in "Due"
		set css=#volume to "-4.5"
		press Control+Shift+K
		scroll to "A"
		scroll to the bottom in css=.list
		scroll up
		upload {{f}} to "A"
		download css=a.export as "b.csv"
		download the URL "/a.csv"
		go back
		go forward
		reload
		switch to the new tab
		switch to the tab "A*"
		close the tab
		run script "return \"{{a}}\" +\n1" as b, an integer
		accept "A"
		dismiss "A"
		answer "A" with ""
		wait for "A", up to 5m0s
		wait for the control css=.a
		wait until the control css=.a is gone
		wait until the URL is not "/a"
		expect the control css=#a holds "b"
		expect {{a}} is not "b"
		confirm "A"
		confirm gone "A"
		fail on "A"
		read "A" in "B" as c, a date
		read the control css=#a as b
		read the URL "/a/*" as b
		screenshot
		screenshot as "a"
		save as PDF "a"
		if "A" is visible
		if the control "A" in the row {{n}} is checked
		else
		for each a in {{b}}, at most 3
		for each a in the column "B" in "C", at most 3
		for each a in css=li b, at most 3`) {
		line = strings.TrimSpace(line)
		step, fault := parseStep(line)
		if seen[step.Verb] = true; fault != nil || step.String() != line {
			t.Errorf("%s\n reads as %s (%v)", line, step, fault)
		}
	}
	for _, u := range usage {
		if _, fault := parseStep(strings.TrimSuffix(u.example, ":")); fault != nil || !seen[u.verb] {
			t.Errorf("%s is not tried above, or its example is at fault: %v", u.verb, fault)
		}
	}
}

func TestOtherSpellingsOfAStep(t *testing.T) {
	for other, plain := range map[string]string{
		`Hover "A"`: `hover over "A"`, `click on "A"`: `click "A"`, `press shift-ctrl-k`: `press Control+Shift+K`, `press Ctrl + A`: `press Control+a`, `press f2`: `press F2`,
		`assert "A" is visible`: `expect "A"`, `wait for "A" to disappear`: `wait until "A" is gone`, `wait for the button "A"`: `wait for the control "A"`,
		`set "A" to 4`: `set "A" to "4"`, `select "A", and "B" from "C"`: `select "A" and "B" in "C"`, `take a screenshot.`: `screenshot`,
	} {
		got, fault := parseStep(other)
		if want, _ := parseStep(plain); fault != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s reads as %s (%v)", other, got, fault)
		}
	}
}

const head = "name: a\nurl: https://x.example/\nparams: {tags: {type: list, example: [a]}, n: {type: number, example: 1}}\n"

func TestBlocksReadTheSameInYAMLAndJSON(t *testing.T) {
	var read []string
	for _, steps := range []string{`steps:
  - if "Status: Open" is visible:   # a note
    - for each tag in {{tags}}, at most 2:
        - click {{tag}}
        - confirm "Done"
    - read "A" as x
  - Else
    - read "B" as x
  - type {{x}}`,
		`steps: [{"if \"Status: Open\"": [{"for each tag in {{tags}} at most 2": ["click {{tag}}", "confirm 'Done'"]}, "read 'A' as x"]}, {else: ["read 'B' as x"]}, "type {{x}}"]`,
	} {
		file, problems := Parse([]byte(head + steps))
		if file == nil {
			t.Fatal(problems)
		}
		var depths []int
		for _, s := range file.Recipe.Steps {
			depths = append(depths, s.Depth)
		}
		read = append(read, fmt.Sprint(file.Recipe.Steps, depths, file.Recipe.PlannedWrites()))
	}
	if read[0] != read[1] || !strings.HasSuffix(read[0], "[0 1 2 2 1 0 1 0] 2") {
		t.Errorf("they read as\n%s\n%s", read[0], read[1])
	}
}

func TestAFaultyStepIsRefusedWithItsCause(t *testing.T) {
	for steps, want := range map[string]string{
		"- for each t in {{tags}}:\n  - click {{t}}":                                                        "the loop has no bound",
		"- for each t in {{n}}, at most 2:\n  - click {{t}}":                                                "{{n}} is not a list",
		"- for each n in {{tags}}, at most 2:\n  - click {{n}}":                                             `"n" already names a value`,
		"- for each t in {{tags}}, at most 2:\n  - click {{t}}\n- type {{t}}":                               `no parameter "t"`,
		"- for each t in {{tags}}, at most 501:\n  - click {{t}}":                                           "from 1 to 500",
		"- for each t in {{tags}}, at most 99:\n  - for each u in {{tags}}, at most 99:\n    - click {{u}}": "more than 2000 times",
		"- if \"A\":\n  - read \"B\" as x\n- type {{x}}":                                                    `no parameter "x"`,
		"- if \"A\":\n  - click \"B\"\n- confirm \"C\"":                                                     "does not follow an action",
		"- click \"A\"\n- screenshot\n- confirm \"C\"":                                                      "does not follow an action",
		"- click \"A\"\n- switch to the new tab\n- confirm \"C\"":                                           "cannot be a write step",
		"- if \"A\":\n- click \"B\"":                                                                        "has no steps",
		"- click \"A\"\n- else:\n  - click \"B\"":                                                           "this else has no if",
		"- wait for \"A\"\n- accept \"B\"":                                                                  "no action comes just before",
		"- type {{today-7d}}":                                                                               "{{today - 7 days}}",
		"- type {{today as dd.mm.yyyy}}":                                                                    "not a date format",
		"- type {{n + 1 day}}":                                                                              "n is not a date",
		"- pick \"Friday\" in \"A\"":                                                                        "pick takes a date",
		"- set \"Name\" to \"Ann\"":                                                                         "use `type`",
		"- upload \"/etc/passwd\" to \"A\"":                                                                 "upload takes a parameter of type file",
		"- download the URL \"file:///etc/passwd\"":                                                         "not an http or https URL",
		"- open file:///etc/passwd in a new tab":                                                            "not an http or https URL",
		"- answer \"PIN?\" with {{secret.pin}}":                                                             "can only be typed",
		"- wait for \"A\", up to 2h":                                                                        "1s to 1h",
		"- click \"A\"\nviewport: 10x10":                                                                    "viewport cannot be",
	} {
		if file, problems := Parse([]byte(head + "steps:\n" + steps)); file != nil || !strings.Contains(fmt.Sprint(problems), want) {
			t.Errorf("%s\n got %v\nwant %s", steps, problems, want)
		}
	}
}
