package contract

import (
	"maps"
	"math"
	"slices"

	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
)

// History is what band and creep know of the runs with one set of parameters, by path.
// Its JSON is a stored format. It has a fixed size, however many runs there have been.
type History map[string]Trend

// Trend is the history of one figure.
type Trend struct {
	// Type is the field's. A field that changes its type starts again.
	Type string `json:"type"`
	// First is the first figure since the baseline that was not 0, and Last the latest.
	First float64 `json:"first"`
	Last  float64 `json:"last"`
	// Recent are the latest figures, oldest first.
	Recent []float64 `json:"recent"`
	// Accepted are figures outside the band that an approver found to be right, each after the one that was usual then.
	Accepted []float64 `json:"accepted,omitempty"`
}

const (
	window = 20
	// fewRows is the least that a column's median is taken of.
	fewRows = 5
)

// figure is the number by which a field is followed: its value, its rows, or the median of a column.
func figure(f dataset.Field, data dataset.Record) (float64, bool) {
	if !applies(f, recipe.CheckBand) {
		return 0, false
	}
	var values []float64
	rows := 0
	f.Each(data, func(value any, _ []int) {
		if list, ok := value.([]any); ok {
			values, rows = append(values, 0), rows+len(list)
		} else if n, ok := dataset.Float(value); ok {
			values = append(values, n)
		}
	})
	switch {
	case len(values) == 0, f.List != "" && !f.IsList() && len(values) < fewRows:
		return 0, false
	case f.IsList():
		return float64(rows), true
	}
	return median(values), true
}

// update returns h with change applied to the trend of each figure that the data has. Known is false for a new one.
func (h History) update(r *recipe.Recipe, data dataset.Record, change func(t Trend, known bool, g gauge, x float64) Trend) History {
	next := History{}
	maps.Copy(next, h)
	for _, f := range dataset.Fields(r.Schema()) {
		if x, ok := figure(f, data); ok {
			t, known := h.trend(f)
			next[f.Path] = change(t, known, gaugeOf(r, f, data), x)
		}
	}
	return next
}

func (h History) trend(f dataset.Field) (Trend, bool) {
	if t := h[f.Path]; t.Type == f.Type && len(t.Recent) > 0 {
		return t, true
	}
	return Trend{Type: f.Type}, false
}

// Add returns the history after a run whose data was delivered.
func (h History) Add(r *recipe.Recipe, data dataset.Record) History {
	return h.update(r, data, func(t Trend, known bool, g gauge, x float64) Trend {
		// A figure that was only flagged would, if it lasted, become the usual one with nobody having looked.
		if known && !g.inBand(t, x) && Mode(r, g.Field, recipe.CheckBand) != recipe.Off {
			return t
		}
		return t.add(x)
	})
}

// Start returns the history with the data as the first of each figure that it does not know yet.
func (h History) Start(r *recipe.Recipe, data dataset.Record) History {
	return h.update(r, data, func(t Trend, known bool, _ gauge, x float64) Trend {
		if known {
			return t
		}
		return t.add(x)
	})
}

// Accept returns the history after an approver found withheld data right: such figures pass from now on, as do the usual ones.
func (h History) Accept(r *recipe.Recipe, data dataset.Record) History {
	return h.update(r, data, func(t Trend, known bool, g gauge, x float64) Trend {
		if known && !g.inBand(t, x) {
			// The usual figure is kept as well, since this one moves the median away from it.
			t.Accepted = latest(latest(t.Accepted, t.Last), x)
		} else if known && g.crept(t, x) {
			t.First = x
		}
		return t.add(x)
	})
}

func (t Trend) add(x float64) Trend {
	t.Recent, t.Last = latest(t.Recent, x), x
	if t.First == 0 {
		t.First = x
	}
	return t
}

func latest(values []float64, x float64) []float64 {
	return append(slices.Clone(values[max(0, len(values)-window+1):]), x)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[(len(sorted)-1)/2]/2 + sorted[len(sorted)/2]/2
}

// spread is a standard deviation that a few wild values do not move: the scaled median absolute deviation.
func spread(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	centre, distances := median(values), make([]float64, len(values))
	for i, v := range values {
		distances[i] = math.Abs(v - centre)
	}
	return 1.4826 * median(distances)
}

// logs returns the logarithms of the sizes of those values that have one. Figures move by factors, not by sums.
func logs(values []float64) (all []float64) {
	for _, v := range values {
		if v != 0 {
			all = append(all, math.Log(math.Abs(v)))
		}
	}
	return all
}
