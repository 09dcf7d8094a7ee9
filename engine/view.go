package engine

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// view is the page as a model is shown it, without secrets.
type view struct {
	address, title string
	lines          []viewLine
	// readable is the text in which a step would look for words. It is not for a prompt.
	readable string
	// controls are those that could be used. The first has the number 1.
	controls []observe.Holding
}

type viewLine struct {
	text string
	// numbers are those of its controls, and form is the same for lines that are built alike.
	numbers []int
	form    string
	// hasField is true if something in it takes a value.
	inDialog, hasField bool
}

const (
	// maxLine is the length at which a line is broken, so that a part of it can be shown.
	maxLine        = 700
	maxName        = 80
	maxOptionsTold = 15
)

// view looks at the page. It renews the listing of controls.
func (p *pass) view(ctx context.Context) (*view, error) {
	ctx, cancel := p.stepTime(ctx)
	defer cancel()
	var outline observe.Outline
	var readable string
	began := time.Now()
	err := p.await(ctx, func() (err error) {
		// In this order, a page that is drawn between the two is seen as blank, and looked at again.
		if outline, err = observe.OutlineOf(ctx, p.page); err == nil {
			readable, err = observe.Text(ctx, p.page)
		}
		// An application may draw itself well after it has settled, and a model would give up on a blank page.
		if err == nil && len(outline.Lines) == 0 && time.Since(began) < p.engine.opts.StepTimeout/3 {
			return notYet{flow.Errorf(flow.CodeDrift, "the page is blank."), true}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	v := &view{readable: readable, address: words.Clip(p.address(p.activity.URL), 300), title: words.Clip(p.pageWords(p.activity.Title), 120)}
	modal := false
	for _, c := range outline.Controls {
		modal = modal || c.BehindModal
	}
	modal = modal && slices.ContainsFunc(outline.Lines, func(l observe.Line) bool { return l.InDialog })
	dropWrappers(outline.Controls)
	for _, source := range outline.Lines {
		if !modal || source.InDialog || slices.ContainsFunc(source.Parts, func(part observe.Part) bool { return part.Text == "" && !outline.Controls[part.Ref].BehindModal }) {
			p.addLine(v, source, outline.Controls)
		}
	}
	return v, nil
}

// dropWrappers takes out the role of each block that only wraps a control of its own name, so that the two are offered once.
func dropWrappers(controls map[int]observe.Holding) {
	for _, c := range controls {
		for _, ref := range c.Around {
			if outer := controls[ref]; outer.Role == "clickable" && c.Role != "clickable" && outer.Name() != "" && outer.Name() == c.Name() && !takesValue(c.Role) {
				outer.Role = ""
				controls[ref] = outer
			}
		}
	}
}

func (p *pass) addLine(v *view, source observe.Line, controls map[int]observe.Holding) {
	line := viewLine{inDialog: source.InDialog}
	add := func(text string) {
		if line.text != "" && len(line.text)+len(text) > maxLine {
			v.lines, line = append(v.lines, line), viewLine{inDialog: source.InDialog}
		}
		line.text = strings.TrimPrefix(line.text+" "+text, " ")
	}
	for _, part := range source.Parts {
		switch c := controls[part.Ref]; {
		case part.Text != "":
			for word := range strings.FieldsSeq(p.pageWords(part.Text)) {
				add(words.Clip(word, maxLine))
			}
			line.form += strings.Repeat("|", strings.Count(part.Text, "|"))
		case c.BehindModal, c.Role == "":
		case c.Link != "" && !p.recipe.Allows(recipe.OriginOf(c.Link)) && c.Disclosure == "":
			add(words.Clip(p.pageWords(c.Name()), maxName)) // it leads elsewhere, so it is not offered
		default:
			v.controls = append(v.controls, c)
			add(fmt.Sprintf("[%d %s]", len(v.controls), p.tell(v.calledAsShown(c))))
			line.numbers, line.form, line.hasField = append(line.numbers, len(v.controls)), line.form+c.Role, line.hasField || takesValue(c.Role)
		}
	}
	if line.text != "" {
		v.lines = append(v.lines, line)
	}
}

// calledAsShown keeps a control from going by a text that merely stands near it. The model sees that text in its place anyway.
func (v *view) calledAsShown(c observe.Holding) observe.Holding {
	switch {
	case c.Role == "file":
		if c.Shown = ""; len(c.Names) == 0 && len(c.Name()) > maxName {
			c.Hints, c.Clues = nil, nil // it is hidden in a block that has much else
		}
	case ownText(c) != "" && words.NewPhrase(c.Name()).In(v.readable):
		c.Hints = []string{c.Shown}
	}
	return c
}

// ownText is what a drawn list with no label says, which may be its prompt or its value.
func ownText(c observe.Holding) string {
	if c.Role != "combobox" || c.Type != "" || len(c.Names) > 0 {
		return ""
	}
	return c.Shown
}

func takesValue(role string) bool {
	return slices.Contains([]string{"textbox", "select", "combobox", "listbox", "slider", "file"}, role)
}

// forged matches what would read as a control, or as the end of the page.
var forged = regexp.MustCompile(`(?i)\[(\d+ [a-z]+( "|\]))|<(\s*/?\s*page\b)`)

// pageWords returns a text of the site's as a prompt may have it.
func (p *pass) pageWords(text string) string { return unforged(p.redactor.Message(text)) }

func unforged(text string) string { return forged.ReplaceAllString(text, "($1$3") }

// tell describes a control and its state.
func (p *pass) tell(c observe.Holding) string {
	say := func(text string) string { return recipe.Quote(words.Clip(p.pageWords(text), maxName)) }
	parts := []string{c.Role}
	switch {
	case c.Password:
		parts[0] = "password"
	case c.Role == "textbox" && c.Type != "" && c.Type != "text":
		parts[0] += " (" + c.Type + ")"
	}
	if name := c.Name(); name != "" {
		parts = append(parts, say(name))
	}
	if mark := cmp.Or(c.TestID, c.ID, c.Field); len(c.Names)+len(c.Hints) == 0 && mark != "" {
		parts = append(parts, "id", say(mark))
	} else if c.Name() == "" && c.Link != "" {
		parts = append(parts, "to", say(strings.TrimPrefix(p.address(c.Link), p.recipe.Origins[0])))
	}
	// A placeholder often says what a field is for, or in what form.
	if i := slices.IndexFunc(c.Hints, func(hint string) bool { return !slices.Contains(c.Names, hint) && hint != c.Name() }); i >= 0 && c.Role == "textbox" && c.Shown == "" {
		parts = append(parts, "hint", say(c.Hints[i]))
	}
	// A field may have kept only a part of a secret, which would not be recognised.
	switch secretTyped := p.session.typedIn == p.page.Document() && len(p.session.typed) > 0; {
	case !takesValue(c.Role) || c.Shown == "" || c.Shown == c.Name():
	case secretTyped && c.Role == "textbox":
		parts = append(parts, "filled in")
	default:
		parts = append(parts, "=", say(p.redactor.Field(c.Field, c.Shown)))
	}
	for _, state := range []struct {
		holds bool
		word  string
	}{{c.Checked, "checked"}, {c.Disabled, "disabled"}, {c.Current, "current"}, {c.Disclosure != "", c.Disclosure}} {
		if state.holds {
			parts = append(parts, state.word)
		}
	}
	if len(c.Options) > 0 {
		parts = append(parts, "options:", p.tellOptions(c.Options, say))
	}
	return strings.Join(parts, " ")
}

// tellOptions lists the first options of a list, and any other that the goal or a parameter has.
func (p *pass) tellOptions(options []string, say func(string) string) string {
	wanted := string(p.recipe.Goal)
	for _, param := range p.recipe.Params {
		wanted += "\n" + p.values[param.Name]
	}
	wanted = words.Fold(wanted)
	var told []string
	for i, option := range options {
		if i < maxOptionsTold || len(told) < 2*maxOptionsTold && words.IndexKey(wanted, words.Fold(option)) >= 0 {
			told = append(told, say(option))
		}
	}
	if more := len(options) - len(told); more > 0 {
		told = append(told, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(told, ", ")
}

// text returns all of the view's lines.
func (v *view) text() string {
	var all strings.Builder
	for _, line := range v.lines {
		all.WriteString(line.text + "\n")
	}
	return all.String()
}
