// Package importer turns a recording of Chrome's DevTools Recorder into a flow file. It does no I/O.
package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// line is a step of the flow, or with no verb only the notes on one that was left out.
type line struct {
	recipe.Step
	from  *event
	notes []flow.ImportNote
	// page is the address at which it was taken, as far as the recording says.
	page string
}

func (l *line) note(kind, format string, args ...any) {
	l.notes = append(l.notes, flow.ImportNote{Step: l.from.number, Type: l.from.Type, Kind: kind, Message: fmt.Sprintf(format, args...)})
}

// draft is the flow as it is being put together.
type draft struct {
	name, title, url, viewport string
	origins                    []string
	files                      []recipe.Param
	steps                      []*line
	login                      *login
	secrets                    []flow.NeededSecret
	hidden                     hidden
	tabs                       tabs
	// unsent is true if no confirm follows an upload. The file is then not valid until a person has added one.
	unsent bool
}

// Convert makes a flow file of a recording. The flow is named after its title unless name is given.
// An error is a *flow.Error, and quotes none of the recording's values.
func Convert(data []byte, name string) (flow.Conversion, error) {
	if name != "" && !flowfile.ValidName(name) {
		return flow.Conversion{}, flow.Errorf(flow.CodeInvalidRequest, "%q cannot name a flow: %s.", words.Clip(name, 80), flowfile.NameRule)
	}
	title, events, err := read(data)
	if err != nil {
		return flow.Conversion{}, err
	}
	d := &draft{hidden: findSecrets(events)}
	if !d.hidden.in(title) {
		d.title = words.Clip(oneLine(title), 200)
	}
	d.name = cmp.Or(name, slug(d.title, "-"), "recording")
	for _, e := range events {
		e.control = controlOf(e, d.hidden)
	}
	for _, e := range merge(foldLabels(foldKeys(events))) {
		d.add(e)
	}
	if d.url == "" {
		return flow.Conversion{}, refuse(0, "the recording opens no http or https page", "Start recording on the site's first page.")
	}
	d.splitLogin()
	d.nameSecrets()
	d.markWrites()
	d.markUploads()
	return d.finish()
}

func (d *draft) all() []*line {
	if d.login == nil {
		return d.steps
	}
	return slices.Concat(d.login.steps, d.steps)
}

func taken(lines []*line) []*line {
	return slices.DeleteFunc(slices.Clone(lines), func(l *line) bool { return l.Verb == "" })
}

func (d *draft) finish() (flow.Conversion, error) {
	c := flow.Conversion{Name: d.name, Source: d.source(), Secrets: append([]flow.NeededSecret{}, d.secrets...), Notes: []flow.ImportNote{}}
	for _, l := range d.all() {
		c.Notes = append(c.Notes, l.notes...)
	}
	switch n := len(taken(d.steps)); {
	case n == 0 && slices.ContainsFunc(c.Notes, omitted):
		return flow.Conversion{}, refuse(0, "no step is left. "+strings.TrimSuffix(c.Notes[slices.IndexFunc(c.Notes, omitted)].String(), "."), "")
	case n == 0:
		return flow.Conversion{}, refuse(0, "the recording only opens a page", "Record the steps too, or write a flow with `url:` and `extract:`.")
	case n > flowfile.MaxSteps:
		return flow.Conversion{}, refuse(0, fmt.Sprintf("the recording makes %d steps, and a flow can have %d", n, flowfile.MaxSteps), "Record it in parts.")
	}
	checked := c.Source
	if d.unsent {
		checked += "  - click \"Send\"\n  - confirm \"Sent\"\n"
	}
	if _, problems := flowfile.Parse([]byte(checked)); len(problems) > 0 {
		return flow.Conversion{}, refuse(0, "the recording does not fit into a flow file: "+problems[0].Cause, "Record it in parts.")
	}
	return c, nil
}

func omitted(n flow.ImportNote) bool { return n.Kind == flow.NoteOmitted }

func refuse(line int, cause, suggestion string) error {
	p := flow.Problem{Line: line, Cause: cause, Suggestion: suggestion}
	if line == 0 {
		return flow.Errorf(flow.CodeInvalidFlow, "%s", strings.TrimSpace(cause+". "+suggestion))
	}
	return &flow.Error{Code: flow.CodeInvalidFlow, Message: p.String(), Problems: []flow.Problem{p}}
}

var (
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
	accents   = regexp.MustCompile(`\pM`)
	unseen    = regexp.MustCompile(`[\pC\pZ]+`)
)

func slug(text, joint string) string {
	s := notInName.ReplaceAllString(accents.ReplaceAllString(norm.NFD.String(strings.ToLower(text)), ""), joint)
	s = strings.Trim(s, joint)
	return strings.Trim(s[:min(len(s), 40)], joint)
}

func oneLine(text string) string { return strings.TrimSpace(unseen.ReplaceAllString(text, " ")) }
