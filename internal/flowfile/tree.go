package flowfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

type kind int

const (
	null kind = iota
	scalar
	list
	mapping
)

// node is a value of a YAML or JSON file. Scalars keep their spelling, so that
// 120.50, 007 and "no" mean what the author wrote.
type node struct {
	kind  kind
	line  int
	text  string
	keys  []*node // of a mapping
	items []*node // of a list, or the values of a mapping
}

// readTree parses text as JSON if it is JSON, and else as YAML.
func readTree(text string) (*node, *Problem) {
	if p := checkBrackets(text); p != nil {
		return nil, p
	}
	b := builder{text: text}
	if json.Valid([]byte(text)) {
		dec := json.NewDecoder(strings.NewReader(text))
		dec.UseNumber()
		return b.fromJSON(dec, 0), b.problem
	}
	dec := yaml.NewDecoder(strings.NewReader(prepare(text)))
	var doc, second yaml.Node
	if err := dec.Decode(&doc); err != nil || len(doc.Content) == 0 {
		return nil, syntaxProblem(text, err)
	}
	if err := dec.Decode(&second); err == nil && len(second.Content) > 0 && second.Content[0].Tag != "!!null" {
		return nil, &Problem{second.Line, "the file holds a second document", "Keep one flow in each file."}
	} else if err != nil && strings.HasPrefix(err.Error(), "yaml:") {
		return nil, syntaxProblem(text, err)
	}
	return b.fromYAML(doc.Content[0], 0), b.problem
}

// checkBrackets refuses absurd nesting before a parser spends time on it.
func checkBrackets(text string) *Problem {
	depth, line := 0, 1
	for _, r := range text {
		switch r {
		case '\n':
			line++
		case '[', '{':
			if depth++; depth > 20*MaxDepth {
				return tooDeep(line)
			}
		case ']', '}':
			depth = max(0, depth-1)
		}
	}
	return nil
}

func tooDeep(line int) *Problem {
	return &Problem{line, fmt.Sprintf("values are nested more than %d deep", MaxDepth), "No flow needs that: check the brackets and indentation."}
}

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

func syntaxProblem(text string, err error) *Problem {
	m := yamlError.FindStringSubmatch(fmt.Sprint(err))
	if m == nil {
		return &Problem{1, "the file is empty", "A flow needs a name, a url, and steps or extract."}
	}
	var bad *json.SyntaxError
	if strings.HasPrefix(strings.TrimSpace(text), `{`) && errors.As(json.Unmarshal([]byte(text), new(any)), &bad) {
		return &Problem{lineAt(text, bad.Offset), "the JSON is broken: " + bad.Error(), "Check the commas, quotes and brackets."}
	}
	if tab := strings.Index(text, "\n\t"); tab >= 0 && strings.Contains(text, "\n ") {
		return &Problem{lineAt(text, int64(tab+1)), "this line is indented with a tab, and others with spaces", "Use spaces throughout."}
	}
	line, _ := strconv.Atoi(m[1])
	return &Problem{max(line, 1), "the YAML is broken: " + m[2],
		`Check the indentation and brackets from here on, and put quotes around a value that holds ": " or starts with *, @ or {{.`}
}

func lineAt(text string, offset int64) int {
	return 1 + strings.Count(text[:min(int(offset), len(text))], "\n")
}

type builder struct {
	text    string
	nodes   int
	problem *Problem
	// line is the line that offset is on; JSON is read forwards, so both only grow.
	offset, line int
}

// admit counts a node against the limits. Aliases count each time they are used.
func (b *builder) admit(line, depth int) bool {
	b.nodes++
	switch {
	case b.problem != nil:
	case depth > MaxDepth:
		b.problem = tooDeep(line)
	case b.nodes > maxNodes:
		b.problem = &Problem{line, fmt.Sprintf("the file holds more than %d values", maxNodes), "Split it into several flows."}
	}
	return b.problem == nil
}

func (b *builder) fromYAML(y *yaml.Node, depth int) *node {
	n := &node{line: y.Line}
	if !b.admit(y.Line, depth) {
		return n
	}
	switch y.Kind {
	case yaml.AliasNode:
		return b.fromYAML(y.Alias, depth+1)
	case yaml.ScalarNode:
		if y.Tag != "!!null" {
			n.kind, n.text = scalar, y.Value
		}
	case yaml.SequenceNode:
		n.kind = list
		for _, item := range y.Content {
			n.items = append(n.items, b.fromYAML(item, depth+1))
		}
	default:
		if name, ok := bareReference(y); ok {
			n.kind, n.text = scalar, "{{"+name+"}}"
			break
		}
		n.kind = mapping
		for i := 0; i+1 < len(y.Content); i += 2 {
			n.keys = append(n.keys, b.fromYAML(y.Content[i], depth+1))
			n.items = append(n.items, b.fromYAML(y.Content[i+1], depth+1))
		}
	}
	return n
}

// bareReference recognises an unquoted {{name}}, which YAML reads as a map within a map.
func bareReference(y *yaml.Node) (string, bool) {
	if len(y.Content) != 2 || y.Content[0].Kind != yaml.MappingNode || len(y.Content[0].Content) != 2 {
		return "", false
	}
	return y.Content[0].Content[0].Value, true
}

func (b *builder) fromJSON(dec *json.Decoder, depth int) *node {
	token, _ := dec.Token() // the text is valid JSON
	end := int(dec.InputOffset())
	b.line += strings.Count(b.text[b.offset:end], "\n")
	b.offset = end
	n := &node{line: b.line + 1}
	if !b.admit(n.line, depth) {
		return n
	}
	switch token {
	case nil:
	case json.Delim('['), json.Delim('{'):
		n.kind = list
		if token == json.Delim('{') {
			n.kind = mapping
		}
		for b.problem == nil && dec.More() {
			if n.kind == mapping {
				n.keys = append(n.keys, b.fromJSON(dec, depth+1))
			}
			n.items = append(n.items, b.fromJSON(dec, depth+1))
		}
		_, _ = dec.Token() // the closing bracket
	default:
		n.kind, n.text = scalar, fmt.Sprint(token)
	}
	return n
}
