package contract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// someOf is the number of rows from which a column that is blank in all of them is no coincidence.
const someOf = 10

// Check applies the checks that need no earlier runs. It gives at most one violation for a field and check.
func Check(r *recipe.Recipe, data dataset.Record) []Violation {
	return check(r, r.Schema(), data)
}

func check(r *recipe.Recipe, schema []recipe.Datum, data dataset.Record) (all []Violation) {
	for _, f := range dataset.Fields(schema) {
		c := r.Contract(f.Path)
		tests := testsOf(c, f)
		first, counts := make([]string, len(tests)), make([]int, len(tests))
		seen, blank := 0, 0
		f.Each(data, func(value any, rows []int) {
			if seen++; dataset.Blank(value) {
				blank++
			}
			for i, t := range tests {
				if fault := t.fault(value); fault != "" {
					if counts[i]++; counts[i] == 1 {
						first[i] = f.Place(rows) + " " + fault
					}
				}
			}
		})
		for i, t := range tests {
			if counts[i] > 1 {
				first[i] += fmt.Sprintf(" (%d rows in all)", counts[i])
			}
			all = report(all, r, f, t.check, first[i])
		}
		if c.Presence == recipe.Some && seen >= someOf && blank == seen {
			all = report(all, r, f, recipe.CheckPresence, fmt.Sprintf("%s is blank in all %d rows", f.Path, seen))
		}
	}
	return all
}

// test is one check of one field. Its fault completes a sentence about the value, or is "".
type test struct {
	check string
	fault func(value any) string
}

func testsOf(c recipe.Contract, f dataset.Field) []test {
	tests := []test{{recipe.CheckType, func(v any) string { return unless(v == nil || hasType(f.Type, v), "is not of type %s", f.Type) }}}
	if c.Presence == recipe.Always {
		tests = append(tests, test{recipe.CheckPresence, func(v any) string { return unless(!dataset.Blank(v), "is blank") }})
	}
	add := func(when bool, check string, fault func(any) string) {
		if when {
			tests = append(tests, test{check, func(v any) string {
				if dataset.Blank(v) || !hasType(f.Type, v) {
					return "" // those have checks of their own
				}
				return fault(v)
			}})
		}
	}
	pattern, err := whole(c.Pattern)
	add(c.Pattern != "", recipe.CheckFormat, func(v any) string {
		if text := dataset.Text(v); err != nil || !pattern.MatchString(text) {
			return fmt.Sprintf("is %s, and must be %s", recipe.Quote(words.Clip(text, 60)), patternWords(c.Pattern))
		}
		return ""
	})
	add(c.Currency != "" && c.Currency != anyCurrency, recipe.CheckFormat, func(v any) string {
		// Pages often leave the currency off a zero.
		return unless(dataset.Currency(v) == c.Currency || signOf(v) == 0, "is %s, and must be in %s", dataset.Text(v), c.Currency)
	})
	add(signs[c.Sign].allows != nil, recipe.CheckSign, func(v any) string {
		return unless(slices.Contains(signs[c.Sign].allows, signOf(v)), "is %s, and must be %s", dataset.Text(v), signs[c.Sign].words)
	})
	add(c.Min+c.Max != "", recipe.CheckRange, func(v any) string {
		text, isNumber := dataset.Amount(v)
		if !isNumber {
			text = dataset.Text(v)
		}
		return unless(within(f, text, c.Min, c.Max), "is %s, and must be %s", dataset.Text(v), rangeWords(c.Min, c.Max))
	})
	least := cmp.Or(c.MinRows, c.Floor)
	add(least+c.MaxRows != "", recipe.CheckRows, func(v any) string {
		rows, _ := v.([]any)
		return unless(within(f, fmt.Sprint(len(rows)), least, c.MaxRows), "has %s, and must have %s", words.Count(len(rows), "row"), rangeWords(least, c.MaxRows))
	})
	return tests
}

func unless(ok bool, format string, args ...any) string {
	if ok {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

var signs = map[string]struct {
	allows []int
	words  string
}{
	recipe.Positive: {[]int{1}, "above 0"}, recipe.NonNegative: {[]int{0, 1}, "0 or more"},
	recipe.Negative: {[]int{-1}, "below 0"}, recipe.NonPositive: {[]int{-1, 0}, "0 or less"}, recipe.AnySign: {nil, "of any sign"},
}

func within(f dataset.Field, text, low, high string) bool {
	return (low == "" || compare(f, text, low) >= 0) && (high == "" || compare(f, text, high) <= 0)
}

var decimal = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

func hasType(typ string, value any) bool {
	switch v := value.(type) {
	case bool:
		return typ == recipe.TypeBoolean
	case json.Number:
		_, fraction, _ := strings.Cut(string(v), ".")
		return typ == recipe.TypeNumber || typ == recipe.TypePercent || typ == recipe.TypeInteger && strings.Trim(fraction, "0") == ""
	case string:
		return textHasType(typ, v)
	case dataset.Record:
		amount, _ := dataset.Amount(v)
		return typ == recipe.TypeRecord || typ == recipe.TypeMoney && decimal.MatchString(amount)
	case []any:
		return typ == recipe.TypeList && !slices.ContainsFunc(v, func(row any) bool { _, ok := row.(dataset.Record); return !ok })
	}
	return false
}

func textHasType(typ, text string) bool {
	switch typ {
	case recipe.TypeDate:
		_, err := time.Parse(time.DateOnly, text)
		return err == nil
	case recipe.TypeDateTime:
		_, err := time.Parse(time.RFC3339, text)
		return err == nil
	case recipe.TypeURL:
		// A browser takes addresses that Go does not, so only the scheme is asked for.
		scheme, _, found := strings.Cut(text, ":")
		u, err := url.Parse(scheme + ":")
		return found && err == nil && u.IsAbs()
	}
	return typ == recipe.TypeString
}
