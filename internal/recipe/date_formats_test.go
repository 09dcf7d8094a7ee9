package recipe

import (
	"strings"
	"testing"
	"time"
)

func TestAPagesOtherDatesSettleAFormat(t *testing.T) {
	for _, c := range [][4]string{
		{"2026-12-25", "Fri, Dec 25, 2026", "", "MMM D, YYYY"},
		{"2026-12-25", "12/25/2026", "1/9/2026", "M/D/YYYY"},
		{"2026-12-25", "12/25/2026", "01/09/2026", "MM/DD/YYYY"},
		{"2026-05-05", "05/05/2026", "30/04/2026", "DD/MM/YYYY"},
		{"2026-05-05", "05/05/2026", "05/04/2026", "MM/DD/YYYY or DD/MM/YYYY"},
		{"2026-11-01", "Sales in November 2026", "", "MMMM YYYY"},
		{"2026-12-25", "Dec 24, 2026", "", ""},
		{"2026-12-25", "Week of Dec 25, 2025", "", ""},
		{"2026-12-02", "Dec 25", "", ""},
	} {
		day, _ := time.Parse(time.DateOnly, c[0])
		if got := strings.Join(DateFormats(c[1], day, c[1]+"\n"+c[2]), " or "); got != c[3] {
			t.Errorf("%s in %q beside %q is %q, want %q", c[0], c[1], c[2], got, c[3])
		}
	}
}
