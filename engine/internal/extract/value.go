// Package extract turns what a page shows into typed data.
package extract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Reader reads text as typed values. It refuses what has two readings.
type Reader struct {
	// Locale is the flow's, or else the page's language; it may be empty.
	Locale string
	// mark and order are the decimal mark and the order of a date's parts that other values of the column showed.
	mark, order string
}

var figure = regexp.MustCompile(`\d[\d.,]*\d`)

// forColumn lets a column's clear values settle how its unclear ones are read.
func (r Reader) forColumn(typ string, texts []string) (Reader, error) {
	marks, orders := map[string]bool{}, map[string]bool{}
	for _, text := range texts {
		marks[markOf(figure.FindString(text))] = true
		orders[orderOf(text)] = true
	}
	if marks["."] != marks[","] {
		r.mark = map[bool]string{true: ".", false: ","}[marks["."]]
	}
	if orders[monthFirst] != orders[dayFirst] {
		r.order = map[bool]string{true: monthFirst, false: dayFirst}[orders[monthFirst]]
	} else if orders[dayFirst] && typ == recipe.TypeDate {
		return r, errors.New("has dates with the day first, and others with the month first")
	}
	return r, nil
}

// blank reports whether text is what pages show for no value.
func blank(text string) bool {
	return slices.Contains([]string{"", "-", "--", "n/a"}, words.Fold(text))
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
	default:
		value = text
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", recipe.Quote(text), err)
	}
	return value, nil
}

func boolean(text string) (bool, error) {
	switch words.Fold(text) {
	case "true", "yes", "on", "✓", "✔":
		return true, nil
	case "false", "no", "off", "✗", "✘":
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
	members := make([][]byte, len(o))
	for i, m := range o {
		value, err := json.Marshal(m.Value)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Appendf(nil, "%q:%s", m.Name, value) // names are identifiers
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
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
	text = words.Fold(text)
	return text != "" && loading.MatchString(text) && (strings.HasSuffix(text, "...") || len(strings.Fields(text)) == 1 || text == "please wait")
}
