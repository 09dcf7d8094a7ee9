package main

import (
	"math"
	"testing"
	"time"

	"github.com/rote/rote/internal/demo"
)

func TestEachArmIsPricedByWhatItNeeded(t *testing.T) {
	// A second of computing costs a cent.
	a := assumptions{minute: 2, computeHour: 36, serverMonth: 10, mendMinutes: 60, rewordMinutes: 20, approveMinutes: 3, redesigns: 0.5}
	quick, approved, failed := result{took: time.Second}, result{took: 4 * time.Second, approvals: 1}, result{verdict: refused, took: time.Hour}
	for _, tc := range []struct {
		want                         cost
		unchanged, cosmetic, renamed result
	}{
		{cost{scriptArm, 0.5 * 60 / 2 * 2, 0.01}, quick, quick, failed},
		{cost{plannerArm, 10 + 0.5*20/2*2, 0.04 + 3*2}, approved, approved, failed},
		{cost{roteArm, 10 + 0.5*3/2*2, 0.02}, quick, quick, approved},
		{cost{roteArm, 10 + 0.5*(3+20)/2*2, 0.025}, quick, approved, failed},
	} {
		got, ok := a.price([]score{
			{tc.want.arm, demo.Unchanged, []result{tc.unchanged}},
			{tc.want.arm, demo.Cosmetic, []result{tc.cosmetic}},
			{tc.want.arm, demo.Renamed, []result{tc.renamed}},
		})
		if !ok || math.Abs(got.fixed-tc.want.fixed) > 1e-9 || math.Abs(got.perTask-tc.want.perTask) > 1e-9 {
			t.Errorf("got %+v, want %+v", got, tc.want)
		}
	}
	if got, ok := a.price([]score{{scriptArm, demo.Renamed, []result{failed}}}); ok {
		t.Errorf("an arm that entered nothing costs %+v", got)
	}
}

func TestArmsBreakEvenWhereTheirLinesCross(t *testing.T) {
	low := cost{"low", 10, 0.5}
	for other, want := range map[cost]float64{
		{"crosses", 30, 0.25}: 80, {"parallel", 30, 0.5}: math.Inf(1), {"steeper", 30, 1}: math.Inf(1), {"same start", 10, 1}: math.Inf(1),
	} {
		for _, pair := range [][2]cost{{low, other}, {other, low}} {
			if cheaper, _, got := breakEven(pair[0], pair[1]); cheaper != low || got != want {
				t.Errorf("%v: %s is cheaper up to %g, want low up to %g", pair, cheaper.arm, got, want)
			}
		}
	}
	if got := low.at(80); got != 50 {
		t.Errorf("80 invoices cost %g", got)
	}
}
