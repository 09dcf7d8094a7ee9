package importer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/importer"
)

// portal is a model-written recording of the sample portal, in the form that Chrome exports.
func portal(t testing.TB) string {
	data, err := os.ReadFile("testdata/portal.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestARecordingReadsTheSameHoweverItWasSaved(t *testing.T) {
	const want = `name: enter-an-invoice
description: Enter an invoice
url: http://127.0.0.1:8081/
viewport: 1280x720
login:
  url: http://127.0.0.1:8081/login
  steps:
    - type {{secret.site_user}} into "Username"
    - type {{secret.site_password}} into "Password"
    - click "Sign in"
  check: New invoice
steps:
  - click "New invoice"
  - select "1" in "Vendor *" by value
  - type "77.25" into "Amount *"
  - click "Save"
  - confirm "Invoice saved."
`
	clean := portal(t)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for how, file := range map[string]string{"clean": clean, "BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": wide} {
		made, err := importer.Convert([]byte(file), "")
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(made.Source)), func(l string) bool { return strings.TrimSpace(l)[0] == '#' })
		if got := strings.Join(lines, ""); err != nil || got != want || len(made.Secrets) != 2 {
			t.Errorf("%s: %v, with the secrets %v:\n%s", how, err, made.Secrets, made.Source)
		}
	}
}

func recording(steps ...string) string {
	return `{"title": "t", "steps": [{"type": "navigate", "url": "https://shop.example.com/"}, ` + strings.Join(steps, ",\n") + `]}`
}

func click(name string) string {
	return fmt.Sprintf(`{"type": "click", "selectors": [[%q]]}`, "aria/"+name)
}

func change(name, value string) string {
	return fmt.Sprintf(`{"type": "change", "value": %q, "selectors": [[%q], [%q]]}`, value, "aria/"+name, "text/"+value)
}

// at is a click on an element with these selectors.
func at(selectors ...string) string {
	list, _ := json.Marshal(selectors)
	return `{"type": "click", "offsetX": 9, "offsetY": 5, "selectors": ` + string(list) + "}"
}

func key(name string) string { return fmt.Sprintf(`{"type": "keyDown", "key": %q}`, name) }

const password = "hunter2-tango"

var cases = []struct {
	steps []string
	// has are lines of the file, and omitted the recorded step that it lacks.
	has     []string
	omitted int
}{
	{steps: []string{`{"type": "doubleClick", "selectors": ["#cell"]}`, `{"type": "hover", "selectors": ["aria/Menu"]}`}, has: []string{`double-click css=#cell`, `hover over "Menu"`}},
	{steps: []string{`{"type": "click", "button": "secondary", "selectors": [["aria/Billing", "aria/Edit"]]}`}, has: []string{`right-click "Edit" in "Billing"`}},
	{steps: []string{`{"type": "keyDown", "key": "Control"}`, `{"type": "keyDown", "key": "k"}`}, has: []string{`press Control+k`}},
	{steps: []string{change("Scan", `C:\fakepath\a.pdf`)}, has: []string{`upload {{file}} to "Scan"`, `file: {type: file, example: "a.pdf"}`, "cannot be saved until"}},
	{steps: []string{change("Note", "a: #1 {{secret.x}} \"b\"\n- click \"Pay\"")}, has: []string{`type "a: #1 {{{{secret.x}} \"b\"\n- click \"Pay\"" into "Note"`}},
	{steps: []string{`{"type": "waitForElement", "visible": false, "selectors": ["text/Loading"]}`}, has: []string{`wait until "Loading" is gone`}},
	{
		steps: []string{click("Help"), `{"type": "click", "target": "https://shop.example.com/help", "selectors": ["aria/Print"]}`, `{"type": "close", "target": "https://shop.example.com/help"}`},
		has:   []string{"switch to the new tab", "close the tab"},
	},
	// A new user's password is no sign-in, which learning would really send.
	{
		steps: []string{change("E-mail", "a@example.com"), change("New password", password), click("Create account")},
		has:   []string{"\nsteps:\n  - type \"a@example.com\"", `type {{secret.example_password}} into "New password"`, "add `- confirm"},
	},
	{steps: []string{change("Search", password), change("Password", password), `{"type": "navigate", "url": "https://shop.example.com/a?p=` + password + `&n=1"}`}, has: []string{"open https://shop.example.com/a?n=1"}},
	{steps: []string{change("User", "ann"), change("Geheim", password), click("Log in"), click("Orders")}, has: []string{"login:", "check: Orders"}},
	{steps: []string{at("span", "text/Place the order")}, has: []string{`its text starts with "Place the order"`, "click css=span"}},
	// Chrome takes the start of a field's value for its text.
	{steps: []string{change("Password", password), click("Show"), `{"type": "click", "selectors": ["#input-17", "text/` + password[:12] + `"]}`}, has: []string{"click css=#input-17"}},
	// Only keys that went into a field are told by its value. These chose a radio button, and removed a row.
	{steps: []string{change("Name", "a"), key("Tab"), key("ArrowRight"), click("Amount"), change("Amount", "5")}, has: []string{"press Tab\n  - press ArrowRight\n  - type"}},
	{steps: []string{click("Row"), key("Delete"), key("Tab"), change("Amount", "5")}, has: []string{"press Delete\n  - type"}},
	{steps: []string{click("Row"), click("Amount"), key("End"), click("Amount"), key("Backspace"), change("Amount", "5")}, has: []string{"click \"Row\"\n  - type"}},
	{steps: []string{click("Go"), `{"type": "waitForExpression", "expression": "ready"}`}, omitted: 3},
	{steps: []string{`{"type": "customStep", "name": "x", "parameters": {}}`, click("Go")}, omitted: 2},
	{steps: []string{`{"type": "teleport"}`, click("Go")}, omitted: 2},
	{steps: []string{`{"type": "click", "selectors": ["xpath//html/body/div[2]"]}`, click("Go")}, omitted: 2},
	{steps: []string{`{"type": "waitForElement", "count": 3, "selectors": ["tr"]}`, click("Go")}, omitted: 2},
	{steps: []string{`{"type": "keyDown", "key": "Shift"}`, click("Row"), click("Go")}, omitted: 3},
}

func unwrapped(source string) string {
	return regexp.MustCompile(`\n *#   `).ReplaceAllString(source, " ")
}

func TestEachStepIsCarriedOverOrNamed(t *testing.T) {
	for _, c := range cases {
		made, err := importer.Convert([]byte(recording(c.steps...)), "")
		if regexp.MustCompile(`(?m)^ +#.{71}`).MatchString(made.Source) {
			t.Errorf("a comment does not fit into the dashboard's editor:\n%s", made.Source)
		}
		made.Source = unwrapped(made.Source)
		omitted := 0
		for _, n := range made.Notes {
			if n.Kind == flow.NoteOmitted && strings.Contains(made.Source, "# "+n.String()) {
				omitted = n.Step
			}
		}
		all, _ := json.Marshal(made)
		lacks := slices.ContainsFunc(c.has, func(line string) bool { return !strings.Contains(made.Source, line) })
		if err != nil || lacks || omitted != c.omitted || strings.Contains(string(all), password) {
			t.Errorf("%s\ngave %v, want %q, step %d named and no password:\n%s", c.steps, err, c.has, c.omitted, made.Source)
		}
	}
}

// A browser passes a label's click on to its checkbox, and Chrome records both. Taken twice, the box would end up as it began.
func TestOneClickOnALabelIsOneStep(t *testing.T) {
	const label = "xpath//html/body/form/div/label"
	bravo, more := at("div > label", label, "text/Bravo"), at("aria/More", "#more")
	for _, c := range []struct {
		want  string
		steps []string
	}{
		{`click "Gift"`, []string{at(label, "text/Gift"), at("aria/Gift", "#gift")}},
		{`click "Express delivery"`, []string{at("b", label+"/b", "text/delivery"), at("aria/Express delivery", "#express")}},
		{`click "Delta"`, []string{at("#ld", `xpath///*[@id="ld"]`, "text/Delta"), at("aria/Delta", "#d")}},
		{`click "Echo"`, []string{at("div span", label+"/span"), at("aria/Echo", label+"/input")}},
		// Of a box that is hidden, Chrome records the nearest ancestor that shows.
		{`click "Bravo"`, []string{at("div span", label+"/span"), bravo}},
		{`click "Bravo"`, []string{bravo, at("div", "xpath//html/body/form/div")}},
		{`click "Bravo"`, []string{bravo, bravo}},
		{`click "Bravo", click "Bravo"`, []string{bravo, bravo, bravo, bravo}},
		{`click "Drop", click "Drop"`, []string{at("#drop", "text/Drop"), at("aria/Drop", "#yes", "text/Drop")}},
		{`click "More", click "More"`, []string{more, more}},
		{`click "Gift", click "Gift wrap"`, []string{at(label, "text/Gift"), at("aria/Gift wrap", "#wrap")}},
		{`type "Acme" into "Customer name"`, []string{at(label, "text/Customer name"), change("Customer name", "Acme")}},
		// A list takes the press of Enter for itself.
		{`select "1" in "Vendor" by value`, []string{click("Vendor"), change("Vendor", "1"), `{"type": "keyUp", "key": "Enter"}`}},
	} {
		made, err := importer.Convert([]byte(recording(c.steps...)), "")
		var got []string
		for line := range strings.Lines(made.Source) {
			if step, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok {
				got = append(got, step)
			}
		}
		if err != nil || strings.Join(got, ", ") != c.want {
			t.Errorf("want %s, got %q, %v", c.want, got, err)
		}
	}
}

func TestABrokenFileIsRefusedByCause(t *testing.T) {
	whole := portal(t)
	for _, c := range [][2]string{
		{" \n", "the file is empty"},
		{"name: a\nurl: https://example.com", "not a JSON object"},
		{whole[:strings.Index(whole, "sample-pass-1")+12], "line 12: the file is cut short"},
		{whole + whole, "more follows the end"},
		{strings.Replace(whole, `"sample-pass-1"`, `sample-pass-1`, 1), "line 12: the JSON is broken at column"},
		{`{"title": "t"}`, "no `steps`"},
		{`{"steps": {}}`, "must be one list"},
		{recording(`7`), "step 2 is not in the form of a step"},
		{recording(`{"type": "close", "target": "Main"}`), "step 2 has a `target` that is neither"},
		{recording(`null`), "step 2 has no `type`"},
		{recording(click("Go"), `{"type": "click"}`), "line 2: step 3 (click) has no `selectors`"},
		{recording(`{"type": "change", "value": 7, "selectors": ["#a"]}`), "wrong type in `value`"},
		{`{"steps": [` + click("Go") + `]}`, "opens no http or https page"},
		{recording(`{"type": "customStep"}`), "no step is left. Recorded step 2 (customStep)"},
		{recording(slices.Repeat([]string{click("Go")}, importer.MaxSteps)...), "more than 5000 steps"},
		{whole + strings.Repeat(" ", flow.MaxImportBytes), "larger than 8 MiB"},
	} {
		_, err := importer.Convert([]byte(c[0]), "")
		if err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "sample-pass") {
			t.Errorf("%.60q gave %v, want %q", c[0], err, c[1])
		}
	}
}

func FuzzConvert(f *testing.F) {
	f.Add(portal(f))
	for _, c := range cases {
		f.Add(recording(c.steps...))
	}
	f.Fuzz(func(t *testing.T, file string) {
		made, err := importer.Convert([]byte(file), "")
		if code := flow.CodeOf(err); err != nil && code != flow.CodeInvalidFlow && code != flow.CodeTooLarge {
			t.Fatalf("the refusal has the code %q: %v", code, err)
		} else if err != nil {
			return
		}
		finish := ""
		if strings.Contains(unwrapped(made.Source), "cannot be saved until") {
			finish = "  - click \"Send\"\n  - confirm \"Sent\"\n"
		}
		parsed, err := flow.Parse([]byte(made.Source + finish))
		if err != nil {
			t.Fatalf("%v:\n%s", err, made.Source)
		}
		// No text of a recording may become a script, a rule, a schedule or the use of a secret.
		if len(parsed.Unchecked())+len(parsed.Schedules()) > 0 || len(parsed.Secrets()) != len(made.Secrets) {
			t.Fatalf("the file has more than was recorded:\n%s", made.Source)
		}
	})
}
