package cronspec

import (
	"strings"
	"testing"
	"time"
)

func TestNext(t *testing.T) {
	for _, c := range []struct{ expr, zone, from, want string }{
		{"30 2 * * *", "Europe/Berlin", "2026-03-28T12:00:00Z", "03-29 01:30, 03-30 00:30"},
		{"30 2 * * *", "America/New_York", "2026-03-07T12:00:00Z", "03-08 07:30, 03-09 06:30"},
		{"30 2 * * *", "Europe/Berlin", "2026-10-24T12:00:00Z", "10-25 01:30, 10-26 01:30"},
		{"30 1 * * *", "America/New_York", "2026-10-31T12:00:00Z", "11-01 05:30, 11-02 06:30"},
		{"30 * * * *", "Europe/Berlin", "2026-10-25T00:00:00Z", "10-25 00:30, 10-25 01:30"},
		{"0 6 * * 7", "", "2026-03-02T00:00:00Z", "03-08 06:00, 03-15 06:00"},
		{"0 6 * * 6-7", "", "2026-03-02T00:00:00Z", "03-07 06:00, 03-08 06:00"},
		{"@Daily", "Asia/Tokyo", "2026-03-02T00:00:00Z", "03-02 15:00, 03-03 15:00"},
		{"@every 90m", "", "2026-03-02T00:00:00Z", "03-02 01:30, 03-02 03:00"},
	} {
		zone, _ := Zone(c.zone)
		spec, err := Parse(c.expr, zone)
		if err != nil {
			t.Fatal(err)
		}
		at, _ := time.Parse(time.RFC3339, c.from)
		var got []string
		for range 2 {
			at = spec.Next(at)
			got = append(got, at.UTC().Format("01-02 15:04"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s in %s after %s: got %v, want %s", c.expr, c.zone, c.from, got, c.want)
		}
	}
}

func TestWhatCannotRunIsRefused(t *testing.T) {
	for _, expr := range []string{"", "0 0 30 2 *", "CRON_TZ=UTC", "* * * *", "61 * * * *", "@every 10ms", "@every -1s", "@sometimes"} {
		if _, err := Parse(expr, time.UTC); err == nil {
			t.Errorf("%q was accepted", expr)
		}
	}
}
