package flowfile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rote/rote/internal/recipe"
)

// MaxQuestion bounds a question in bytes, so that a prompt has room for the page.
const MaxQuestion = 1000

var questionKeys = []string{"ask", "schema", "each_run"}

// question reads the keys of a question and takes them out of f. It reports whether the extractor has no others.
func (r *reader) question(e *recipe.Extractor, f map[string]*node, in within) (alone bool) {
	ask, schema, eachRun := f["ask"], f["schema"], f["each_run"]
	maps.DeleteFunc(f, func(key string, _ *node) bool { return slices.Contains(questionKeys, key) })
	if ask == nil {
		if n := cmp.Or(schema, eachRun); n != nil {
			r.fail(n, "add `ask:`, or remove it", "only a question has a schema or is asked on each run")
		}
		return false
	}
	alone = !slices.ContainsFunc(slices.Collect(maps.Keys(f)), func(key string) bool { return key != "type" && key != "optional" })
	if in != (within{}) {
		r.fail(ask, "ask for the whole record or list, with a `schema:`", "only a member of `extract:` itself can be a question")
		return alone
	}
	if e.Ask, e.EachRun = r.text(ask, "ask"), r.yes(eachRun, "each_run"); e.Ask == "" && ask.kind == scalar {
		r.fail(ask, "say what to read, as in `ask: the open balance`", "the question is empty")
	} else if len(e.Ask) > MaxQuestion {
		r.fail(ask, "shorten it", "the question is longer than %d bytes", MaxQuestion)
	}
	e.Schema = r.schema(schema)
	if !alone {
		r.beside(e, f, ask)
		return false
	}
	if e.Type = r.oneOf(f["type"], "the type", "", recipe.ValueTypes...); e.Type != "" && schema != nil {
		r.fail(f["type"], "keep one of them", "a question cannot have both type and schema")
	} else if e.EachRun && schema == nil {
		e.Type = cmp.Or(e.Type, recipe.TypeString) // the form must not be the model's to change from run to run
	}
	switch form := e.Form(); {
	case !e.EachRun && r.recipe.HasWrites():
		r.fail(ask, "say where it is, as with `label:`, or add `each_run: true` to have a model read it on each run",
			"learning cannot see the page that follows a write, so it cannot compile a question there")
	case e.Optional && e.Schema != nil && !form.IsValue():
		r.fail(f["optional"], "let its members be null, as in `type: [string, \"null\"]`", "only one value can be optional")
	case nestsLists(form, false):
		r.fail(schema, "write the extractor's keys beside the question", "a model is not asked for a list within a list")
	}
	return true
}

// beside checks the keys that stand beside a question, and gives a value its schema's type.
func (r *reader) beside(e *recipe.Extractor, f map[string]*node, ask *node) {
	if e.EachRun {
		r.only(f, "a question for each run", "type", "optional")
	}
	r.without(f, "a question", "example")
	if form := e.Form(); form.IsValue() && cmp.Or(f["type"], f["count"], f["columns"], f["fields"]) == nil {
		f["type"] = &node{kind: scalar, line: ask.line, text: form.Type}
	}
}

func nestsLists(d recipe.Datum, inList bool) bool {
	isList := d.Type == recipe.TypeList
	return isList && inList || slices.ContainsFunc(d.Fields, func(f recipe.Datum) bool { return nestsLists(f, inList || isList) })
}

// sameForm refuses keys that give other names or types than their schema has.
func (r *reader) sameForm(e *recipe.Extractor, schema *node) {
	given, wanted := e.Form(), (&recipe.Extractor{Name: e.Name, Schema: e.Schema}).Form()
	if !given.SameForm(wanted) {
		r.fail(schema, "give both the same names and types", "the keys give a %s, and the schema has a %s", given, wanted)
	}
}
