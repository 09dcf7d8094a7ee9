package playwright

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/rote/rote/internal/recipe"
)

// quote returns a string literal on one line, with invisible characters spelled out.
func quote(text string) string {
	mark := '"'
	if strings.Contains(text, `"`) && !strings.Contains(text, "'") {
		mark = '\''
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == mark, r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsGraphic(r):
			out.WriteRune(r)
		default:
			for _, unit := range utf16.Encode([]rune{r}) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		}
	}
	return string(mark) + out.String() + string(mark)
}

func quoteAll(texts []string) (literals []string) {
	for _, text := range texts {
		literals = append(literals, quote(text))
	}
	return literals
}

func wrapAll(function string, arguments []string) (calls []string) {
	for _, argument := range arguments {
		calls = append(calls, call(function, argument))
	}
	return calls
}

// call leaves out arguments that are empty.
func call(function string, arguments ...string) string {
	return function + "(" + strings.Join(strings.FieldsFunc(strings.Join(arguments, "\n"), func(r rune) bool { return r == '\n' }), ", ") + ")"
}

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func block(open string, items []string, end string) string {
	if len(items) == 0 {
		return open + end
	}
	return open + "\n  " + strings.Join(items, ",\n  ") + ",\n" + end
}

// members are those of an object. With none it is empty, as an argument to leave out.
type members []string

func (m *members) add(when bool, name, value string) {
	if when {
		*m = append(*m, key(name)+": "+value)
	}
}

func (m members) String() string {
	if len(m) == 0 {
		return ""
	}
	return "{ " + strings.Join(m, ", ") + " }"
}

var identifier = regexp.MustCompile(`^[A-Za-z]\w*$`)

// key is computed unless it is plain, since "__proto__" would otherwise not make a member.
func key(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	return "[" + quote(name) + "]"
}

func member(object, name string) string {
	if identifier.MatchString(name) {
		return object + "." + name
	}
	return object + key(name)
}

func (s *script) text(t recipe.Text) string {
	return s.expand(t, func(string) string { return "" })
}

func (s *script) url(t recipe.Text) string {
	return s.expand(t, func(before string) string {
		if strings.HasSuffix(before, "/") && !strings.ContainsAny(before, "?#") {
			return "inPath"
		}
		return "inURL"
	})
}

func (s *script) css(t recipe.Text) string {
	return s.expand("css="+t, func(string) string { return "inCSS" })
}

// parts splits a text at the author's wildcards.
func (s *script) parts(t recipe.Text) (parts []string) {
	for part := range strings.SplitSeq(string(t), "*") {
		parts = append(parts, s.text(recipe.Text(part)))
	}
	return parts
}

func (s *script) phrase(t recipe.Text) string { return call("phrase", s.parts(t)...) }

// expand returns the expression for a text. Escape names the helper for a value that follows what is before it.
func (s *script) expand(t recipe.Text, escape func(before string) string) string {
	refs, values := t.References(), recipe.Values{}
	for _, ref := range refs {
		values[ref.Name] = ""
	}
	var terms []string
	done, n := 0, 0
	literal := func(upTo string) {
		if len(upTo) > done {
			terms, done = append(terms, quote(upTo[done:])), len(upTo)
		}
	}
	literal(t.ExpandWith(values, func(_, before string) string {
		literal(before)
		term := s.value(refs[n])
		if function := escape(before); function != "" {
			term = call(function, term)
		}
		terms, n = append(terms, term), n+1
		return ""
	}))
	if len(terms) == 0 {
		return `""`
	}
	return strings.Join(terms, " + ")
}

func (s *script) value(ref recipe.Reference) string {
	term := member("values", ref.Name)
	p, isParam := s.recipe.Param(ref.Name)
	switch secret, isSecret := strings.CutPrefix(ref.Name, recipe.SecretPrefix); {
	case isSecret:
		return member("secrets", secret)
	case strings.HasPrefix(ref.Name, recipe.TOTPPrefix), strings.HasPrefix(ref.Name, recipe.AskPrefix):
		return s.refuse("one-time codes are not exported")
	case p.Type == recipe.TypeFile:
		term = call("path.basename", term)
	case p.Type == recipe.TypeList:
		term += `.join("\n")`
	case !isParam && s.recipe.Derived()[ref.Name] == recipe.Clock:
		term = call("builtInDate", quote(ref.Name))
	}
	if ref.Format == recipe.DecimalComma {
		return term + `.replace(".", ",")`
	} else if !ref.IsDate() {
		return term
	}
	by, _ := strconv.Atoi(strings.ReplaceAll(ref.By, " ", "")) // it is 0 if the date is not moved
	var how members
	how.add(ref.Unit == "day", "days", fmt.Sprint(by))
	how.add(ref.Unit == "week", "days", fmt.Sprint(7*by))
	how.add(ref.Unit == "month", "months", fmt.Sprint(by))
	how.add(ref.Format != "", "format", quote(ref.Format))
	return call("date", term, how.String())
}

// items returns the expression for the options or turns that a step's texts give.
func (s *script) items(texts ...recipe.Text) string {
	var items []string
	for _, t := range texts {
		if p, _ := s.recipe.Param(strings.Join(t.Refs(), " ")); p.Type == recipe.TypeList {
			items = append(items, "..."+member("values", p.Name))
		} else {
			items = append(items, s.text(t))
		}
	}
	return list(items)
}
