// Package extract turns what a page shows into typed data.
package extract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Reader reads text as typed values. It refuses what has two readings.
type Reader struct {
	// Locale is the flow's, or else the page's language; it may be empty.
	Locale string
	// Foreign is true for a file, which need not be in the page's locale.
	Foreign bool
	// Zone is that of a time that names none, and Base the address of the page.
	Zone *time.Location
	Base *url.URL
	// Values fill in the extractors' texts, and Hide, if set, takes secrets out of what is read.
	Values recipe.Values
	Hide   func(string) string
	// mark and order are the decimal mark and the order of a date's parts that other values of the column showed.
	mark, order string
	// ofAll takes the 130 of "25 of 130".
	ofAll bool
}

var figure = regexp.MustCompile(`\d[\d.,]*\d`)

// forColumn lets a column's clear values settle how its unclear ones are read.
func (r Reader) forColumn(typ string, texts []string) (Reader, error) {
	marks, orders := map[string]bool{}, map[string]bool{}
	dates := typ == recipe.TypeDate || typ == recipe.TypeDateTime
	for _, text := range texts {
		if dates {
			day, _ := cutClock(text)
			orders[orderOf(day)] = true
		} else if numeric(typ) && strings.ContainsAny(text, ".,") {
			marks[markOf(figure.FindString(text))] = true
		}
	}
	if marks["."] != marks[","] {
		r.mark = map[bool]string{true: ".", false: ","}[marks["."]]
	}
	if orders[monthFirst] != orders[dayFirst] {
		r.order = map[bool]string{true: monthFirst, false: dayFirst}[orders[monthFirst]]
	} else if orders[dayFirst] {
		return r, errors.New("has dates with the day first, and others with the month first")
	}
	return r, nil
}

func numeric(typ string) bool {
	return slices.Contains([]string{recipe.TypeNumber, recipe.TypeInteger, recipe.TypeMoney, recipe.TypePercent}, typ)
}

// blank reports whether text is what pages show for no value.
func blank(text string) bool {
	return len(text) <= 6 && !strings.ContainsAny(text, "0123456789") && slices.Contains([]string{"", "-", "--", "n/a"}, words.Fold(text))
}

// Value reads text as the type.
func (r Reader) Value(typ, text string) (value any, err error) {
	switch typ {
	case recipe.TypeNumber, recipe.TypeInteger:
		var n string
		if n, err = r.number(text); err == nil && typ == recipe.TypeInteger {
			if n, err = recipe.Canonical(typ, n); err != nil {
				err = errors.New("is not a whole number")
			}
		}
		value = json.Number(n)
	case recipe.TypeMoney:
		value, err = r.money(text)
	case recipe.TypeBoolean:
		value, err = boolean(text)
	case recipe.TypeDate:
		value, err = r.date(text)
	case recipe.TypeDateTime:
		value, err = r.moment(text)
	case recipe.TypePercent:
		value, err = r.percent(text)
	case recipe.TypeURL:
		value, err = r.address(text)
	default:
		value = text
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", recipe.Quote(text), err)
	}
	return value, nil
}

func (r Reader) address(text string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err == nil && r.Base != nil && strings.HasPrefix(text, "/") {
		u = r.Base.ResolveReference(u)
	}
	if err != nil || !slices.Contains([]string{"http", "https", "mailto", "tel"}, u.Scheme) {
		return "", errors.New("is not an address")
	}
	return u.String(), nil
}

func boolean(text string) (bool, error) {
	switch words.Fold(text) {
	case "true", "yes", "on", "✓", "✔", "✅", "ja", "oui", "sí", "sì", "sim":
		return true, nil
	case "false", "no", "off", "✗", "✘", "❌", "nein", "non", "nee", "não":
		return false, nil
	}
	return false, errors.New("is not yes or no")
}

// Object is a JSON object that keeps its members in the flow's order.
type Object []Member

// Member is one name and value of an Object.
type Member struct {
	Name  string
	Value any
}

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) {
	return appendJSON(nil, o)
}

// appendJSON spares a long list the encoder's checking of each row's text at each level.
func appendJSON(out []byte, value any) (_ []byte, err error) {
	switch v := value.(type) {
	case Object:
		out = append(out, '{')
		for i := 0; i < len(v) && err == nil; i++ {
			out, err = appendJSON(append(append(append(out, '"'), v[i].Name...), `":`...), v[i].Value) // names are identifiers
			out = append(out, ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}'), err
	case []Object:
		out = append(out, '[')
		for i := 0; i < len(v) && err == nil; i++ {
			out, err = appendJSON(out, v[i])
			out = append(out, ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']'), err
	}
	text, err := json.Marshal(value)
	return append(out, text...), err
}

var wordRun = regexp.MustCompile(`[\pL\pN]+`)

// Hint returns a part of label that the page script can search for without knowing how labels are compared.
func Hint(label string) string {
	hint := ""
	for _, word := range wordRun.FindAllString(words.Label(label), -1) {
		if len(word) > len(hint) {
			hint = word
		}
	}
	return hint
}

var loading = regexp.MustCompile(`^((loading|fetching|please wait)( [\pL ]{1,30})?)?(\.\.\.)?$`)

// ShowsLoading reports whether a line of a page's text says that something is on its way.
func ShowsLoading(pageText string) bool {
	return slices.ContainsFunc(strings.Split(pageText, "\n"), placeholder)
}

// placeholder reports whether text only says that the real value is on its way.
func placeholder(text string) bool {
	if len(text) > 60 || len(text) > 12 && !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "…") || strings.ContainsAny(text, "0123456789") {
		return false
	}
	text = words.Fold(text)
	return text != "" && loading.MatchString(text) && (strings.HasSuffix(text, "...") || len(strings.Fields(text)) == 1 || text == "please wait")
}
