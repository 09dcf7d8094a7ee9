package extract

import (
	"encoding/json"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rote/rote/internal/recipe"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

func TestAnAmountKeepsItsDigitsInAnySpelling(t *testing.T) {
	styles := []struct{ locale, group, mark string }{{"en", ",", "."}, {"de", ".", ","}, {"fr", "\u202f", ","}, {"de-CH", "’", "."}, {"sv", " ", ","}, {"en", "", "."}}
	rapid.Check(t, func(t *rapid.T) {
		style := rapid.SampledFrom(styles).Draw(t, "style")
		whole, fraction := rapid.StringMatching(`[1-9]\d{0,24}`).Draw(t, "whole"), rapid.StringMatching(`\d{0,5}`).Draw(t, "fraction")
		shown, want := whole, whole
		for i := len(whole) - 3; i > 0; i -= 3 {
			shown = shown[:i] + style.group + shown[i:]
		}
		if fraction != "" {
			shown, want = shown+style.mark+fraction, want+"."+fraction
		}
		sign := rapid.SampledFrom([]string{"%s", "+%s", "-%s", "−%s", "(%s)", "%s-"}).Draw(t, "sign")
		if strings.ContainsAny(sign, "-−(") {
			want = "-" + want
		}
		for typ, c := range map[string][2]string{
			"number": {shown, want}, "percent": {shown + " %", want}, "money": {shown + " €", `{"amount":"` + want + `","currency":"EUR"}`},
		} {
			text := fmt.Sprintf(sign, c[0])
			if got := read(style.locale, typ, text); got != c[1] {
				t.Fatalf("%s %q in %s: got %s, want %s", typ, text, style.locale, got, c[1])
			}
		}
		// In another locale it is the same number, unless three digits follow its only mark.
		other := rapid.SampledFrom(styles).Draw(t, "other").locale
		marks := strings.Count(shown, ".") + strings.Count(shown, ",")
		if got := read(other, "number", fmt.Sprintf(sign, shown)); got != want && (marks != 1 || len(shown)-strings.LastIndexAny(shown, ".,") != 4) {
			t.Fatalf("%q in %s: got %s, want %s", shown, other, got, want)
		}
	})
}

func TestNoTextIsReadAsANumberWithOtherDigits(t *testing.T) {
	digits := func(s string) string {
		return strings.TrimLeft(strings.Map(func(r rune) rune { return map[bool]rune{true: r, false: -1}[r >= '0' && r <= '9'] }, s), "0")
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[-(+]?[0-9.,' kM%]{0,10}[-)]?`).Draw(t, "text")
		value, err := Reader{Locale: rapid.SampledFrom([]string{"", "en", "de"}).Draw(t, "locale")}.Value("number", text)
		if n, _ := value.(json.Number); err == nil && (!json.Valid([]byte(n)) || digits(string(n)) != digits(text) || strings.ContainsAny(text, "kM%")) {
			t.Fatalf("%q was read as %s", text, n)
		}
	})
}

func TestADateIsItselfOrRefused(t *testing.T) {
	layouts := map[string][]string{
		"en-US": {"01/02/2006", "1/2/06", "Jan 2, 2006", "Monday, January 2, 2006", "2006-01-02", "Mon, 02 Jan 2006"},
		"en-GB": {"02/01/2006", "2 January 2006", "02-Jan-2006", "Mon 2/1/2006"},
		"de":    {"02.01.2006", "2.1.06", "2. 1. 2006"},
		"ja":    {"2006/01/02", "2006年1月2日"},
	}
	berlin, _ := time.LoadLocation("Europe/Berlin")
	rapid.Check(t, func(t *rapid.T) {
		at := time.Unix(rapid.Int64Range(0, 3e9).Draw(t, "seconds"), 0).In(berlin)
		locale := rapid.SampledFrom([]string{"en-US", "en-GB", "de", "ja"}).Draw(t, "locale")
		day := rapid.SampledFrom(layouts[locale]).Draw(t, "layout")
		want := `"` + at.Format(time.DateOnly) + `"`
		if got := read(locale, "date", at.Format(day)); got != want {
			t.Fatalf("%q in %s: got %s", at.Format(day), locale, got)
		}
		if got := read("", "date", at.Format(day)); got != want && !strings.Contains(got, "`locale:`") {
			t.Fatalf("%q with no locale: got %s", at.Format(day), got)
		}
		text := at.Format(day + rapid.SampledFrom([]string{" 15:04:05", ", 3:04:05 PM", " at 03:04:05pm", " 15:04:05 MST", " 15:04:05 -07:00"}).Draw(t, "clock"))
		got, err := Reader{Locale: locale, Zone: berlin}.Value("datetime", text)
		if err != nil && !strings.Contains(err.Error(), "came twice") || err == nil && got != at.Format(time.RFC3339) {
			t.Fatalf("%q in %s: got %v, %v", text, locale, got, err)
		}
	})
}

func TestTimesAtAChangeOfTheClocks(t *testing.T) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	for text, want := range map[string]string{
		"2026-03-29 02:30": "does not exist", "2026-10-25 02:30": "came twice", "2026-10-25 02:30 CEST": "2026-10-25T02:30:00+02:00",
		"2026-07-01 12:00 AM": "2026-07-01T00:00:00+02:00", "2026-07-01 09:00 CST": "single meaning", "2026-07-01T09:00:00.25Z": "2026-07-01T09:00:00.25Z",
		"2026-07-01 13:00 PM": "not a time", "2026-07-01": "has no time",
	} {
		if got := fmt.Sprint(Reader{Zone: berlin}.Value("datetime", text)); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestAFigureInASentenceIsWholeOrRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"There are 1,200 results", "* results", "1,200"},
		{"1 200 results", "* results", "1 200"},
		{"Page 2 150 results", "* results", "Page 2 150"},
		{"Showing 25 of 130 results", "* results", "Showing 25 of 130"},
		{"Item 0: 1 results", "* results", "1"},
		{"More than 500 results", "* results", "More than 500"},
		{"We owe 5 million today", "owe *", "5 million today"},
		{"We owe 1 200.50, and more", "owe *", "1 200.50"},
		{"Found 1 result", "* results", "1"},
	} {
		before, after, _ := strings.Cut(c[1], "*")
		if got := (Reader{Locale: "en"}).Between(recipe.TypeNumber, c[0], before, after); len(got) != 1 || got[0] != c[2] {
			t.Errorf("%q in %q: got %q, want %q", c[1], c[0], got, c[2])
		}
	}
}
