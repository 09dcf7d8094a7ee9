package contract

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Keys are those of a contract, in a flow file and in an edit. The modes come last, and are applied last.
var Keys = []string{
	"presence", "sign", "pattern", "currency", "min", "max", "min_rows", "max_rows", "key", "band", "creep",
	recipe.Enforce, recipe.Warn, recipe.Off,
}

// Fault is what is wrong with one key of a contract.
type Fault struct{ Key, Cause, Suggestion string }

// Edit gives the field's contract these rules, and keeps its others. An empty value removes a rule.
// A rule that is given is enforced, unless a mode is given with it. The checks of a mode are separated by commas.
func Edit(r *recipe.Recipe, f dataset.Field, rules map[string]string) *Fault {
	for _, key := range slices.Sorted(maps.Keys(rules)) {
		if !slices.Contains(Keys, key) {
			return &Fault{key, fmt.Sprintf("a contract has no key %q", words.Clip(key, 40)), words.Suggest(key, Keys)}
		}
	}
	c := r.Contract(f.Path)
	c.Modes = maps.Collect(maps.All(c.Modes))
	for _, key := range Keys {
		if value, given := rules[key]; given && !slices.Contains(recipe.CheckModes, key) {
			if err := set(&c, f, key, value); err != nil {
				return err
			}
		}
	}
	if err := setModes(&c, f, rules); err != nil {
		return err
	}
	if err := consistent(c, f); err != nil {
		return err
	}
	put(r, c)
	return nil
}

// put keeps the contracts in the order of their paths, so that the digest does not depend on how they came about.
func put(r *recipe.Recipe, c recipe.Contract) {
	if len(c.Modes) == 0 {
		c.Modes = nil
	}
	r.Contracts = slices.DeleteFunc(r.Contracts, func(old recipe.Contract) bool { return old.Path == c.Path })
	if !reflect.DeepEqual(c, recipe.Contract{Path: c.Path}) {
		r.Contracts = append(r.Contracts, c)
	}
	slices.SortFunc(r.Contracts, func(a, b recipe.Contract) int { return strings.Compare(a.Path, b.Path) })
}

// Tidy drops the modes that are their checks' defaults, so that two versions that judge alike have one digest.
func Tidy(r *recipe.Recipe) {
	for _, f := range dataset.Fields(r.Schema()) {
		c := r.Contract(f.Path)
		maps.DeleteFunc(c.Modes, func(check, mode string) bool { return mode == defaultMode(r, f, check) })
		put(r, c)
	}
}

// rule is one key of a contract.
type rule struct {
	value *string
	check string
	fits  bool
	// read returns the value as it is stored, or else what to write.
	read func(string) (stored, suggestion string)
}

func ruleOf(c *recipe.Contract, f dataset.Field, key string) rule {
	bound := readNumber
	if f.Type == recipe.TypeDate {
		bound = readDate
	}
	return map[string]rule{
		"presence": {&c.Presence, recipe.CheckPresence, true, readWord(presencesOf(f))},
		"sign":     {&c.Sign, recipe.CheckSign, applies(f, recipe.CheckSign), readWord(recipe.Signs)},
		"pattern":  {&c.Pattern, recipe.CheckFormat, isText(f), readPattern},
		"currency": {&c.Currency, recipe.CheckFormat, f.Type == recipe.TypeMoney, readCurrency},
		"min":      {&c.Min, recipe.CheckRange, applies(f, recipe.CheckRange), bound},
		"max":      {&c.Max, recipe.CheckRange, applies(f, recipe.CheckRange), bound},
		"min_rows": {&c.MinRows, recipe.CheckRows, f.IsList(), readCount},
		"max_rows": {&c.MaxRows, recipe.CheckRows, f.IsList(), readCount},
		"key":      {&c.Key, "", f.IsList() && f.List == "", readColumn(f)},
		"band":     {&c.Band, recipe.CheckBand, applies(f, recipe.CheckBand), readFactor},
		"creep":    {&c.Creep, recipe.CheckCreep, applies(f, recipe.CheckCreep), readFactor},
	}[key]
}

// Rules returns the keys that a field's contract can have, other than the modes, with their values.
func Rules(r *recipe.Recipe, f dataset.Field) map[string]string {
	c, rules := r.Contract(f.Path), map[string]string{}
	for _, key := range Keys {
		if rule := ruleOf(&c, f, key); rule.fits {
			rules[key] = *rule.value
		}
	}
	return rules
}

func set(c *recipe.Contract, f dataset.Field, key, value string) *Fault {
	rule := ruleOf(c, f, key)
	if !rule.fits {
		return &Fault{key, fmt.Sprintf("%s takes no %s, since it is of type %s", f.Path, key, f.Type), "remove it"}
	}
	var stored, suggestion string
	if strings.TrimSpace(value) != "" {
		if stored, suggestion = rule.read(value); suggestion != "" {
			return &Fault{key, fmt.Sprintf("the %s of %s cannot be %q", key, f.Path, words.Clip(value, 60)), suggestion}
		}
	}
	if *rule.value = stored; stored != "" && rule.check == recipe.CheckRows {
		c.Floor = ""
	}
	delete(c.Modes, rule.check)
	return nil
}

func setModes(c *recipe.Contract, f dataset.Field, rules map[string]string) *Fault {
	known, named := ChecksOf(f), map[string]string{}
	for _, mode := range recipe.CheckModes {
		for _, name := range strings.FieldsFunc(strings.ToLower(rules[mode]), func(r rune) bool { return r == ',' || r == ' ' }) {
			if name != "all" && !slices.Contains(known, name) {
				return &Fault{mode, fmt.Sprintf("%s has no check %q", f.Path, words.Clip(name, 40)), words.Suggest(name, append(known, "all"))}
			}
			if other, twice := named[name]; twice && other != mode {
				return &Fault{mode, fmt.Sprintf("%s is under both %s and %s", name, other, mode), "keep one"}
			}
			named[name] = mode
		}
	}
	for _, check := range known {
		for _, name := range []string{"all", check} {
			if mode, ok := named[name]; ok {
				c.Modes[check] = mode
			}
		}
	}
	return nil
}

func consistent(c recipe.Contract, f dataset.Field) *Fault {
	switch {
	case c.Min != "" && c.Max != "" && compare(f, c.Min, c.Max) > 0:
		return &Fault{"min", fmt.Sprintf("the min of %s, %s, is above its max, %s", f.Path, c.Min, c.Max), "change one of them"}
	case c.MinRows != "" && c.MaxRows != "" && compare(f, c.MinRows, c.MaxRows) > 0:
		return &Fault{"min_rows", fmt.Sprintf("the min_rows of %s, %s, is above its max_rows, %s", f.Path, c.MinRows, c.MaxRows), "change one of them"}
	case strings.HasPrefix(c.Min, "-") && (c.Sign == recipe.Positive || c.Sign == recipe.NonNegative) && c.Modes[recipe.CheckSign] != recipe.Off:
		return &Fault{"min", fmt.Sprintf("the min of %s is %s, but its sign is %s", f.Path, c.Min, c.Sign), "set its sign to any as well"}
	}
	return nil
}

func presencesOf(f dataset.Field) []string {
	if f.List == "" {
		return []string{recipe.Always, recipe.Optional}
	}
	return recipe.Presences
}

func readWord(known []string) func(string) (string, string) {
	return func(s string) (string, string) {
		if s = strings.ToLower(strings.TrimSpace(s)); !slices.Contains(known, s) {
			return "", words.Suggest(s, known)
		}
		return s, ""
	}
}

func readNumber(s string) (string, string) {
	if n, err := recipe.Canonical(recipe.TypeNumber, s); err == nil {
		return n, ""
	}
	return "", "write a number such as 1234.50, with no grouping or unit"
}

func readDate(s string) (string, string) {
	if date, err := recipe.Canonical(recipe.TypeDate, s); err == nil {
		return date, ""
	}
	return "", "write a date such as 2026-03-31"
}

func readCount(s string) (string, string) {
	if n, err := strconv.Atoi(strings.TrimSpace(s)); err == nil && n >= 0 {
		return strconv.Itoa(n), ""
	}
	return "", "use a whole number, 0 or more"
}

func readFactor(s string) (string, string) {
	if n, _ := readNumber(s); number(n) > 1 {
		return n, ""
	}
	return "", "use a factor above 1, such as 1.5; to have no such check, list it under `off`"
}

func readPattern(s string) (string, string) {
	_, err := recipe.Canonical(recipe.TypeString, s)
	if err == nil {
		_, err = regexp.Compile(s)
	}
	if err == nil {
		_, err = whole(s)
	}
	if err != nil {
		return "", "use a regular expression in RE2 syntax (" + words.Clip(err.Error(), 100) + ")"
	}
	return s, ""
}

var currencyCode = regexp.MustCompile(`^[A-Z]{3}$`)

func readCurrency(s string) (string, string) {
	if s = strings.ToUpper(strings.TrimSpace(s)); s == "ANY" {
		return anyCurrency, ""
	} else if !currencyCode.MatchString(s) {
		return "", "use a code such as EUR, or any"
	}
	return s, ""
}

func readColumn(list dataset.Field) func(string) (string, string) {
	return func(s string) (string, string) {
		var names []string
		for _, d := range list.Fields {
			if (dataset.Field{Datum: d}).IsValue() {
				names = append(names, d.Name)
			}
		}
		if s = strings.TrimSpace(s); !slices.Contains(names, s) {
			return "", words.Suggest(s, names)
		}
		return s, ""
	}
}
