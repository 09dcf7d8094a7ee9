package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
)

// goal is a task in a user's words, or the reason why it cannot be put in those.
type goal struct {
	Goal    string
	Ask     map[string]string
	SignsIn bool   `yaml:"signs_in"`
	LeftOut string `yaml:"left_out"`
}

// readGoals returns the goals by their flow files.
func readGoals() (goals map[string]*goal, err error) {
	source, err := os.ReadFile(filepath.Join(home, "goals.yaml"))
	if err == nil {
		err = yaml.Unmarshal(source, &goals)
	}
	return goals, err
}

// replace returns a flow file with the goal in the place of its steps, and questions in that of its extractors.
func (g *goal) replace(source []byte) ([]byte, error) {
	file, problems := flowfile.Parse(source)
	if problems != nil {
		return nil, fmt.Errorf("the flow is not valid: %v", problems)
	}
	dropped := []string{"description", "steps", "extract"}
	if g.SignsIn {
		dropped = append(dropped, "login")
	}
	var out []byte
	keep := true
	for line := range strings.Lines(string(source)) {
		if key, _, _ := strings.Cut(line, ":"); line[0] != ' ' {
			keep = !slices.Contains(dropped, key)
		}
		if keep {
			out = append(out, line...)
		}
	}
	out = fmt.Appendf(out, "goal: %q\n", g.Goal)
	for i, e := range file.Recipe.Extract {
		if g.Ask[e.Name] == "" {
			return nil, fmt.Errorf("goals.yaml has no question for %s", e.Name)
		} else if i == 0 {
			out = append(out, "extract:\n"...)
		}
		out = fmt.Appendf(out, "  %s: {ask: %q, schema: %s}\n", e.Name, g.Ask[e.Name], schemaOf(e.Form()))
	}
	return out, nil
}

// schemaOf gives the names and types that the task's judge expects, and nothing of where they are.
func schemaOf(d recipe.Datum) []byte {
	var members []string
	for _, f := range d.Fields {
		members = append(members, fmt.Sprintf("%q: %s", f.Name, schemaOf(f)))
	}
	record := fmt.Appendf(nil, `{"type": "object", "properties": {%s}}`, strings.Join(members, ", "))
	switch d.Type {
	case recipe.TypeList:
		return fmt.Appendf(nil, `{"type": "array", "items": %s}`, record)
	case recipe.TypeRecord:
		return record
	case recipe.TypeDate:
		return []byte(`{"type": "string", "format": "date"}`)
	}
	return fmt.Appendf(nil, `{"type": %q}`, d.Type)
}
