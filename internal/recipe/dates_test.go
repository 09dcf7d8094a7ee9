package recipe

import (
	"testing"
	"time"
)

func TestDatesAreMovedAndFormatted(t *testing.T) {
	now := time.Date(2024, 3, 31, 23, 30, 0, 0, time.FixedZone("", -8*3600)) // April in UTC
	for text, want := range map[Text]string{
		"{{today}} {{yesterday}} {{tomorrow}}":               "2024-03-31 2024-03-30 2024-04-01",
		"{{month_start}} {{month_end}}":                      "2024-03-01 2024-03-31",
		"{{last_month_start}} {{last_month_end}}":            "2024-02-01 2024-02-29",
		"{{today - 1 month}} {{ today+2 weeks }}":            "2024-02-29 2024-04-14",
		"{{month_start - 366 days as D.M.YY}}":               "1.3.23",
		"{{today as MMMM D, YYYY}} {{today as YYYY年MM月DD日}}": "March 31, 2024 2024年03月31日",
	} {
		r := Recipe{URL: text}
		if got := text.Expand(r.Dates(now)); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
	shadowed := Recipe{URL: "{{today}}", Params: []Param{{Name: "today"}}}
	if dates := shadowed.Dates(now); len(dates) > 0 {
		t.Errorf("a built-in date takes a parameter's place: %v", dates)
	}
}
