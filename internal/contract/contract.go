// Package contract judges a run's data: by the rules of its version, and by the
// runs before it. It also seeds and edits those rules. It does no I/O.
package contract

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
)

// Violation is a check that failed. Unless it only warns, the data must be withheld.
type Violation struct {
	Path    string
	Check   string
	Message string
	Warns   bool
}

const anyCurrency = "any"

// ChecksOf lists the checks that a field can have.
func ChecksOf(f dataset.Field) []string {
	return slices.DeleteFunc(slices.Clone(recipe.AllChecks), func(check string) bool { return !applies(f, check) })
}

func applies(f dataset.Field, check string) bool {
	switch check {
	case recipe.CheckSign:
		return f.IsNumeric()
	case recipe.CheckFormat:
		return isText(f) || f.Type == recipe.TypeMoney
	case recipe.CheckRange:
		return f.IsNumeric() || f.Type == recipe.TypeDate
	case recipe.CheckRows:
		return f.IsList()
	case recipe.CheckBand, recipe.CheckCreep:
		return f.IsNumeric() || f.IsList()
	}
	return true
}

func isText(f dataset.Field) bool { return f.Type == recipe.TypeString || f.Type == recipe.TypeURL }

// Mode says what comes of a check of the field that fails.
func Mode(r *recipe.Recipe, f dataset.Field, check string) string {
	return cmp.Or(r.Contract(f.Path).Modes[check], defaultMode(r, f, check))
}

func defaultMode(r *recipe.Recipe, f dataset.Field, check string) string {
	c := r.Contract(f.Path)
	// What is in a list comes and goes with its rows, and a flow that writes moves what it reads.
	restless := f.List != "" || r.HasWrites()
	switch {
	case check == recipe.CheckBand && c.Band == "" && restless:
		return recipe.Warn
	case check == recipe.CheckCreep && c.Creep == "" && restless:
		return recipe.Off
	case check == recipe.CheckCreep && c.Creep == "":
		return recipe.Warn // most totals do grow
	}
	return recipe.Enforce
}

// report adds a check's finding, if it has one and is not off.
func report(all []Violation, r *recipe.Recipe, f dataset.Field, check, message string) []Violation {
	if mode := Mode(r, f, check); message != "" && mode != recipe.Off {
		return append(all, Violation{Path: f.Path, Check: check, Message: message, Warns: mode == recipe.Warn})
	}
	return all
}

// compare orders two dates, or two numbers by all of their digits.
func compare(f dataset.Field, a, b string) int {
	x, xOK := new(big.Rat).SetString(a)
	y, yOK := new(big.Rat).SetString(b)
	if f.Type == recipe.TypeDate || !xOK || !yOK {
		return strings.Compare(a, b)
	}
	return x.Cmp(y)
}

// number reads a number that a contract holds, and "" as 0.
func number(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64)
	return n
}

func whole(pattern string) (*regexp.Regexp, error) { return regexp.Compile(`^(?s:` + pattern + `)$`) }

func signOf(value any) int {
	n, _ := dataset.Float(value)
	return cmp.Compare(n, 0)
}
