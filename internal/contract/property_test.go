package contract_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rote/rote/internal/contract"
	"github.com/rote/rote/internal/recipe"
)

// The seed is fixed, unless -rapid.seed gives another.
func init() { _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true") }

func cents(x float64) string { return eur(fmt.Sprintf("%.2f", x)) }

var anyMoney = rapid.OneOf(rapid.Just("null"), rapid.Just(eur(0)), rapid.Map(rapid.Float64Range(-1e9, 1e9), cents))

func TestSeedsAcceptWhatWasLearned(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := rapid.Custom(func(t *rapid.T) string {
			return rows(rapid.IntRange(0, 150).Draw(t, "rows"), rapid.SliceOf(anyMoney).Draw(t, "totals")...)
		})
		body, values := table, list
		if rapid.Bool().Draw(t, "single") {
			body, values = one("money"), anyMoney
		}
		a, b := values.Draw(t, "a"), values.Draw(t, "b")
		r, swapped := learned(body, "null"), learned(body, "null")
		contract.Seed(r, raw(a), raw(b))
		contract.Seed(swapped, raw(b), raw(a))
		if !reflect.DeepEqual(r.Contracts, swapped.Contracts) {
			t.Fatalf("the order of the runs matters: %v, %v", r.Contracts, swapped.Contracts)
		}
		if got := append(contract.Check(r, data(a)), contract.Check(r, data(b))...); len(got) > 0 {
			t.Fatal(got)
		}
	})
}

func TestSeedsDoNotHoldTheValues(t *testing.T) {
	want := learned(table, rows(500)).Contracts
	rapid.Check(t, func(t *rapid.T) {
		totals := rapid.SliceOf(rapid.Map(rapid.Float64Range(0.01, 1e9), cents)).Draw(t, "totals")
		if got := learned(table, rows(rapid.IntRange(100, 999).Draw(t, "rows"), totals...)).Contracts; !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// wander adds runs whose values are within a fifth of the level, and fails the test if one is so much as flagged.
func wander(t *rapid.T, r *recipe.Recipe, level float64) (h contract.History) {
	for _, noise := range rapid.SliceOfN(rapid.Float64Range(0.83, 1.2), 1, 40).Draw(t, "noise") {
		now := data(cents(level * noise))
		if got := contract.Judge(r, h, now); len(got) > 0 {
			t.Fatal(got)
		}
		h = h.Add(r, now)
	}
	return h
}

func TestNoiseIsLetThroughAndACollapseIsNot(t *testing.T) {
	r := learned(one("money"), eur(1))
	rapid.Check(t, func(t *rapid.T) {
		level := rapid.Float64Range(10, 1e12).Draw(t, "level")
		h := wander(t, r, level)
		for _, factor := range []float64{0, 0.01, 0.1, 10, 1000} {
			if got := verdict(contract.Judge(r, h, data(cents(level*factor)))); !strings.HasPrefix(got, "band") || strings.HasPrefix(got, "band?") && (factor == 0 || len(h["v"].Recent) >= 5) {
				t.Fatalf("a factor of %v gave %q", factor, got)
			}
		}
	})
}

func TestCreepAtAnyPaceIsSeen(t *testing.T) {
	r := learned(one("money"), eur(1))
	rapid.Check(t, func(t *rapid.T) {
		pace := math.Pow(rapid.Float64Range(1.005, 1.3).Draw(t, "pace"), rapid.SampledFrom([]float64{-1, 1}).Draw(t, "way"))
		var h contract.History
		for run, x := 0, 1e6; ; run, x = run+1, x*pace {
			got := verdict(contract.Judge(r, h, data(cents(x))))
			if moved := max(x/1e6, 1e6/x); got == "creep?" && moved > 1.5 {
				return
			} else if got != "" || run > 4 && moved > 1.5*math.Pow(max(pace, 1/pace), 3) {
				t.Fatalf("run %d, at %v: %q", run, x, got)
			}
			h = h.Add(r, data(cents(x)))
		}
	})
}

func TestWhatIsAcceptedPassesAndHistoryStaysSmall(t *testing.T) {
	r := learned(one("money")+"contracts: {v: {sign: any, presence: optional}}", eur(1))
	rapid.Check(t, func(t *rapid.T) {
		var h contract.History
		for _, value := range rapid.SliceOfN(anyMoney, 1, 60).Draw(t, "runs") {
			before, _ := json.Marshal(h)
			next := h.Accept(r, data(value))
			if got := verdict(contract.Judge(r, next, data(value))); strings.Contains(got, "band") {
				t.Fatalf("%s was accepted, and then gave %q", value, got)
			}
			if strings.Contains(verdict(contract.Judge(r, h, data(value))), "band") &&
				strings.Contains(verdict(contract.Judge(r, next, data(cents(h["v"].Last)))), "band") {
				t.Fatalf("%v was usual, until %s was accepted", h["v"].Last, value)
			}
			if after, _ := json.Marshal(h); string(after) != string(before) {
				t.Fatal("the history that was given has been changed")
			}
			h = next
		}
		if stored, err := json.Marshal(h); err != nil || len(stored) > 1000 {
			t.Fatalf("%v: %s", err, stored)
		}
	})
}
