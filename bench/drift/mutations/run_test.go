package main

import (
	"slices"
	"testing"

	"github.com/rote/rote/engine"
)

// The cut has few bases, since learning one takes longer than its cases.
func TestASmallCutHasNoneWrongAndMostRight(t *testing.T) {
	e, err := engine.New(t.Context(), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	bases := filter(generatedBases(), func(b *base) bool {
		return slices.Contains([]string{"ticket/a", "server/b", "orders/row", "stock/columns", "loans/values"}, b.name)
	})
	var numbers []int
	for n := 1; n <= 10; n++ {
		if family, _, _ := plan(n); family != familyApps {
			numbers = append(numbers, n)
		}
	}
	outcomes := bench{engine: e, bases: bases, seed: 1, workers: len(bases)}.run(t.Context(), numbers)
	for _, o := range outcomes {
		if o.verdict == wrong || o.verdict == fault {
			t.Error(o.line(true))
		} else if !o.good() {
			t.Log(o.line(true))
		}
	}
	if present, removed := tallies(outcomes); 2*present.right <= present.cases || removed.refused == 0 {
		t.Errorf("%d of %d are right, and %d without a target are refused", present.right, present.cases, removed.refused)
	}
}
