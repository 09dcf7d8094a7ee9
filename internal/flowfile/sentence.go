package flowfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// usage shows each verb in a sentence. A verb comes before any that is a prefix of it.
var usage = []struct {
	verb    recipe.Verb
	example string
}{
	{recipe.Open, `open /invoices`},
	{recipe.Click, `click "Save"`},
	{recipe.DoubleClick, `double-click "Report"`},
	{recipe.Type, `type {{amount}} into "Amount"`},
	{recipe.Select, `select "High" in "Priority"`},
	{recipe.Check, `check "Urgent"`},
	{recipe.Uncheck, `uncheck "Urgent"`},
	{recipe.Press, `press Enter`},
	{recipe.Upload, `upload {{doc}} to "Attachment"`},
	{recipe.WaitFor, `wait for "Results"`},
	{recipe.ConfirmGone, `confirm gone "Draft"`},
	{recipe.Confirm, `confirm "Invoice saved"`},
	{recipe.FailOn, `fail on "already exists"`},
}

var synonyms = map[string]recipe.Verb{
	"fill": recipe.Type, "enter": recipe.Type, "input": recipe.Type, "write": recipe.Type, "set": recipe.Type,
	"go": recipe.Open, "goto": recipe.Open, "visit": recipe.Open, "navigate": recipe.Open,
	"choose": recipe.Select, "pick": recipe.Select, "tap": recipe.Click, "submit": recipe.Click,
	"attach": recipe.Upload, "tick": recipe.Check, "untick": recipe.Uncheck, "wait": recipe.WaitFor, "sleep": recipe.WaitFor,
	"expect": recipe.WaitFor, "assert": recipe.WaitFor, "verify": recipe.WaitFor,
}

var keys = []string{
	"Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Home", "End", "PageUp", "PageDown",
	"ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight",
}

var keyAliases = map[string]string{
	"return": "Enter", "esc": "Escape", "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
}

type fault struct{ cause, suggestion string }

// scanner consumes one step from the left. After its first fault it does nothing.
type scanner struct {
	rest    string
	example string
	fault   *fault
}

func parseStep(line string) (recipe.Step, *fault) {
	s := &scanner{rest: strings.TrimSpace(line)}
	step := recipe.Step{Verb: s.verb()}
	switch step.Verb {
	case "":
	case recipe.Open:
		step.Value = s.address()
	case recipe.Press:
		step.Value = s.key()
	case recipe.Type:
		step.Value = s.value("the text to type")
		if s.keyword("into") || s.keyword("in") {
			step.Target = s.target()
		}
	case recipe.Select:
		step.Value = s.nonEmpty("the option")
		if !s.keyword("in") && !s.keyword("from") {
			s.fail("select needs the name of its list")
		}
		step.Target = s.target()
	case recipe.Upload:
		step.Value = s.nonEmpty("the file")
		if !s.keyword("to") && !s.keyword("into") {
			s.fail("upload needs the name of its field")
		}
		step.Target = s.target()
	case recipe.Check, recipe.Uncheck:
		if step.Target = new(recipe.Target); s.keyword("the row") {
			step.Target.Row = s.nonEmpty("the row's key")
			s.places(step.Target)
		} else {
			step.Target = s.target()
		}
	case recipe.WaitFor, recipe.Confirm, recipe.ConfirmGone, recipe.FailOn:
		step.Value = s.nonEmpty("the text")
		if strings.Trim(string(step.Value), "* ") == "" {
			s.fail("the text is only a wildcard, so any page would match")
		}
	default:
		step.Target = s.target()
	}
	if s.rest != "" && s.rest != "." {
		s.fail(fmt.Sprintf("%q is left over at the end of the step", words.Clip(s.rest, 40)))
	}
	return step, s.fault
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

func (s *scanner) verb() recipe.Verb {
	var verbs []string
	for _, u := range usage {
		if s.keyword(string(u.verb)) {
			s.example = u.example
			return u.verb
		}
		verbs = append(verbs, string(u.verb))
	}
	first, _, _ := strings.Cut(strings.ToLower(s.rest), " ")
	first = strings.TrimSuffix(first, ":")
	suggestion := words.Suggest(first, verbs)
	for _, u := range usage {
		if synonyms[first] == u.verb {
			suggestion = "write it like `" + u.example + "`"
		}
	}
	if first == "download" {
		s.failWith("this Rote cannot download files", "remove the step")
	}
	s.failWith(fmt.Sprintf("%q is not a verb", words.Clip(first, 40)), suggestion)
	return ""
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

var sectionSuffix = regexp.MustCompile(`(?i)\sin\s+(["“”„‘{]|the\s+row\s)`)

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

// selector reads a quoted selector, or a bare one up to `in "Section"` or the end.
func (s *scanner) selector() recipe.Text {
	css, rest, quoted := cutQuoted(s.rest)
	if !quoted {
		css, rest = s.rest, ""
		if at := sectionSuffix.FindStringIndex(s.rest); at != nil {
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

func (s *scanner) address() recipe.Text {
	address, rest, quoted := cutQuoted(s.rest)
	if !quoted {
		address, rest = s.rest, ""
	}
	if address == "" {
		s.fail("the URL is missing")
	}
	s.advance(rest)
	return recipe.Text(address)
}

func (s *scanner) key() recipe.Text {
	name := string(s.address())
	folded := strings.ToLower(strings.ReplaceAll(name, " ", ""))
	if i := slices.IndexFunc(keys, func(k string) bool { return strings.ToLower(k) == folded || keyAliases[folded] == k }); i >= 0 {
		return recipe.Text(keys[i])
	}
	s.fault = &fault{fmt.Sprintf("%q is not a key", words.Clip(name, 40)), "to press a button write `click \"…\"`; for a key, " + words.Suggest(name, keys)}
	return ""
}

// closers gives, for each opening quote, the quotes that may close it.
var closers = map[rune]string{'"': `"”“`, '“': `”“"`, '”': `”"`, '„': `“”"`, '\'': `'’`, '‘': `’'`, '«': "»"}

// cutQuoted reads the quoted text that s starts with. A quote closes it only
// before a space, punctuation or the end, so "it's" needs no escape; and the
// opener's own partner is tried first, so other quotes inside are text.
func cutQuoted(s string) (text, rest string, ok bool) {
	opener, size := utf8.DecodeRuneInString(s)
	for _, closer := range closers[opener] {
		var out strings.Builder
		for i := size; i < len(s); {
			r, n := utf8.DecodeRuneInString(s[i:])
			i += n
			next, _ := utf8.DecodeRuneInString(s[i:])
			if escaped, is := escapes[next]; r == '\\' && is {
				r, i = escaped, i+1
			} else if r == closer && (i == len(s) || unicode.IsSpace(next) || strings.ContainsRune(".,:]}", next)) {
				return out.String(), s[i:], true
			}
			out.WriteRune(r)
		}
	}
	return "", s, false
}

var escapes = map[rune]rune{'"': '"', '\'': '\'', '\\': '\\', 'n': '\n'}
