package flowfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

type fault struct{ cause, suggestion string }

// scanner consumes one step from the left. After its first fault it does nothing.
type scanner struct {
	rest    string
	example string
	fault   *fault
}

func (s *scanner) fail(cause string) { s.failWith(cause, "write it like `"+s.example+"`") }

func (s *scanner) failWith(cause, suggestion string) {
	if s.fault == nil {
		s.fault = &fault{cause, suggestion}
	}
}

func (s *scanner) advance(rest string) { s.rest = strings.TrimLeftFunc(rest, unicode.IsSpace) }

// keyword consumes the given words, in any letter case, if they come next.
func (s *scanner) keyword(phrase string) bool {
	rest := s.rest
	for i, word := range strings.FieldsFunc(phrase, func(r rune) bool { return r == ' ' || r == '-' }) {
		if i > 0 {
			rest = strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Pd, r) })
		}
		if len(rest) < len(word) || !strings.EqualFold(rest[:len(word)], word) {
			return false
		}
		rest = rest[len(word):]
	}
	if next, _ := utf8.DecodeRuneInString(rest); unicode.IsLetter(next) {
		return false
	}
	s.advance(rest)
	return true
}

// oneOf consumes the first of the phrases that comes next, and returns it or "".
func (s *scanner) oneOf(phrases ...string) string {
	for _, phrase := range phrases {
		if s.keyword(phrase) {
			return phrase
		}
	}
	return ""
}

// need consumes one of the phrases, which must come next.
func (s *scanner) need(cause string, phrases ...string) {
	if s.oneOf(phrases...) == "" {
		s.fail(cause)
	}
}

// match consumes what the expression finds at the start, and returns its groups or nil.
func (s *scanner) match(re *regexp.Regexp) []string {
	m := re.FindStringSubmatch(s.rest)
	if m != nil {
		s.advance(s.rest[len(m[0]):])
	}
	return m
}

// clause consumes a keyword and the comma that may stand before it.
func (s *scanner) clause(phrases ...string) string {
	before := s.rest
	s.advance(strings.TrimPrefix(s.rest, ","))
	found := s.oneOf(phrases...)
	if found == "" {
		s.rest = before
	}
	return found
}

func (s *scanner) atValue() bool { return opensQuote(s.rest) || strings.HasPrefix(s.rest, "{{") }

func (s *scanner) end() {
	if s.rest != "" && s.rest != "." {
		s.fail(fmt.Sprintf("%q is left over at the end of the step", words.Clip(s.rest, 40)))
	}
}

var bareParameter = regexp.MustCompile(`^\{\{\s*([^{}]*?)\s*\}\}`)

func (s *scanner) value(what string) recipe.Text {
	if text, rest, ok := cutQuoted(s.rest); ok {
		s.advance(rest)
		return recipe.Text(text)
	}
	if m := bareParameter.FindStringSubmatch(s.rest); m != nil {
		s.advance(s.rest[len(m[0]):])
		return recipe.Ref(m[1])
	}
	switch {
	case s.rest == "":
		s.fail(what + " is missing")
	case opensQuote(s.rest):
		s.failWith("a quote is not closed", "end "+what+" with a quote")
	default:
		s.fail(what + " must be in quotes, or a {{parameter}}")
	}
	return ""
}

func (s *scanner) nonEmpty(what string) recipe.Text {
	t := s.value(what)
	if strings.TrimSpace(string(t)) == "" {
		s.fail(what + " is empty")
	}
	return t
}

// phrase reads a text to look for on the page.
func (s *scanner) phrase() recipe.Text {
	t := s.nonEmpty("the text")
	if strings.Trim(string(t), "* ") == "" {
		s.fail("the text is only a wildcard, so any page would match")
	}
	return t
}

var bareNumber = regexp.MustCompile(`^-?\d+(\.\d+)?\b`)

// figure is value, and also takes a number that has no quotes.
func (s *scanner) figure(what string) recipe.Text {
	if m := s.match(bareNumber); m != nil {
		return recipe.Text(m[0])
	}
	return s.value(what)
}

var pointForm = regexp.MustCompile(`^\(?(\d{1,4}) *, *(\d{1,4})\)?`)

func (s *scanner) point() *recipe.Point {
	if !s.keyword("at") {
		return nil
	}
	m := s.match(pointForm)
	if m == nil {
		s.failWith("`at` has no point", "give pixels from the top left corner, as in `at 120,40`")
		return nil
	}
	x, _ := strconv.Atoi(m[1])
	y, _ := strconv.Atoi(m[2])
	return &recipe.Point{X: x, Y: y}
}

var nameForm = regexp.MustCompile(`^(?:\{\{\s*)?([A-Za-z_][\w-]{0,63})\b(?:\s*\}\})?`)

func (s *scanner) name() string {
	m := s.match(nameForm)
	if m == nil {
		s.fail("the value needs a name of letters, digits, _ and -")
		return ""
	}
	return m[1]
}

// afterSelector matches the words that may follow a selector that has no quotes.
var afterSelector = regexp.MustCompile(`(?i)\s(in\s+(["“”„‘{]|the\s+row\s)|to\s+(["“”„‘{\d-]|css=)|at\s+\(?\d|as\s+\S|key\s+by\s+key|by\s+value|is\s+[a-z]|holds\s)|,?\s+(at\s+most|up\s+to)\s+\d`)

func (s *scanner) target() *recipe.Target {
	t := &recipe.Target{}
	if s.keyword("the row") {
		s.failWith("only check and uncheck take a whole row", "name a control, as in `click \"Edit\" in the row {{number}}`")
	}
	if len(s.rest) >= 4 && strings.EqualFold(s.rest[:4], "css=") {
		s.advance(s.rest[4:])
		t.CSS = s.selector()
	} else if t.Name = s.nonEmpty("the control's name"); strings.HasPrefix(string(t.Name), "css=") {
		t.Name, t.CSS = "", t.Name[4:]
	}
	s.places(t)
	return t
}

// places reads `in the row V` and `in "Section"`, in either order.
func (s *scanner) places(t *recipe.Target) {
	for s.fault == nil && s.keyword("in") {
		place, what := &t.Section, "the section's name"
		if s.keyword("the row") {
			place, what = &t.Row, "the row's key"
		}
		if *place != "" {
			s.fail(what + " is given twice")
		}
		*place = s.nonEmpty(what)
	}
}

// selector reads a quoted selector, or a bare one up to the words that follow it.
func (s *scanner) selector() recipe.Text {
	css, rest, quoted := cutQuoted(s.rest)
	if !quoted {
		css, rest = s.rest, ""
		if at := afterSelector.FindStringIndex(s.rest); at != nil {
			css, rest = s.rest[:at[0]], s.rest[at[0]:]
		}
		css = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'").Replace(css)
	}
	if css = strings.TrimSpace(css); css == "" {
		s.failWith("css= has no selector", "write it like `css=#save`")
	}
	s.advance(rest)
	return recipe.Text(css)
}

var newTabSuffix = regexp.MustCompile(`(?i)\s+in\s+a\s+new\s+tab\.?$`)

func (s *scanner) address() recipe.Text {
	address, rest, quoted := cutQuoted(s.rest)
	if !quoted {
		address, rest = s.rest, ""
		if at := newTabSuffix.FindStringIndex(address); at != nil {
			address, rest = address[:at[0]], address[at[0]:]
		}
	}
	if address == "" {
		s.fail("the URL is missing")
	}
	s.advance(rest)
	return recipe.Text(address)
}
