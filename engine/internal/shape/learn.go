package shape

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Sample is a write that one learning run held.
type Sample struct {
	Message Message
	Facts   Facts
}

// Learn finds the shape that explains the same write in two runs of a flow.
// Where the runs had different parameters, a coincidence cannot pass for a source.
func Learn(r *recipe.Recipe, a, b Sample, redactor *redact.Redactor) (recipe.Shape, error) {
	s := recipe.Shape{Method: a.Message.Method, Origin: a.Message.Origin, Encoding: a.Message.Encoding, Count: 1}
	if b.Message.Method != s.Method || b.Message.Origin != s.Origin || b.Message.Encoding != s.Encoding || len(a.Message.Path) != len(b.Message.Path) {
		return s, errors.New("the two runs sent it to different places")
	}
	l := learner{recipe: r, facts: [2]Facts{a.Facts, b.Facts}, redactor: redactor}
	var pathErr, queryErr, bodyErr error
	s.Path, pathErr = l.part(a.Message.Path, b.Message.Path)
	s.Query, queryErr = l.part(a.Message.Query, b.Message.Query)
	s.Body, bodyErr = l.part(a.Message.Body, b.Message.Body)
	return s, cmp.Or(pathErr, queryErr, bodyErr)
}

type learner struct {
	recipe   *recipe.Recipe
	facts    [2]Facts
	redactor *redact.Redactor
}

func (l learner) part(first, second []Value) ([]recipe.Field, error) {
	second = slices.Clone(second)
	var fields []recipe.Field
	for _, v := range first {
		i := slices.IndexFunc(second, func(w Value) bool { return w.Name == v.Name && w.Kind == v.Kind })
		if i < 0 {
			return nil, fmt.Errorf("only the first run sent the field %q", v.Name)
		}
		fields = append(fields, l.field(v, second[i]))
		second = slices.Delete(second, i, i+1)
	}
	if len(second) > 0 {
		return nil, fmt.Errorf("only the second run sent the field %q", second[0].Name)
	}
	return fields, nil
}

// changing matches the names of fields that move on with each write, and so
// are equal in two runs that wrote nothing.
var (
	changing  = regexp.MustCompile(`(^|[^a-z])(version|rowversion|revision|rev|etag|timestamp|updated|modified)([^a-z]|$)`)
	camelHump = regexp.MustCompile(`([a-z])([A-Z])`)
)

// A constant this long that looks like a token may be a credential. Shorter ones are record ids and account numbers.
const credentialLength = 32

// field returns the first source that explains both values, strictest first.
func (l learner) field(a, b Value) recipe.Field {
	name := l.redactor.Text(a.Name)
	constant := recipe.Field{Source: recipe.Constant, Value: recipe.Literal(a.Text)}
	if len(a.Text) >= credentialLength && redact.IsToken("", a.Text) {
		constant.Value, constant.Format = recipe.Text(hashed(a.Text)), recipe.AsSHA256
	}
	movesOn := changing.MatchString(strings.ToLower(camelHump.ReplaceAllString(a.Name, "${1}_$2")))
	holdsSecret := l.redactor.Text(a.Text) != a.Text
	declared := slices.Contains(l.recipe.Varies, name) || slices.Contains(l.recipe.Varies, recipe.QueryName(name))
	token := redact.NamesToken(a.Name, a.Text)

	candidates := l.entered(a, b)
	if l.typedAsIs(a.Text) {
		candidates = append(candidates, constant)
	}
	for _, format := range slices.Concat(dateFormats, minuteFormats, []string{recipe.AsTimestamp, recipe.AsSeconds, recipe.AsMillis}) {
		candidates = append(candidates, recipe.Field{Source: recipe.Clock, Format: format})
	}
	if a.Text != b.Text || declared || token || movesOn || holdsSecret {
		for _, place := range l.places(a, b) {
			candidates = append(candidates, recipe.Field{Source: recipe.Page, Place: place})
		}
	}
	if !declared && !token && !holdsSecret {
		candidates = append(candidates, constant)
	}
	for _, format := range []string{recipe.AsNumber, recipe.AsToken, recipe.AsText} {
		candidates = append(candidates, recipe.Field{Source: recipe.Opaque, Format: format})
	}
	for i := range candidates {
		candidates[i].Name, candidates[i].Kind = name, a.Kind
	}
	return candidates[slices.IndexFunc(candidates, func(f recipe.Field) bool { return holds(f, a, l.facts[0]) && holds(f, b, l.facts[1]) })]
}

// entered lists the sources that lie in the flow's own input. A control of the
// field's name comes first, since two parameters may have one value.
func (l learner) entered(a, b Value) []recipe.Field {
	var own, other []recipe.Field
	elsewhere := map[string]bool{}
	for _, step := range slices.Sorted(maps.Keys(l.facts[0].Entries)) {
		e := l.facts[0].Entries[step]
		sameName := e.Field != "" && e.Field == a.Name
		switch refs := e.Text.Refs(); {
		case len(refs) == 0 && sameName:
			return nil
		case len(refs) == 0:
		case e.Option != nil && sameName:
			own = append(own, recipe.Field{Source: recipe.Option, Step: step})
		case e.Option != nil && (a.Text != b.Text || len(l.facts[0].Page[a.Name]) == 0 && *e.Option != ""):
			other = append(other, recipe.Field{Source: recipe.Option, Step: step})
		case sameName:
			own = append(own, l.spellings(e.Text)...)
		default:
			elsewhere[refs[0]] = e.Field != ""
		}
	}
	for _, p := range l.recipe.Params {
		// A short value that did not vary proves nothing about a field that has a control of its own.
		if a.Text == b.Text && (a.Text == "" || len(a.Text) < 4 && elsewhere[p.Name] && len(l.facts[0].Page[a.Name]) > 0) {
			continue
		}
		other = append(other, l.spellings(recipe.Ref(p.Name))...)
	}
	return slices.Concat(own, other, l.spellings(l.template(a.Text, true)), l.spellings(l.template(a.Text, false)))
}

// spellings lists the fields that could carry t: none if t has no reference.
func (l learner) spellings(t recipe.Text) []recipe.Field {
	refs := t.Refs()
	if len(refs) == 0 {
		return nil
	}
	if len(t.Secrets()) == len(refs) {
		return []recipe.Field{{Source: recipe.Secret, Value: t}}
	}
	typ := recipe.TypeString
	for _, p := range l.recipe.Params {
		if t == recipe.Ref(p.Name) {
			typ = p.Type
		}
	}
	var fields []recipe.Field
	for _, format := range paramFormats(typ) {
		fields = append(fields, recipe.Field{Source: recipe.Parameter, Value: t, Format: format})
	}
	return fields
}

// template replaces the secrets, and if asked the parameters, that stand in text as whole words.
func (l learner) template(text string, params bool) recipe.Text {
	values := l.facts[0].Values
	names := slices.SortedFunc(maps.Keys(values), func(x, y string) int { return cmp.Or(len(values[y])-len(values[x]), cmp.Compare(x, y)) })
	names = slices.DeleteFunc(names, func(name string) bool {
		if strings.HasPrefix(name, recipe.SecretPrefix) {
			return values[name] == ""
		}
		return !params || values[name] == "" || len(values[name]) < 4 && values[name] == l.facts[1].Values[name]
	})
	var out recipe.Text
	start := 0
	for at := 0; at < len(text); at++ {
		for _, name := range names {
			value := lineEnds(values[name])
			if strings.HasPrefix(text[at:], value) && !words.SplitsWord(text, at) && !words.SplitsWord(text, at+len(value)) {
				out += recipe.Literal(text[start:at]) + recipe.Ref(name)
				start = at + len(value)
				at = start - 1
				break
			}
		}
	}
	return out + recipe.Literal(text[start:])
}

// typedAsIs reports whether a step spells out the text, which is then no date of the run's.
func (l learner) typedAsIs(text string) bool {
	for _, e := range l.facts[0].Entries {
		if e.Text == recipe.Literal(text) {
			return true
		}
	}
	return false
}

// places lists where on the page a value may come from. A place of another
// name counts only if the value is too particular to be there by chance.
func (l learner) places(a, b Value) []string {
	places := []string{a.Name}
	if a.Text != b.Text || len(a.Text) >= 8 {
		places = append(places, slices.Sorted(maps.Keys(l.facts[0].Page))...)
	}
	return slices.DeleteFunc(places, func(place string) bool { return l.redactor.Text(place) != place })
}
