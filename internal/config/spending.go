package config

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/model"
)

const decimal = `(\d{1,9}(?:\.\d+)?)`

var (
	limitForm = regexp.MustCompile(`^(?:\$` + decimal + `|` + decimal + ` ?(?:dollars?|usd)|` + decimal + `([km]?) ?(call|token)s?)$`)
	rateForm  = regexp.MustCompile(`^(input|output|cache read|cache write) \$?` + decimal + `$`)
)

// items splits a list at its commas, and evens out case and spacing.
func items(s string) []string {
	all := strings.Split(strings.ToLower(s), ",")
	for i := range all {
		all[i] = strings.Join(strings.Fields(all[i]), " ")
	}
	return all
}

func budget(s string) (model.Budget, error) {
	if strings.EqualFold(s, "none") {
		return model.Budget{}, nil
	}
	limits := map[string]float64{}
	for _, item := range items(s) {
		m := limitForm.FindStringSubmatch(item)
		if m == nil {
			return model.Budget{}, fmt.Errorf("%q is not a limit; write a list such as `200 calls, 2M tokens, $5`, or `none`", item)
		}
		n, _ := strconv.ParseFloat(m[1]+m[2]+m[3], 64) // the pattern admits only numbers
		unit := "dollar"
		if m[5] != "" {
			unit, n = m[5], math.Round(n*map[string]float64{"": 1, "k": 1e3, "m": 1e6}[m[4]])
		}
		if n == 0 {
			return model.Budget{}, fmt.Errorf("%q allows nothing; leave a limit out to lift it, or unset ROTE_MODEL to use no model", item)
		} else if limits[unit] != 0 {
			return model.Budget{}, fmt.Errorf("it has two limits in %ss", unit)
		}
		limits[unit] = n
	}
	return model.Budget{Calls: int64(limits["call"]), Tokens: int64(limits["token"]), Dollars: limits["dollar"]}, nil
}

func prices(s string) (map[string]model.Price, error) {
	all := map[string]model.Price{}
	for _, entry := range strings.FieldsFunc(s, func(r rune) bool { return r == ';' || r == '\n' }) {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		// A name may hold colons, as Ollama's do.
		colon := strings.LastIndex(entry, ":")
		name, list := entry[:max(colon, 0)], entry[colon+1:]
		var tier model.Endpoint
		price, ok := rates(list)
		if !ok || setModel(&tier, strings.TrimSpace(name)) != nil {
			return nil, fmt.Errorf("%q is not a price; write `provider/name: input 1, output 5`, with `cache read 0.1, cache write 1.25` if they differ from input", entry)
		} else if _, twice := all[tier.String()]; twice {
			return nil, fmt.Errorf("%s has two prices", tier)
		}
		all[tier.String()] = price
	}
	return all, nil
}

func rates(list string) (model.Price, bool) {
	given := map[string]float64{}
	for _, item := range items(list) {
		m := rateForm.FindStringSubmatch(item)
		if m == nil {
			return model.Price{}, false
		} else if _, twice := given[m[1]]; twice {
			return model.Price{}, false
		}
		given[m[1]], _ = strconv.ParseFloat(m[2], 64) // the pattern admits only numbers
	}
	input, hasInput := given["input"]
	output, hasOutput := given["output"]
	orInput := func(rate string) float64 {
		if n, ok := given[rate]; ok {
			return n
		}
		return input
	}
	return model.Price{Input: input, Output: output, CacheRead: orInput("cache read"), CacheWrite: orInput("cache write")}, hasInput && hasOutput
}
