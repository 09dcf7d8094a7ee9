package flowfile

import (
	"strings"
	"testing"
)

func TestAFaultyExtractorNamesItsCause(t *testing.T) {
	for extractor, want := range map[string]string{
		`{text: Open}`:                                          "one *",
		`{label: A, css: .a}`:                                   "both label and css",
		`{path: a.b}`:                                           "needs the response",
		`{response: GET /a, path: "a[b"}`:                       "is not a path",
		`{response: GET /a, label: A}`:                          `takes no "label"`,
		`{header: Total}`:                                       "only a column has a header",
		`{label: A, next: Next}`:                                `takes no "next"`,
		`{label: A, type: datetme}`:                             `"datetime"`,
		`{cards: true}`:                                         "has no fields",
		`{cards: true, count: true}`:                            "which rows to count",
		`{table: true, columns: {a: {type: number}}}`:           "has no header",
		`{table: true, columns: {a: A}, limit: 0}`:              "limit cannot be",
		`{table: true, columns: {a: A}, row: 7}`:                "row must give a column",
		`{table: true, columns: {a: A}, row: {A: {{nothing}}}}`: `no parameter "nothing"`,
		`{table: true, columns: {a: A}, detail: {fields: {b: {label: B}}}}`:          "how a row is opened",
		`{table: true, columns: {a: A}, detail: {link: a, fields: {a: {label: B}}}}`: `both the row and its detail have "a"`,
		`{file: true, columns: {a: A}}`:                                              "no step downloads",
		`{example: [{a: 1}]}`:                                                        "needs two rows",
		`{example: [{a: 1}, {b: 2}]}`:                                                `the first row has no "b"`,
		`{fields: {a: {fields: {a: {fields: {a: {fields: {a: {label: A}}}}}}}}}`:     "nested more than",
	} {
		_, problems := Parse([]byte("name: a\nurl: https://a.example/\nextract:\n  x: " + extractor))
		if len(problems) == 0 || problems[0].Line != 4 || !strings.Contains(problems[0].Cause+problems[0].Suggestion, want) {
			t.Errorf("%s: got %v, want %s", extractor, problems, want)
		}
	}
}
