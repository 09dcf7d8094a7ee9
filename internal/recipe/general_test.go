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

func TestGeneraliseFollowsAMonthThatIsSpokenOf(t *testing.T) {
	spellings := (&Recipe{}).Spellings(AllDates(time.Date(2026, 6, 9, 9, 0, 0, 0, time.UTC)), "Get last month's total")
	for literal, want := range map[string]Text{
		"Statement May 2026": "Statement {{last_month_start as MMMM YYYY}}", "May": "{{last_month_start as MMMM}}", "2026": "{{last_month_start as YYYY}}",
		"2026-05": "{{last_month_start as YYYY-MM}}", "31/05/26": "{{last_month_end as DD/MM/YY}}",
		"You may leave": "You may leave", "5 May 2026": "5 May 2026", "Plan 2026": "Plan 2026", "2026-05-09": "2026-05-09", "April": "April",
	} {
		if got := Generalise(literal, Unambiguous(spellings, "")); got != want {
			t.Errorf("%q gave %q, want %q", literal, got, want)
		}
	}
}

func TestOnlyItsPageSaysHowADateThatReadsTwoWaysIsWritten(t *testing.T) {
	spellings := (&Recipe{}).Spellings(AllDates(time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC)), "yesterday")
	for page, want := range map[string]Text{
		"03/03/2026 02/03/2026": "03/03/2026", "03/03/2026 28/02/2026": "{{yesterday as DD/MM/YYYY}}", "03/03/2026 02/28/2026": "{{yesterday as MM/DD/YYYY}}",
	} {
		if got := Generalise("03/03/2026", Unambiguous(spellings, page)); got != want {
			t.Errorf("beside %q it gave %q, want %q", page, got, want)
		}
	}
}
