package flowfile

import (
	"reflect"
	"strings"
	"testing"

	"github.com/rote/rote/internal/recipe"
)

const askHead = "name: a\nurl: https://a.example/\nparams: {vendor: {type: string, example: Acme}}\nextract:\n  x: "

func TestAFaultyQuestionNamesItsCause(t *testing.T) {
	const rows = `{type: array, items: {type: object, properties: {a: {type: string}}}}`
	for extractor, want := range map[string]string{
		`{ask: " "}`:                                                                            "is empty",
		`{ask: "{{secret.pin}}"}`:                                                               "secret",
		`{label: A, each_run: true}`:                                                            "only a question",
		`{ask: a, label: A, each_run: true}`:                                                    `takes no "label"`,
		`{fields: {a: {ask: b}}}`:                                                               "only a member",
		`{ask: a, type: date, schema: {type: string}}`:                                          "both type and schema",
		`{ask: a, schema: {$ref: "https://b.example/s"}}`:                                       `"$ref"`,
		`{ask: a, schema: {type: money}}`:                                                       "format: money",
		`{ask: a, schema: {type: [string, number]}}`:                                            "2 types",
		`{ask: a, schema: {type: string, format: email}}`:                                       `no format "email"`,
		`{ask: a, schema: {type: string, minimum: 1}}`:                                          `cannot have "minimum"`,
		`{ask: a, schema: {type: string, pattern: "("}}`:                                        "not valid",
		`{ask: a, schema: {type: number, minimum: few}}`:                                        `cannot be "few"`,
		`{ask: a, schema: {type: object}}`:                                                      "no properties",
		`{ask: a, schema: {type: array, items: {type: string}}}`:                                "must be objects",
		`{ask: a, optional: true, schema: ` + rows + `}`:                                        "only one value",
		`{ask: a, table: true, columns: {b: B}, schema: ` + rows + `}`:                          "the keys give a list of [b: string]",
		`{ask: a, schema: {type: array, items: {type: object, properties: {b: ` + rows + `}}}}`: "list within a list",
		"{ask: a}\nsteps: [click \"Save\", confirm \"Saved\"]":                                  "each_run: true",
		"{ask: a}\ncontracts: {x.total: {min: 1}}":                                              "not known until it is learned",
		"{ask: a}\ngauges: [x]":                                                                 "not known until it is learned",
	} {
		_, problems := Parse([]byte(askHead + extractor))
		if len(problems) == 0 || !strings.Contains(problems[0].Cause+problems[0].Suggestion, want) {
			t.Errorf("%s: got %v, want %s", extractor, problems, want)
		}
	}
}

func TestSourceGivesTheSameExtractorAgain(t *testing.T) {
	parse := func(source string) recipe.Extractor {
		t.Helper()
		file, problems := Parse([]byte(askHead + source))
		if problems != nil {
			t.Fatalf("%s: %v", source, problems)
		}
		return file.Recipe.Clone().Extract[0]
	}
	for _, source := range []string{
		`{ask: "what's “due”: {{vendor}} #1,\nor \"b\"?"}`,
		`{ask: a, type: string, optional: true}`,
		`{ask: a, each_run: true, schema: {type: [integer, null], enum: [1, 2, null], description: "<it's> a: “b”"}}`,
		`{ask: a, label: "{{{{Total}}", in: {{vendor}}, text: "#*", schema: {type: string, pattern: '^\d{{1}', enum: [007]}}`,
		`{ask: a, table: Days, row: {Day: "{{yesterday as MMM D, YYYY}}"}, header: Orders, type: integer, optional: true}`,
		`{ask: a, table: true, columns: {"null": A, b: {header: B, type: money, optional: true}}, next: "›"}`,
		`{ask: a, cards: Orders, fields: {a: {heading: true}, b: {css: .b, text: "by *"}}, more: Load more}`,
		`{ask: a, fields: {a: {label: A}}, schema: {type: object, properties: {a: {type: string}}}}`,
		`{ask: a, table: true, columns: {a: A}, count: true, next: Next}`,
		`{ask: a, fields: {a: {label: A, type: date}, b: {table: true, columns: {c: C}}}}`,
	} {
		e := parse(source)
		question := e.AsQuestion()
		for _, want := range []recipe.Extractor{e, question} {
			if got := parse(want.Source()); !reflect.DeepEqual(got, want) || strings.Contains(want.Source(), "\n") {
				t.Errorf("%s gives\n%+v, want\n%+v", want.Source(), got, want)
			}
		}
		bare := e
		bare.Ask, bare.Schema = "", nil
		if again := bare.Answering(&question); !e.EachRun && !reflect.DeepEqual(again, e) {
			t.Errorf("%s, compiled anew, is %s", source, again.Source())
		}
		if !question.Form().SameForm(e.Form()) && e.Form().Type != "" || question.Uncompiled() == e.EachRun {
			t.Errorf("%s as a question is %s", source, question.Source())
		}
	}
}

func TestASchemaLetsContractsNameItsMembers(t *testing.T) {
	file, problems := Parse([]byte(askHead + `{ask: a, schema: {type: array, items: {type: object, properties: {z: {type: object, format: money}, a: {type: string, format: date}}}}}
contracts: {x.z: {min: 1}}
gauges: [x]`))
	if problems != nil || file.Recipe.Schema()[0].String() != "list of [z: money; a: date]" {
		t.Fatal(problems, file)
	}
}
