package flow

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Task is a goal on a site, from which Flow makes a flow file. Only URL and Goal are required.
type Task struct {
	// Name defaults to one that follows from the URL, the goal and the parameters' names.
	Name, URL, Goal string
	// Params are the examples, which also give the types: each is a text, a list of texts or an Upload.
	Params       Params
	Allow, Reads []string
	// Strategy and Attempts are those of `explore:`.
	Strategy string
	Attempts int
}

// Flow returns the task as a flow. Two opening braces that start no {{reference}} are taken as text.
func (t Task) Flow() (*Flow, error) {
	t.URL, t.Goal = strings.TrimSpace(t.URL), escapeBraces(strings.TrimSpace(strings.ReplaceAll(t.Goal, "\r\n", "\n")))
	if strings.ContainsFunc(t.Goal, func(r rune) bool {
		return r == unicode.ReplacementChar || unicode.IsControl(r) && r != '\n' && r != '\t'
	}) {
		return nil, Errorf(CodeInvalidFlow, "the goal holds a control character, or is not UTF-8. Write it as plain text.")
	}
	f, err := Parse([]byte(t.source()))
	if failure, ok := errors.AsType[*Error](err); ok {
		// Nobody has seen the file, so its lines and keys would mean nothing.
		var lines []string
		for _, p := range failure.Problems {
			if p.Line = 0; strings.HasPrefix(p.Suggestion, "Declare it") {
				p.Suggestion = "Give it a value, or write two literal braces as {{{{."
			}
			lines = append(lines, p.String())
		}
		return nil, Errorf(CodeInvalidFlow, "%s", strings.Join(lines, "\n"))
	}
	used := recipe.Text(t.URL + " " + t.Goal).Refs()
	for _, name := range slices.Sorted(maps.Keys(t.Params)) {
		if !slices.Contains(used, name) {
			return nil, Errorf(CodeInvalidFlow, "the goal does not use the parameter %q, so another value would change nothing. Write {{%s}} where it belongs.", name, name)
		}
	}
	return f, nil
}

// CanLearn returns nil unless the flow's steps must be written by a model, and there is none. Its error says what to configure.
func (s ModelSettings) CanLearn(f *Flow) error {
	if s.Fast != nil || !f.NeedsSteps() {
		return nil
	}
	return Errorf(CodeModelFailed, "this goal needs a model, and none is configured. Start the server with `ROTE_MODEL` set to provider/name and the provider's key, "+
		"such as `ANTHROPIC_API_KEY`; for a local model, set `ROTE_MODEL=openai/NAME` and `ROTE_MODEL_BASE_URL`. "+
		"A list of plain steps needs none, as in `click \"Orders\", then download \"Export\"`.")
}

// source quotes every text as Go does, whose escapes are all YAML's too.
func (t Task) source() string {
	var b strings.Builder
	fmt.Fprintf(&b, "name: %q\ndescription: %q\nurl: %q\n", cmp.Or(t.Name, t.defaultName()), words.Clip(strings.Join(strings.Fields(t.Goal), " "), 120), t.URL)
	if len(t.Params) > 0 {
		b.WriteString("params:\n")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Params)) {
		fmt.Fprintf(&b, "  %q: {%s}\n", name, declare(t.Params[name]))
	}
	fmt.Fprintf(&b, "goal: %q\n", t.Goal)
	if len(t.Allow) > 0 {
		fmt.Fprintf(&b, "allow: [%s]\n", recipe.QuoteAll(t.Allow))
	}
	if len(t.Reads) > 0 {
		fmt.Fprintf(&b, "reads: [%s]\n", recipe.QuoteAll(t.Reads))
	}
	if t.Strategy != "" || t.Attempts != 0 {
		def := flowfile.DefaultExplore
		fmt.Fprintf(&b, "explore: {strategy: %q, attempts: %d}\n", cmp.Or(t.Strategy, def.Strategy), cmp.Or(t.Attempts, def.Attempts))
	}
	return b.String()
}

// declare gives an example the type that keeps its spelling, so 007 is text. No number is an integer, since the next may be 7.50.
func declare(example any) string {
	switch example := example.(type) {
	case Upload:
		return "type: file, example: " + strconv.Quote(example.Name)
	case []any:
		items := make([]string, len(example))
		for i, item := range example {
			items[i] = fmt.Sprint(item)
		}
		return "type: list, example: [" + recipe.QuoteAll(items) + "]"
	}
	text := fmt.Sprint(example)
	for _, typ := range []string{recipe.TypeNumber, recipe.TypeDate, recipe.TypeBoolean} {
		if plain, err := recipe.Canonical(typ, text); err == nil && plain == text {
			return fmt.Sprintf("type: %s, example: %q", typ, text)
		}
	}
	return fmt.Sprintf("type: string, example: %q", text)
}

var nameWord = regexp.MustCompile(`[a-z0-9]+`)

// defaultName must never change: it is how a task finds the flow that it has been learned as.
func (t Task) defaultName() string {
	origin, rest, _ := flowfile.SplitOrigin(t.URL) // Parse words the fault
	identity, _ := json.Marshal(append([]string{origin, strings.TrimPrefix(rest, "/"), t.Goal}, slices.Sorted(maps.Keys(t.Params))...))
	var site string
	if u, err := url.Parse(origin); err == nil {
		site, _, _ = strings.Cut(strings.TrimPrefix(u.Hostname(), "www."), ".")
	}
	if strings.Trim(site, "0123456789:") == "" {
		site = ""
	}
	name := ""
	for _, word := range nameWord.FindAllString(strings.ToLower(site+" "+strings.ReplaceAll(t.Goal, "'", "")), -1) {
		if len(name)+len(word) > 32 {
			break
		}
		name += word + "-"
	}
	return fmt.Sprintf("%s%.4x", name, sha256.Sum256(identity))
}

var braces = regexp.MustCompile(`\{\{\{\{|\{?\{\{[^{}]*\}\}|\{\{`)

func escapeBraces(goal string) string {
	return braces.ReplaceAllStringFunc(goal, func(s string) string {
		if recipe.Text(s).Malformed() {
			return string(recipe.Literal(s))
		}
		return s
	})
}
