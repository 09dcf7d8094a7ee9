package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
)

// MaxSteps bounds a recording's steps, most of which are keys and clicks that are merged away.
const MaxSteps = 5000

const maxSelectors = 32

// event is a step of a recording, with the members of @puppeteer/replay's schema that matter here.
type event struct {
	Type, Target, URL, Key, Button, Operator string

	Value            *string
	Selectors        []chain
	Width, Height    float64
	OffsetX, OffsetY float64
	IsMobile         bool
	Count            *float64
	Visible          *bool
	Properties       map[string]any
	Attributes       map[string]any
	AssertedEvents   []struct{ URL string }

	number  int
	control control
	// secret is set for the change of a field whose value must not be shown, and listed for that of a list.
	secret, listed bool
}

// chain is a selector: its element comes last, after the ancestors or shadow hosts that tell it from others.
type chain []string

func (c *chain) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = chain{""}
		return json.Unmarshal(data, &(*c)[0])
	}
	return json.Unmarshal(data, (*[]string)(c))
}

// leadsTo returns the address of the page that the step opened, or "".
func (e *event) leadsTo() string {
	if n := len(e.AssertedEvents); n > 0 {
		return e.AssertedEvents[n-1].URL
	}
	return ""
}

const exportHint = "In Chrome's Recorder panel, choose Export and then JSON."

// read walks the file by tokens, so that a fault has its line and step.
func read(data []byte) (title string, events []*event, err error) {
	if len(data) > flow.MaxImportBytes {
		return "", nil, flow.Errorf(flow.CodeTooLarge, "the file is larger than %d MiB. Record it in parts.", flow.MaxImportBytes>>20)
	}
	text := flowfile.Decode(data)
	lineAt := func(offset int64) int {
		rest := strings.TrimLeft(text[min(int(offset), len(text)):], ", \t\n")
		return 1 + strings.Count(text[:len(text)-len(rest)], "\n")
	}
	if err := wellFormed(text); err != nil {
		return "", nil, err
	}
	dec := json.NewDecoder(strings.NewReader(text))
	_, _ = dec.Token() // the text is an object, so no token can fail
	found := false
	for dec.More() {
		key, _ := dec.Token()
		if key != "steps" {
			var value any
			if _ = dec.Decode(&value); key == "title" {
				title, _ = value.(string)
			}
			continue
		}
		if open, _ := dec.Token(); open != json.Delim('[') || found {
			return "", nil, refuse(lineAt(dec.InputOffset()-1), "`steps` must be one list", exportHint)
		}
		for found = true; dec.More(); {
			at, e := dec.InputOffset(), &event{number: len(events) + 1}
			if e.number > MaxSteps {
				return "", nil, refuse(lineAt(at), fmt.Sprintf("the recording has more than %d steps", MaxSteps), "Record it in parts.")
			}
			if fault := e.fault(dec.Decode(e)); fault != "" {
				return "", nil, refuse(lineAt(at), fmt.Sprintf("step %d %s", e.number, fault), "Mend or remove it in the Recorder, and export again.")
			}
			events = append(events, e)
		}
		_, _ = dec.Token()
	}
	if !found {
		return "", nil, refuse(1, "the file has no `steps`, so it is not a recording", exportHint)
	}
	return title, events, nil
}

// wellFormed does not pass on the decoder's words, which quote a character that may be a password's.
func wellFormed(text string) error {
	switch start := strings.TrimLeft(text, " \t\n"); {
	case start == "":
		return refuse(1, "the file is empty", exportHint)
	case start[0] != '{':
		return refuse(1, "the file is not a JSON object, so it is neither a recording nor a bundle", exportHint+" A flow file is saved with `rote apply`.")
	}
	dec := json.NewDecoder(strings.NewReader(text))
	err := dec.Decode(new(json.RawMessage))
	at, cause := int(dec.InputOffset()), "more follows the end of the JSON"
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at, cause = max(0, int(syntax.Offset)-1), "the JSON is broken"
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		at, cause = len(text), "the file is cut short"
	} else if rest := strings.TrimLeft(text[at:], " \t\n"); rest == "" && err == nil {
		return nil
	} else {
		at = len(text) - len(rest)
	}
	before := text[:min(at, len(text))]
	column := 1 + len([]rune(before[strings.LastIndex(before, "\n")+1:]))
	return refuse(1+strings.Count(before, "\n"), fmt.Sprintf("%s at column %d", cause, column), "Export it again.")
}

var (
	typeForm = regexp.MustCompile(`^[A-Za-z][\w-]{0,39}$`)
	kinds    = map[reflect.Kind]string{reflect.String: "text", reflect.Float64: "a number", reflect.Bool: "true or false", reflect.Slice: "a list"}
)

// fault says what the schema asks of the step that it lacks, or returns "".
func (e *event) fault(err error) string {
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		field, _, _ := strings.Cut(mistyped.Field, ".")
		if kind := kinds[mistyped.Type.Kind()]; kind != "" {
			return fmt.Sprintf("has the wrong type in `%s`: it must be %s", strings.ToLower(field[:1])+field[1:], kind)
		}
	}
	e.Selectors = slices.DeleteFunc(e.Selectors, func(c chain) bool { return len(c) == 0 })
	lacks := func(member string) string { return fmt.Sprintf("(%s) has no `%s`", e.Type, member) }
	switch {
	case err != nil:
		return "is not in the form of a step"
	case !typeForm.MatchString(e.Type):
		return "has no `type`"
	case tabOf(e) != "main" && !strings.Contains(e.Target, ":"):
		return "has a `target` that is neither \"main\" nor an address"
	case len(e.Selectors) > maxSelectors:
		return fmt.Sprintf("has more than %d selectors", maxSelectors)
	case len(e.Selectors) == 0 && slices.Contains([]string{"click", "doubleClick", "hover", "change", "waitForElement"}, e.Type):
		return lacks("selectors")
	case e.Type == "change" && e.Value == nil:
		return lacks("value")
	case e.Type == "navigate" && e.URL == "":
		return lacks("url")
	case (e.Type == "keyDown" || e.Type == "keyUp") && e.Key == "":
		return lacks("key")
	}
	return ""
}
