package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
)

// add appends the step that an event comes to, or says why there is none.
func (d *draft) add(e *event) {
	l := &line{from: e}
	var why string
	if e.Type != "setViewport" && e.Type != "emulateNetworkConditions" && e.Type != "scroll" {
		d.enterTab(e)
	}
	switch l.page = d.tabs.page(); e.Type {
	case "setViewport":
		d.setViewport(l)
	case "navigate":
		why = d.navigate(l)
	case "click", "doubleClick", "hover":
		why = l.point()
	case "change":
		why = d.change(l)
	case "keyDown":
		why = d.press(l)
	case "waitForElement":
		why = d.wait(l)
	case "close":
		d.closeTab(l)
	case "scroll":
		l.note(flow.NoteCheck, "it is left out, since Rote scrolls to each control itself. If scrolling loads more, add `scroll to \"Text\"`.")
	case "emulateNetworkConditions":
		l.note(flow.NoteCheck, "it is left out, since Rote does not slow the network down.")
	case "waitForExpression":
		why = "Rote does not wait on JavaScript. Write `wait for \"Text\"` with what the page shows."
	case "customStep":
		why = "only the extension that made it knows what it does."
	default:
		why = "Rote does not know this type of step."
	}
	if why == "" && l.Verb != "" {
		why = d.misfit(l)
	}
	if why != "" {
		l.Step, l.notes = recipe.Step{}, nil
		l.note(flow.NoteOmitted, "%s", why)
	}
	d.steps = append(d.steps, l)
	if to, _ := d.hidden.address(e.leadsTo()); to != "" && d.url != "" {
		d.visit(to)
	}
}

// misfit keeps back a step that a flow file would refuse, or read as another.
func (d *draft) misfit(l *line) string {
	if d.url == "" {
		return "it comes before the first page."
	}
	rec := &recipe.Recipe{URL: recipe.Text(d.url), Origins: d.origins, Params: d.files}
	if flowfile.CheckStep(rec, l.Step, false) != "" || len(l.String()) > flowfile.MaxText {
		return "its key, text or selector cannot be written as a step."
	}
	return ""
}

func (d *draft) setViewport(l *line) {
	fit := func(side float64) int { return int(min(max(side, 320), 3840)) }
	e := l.from
	size := fmt.Sprintf("%dx%d", fit(e.Width), fit(e.Height))
	switch {
	case d.viewport != "" && d.viewport != size:
		l.note(flow.NoteCheck, "it is left out, since a flow has one window size, %s.", d.viewport)
		return
	case e.IsMobile:
		l.note(flow.NoteCheck, "Rote takes the size, but does not pose as a phone.")
	case float64(fit(e.Width)) != e.Width || float64(fit(e.Height)) != e.Height:
		l.note(flow.NoteCheck, "the window is %s, the nearest size that a flow can have.", size)
	}
	d.viewport = size
}

func (d *draft) navigate(l *line) (why string) {
	to, changed := d.hidden.address(l.from.URL)
	if _, _, err := flowfile.SplitOrigin(to); err != nil {
		if d.url == "" {
			return "" // the empty tab in which recording began
		}
		return "it is not an http or https address."
	}
	if changed {
		l.note(flow.NoteCheck, "a password or token was taken out of the address. Sign in under `login:` or `credentials:`.")
	}
	if d.url == "" {
		d.url = to
	} else {
		l.Verb, l.Value = recipe.Open, recipe.Text(to)
	}
	d.visit(to)
	return ""
}

func (l *line) aim(field bool) (why string) {
	var doubt string
	if l.Target, doubt = l.from.control.target(field); l.Target == nil {
		return "none of its selectors is a name or CSS that can be used."
	} else if doubt != "" {
		l.note(flow.NoteCheck, "%s", doubt)
	}
	return ""
}

func (l *line) point() (why string) {
	e := l.from
	l.Verb = map[string]recipe.Verb{"click": recipe.Click, "doubleClick": recipe.DoubleClick, "hover": recipe.Hover}[e.Type]
	switch {
	case e.Key != "":
		return "Rote cannot hold " + strings.TrimSuffix(e.Key, "+") + " during a click."
	case e.Button == "secondary" && l.Verb == recipe.Click:
		l.Verb = recipe.RightClick
	case e.Button != "" && e.Button != "primary":
		return "Rote clicks only with the left or the right button."
	case e.control.tag == "canvas":
		return "it is a point of a canvas. Write `click css=… at X,Y`."
	}
	return l.aim(false)
}

var listHint = regexp.MustCompile(`(?i)(^|[^a-z])(select|dropdown|ddl)([^a-z]|$)`)

const fakePath = `C:\fakepath\`

func (d *draft) change(l *line) (why string) {
	e, c := l.from, l.from.control
	value := strings.ReplaceAll(*e.Value, "\r\n", "\n")
	l.Verb, l.Value = recipe.Type, recipe.Literal(value)
	switch file, isFile := strings.CutPrefix(value, fakePath); {
	case e.secret && value != "":
		l.Value = placeholder
	case isFile:
		name := "file"
		if len(d.files) > 0 {
			name = fmt.Sprint("file", len(d.files)+1)
		}
		if _, err := recipe.Canonical(recipe.TypeFile, file); err != nil || file != oneLine(file) || strings.Contains(file, "{{") {
			file = "file.pdf"
		}
		d.files = append(d.files, recipe.Param{Name: name, Type: recipe.TypeFile, Example: &file})
		l.Verb, l.Value = recipe.Upload, recipe.Ref(name)
	case c.tag == "select" || c.tag == "" && (e.listed || c.role == "listbox" || listHint.MatchString(c.css)):
		if value == "" {
			return "it chooses an option that has no value. Write `select \"Label\" in …`."
		}
		l.Verb, l.Mode = recipe.Select, recipe.ByValue
	case value == "":
		l.Verb = recipe.Clear
	}
	return l.aim(true)
}

// press writes no character that may be a part of something typed, which may be a password.
func (d *draft) press(l *line) (why string) {
	key := l.from.Key
	if character(key) {
		return "it types a character outside any field that was recorded. If it is a shortcut, add `press` with its key."
	}
	if at := strings.LastIndex(key[:len(key)-1], "+") + 1; len(key)-at == 1 && !strings.Contains(key, "Shift+") {
		key = key[:at] + strings.ToLower(key[at:])
	} else if len(key)-at == 1 {
		key = key[:at] + strings.ToUpper(key[at:])
	}
	l.Verb, l.Value = recipe.Press, recipe.Text(key)
	return ""
}

var controlRoles = []string{"button", "link", "textbox", "searchbox", "checkbox", "radio", "combobox", "switch", "tab", "menuitem"}

func (d *draft) wait(l *line) (why string) {
	e, c, count := l.from, l.from.control, 1.0
	if e.Count != nil {
		count = *e.Count
	}
	absent, invisible := count == 0 && e.Operator != ">=", e.Visible != nil && !*e.Visible
	if !absent && (count != 1 || e.Operator == "<=") || absent && invisible {
		return "Rote does not wait for a number of elements. Write `wait for \"Text\"`."
	}
	if l.Verb = recipe.WaitFor; absent || invisible {
		l.Mode = recipe.Gone
	}
	if len(e.Attributes) > 0 || len(e.Properties) > 1 || len(e.Properties) > 0 && l.Mode != "" {
		return "Rote does not wait for attributes or several properties. Write `wait for \"Text\"`."
	}
	shown := ""
	for name, value := range e.Properties {
		text, _ := value.(string)
		on, isBool := value.(bool)
		switch {
		case d.hidden.in(text):
			return "it compares with a secret."
		case name == "checked" && isBool:
			l.Mode = map[bool]string{true: recipe.Checked, false: recipe.Unchecked}[on]
		case name == "disabled" && isBool:
			l.Mode = map[bool]string{true: recipe.Disabled, false: recipe.Enabled}[on]
		case name == "value" && text != "":
			l.Mode, l.Value = recipe.Holds, recipe.Literal(text)
		case (name == "innerText" || name == "textContent") && text != "":
			shown = oneLine(text)
		default:
			return "Rote does not wait for that property. Write `wait for \"Text\"`."
		}
	}
	if len(e.Properties) == 0 && !slices.Contains(controlRoles, c.role) && !slices.Contains([]string{"input", "button", "select", "textarea"}, c.tag) {
		shown = cmp.Or(c.text, c.name)
	}
	if shown != "" {
		l.Value = recipe.Literal(shown)
		return ""
	}
	return l.aim(l.Mode == recipe.Holds)
}
