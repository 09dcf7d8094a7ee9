package flowfile

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/rote/rote/internal/recipe"
)

func (r *reader) params(n *node) {
	for key, value := range r.entries(n, "params") {
		r.recipe.Params = append(r.recipe.Params, r.param(r.identifier(key, "a parameter"), value))
	}
}

func (r *reader) param(name string, n *node) recipe.Param {
	what := "parameter " + strconv.Quote(name)
	p := recipe.Param{Name: name, Type: recipe.TypeString}
	if n.kind == scalar {
		r.fail(n, "write it as `"+name+": {type: string, example: …}`", "%s must be a map", what)
		return p
	}
	f := r.fields(n, what, "type", "of", "description", "example", "default", "min", "max", "options", "pattern", "max_length")
	before := len(r.problems)
	p.Type = r.oneOf(f["type"], "the type", p.Type,
		recipe.TypeString, recipe.TypeNumber, recipe.TypeInteger, recipe.TypeBoolean, recipe.TypeDate, recipe.TypeFile, recipe.TypeList)
	if p.Type == recipe.TypeList {
		p.Of = r.oneOf(f["of"], "the type of the items", recipe.TypeString, recipe.TypeString, recipe.TypeNumber, recipe.TypeInteger, recipe.TypeDate)
	} else {
		r.without(f, "a parameter that is not a list", "of")
	}
	p.Description = r.scalar(f["description"], "description")
	r.limits(&p, f)
	if p.Type == recipe.TypeFile && f["default"] != nil {
		r.fail(f["default"], "remove it; each run is given its file", "a file has no default")
	}
	if len(r.problems) == before {
		p.Example = r.paramValue(p, f["example"], "example")
		p.Default = r.paramValue(p, f["default"], "default")
	}
	return p
}

func (r *reader) limits(p *recipe.Param, f map[string]*node) {
	unbounded := recipe.Param{Name: p.Name, Type: cmp.Or(p.Of, p.Type)}
	bound := func(key string) string {
		if f[key] != nil && slices.Contains([]string{recipe.TypeString, recipe.TypeBoolean, recipe.TypeFile}, unbounded.Type) {
			r.fail(f[key], "set `type: number`, or limit text with max_length", "a %s has no %s", unbounded.Type, key)
		} else if v := r.paramValue(unbounded, f[key], key); v != nil {
			return *v
		}
		return ""
	}
	p.Min, p.Max = bound("min"), bound("max")
	if p.Min != "" && p.Max != "" && unbounded.Compare(p.Min, p.Max) > 0 {
		r.fail(f["min"], "swap them", "min %s is above max %s", p.Min, p.Max)
	}
	for _, n := range r.list(f["options"], "options", 10*MaxEntries) {
		if v := r.paramValue(unbounded, n, "option"); v != nil {
			p.Options = append(p.Options, *v)
		}
	}
	p.Pattern = r.scalar(f["pattern"], "pattern")
	if _, err := regexp.Compile(p.Pattern); err != nil {
		r.fail(f["pattern"], "use a regular expression in RE2 syntax", "%v", err)
	}
	if n := f["max_length"]; n != nil {
		var err error
		if p.MaxLength, err = strconv.Atoi(n.text); err != nil || p.MaxLength < 1 {
			r.fail(n, "use a whole number above 0", "max_length cannot be %q", n.text)
		}
	}
}

func (r *reader) paramValue(p recipe.Param, n *node, what string) *string {
	if n == nil {
		return nil
	}
	text, err := p.Accept(r.value(n, "the "+what))
	if err != nil {
		r.fail(n, "change the "+what+" or the parameter's rule", "the %s of %q: %v", what, p.Name, err)
		return nil
	}
	return &text
}

// value reads what is given for a parameter: a text, or a list of them.
func (r *reader) value(n *node, what string) any {
	if n.kind != list {
		return r.scalar(n, what)
	}
	items := []any{}
	for _, item := range r.list(n, what, recipe.MaxItems) {
		items = append(items, r.scalar(item, "an item of "+what))
	}
	return items
}
