package recipe

import (
	"testing"
	"time"
)

func TestGeneraliseBindsWholeValuesOnly(t *testing.T) {
	r := &Recipe{Params: []Param{{Name: "vendor", Type: TypeString}, {Name: "n", Type: TypeInteger}, {Name: "due", Type: TypeDate}}}
	v := AllDates(time.Date(2026, 3, 25, 9, 0, 0, 0, time.UTC))
	v["vendor"], v["n"], v["due"] = "Acme", "7", "2026-04-30"
	for literal, want := range map[string]Text{
		"acme": "{{vendor}}", "Acmetech": "Acmetech", "Bill Acme for Acme": "Bill {{vendor}} for {{vendor}}",
		"7": "{{n}}", "Last 7 days": "Last 7 days", "Issue #7": "Issue #{{n}}", "#77": "#77", "Shop 7": "shop {{n}}", "Shop 71": "Shop 71",
		"Due Apr 30, 2026": "Due {{due as MMM D, YYYY}}", "24.03.2026": "{{yesterday as DD.MM.YYYY}}", "2026-03-25": "2026-03-25", "{{vendor}}": "{{{{vendor}}",
	} {
		if got := Generalise(literal, r.Spellings(v, "Yesterday's orders of shop {{n}}")); got != want {
			t.Errorf("%q gave %q, want %q", literal, got, want)
		}
	}
}
