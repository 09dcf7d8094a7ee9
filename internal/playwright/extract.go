package playwright

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// extract reads last what turns the page, since nothing else is where it was after that.
func (s *script) extract() {
	s.line("const data = Object.create(null);")
	left := false
	for _, leaves := range []bool{false, true} {
		for i := range s.recipe.Extract {
			e := &s.recipe.Extract[i]
			if e.Leaves() != leaves {
				continue
			} else if left || leaves && e.List == nil {
				s.refuse("only one list can be read page by page")
			}
			code := call("reading", quote("extract "+e.Name), arrow("", s.extractor(e)))
			if left = leaves; s.carried("extract " + e.Name) {
				s.line("%s = await %s;", member("data", e.Name), code)
			}
		}
	}
	s.line("return data;")
}

// read gives a value as a text, as parameters are.
func (s *script) read(step recipe.Step) string {
	e := &recipe.Extractor{Type: step.Type, Section: cmp.Or(step.More...), Relation: step.Relation}
	var text string
	switch {
	case step.Subject == recipe.OfURL:
		return s.refuse("a value is not read from the address")
	case step.Target != nil:
		text = "await " + call("contentOf", s.target(step))
	case strings.Contains(string(step.Value), "*"):
		e.Text = step.Value
	default:
		e.Label = step.Value
	}
	if text == "" {
		text = s.place(e)
	}
	switch step.Type {
	case recipe.TypeNumber, recipe.TypeInteger:
		text = call("plainNumber", text)
	case recipe.TypeDate:
		text = call("asDate", text)
	}
	return fmt.Sprintf("(%s = await %s)", member("values", step.Name), call("reading", `"its value"`, arrow("", call("present", text))))
}

func (s *script) extractor(e *recipe.Extractor) string {
	switch {
	case e.EachRun, e.Uncompiled():
		return s.refuse("a model answers it")
	case e.Response != nil:
		return s.refuse("data is not read from a response")
	case e.OfAll && e.List == nil:
		return call("asTotal", s.place(e))
	case e.List != nil:
		return s.table(e)
	case len(e.Fields) > 0:
		if e.Optional {
			return s.refuse("a record cannot be optional")
		}
		var record members
		for _, f := range e.Fields {
			f.Section = cmp.Or(f.Section, e.Section)
			record.add(true, f.Name, s.extractor(&f))
		}
		return "(" + record.String() + ")"
	}
	return s.typed(e, s.place(e))
}

var readers = map[string]string{
	recipe.TypeNumber: "asNumber", recipe.TypePercent: "asNumber", recipe.TypeInteger: "asInteger", recipe.TypeMoney: "asMoney",
	recipe.TypeBoolean: "asBoolean", recipe.TypeDate: "asDate", recipe.TypeURL: "asURL",
}

func (s *script) typed(e *recipe.Extractor, text string) string {
	switch {
	case cmp.Or(e.Type, recipe.TypeString) == recipe.TypeString:
		return text
	case readers[e.Type] == "":
		return s.refuse("the type " + e.Type + " is not exported")
	case !e.Optional && e.Header == "":
		text = call("present", text)
	}
	return call(readers[e.Type], text)
}

// relations are the ways in which the script finds a value by its label.
var relations = map[string]string{"": "", "field": "field", "definition": "definition", "cell": "cell", "inline": "inline", "after": "after", "heading": "after"}

// place returns the expression for a value's text.
func (s *script) place(e *recipe.Extractor) (text string) {
	scope := s.section(e.Section)
	var options members
	options.add(e.Optional, "optional", "true")
	switch relation, known := relations[e.Relation]; {
	case e.Label != "" && (!known || e.Attribute != "" || e.Type == recipe.TypeURL):
		return s.refuse("the value sits by its label in a way that is not exported")
	case e.Label != "":
		options.add(relation != "", "relation", quote(relation))
		text = call("labelled", scope, s.text(e.Label), options.String())
	case e.Link != "":
		options.add(true, "attribute", quote(cmp.Or(e.Attribute, "href")))
		text = call("contentOf", fmt.Sprintf(`%s.getByRole("link", { name: named(%s) })`, scope, s.text(e.Link)), options.String())
	case e.CSS != "":
		attribute := e.Attribute
		if e.Type == recipe.TypeURL {
			attribute = cmp.Or(attribute, "href")
		}
		options.add(attribute != "", "attribute", quote(attribute))
		text = call("contentOf", call(scope+".locator", s.css(e.CSS)), options.String())
	case e.Text != "" && e.Attribute == "":
		text = call("textOf", scope)
	default:
		return s.refuse("its place is not exported")
	}
	return s.part(e, "await "+text)
}

func (s *script) part(e *recipe.Extractor, text string) string {
	if e.Text == "" {
		return text
	}
	lead, trail, _ := strings.Cut(string(e.Text), "*")
	var options members
	options.add(slices.Contains([]string{recipe.TypeNumber, recipe.TypeInteger, recipe.TypePercent}, e.Type) && (!e.OfAll || trail != ""), "figure", "true")
	options.add(e.Optional, "optional", "true")
	return call("between", text, s.text(recipe.Text(lead)), s.text(recipe.Text(trail)), options.String())
}

func (s *script) table(e *recipe.Extractor) string {
	l := e.List
	if l.Of != recipe.FromTable || l.More != "" || l.Detail != nil || e.Optional && l.Gives == "" || l.Title != "" && e.Section != "" {
		return s.refuse("only a plain table is read, with or without `next`")
	}
	var headers []string
	cell := func(f *recipe.Extractor) string {
		if f.Header == "" || f.Label+f.Link+f.CSS != "" || f.Attribute != "" || f.Heading || f.List != nil || len(f.Fields) > 0 {
			return s.refuse("only whole cells are read")
		}
		if header := s.text(f.Header); !slices.Contains(headers, header) {
			headers = append(headers, header)
		}
		cell := fmt.Sprintf("cells[%d]", slices.Index(headers, s.text(f.Header)))
		if f.Type == recipe.TypeURL {
			return s.part(f, cell+".link ?? "+cell+".text")
		} else if f.Optional {
			return s.part(f, cell+".text || null")
		}
		return s.part(f, cell+".text")
	}
	var tail string
	for _, k := range l.Keys {
		tail += ".filter(" + arrow("cells", call("exactly", s.text(k.Value))+".test("+cell(&k.Field)+")") + ")"
	}
	var record members
	for i := range e.Fields {
		record.add(true, e.Fields[i].Name, s.typed(&e.Fields[i], cell(&e.Fields[i])))
	}
	switch {
	case l.Gives == recipe.GivesCount:
		tail += ".length"
	case l.Gives == recipe.GivesValue && len(e.Fields) > 0:
		tail += ".map((cells) => " + s.typed(&e.Fields[0], cell(&e.Fields[0])) + ")"
	default:
		tail += ".map((cells) => (" + cmp.Or(record.String(), "{}") + "))"
	}
	rows := "(await " + call("table", s.section(cmp.Or(l.Title, e.Section)), list(headers), s.paging(l).String()) + ")" + tail
	if l.Gives == recipe.GivesValue || l.Gives == recipe.GivesRecord {
		return call("onlyRow", rows, map[bool]string{true: "true"}[e.Optional])
	}
	return rows
}

func (s *script) paging(l *recipe.List) (options members) {
	if selector, isCSS := strings.CutPrefix(string(l.Next), "css="); isCSS {
		options.add(true, "next", call("page.locator", s.css(recipe.Text(selector))))
	} else {
		options.add(l.Next != "", "next", call("pager", s.text(l.Next)))
	}
	options.add(l.OnePage, "next", "false")
	options.add(l.Limit > 0, "limit", fmt.Sprint(l.Limit))
	options.add(l.Empty != "", "empty", s.phrase(l.Empty))
	if l.Total != nil {
		options.add(true, "total", s.extractor(l.Total))
	}
	return options
}
