package recipe

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rote/rote/internal/words"
)

// MaxParamLength bounds the characters in one parameter's value.
const MaxParamLength = 20_000

// Param is the rule for one parameter. Values are kept as text, so that
// amounts keep their digits.
type Param struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Of is the type of a list's items. The rest of the rule is then that of each item.
	Of          string   `json:"of,omitempty"`
	Description string   `json:"description,omitempty"`
	Example     *string  `json:"example,omitempty"`
	Default     *string  `json:"default,omitempty"`
	Min         string   `json:"min,omitempty"`
	Max         string   `json:"max,omitempty"`
	Options     []string `json:"options,omitempty"`
	Pattern     string   `json:"pattern,omitempty"`
	MaxLength   int      `json:"max_length,omitempty"`
}

var (
	decimal    = regexp.MustCompile(`^([+-]?)0*(\d{1,40}(\.\d{1,40})?)$`)
	scientific = regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40})?[eE][+-]?\d{1,2}$`)
)

// Bind checks given against the rules and returns every parameter's text.
// With examples set, a parameter that is not given takes its example.
func Bind(params []Param, given map[string]any, examples bool) (Values, error) {
	var problems, names []string
	values := Values{}
	for _, p := range params {
		names = append(names, p.Name)
		raw := given[p.Name]
		switch {
		case raw != nil:
		case examples && p.Example != nil:
			raw = p.Typed(*p.Example)
		case p.Default != nil:
			raw = p.Typed(*p.Default)
		case examples:
			problems = append(problems, fmt.Sprintf("parameter %q has no example: add one to the flow, or give a value", p.Name))
			continue
		default:
			problems = append(problems, fmt.Sprintf("parameter %q is missing", p.Name))
			continue
		}
		text, err := p.Accept(raw)
		if err != nil {
			problems = append(problems, fmt.Sprintf("parameter %q: %v", p.Name, err))
		}
		values[p.Name] = text
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) && len(problems) < 10 {
			problems = append(problems, fmt.Sprintf("there is no parameter %q (%s)", words.Clip(name, 60), words.Suggest(name, names)))
		}
	}
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "; "))
	}
	return values, nil
}

// Accept returns the text of raw if it keeps the rule. Text is accepted for
// every type, since forms and command lines have nothing else.
func (p Param) Accept(raw any) (string, error) {
	if p.Type == TypeList {
		return p.acceptList(raw)
	}
	text, err := p.text(raw)
	if err != nil {
		return "", err
	}
	if text, err = Canonical(p.Type, text); err != nil {
		return "", err
	}
	return text, p.within(text)
}

// Typed returns accepted text as the JSON value of the parameter's type.
func (p Param) Typed(text string) any {
	switch p.Type {
	case TypeNumber, TypeInteger:
		return json.Number(text)
	case TypeBoolean:
		return text == "true"
	case TypeList:
		items := []any{}
		for _, item := range Items(text) {
			items = append(items, p.Item().Typed(item))
		}
		return items
	}
	return text
}

func (p Param) text(raw any) (string, error) {
	numeric := p.Type == TypeNumber || p.Type == TypeInteger
	switch v := raw.(type) {
	case string:
		return v, nil
	case interface{ FileName() string }:
		if p.Type == TypeFile {
			return v.FileName(), nil
		}
		return "", fmt.Errorf("a file is not of type %s", p.Type)
	case bool:
		if p.Type == TypeBoolean {
			return strconv.FormatBool(v), nil
		}
	case json.Number, int, int64:
		if numeric {
			return fmt.Sprint(v), nil
		}
	case float64:
		if numeric {
			return strconv.FormatFloat(v, 'f', -1, 64), nil
		}
	}
	return "", fmt.Errorf("%s is not of type %s", words.Clip(fmt.Sprint(raw), 40), p.Type)
}

// Canonical checks that text spells a value of the type and returns its plain spelling.
func Canonical(typ, text string) (string, error) {
	shown := Quote(words.Clip(text, 40))
	if typ != TypeString {
		text = strings.TrimSpace(text)
	}
	switch typ {
	case TypeNumber, TypeInteger:
		return canonicalNumber(typ, text, shown)
	case TypeBoolean:
		if text = strings.ToLower(text); text != "true" && text != "false" {
			return "", fmt.Errorf("%s is not true or false", shown)
		}
	case TypeDate:
		if _, err := time.Parse(time.DateOnly, text); err != nil {
			return "", fmt.Errorf("%s is not a date; write it as 2026-03-31", shown)
		}
	case TypeFile:
		if text == "" || len(text) > 255 || !utf8.ValidString(text) || strings.ContainsAny(text, `/\"`) || strings.ContainsFunc(text, unicode.IsControl) {
			return "", fmt.Errorf("%s cannot name a file; give a name such as invoice.pdf, with no folder", shown)
		}
	default:
		if utf8.RuneCountInString(text) > MaxParamLength {
			return "", fmt.Errorf("the text is longer than %d characters", MaxParamLength)
		}
		control := func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) }
		if !utf8.ValidString(text) || strings.ContainsFunc(text, control) {
			return "", fmt.Errorf("%s holds a character that cannot be typed", shown)
		}
	}
	return text, nil
}

func canonicalNumber(typ, text, shown string) (string, error) {
	if scientific.MatchString(text) {
		n := Number(text)
		digits, _ := n.FloatPrec()
		text = n.FloatString(digits)
	}
	m := decimal.FindStringSubmatch(text)
	if m == nil {
		return "", fmt.Errorf("%s is not a number; write it as 1234.50, with no grouping or unit", shown)
	}
	text = strings.TrimPrefix(m[1], "+") + m[2]
	if typ == TypeInteger {
		if !Number(text).IsInt() {
			return "", fmt.Errorf("%s is not a whole number", shown)
		}
		return Number(text).Num().String(), nil
	}
	return text, nil
}

// Number returns the exact value of a canonical number.
func Number(text string) *big.Rat {
	n, ok := new(big.Rat).SetString(text)
	if !ok {
		return new(big.Rat)
	}
	return n
}

// Compare orders two canonical values of the parameter's type.
func (p Param) Compare(a, b string) int {
	if p.Type == TypeNumber || p.Type == TypeInteger {
		return Number(a).Cmp(Number(b))
	}
	return strings.Compare(a, b)
}

func (p Param) within(text string) error {
	shown := Quote(words.Clip(text, 40))
	switch {
	case p.Min != "" && p.Compare(text, p.Min) < 0:
		return fmt.Errorf("%s is below the minimum, %s", text, p.Min)
	case p.Max != "" && p.Compare(text, p.Max) > 0:
		return fmt.Errorf("%s is above the maximum, %s", text, p.Max)
	case p.MaxLength > 0 && utf8.RuneCountInString(text) > p.MaxLength:
		return fmt.Errorf("%s is longer than %d characters", shown, p.MaxLength)
	case len(p.Options) > 0 && !slices.ContainsFunc(p.Options, func(o string) bool { return p.Compare(o, text) == 0 }):
		return fmt.Errorf("%s is not one of: %s", shown, strings.Join(p.Options, ", "))
	}
	if p.Pattern != "" {
		if ok, err := regexp.MatchString(`^(?:`+p.Pattern+`)$`, text); err != nil || !ok {
			return fmt.Errorf("%s does not match the pattern %s", shown, p.Pattern)
		}
	}
	return nil
}
