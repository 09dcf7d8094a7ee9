package contract

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
)

// codePattern is the one format that is seeded: a word with a digit in it, such as R-19.
const codePattern = `\S*\d\S*`

var code, _ = whole(codePattern)

// Seed adds to the contracts what the learning runs' data had in common, where the flow says nothing itself.
// A seed holds no value of the data, only its kind, so it is the same from day to day.
// One that a few examples cannot settle only warns.
func Seed(r *recipe.Recipe, runs ...json.RawMessage) {
	defer Tidy(r)
	var records []dataset.Record
	for _, raw := range runs {
		data, err := dataset.Decode(raw)
		if err != nil || data == nil {
			return // the run stopped at a held write
		}
		records = append(records, data)
	}
	// Other parameters, or another day, may show another page altogether.
	steady := len(r.Params) == 0 && !slices.Contains(slices.Collect(maps.Values(r.Derived())), recipe.Clock)
	for _, f := range dataset.Fields(r.Schema()) {
		var values []any
		for _, data := range records {
			f.Each(data, func(value any, _ []int) { values = append(values, value) })
		}
		put(r, seed(r.Contract(f.Path), f, values, steady))
	}
}

func seed(c recipe.Contract, f dataset.Field, all []any, steady bool) recipe.Contract {
	values := slices.DeleteFunc(slices.Clone(all), dataset.Blank)
	if len(values) == 0 {
		return c
	}
	c.Modes = maps.Collect(maps.All(c.Modes))
	sow := func(rule *string, value, check string, firm bool) {
		if *rule != "" || value == "" || c.Modes[check] == recipe.Off {
			return
		}
		if *rule = value; !firm && c.Modes[check] == "" {
			c.Modes[check] = recipe.Warn
		}
	}
	single := steady && f.List == ""
	switch {
	case f.Optional || len(values) < len(all):
	case f.List == "":
		sow(&c.Presence, recipe.Always, recipe.CheckPresence, single && (f.IsNumeric() || !f.IsValue()))
	case f.IsValue():
		sow(&c.Presence, recipe.Some, recipe.CheckPresence, steady && len(values) >= 2*someOf)
	}
	if f.IsNumeric() && c.Min+c.Max == "" {
		sow(&c.Sign, commonSign(f, values, single), recipe.CheckSign, single && f.Type != recipe.TypePercent)
	}
	if currency := dataset.Currency(values[0]); f.Type == recipe.TypeMoney && every(values, func(v any) bool { return dataset.Currency(v) == currency }) {
		sow(&c.Currency, currency, recipe.CheckFormat, single)
	}
	if f.Type == recipe.TypeString && every(values, func(v any) bool { return code.MatchString(dataset.Text(v)) }) {
		sow(&c.Pattern, codePattern, recipe.CheckFormat, false)
	}
	if f.IsList() && single && !f.Optional && c.MinRows+c.MaxRows == "" {
		sow(&c.Floor, floor(values), recipe.CheckRows, true)
	}
	return c
}

func commonSign(f dataset.Field, values []any, single bool) string {
	seen := map[int]bool{}
	for _, v := range values {
		seen[signOf(v)] = true
	}
	switch {
	case seen[-1]:
		return "" // what can be below 0 can mostly be above it too
	case !seen[0] && (f.List != "" && f.Type == recipe.TypeNumber || !single && f.Type == recipe.TypeMoney):
		return recipe.Positive // no band sees one row's price fall to 0, or that of the first run with new parameters
	}
	return recipe.NonNegative
}

// floor is 10 for lists of hundreds of rows, 100 for thousands, and so on. A shorter list may well be empty one day.
func floor(lists []any) string {
	shortest := -1
	for _, list := range lists {
		if rows, _ := list.([]any); shortest < 0 || len(rows) < shortest {
			shortest = len(rows)
		}
	}
	if shortest < 100 {
		return ""
	}
	return "1" + strings.Repeat("0", len(strconv.Itoa(shortest))-2)
}

func every(values []any, ok func(any) bool) bool {
	return !slices.ContainsFunc(values, func(v any) bool { return !ok(v) })
}
