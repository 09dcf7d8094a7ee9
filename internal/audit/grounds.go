// Package audit decides which results are suspicious, words the question to a model, and reads its reply. It does no I/O.
package audit

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/dataset"
)

// Recent is how many earlier results a result is compared with.
const Recent = 5

// marked is the factor by which a figure must leave the range of the recent ones. It is well within a contract's band.
const marked = 1.5

// Grounds returns the reasons to suspect a run's result, if any. Outline is its dataset.Outline,
// and earlier are the results before it that have the same parameters, newest first.
func Grounds(r flow.Run, outline dataset.Record, earlier []flow.Point, firstOfVersion bool) (all []flow.AuditGround) {
	add := func(ground flow.AuditGround, holds bool) {
		if holds {
			all = append(all, ground)
		}
	}
	add(flow.GroundFirstResult, firstOfVersion)
	add(flow.GroundRepaired, r.RepairedVersion != nil)
	add(flow.GroundFlagged, len(r.Violations) > 0)
	add(flow.GroundAfterFlagged, len(earlier) > 0 && earlier[0].Flagged)
	add(flow.GroundChanged, changed(outline, earlier))
	return all
}

func changed(outline dataset.Record, earlier []flow.Point) bool {
	for path, value := range outline {
		var before []any
		for _, p := range earlier {
			if raw, had := p.Fields[path]; had {
				before = append(before, decode(raw))
			}
		}
		if len(before) > 0 && standsOut(value, before) {
			return true
		}
	}
	return false
}

func standsOut(value any, before []any) bool {
	if dataset.Blank(value) {
		return !slices.ContainsFunc(before, dataset.Blank)
	}
	var figures []float64
	for _, b := range before {
		if n, ok := dataset.Float(b); ok {
			figures = append(figures, n)
		}
	}
	n, numeric := dataset.Float(value)
	if !numeric || figures == nil {
		return false
	}
	low, high := slices.Min(figures), slices.Max(figures)
	return n > math.Max(high*marked, high/marked) || n < math.Min(low*marked, low/marked)
}

// decode reads a value that Postgres has checked to be JSON, keeping the digits of its numbers.
func decode(raw json.RawMessage) any {
	record, _ := dataset.Decode(json.RawMessage(`{"v":` + string(raw) + `}`))
	return record["v"]
}
