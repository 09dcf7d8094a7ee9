package contract

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
)

const (
	// The factors of a contract that names none.
	defaultBand  = 3
	defaultCreep = 1.5
	// Until there are fewRuns, little is known of how a figure moves, and the band is at least earlyBand.
	fewRuns   = 5
	earlyBand = 5
	// deviations is how far a figure may be from its median, in its own spread.
	deviations = 4
	// Small counts move by large factors. They may always move by this much.
	rowSlack   = 20
	countSlack = 10
)

// Judge applies every check, with h as the history of the run's parameters.
func Judge(r *recipe.Recipe, h History, data dataset.Record) []Violation {
	all := Check(r, data)
	for _, f := range dataset.Fields(r.Schema()) {
		t, known := h.trend(f)
		x, ok := figure(f, data)
		if !ok || !known {
			continue
		}
		g := gaugeOf(r, f, data)
		inBand := g.inBand(t, x)
		if g.contract.Floor != "" && (inBand || Mode(r, f, recipe.CheckBand) == recipe.Enforce) {
			all = slices.DeleteFunc(all, func(v Violation) bool { return v.Path == f.Path && v.Check == recipe.CheckRows })
		}
		if !inBand {
			found := report(nil, r, f, recipe.CheckBand, fmt.Sprintf("%s, and earlier runs had about %s", g.words(x), show(median(t.Recent))))
			if len(found) > 0 && g.tooEarly(t, x) {
				found[0].Warns = true
			}
			all = append(all, found...)
		}
		if g.crept(t, x) {
			all = report(all, r, f, recipe.CheckCreep, fmt.Sprintf("%s, and has crept there from %s", g.words(x), show(t.First)))
		}
	}
	return all
}

// gauge judges one field's figure by its trend.
type gauge struct {
	dataset.Field
	contract recipe.Contract
	// whole is true if the data writes the figure with no decimals, as a count is and a price is not.
	whole bool
}

func gaugeOf(r *recipe.Recipe, f dataset.Field, data dataset.Record) gauge {
	g := gauge{f, r.Contract(f.Path), true}
	f.Each(data, func(value any, _ []int) {
		g.whole = g.whole && (f.IsList() || !strings.Contains(dataset.Text(value), "."))
	})
	return g
}

func (g gauge) inBand(t Trend, x float64) bool {
	factor := cmp.Or(number(g.contract.Band), defaultBand)
	sizes := logs(t.Recent)
	width := max(math.Log(factor), deviations*spread(sizes))
	if len(t.Recent) < fewRuns {
		factor = max(factor, earlyBand)
		width = math.Log(factor)
	}
	// One that may be of either sign passes near 0 on its way. Only 0 itself is suspect.
	crosses := g.contract.Sign == recipe.AnySign || number(g.contract.Min) < 0 || slices.Min(t.Recent) < 0 && slices.Max(t.Recent) > 0
	near := func(y float64) bool { return g.slight(x, y) || distance(x, y) <= math.Log(factor) }
	switch {
	case len(sizes) == 0: // nothing but 0 gives no scale
		return true
	case x*t.Last < 0 && !crosses && g.contract.Sign == "" && !g.slight(x, t.Last): // a minus sign may have been lost
		return slices.ContainsFunc(t.Accepted, func(y float64) bool { return x*y > 0 })
	case near(t.Last), g.slight(x, median(t.Recent)), slices.ContainsFunc(t.Accepted, near):
		return true
	case x == 0:
		return g.IsList() && g.contract.MinRows == "0" || 2*len(sizes) <= len(t.Recent)
	case crosses:
		return math.Log(math.Abs(x)) <= max(median(sizes)+width, slices.Max(sizes)+math.Log(factor))
	}
	return math.Abs(math.Log(math.Abs(x))-median(sizes)) <= width
}

// tooEarly reports whether there are too few runs to withhold a figure for leaving a band that the flow did not ask for. A collapse needs none, and a new sign has never enough.
func (g gauge) tooEarly(t Trend, x float64) bool {
	if x*t.Last < 0 {
		return g.contract.Band == "" // a balance may well cross 0
	}
	collapses := x == 0 || g.IsList() && x < t.Last
	return len(t.Recent) < fewRuns && !collapses && g.contract.Band == ""
}

// crept reports whether the last three figures are all far from the first, on one side, and further than their noise explains.
func (g gauge) crept(t Trend, x float64) bool {
	if len(t.Recent) < fewRuns-1 || t.First == 0 {
		return false
	}
	all := latest(t.Recent, x)
	var moves []float64
	for sizes := logs(all); len(sizes) > 1; sizes = sizes[1:] {
		moves = append(moves, sizes[1]-sizes[0])
	}
	limit := max(math.Log(cmp.Or(number(g.contract.Creep), defaultCreep)), deviations*spread(moves))
	return !slices.ContainsFunc(all[len(all)-3:], func(y float64) bool {
		return y*t.First <= 0 || g.slight(y, t.First) || distance(y, t.First) <= limit || (y > t.First) != (x > t.First)
	})
}

// slight reports whether two figures are the same, or are counts that differ by little.
func (g gauge) slight(x, y float64) bool {
	slack := 0.0
	switch {
	case g.contract.Band != "":
	case g.IsList():
		slack = rowSlack
	case g.Type == recipe.TypeInteger, g.Type == recipe.TypePercent, g.Type == recipe.TypeNumber && g.whole && x == math.Trunc(x) && y == math.Trunc(y):
		slack = countSlack
	}
	return math.Abs(x-y) <= slack
}

// distance is the logarithm of the factor between two sizes. From 0 it is infinite.
func distance(x, y float64) float64 {
	if x == 0 || y == 0 {
		return math.Inf(1)
	}
	return math.Abs(math.Log(math.Abs(x)) - math.Log(math.Abs(y)))
}

func (g gauge) words(x float64) string {
	switch {
	case g.IsList() && x == 1:
		return g.Path + " has 1 row"
	case g.IsList():
		return g.Path + " has " + show(x) + " rows"
	case g.List != "":
		return "the median of " + g.Path + " is " + show(x)
	}
	return g.Path + " is " + show(x)
}

// show leaves out the digits that only arithmetic in binary has added.
func show(x float64) string {
	return strconv.FormatFloat(number(strconv.FormatFloat(x, 'g', 14, 64)), 'f', -1, 64)
}
