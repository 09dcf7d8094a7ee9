package main

import (
	"context"
	"slices"

	"github.com/rote/rote/flow"
)

// task is a flow, and the means to judge it that do not go through Rote.
// It needs only its application's seed, so any set of tasks can run.
type task struct {
	// file is the flow's, under home.
	file string
	// goal, if set, takes the place of its steps.
	goal *goal
	// writes is true if a replay changes the application. watched is true if it does so by several kinds of write.
	writes, watched bool
	// learnWith is for a parameter whose example cannot stand in the file.
	learnWith flow.Params
	// stored returns the records that the flow could change, in order.
	stored func(context.Context) ([]string, error)
	// round changes the application's data, and says what run n should then do. No n comes twice.
	round func(ctx context.Context, n int) (expectation, error)
}

type expectation struct {
	params flow.Params
	// data is what the run must return. It must add and remove exactly these records.
	data          any
	adds, removes []string
	// spares are the names of look-alike records, whose controls no step may use.
	spares []string
	// download, if set, judges the one file that the run must store.
	download func(content []byte) error
}

// applied returns the records that there should be after the run, in order.
func (e expectation) applied(before []string) []string {
	return slices.Sorted(slices.Values(append(without(before, e.removes), e.adds...)))
}

// without takes one of records away for each of others.
func without(records, others []string) []string {
	rest := slices.Clone(records)
	for _, other := range others {
		if i := slices.Index(rest, other); i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	return rest
}

// turn returns the value for run n, starting over after the last.
func turn[T any](n int, values ...T) T { return values[n%len(values)] }
