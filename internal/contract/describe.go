package contract

import (
	"cmp"

	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
)

// Describe says what a check asks of a field, or "" if the field's contract has no rule for it.
func Describe(r *recipe.Recipe, f dataset.Field, check string) string {
	c := r.Contract(f.Path)
	subject := ""
	if f.IsList() {
		subject = "its number of rows "
	} else if f.List != "" {
		subject = "its median "
	}
	switch check {
	case recipe.CheckType:
		return "of type " + f.Type
	case recipe.CheckPresence:
		if f.IsList() && c.Presence == recipe.Always {
			return "on the page, even if empty"
		}
		return map[string]string{recipe.Always: "never blank", recipe.Some: "not blank in every row", recipe.Optional: "may be blank"}[c.Presence]
	case recipe.CheckSign:
		return signs[c.Sign].words
	case recipe.CheckFormat:
		return cmp.Or(unless(c.Currency != anyCurrency, "in any currency"), unless(c.Currency == "", "in %s", c.Currency), patternWords(c.Pattern))
	case recipe.CheckRange:
		return rangeWords(c.Min, c.Max)
	case recipe.CheckRows:
		return unless(c.MinRows+c.MaxRows == "", "%s rows", rangeWords(c.MinRows, c.MaxRows)) + unless(c.Floor == "", "at least %s rows, unless its band allows fewer", c.Floor)
	case recipe.CheckBand:
		return subject + "within a factor of " + cmp.Or(c.Band, show(defaultBand)) + " of recent runs"
	}
	return subject + "within a factor of " + cmp.Or(c.Creep, show(defaultCreep)) + " of the first run"
}

func rangeWords(low, high string) string {
	if low != "" && high != "" {
		return "from " + low + " to " + high
	}
	return unless(low == "", "at least %s", low) + unless(high == "", "at most %s", high)
}

func patternWords(pattern string) string {
	if pattern == codePattern {
		return "one word with a digit in it"
	}
	return unless(pattern == "", "of the pattern %s", recipe.Quote(pattern))
}
