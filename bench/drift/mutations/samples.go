package main

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"regexp"
	"strings"
)

// sampler makes the values of a field or column.
type sampler struct {
	// as is the type that a flow reads them as; empty is a string.
	as      string
	options []string
	next    func(*rand.Rand) string
}

func oneOf(options ...string) sampler {
	return sampler{options: options, next: func(r *rand.Rand) string { return pick(r, options...) }}
}

// code has five digits between its prefix and suffix.
func code(prefix, suffix string) sampler {
	return sampler{next: func(r *rand.Rand) string { return fmt.Sprint(prefix, 10000+r.IntN(90000), suffix) }}
}

var (
	person   = oneOf("Ada Okafor", "Bruno Lindqvist", "Chen Wei", "Dara Novak", "Elif Kaya", "Farid Haddad", "Greta Moreau", "Hugo Tanaka")
	company  = oneOf("Alder & Sons", "Birchwood Ltd", "Cobalt Freight", "Dunmore Foods", "Everline GmbH", "Foxglove Labs")
	city     = oneOf("Aarhus", "Bologna", "Cork", "Dresden", "Evora", "Fribourg", "Gdansk")
	street   = oneOf("14 Harbour Lane", "270 Mill Road", "8 Orchard Close", "51 Quarry Street", "93 Station Way")
	sentence = oneOf("Agreed by phone on Monday.", "Please handle before noon.", "Second attempt this quarter.", "See the earlier thread.")
	subject  = oneOf("Boiler inspection", "Quarterly stocktake", "Warehouse relocation", "Winter timetable", "Roof survey")
	email    = code("desk", "@example.test")
	phone    = code("0207 9", "")
	website  = code("https://example.test/p", "")
	figure   = sampler{next: func(r *rand.Rand) string { return fmt.Sprint(112 + r.IntN(800)) }}
	count    = sampler{as: "integer", next: figure.next}
	money    = sampler{as: "money", next: func(r *rand.Rand) string { return fmt.Sprintf("€%d.%02d", 20+r.IntN(900), r.IntN(100)) }}
	date     = sampler{as: "date", next: func(r *rand.Rand) string { return fmt.Sprintf("2031-%02d-%02d", 1+r.IntN(12), 1+r.IntN(28)) }}
)

var lastDigit = regexp.MustCompile(`\d\D*$`)

// other returns a value of the same form that is not the one given, so that reading a look-alike shows.
func (s sampler) other(r *rand.Rand, than string) string {
	if len(s.options) > 1 {
		return pick(r, filter(s.options, func(o string) bool { return o != than })...)
	}
	if at := lastDigit.FindStringIndex(than); at != nil {
		return than[:at[0]] + string(rune('1'+(than[at[0]]-'0')%8)) + than[at[0]+1:]
	}
	return than + "-old"
}

// seeded gives the same numbers for the same names.
func seeded(names ...any) *rand.Rand {
	h := fnv.New64a()
	_, _ = fmt.Fprintln(h, names...)
	return rand.New(rand.NewPCG(h.Sum64(), 0))
}

var word = regexp.MustCompile(`[a-z0-9]+`)

func slug(text, between string) string {
	return strings.Join(word.FindAllString(strings.ToLower(text), -1), between)
}
