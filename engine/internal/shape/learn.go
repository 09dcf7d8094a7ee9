package shape

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/internal/recipe"
)

// Sample is a write as one run saw it.
type Sample struct {
	Message Message
	Facts   Facts
	// Step is the number of the step that sent it.
	Step int
}

type learner struct {
	recipe   *recipe.Recipe
	facts    [2]Facts
	redactor *redact.Redactor
	// steered is true if another run may well be on another record's page. What the page
	// holds is then no constant, even if two runs on one record agree on it.
	steered bool
	// twoRecords is true if the runs were on different records, so that what they agree on is probably no record's own.
	twoRecords bool
	// once is true if there is only one sample, which cannot show what changes.
	once bool
	// known are the choices that an earlier shape left to the page.
	known []string
}

// Learn finds the shape that explains the same write in two runs of a flow.
// Where the runs had different parameters, a coincidence cannot pass for a source.
func Learn(r *recipe.Recipe, a, b Sample, redactor *redact.Redactor) (recipe.Shape, error) {
	steered := len(r.SteeredBy(a.Step)) > 0 || len(a.Facts.Records) > 0
	l := learner{recipe: r, facts: [2]Facts{a.Facts, b.Facts}, redactor: redactor, steered: steered}
	for _, record := range a.Facts.Records {
		l.twoRecords = l.twoRecords || record.Key.Expand(a.Facts.Values) != record.Key.Expand(b.Facts.Values)
	}
	return l.shape(a.Message, b.Message)
}

// LearnOne finds a shape for a write that an approver released. If it took the
// place of an earlier shape, the fields that still hold keep their sources.
func LearnOne(r *recipe.Recipe, sample Sample, earlier *recipe.Shape, redactor *redact.Redactor) (recipe.Shape, error) {
	l := learner{recipe: r, facts: [2]Facts{sample.Facts, sample.Facts}, redactor: redactor, steered: true, once: true}
	if earlier != nil {
		for _, f := range earlier.Body {
			if isChoices(f) {
				l.known = append(l.known, f.Name)
			}
		}
	}
	s, err := l.shape(sample.Message, sample.Message)
	if err != nil || earlier == nil {
		return s, err
	}
	m := sample.Message.as(s)
	l.keepSources(s.Path, earlier.Path, m.Path)
	l.keepSources(s.Query, earlier.Query, m.Query)
	if s.Fetched == nil {
		single := slices.DeleteFunc(slices.Clone(m.Body), func(v Value) bool {
			return slices.ContainsFunc(s.Body, func(f recipe.Field) bool { return isChoices(f) && f.Name == v.Name || standsFor(f, v) })
		})
		l.keepSources(s.Body[:len(single)], earlier.Body, single)
	}
	return s, nil
}

// keepSources takes fields that were learned from values, in their order.
func (l learner) keepSources(fields, earlier []recipe.Field, values []Value) {
	earlier = slices.Clone(earlier)
	for i, f := range fields {
		at := slices.IndexFunc(earlier, func(old recipe.Field) bool { return old.Name == f.Name })
		if at < 0 {
			continue
		}
		if old := earlier[at]; holds(old, values[i], l.facts[0]) {
			fields[i] = old
		} else if f.Source == recipe.Constant && old.Source == recipe.Constant && digit.MatchString(string(old.Value)) && digit.MatchString(values[i].Text) {
			fields[i] = l.firstHolding(opaque, values[i], values[i]) // it has been seen to move, and nothing explains it
		}
		earlier = slices.Delete(earlier, at, at+1)
	}
}

func (l learner) shape(a, b Message) (recipe.Shape, error) {
	if l.isFile(a, 0) && l.isFile(b, 1) {
		a, b = a.whole("file"), b.whole("file")
	} else if l.isTyped(a, 0) && l.isTyped(b, 1) {
		a, b = a.whole("text"), b.whole("text")
	}
	s := recipe.Shape{Method: a.Method, Origin: a.Origin, Encoding: a.Encoding, Count: 1}
	if b.Method != s.Method || b.Origin != s.Origin || b.Encoding != s.Encoding || len(a.Path) != len(b.Path) {
		return s, errors.New("the two runs sent it to different places")
	}
	for range 3 {
		names := l.nested(a.Body, b.Body)
		a, b, s.Nested = a.expanded(names), b.expanded(names), append(s.Nested, names...)
	}
	var bodies [2][]Value
	var loose []recipe.Field
	if s.Fetched, loose, bodies = l.learnFetched([2][]Value{a.Body, b.Body}); len(bodies[0]) > maxListed {
		return s, fmt.Errorf("it has more than %d fields that the run did not fetch", maxListed)
	}
	repeated, bodies := l.repeated(bodies)
	choices, bodies := l.choices(s.Encoding, bodies)
	var pathErr, queryErr, bodyErr error
	s.Path, pathErr = l.part(a.Path, b.Path)
	s.Query, queryErr = l.part(a.Query, b.Query)
	s.Body, bodyErr = l.part(bodies[0], bodies[1])
	s.Body = slices.Concat(s.Body, choices, repeated, loose)
	return s, cmp.Or(pathErr, queryErr, bodyErr)
}

func (l learner) isFile(m Message, run int) bool {
	for _, file := range l.facts[run].Files {
		if string(m.raw) == string(file.Content) {
			return true
		}
	}
	return false
}

// isTyped reports whether the body is nothing but a parameter, which may happen to look like JSON.
func (l learner) isTyped(m Message, run int) bool {
	return len(m.raw) > 0 && l.isValue(string(m.raw), run)
}

func (l learner) isValue(text string, run int) bool {
	for _, v := range l.facts[run].Values {
		if lineEnds(v) == lineEnds(text) {
			return true
		}
	}
	return false
}

// nested names the fields that hold a document in both runs, other than one that a parameter or file gave.
func (l learner) nested(a, b []Value) []string {
	isDocument := func(v Value, run int) bool {
		encoding, fields := document([]byte(v.Text))
		// What looks like XML inside a field is mostly an editor's HTML, whose elements follow the text that was typed.
		return v.Kind == "" && (encoding == "json" && fields[0].Name != "" || encoding == "xml" && strings.HasPrefix(v.Text, "<?xml")) &&
			!l.isValue(v.Text, run) && !l.isFile(Message{raw: []byte(v.Text)}, run)
	}
	var names []string
	second := newDoc(b)
	for _, v := range a {
		if isDocument(v, 0) && isDocument(second.byName[v.Name], 1) && !slices.Contains(names, v.Name) && l.redactor.Text(v.Name) == v.Name {
			names = append(names, v.Name)
		}
	}
	return names
}

func (l learner) part(first, second []Value) ([]recipe.Field, error) {
	second = slices.Clone(second)
	var fields []recipe.Field
	for _, v := range first {
		i := slices.IndexFunc(second, func(w Value) bool { return w.Name == v.Name })
		if i < 0 {
			return nil, fmt.Errorf("only the first run sent the field %q", v.Name)
		}
		f := l.firstHolding(l.candidates(v, second[i]), v, second[i])
		if f.Source == "" {
			return nil, fmt.Errorf("the two runs sent values of different types in the field %q", v.Name)
		}
		fields, second = append(fields, f), slices.Delete(second, i, i+1)
	}
	if len(second) > 0 {
		return nil, fmt.Errorf("only the second run sent the field %q", second[0].Name)
	}
	return fields, nil
}

func (l learner) firstHolding(candidates []recipe.Field, a, b Value) recipe.Field {
	for _, f := range candidates {
		if f.Name, f.Kind = l.redactor.Text(a.Name), a.Kind; holds(f, a, l.facts[0]) && holds(f, b, l.facts[1]) {
			return f
		}
	}
	return recipe.Field{}
}

var (
	// changing matches the names of fields that move on with each write, and so are equal in two runs that wrote nothing.
	changing  = regexp.MustCompile(`(^|[^a-z])(version|rowversion|revision|rev|etag|timestamp|updated|modified|seq|sequence|counter)([^a-z]|$)`)
	camelHump = regexp.MustCompile(`([a-z])([A-Z])`)
	digit     = regexp.MustCompile(`\d`)
	uuidForm  = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

	opaque = []recipe.Field{{Source: recipe.Opaque, Format: recipe.AsNumber}, {Source: recipe.Opaque, Format: recipe.AsToken}, {Source: recipe.Opaque, Format: recipe.AsText}}
)

func snakeCase(name string) string {
	return strings.ToLower(camelHump.ReplaceAllString(name, "${1}_$2"))
}

// A constant this long that looks like a token may be a credential. Shorter ones are record ids and account numbers.
const credentialLength = 32

var actionName = regexp.MustCompile(`^(?i)(_?action|_?method|op|operation(name)?|cmd|command|do|task|fn|func(tion)?|event|target|__eventtarget|\(.*\))$`)

// NamesAction reports whether a field is one by which a site says what is to be done.
func NamesAction(name string) bool { return actionName.MatchString(name) }

var keyword = regexp.MustCompile(`^(\d?|[a-z_.:-]+|[A-Z_]+)$`)

// isSetting reports whether v is a hidden field that is likely the form's and not its record's, such as fee=0 or mode=final.
func (l learner) isSetting(v Value) bool {
	return slices.Contains(l.facts[0].Hidden, v.Name) && !namesRecord.MatchString(snakeCase(v.Name)) &&
		(l.twoRecords || keyword.MatchString(v.Text)) && !l.isToday(v)
}

func (l learner) isToday(v Value) bool {
	return slices.ContainsFunc(clockFormats, func(format string) bool { return onClock(format, v.Text, l.facts[0].Start, l.facts[0].Now) })
}

// candidates lists the sources that could explain a field, strictest first.
func (l learner) candidates(a, b Value) []recipe.Field {
	name := l.redactor.Text(a.Name)
	constant := recipe.Field{Source: recipe.Constant, Value: recipe.Literal(a.Text)}
	if len(a.Text) >= credentialLength && redact.IsToken("", a.Text) && a.Kind != "file" {
		constant.Value, constant.Format = recipe.Text(hashed(a.Text)), recipe.AsSHA256
	}
	unfixed := slices.Contains(l.recipe.Varies, name) || slices.Contains(l.recipe.Varies, recipe.QueryName(name)) ||
		redact.NamesToken(a.Name, a.Text) || l.redactor.Text(a.Text) != a.Text ||
		l.once && (uuidForm.MatchString(a.Text) || constant.Format != "")
	moves := unfixed || a.Text != b.Text || changing.MatchString(snakeCase(a.Name))

	all := slices.Concat(l.files(), l.entered(a, b))
	if l.typedAsIs(a) || !unfixed && (NamesAction(lastName(a.Name)) || l.isSetting(a) && !moves) {
		all = append(all, constant)
	}
	all = append(all, l.inRecords(a, b)...)
	if l.steered {
		all = append(all, l.onPage(a, b, moves)...) // a record's own date may be today's
	}
	for _, format := range clockFormats {
		all = append(all, recipe.Field{Source: recipe.Clock, Format: format})
	}
	if moves {
		all = append(all, l.onPage(a, b, moves)...)
	}
	all = append(all, l.inResponses(a, moves)...)
	if !unfixed {
		all = append(all, constant)
	}
	return append(all, opaque...)
}
