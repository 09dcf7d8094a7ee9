package words

import (
	"strings"
	"testing"
)

func TestLabelsAreReadWithoutTheirDecoration(t *testing.T) {
	for text, want := range map[string]string{
		" Amount *: ": "amount", "E‑mail\u00a0(required)": "e-mail", "Next →": "next", "🔍 Search…": "search",
		"+ New": "new", "+": "+", "»": "»", "Owner’s": "owner's", "Total (EUR)": "total (eur)",
	} {
		if got := Label(text); got != want {
			t.Errorf("Label(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWhatAffirmsAPhrase(t *testing.T) {
	for _, c := range []struct {
		phrase, text string
		want         bool
	}{
		{"saved", "Invoice SAVED.", true},
		{"invoice saved", "Invoice\nsaved", true},
		{"saved", "No errors, saved", true},
		{"saved", "Invoice No. 7 saved", true},
		{"Invoice * saved", "Invoice R-19 saved", true},
		{"Created R*", "Created R19", true},
		{"not paid", "Marked not paid", true},
		{"保存", "已保存成功", true},
		{"saved", "Unsaved changes", false},
		{"order 104", "Order 1042", false},
		{"saved", "Not saved", false},
		{"saved", "0 invoices saved", false},
		{"saved", "Error: saved copy is locked", false},
		{"saved", "Fix the errors before this can be saved", false},
		{"saved", "10 invoices saved", true},
		{"saved", "It couldn’t be saved", false},
		{"gespeichert", "Nicht gespeichert", false},
		{"Invoice * saved", "Invoice R-19 was not saved", false},
		{"Invoice * saved", "Invoice list\nDrafts are saved", false},
	} {
		if got := len(NewPhrase(strings.Split(c.phrase, "*")...).Affirmed(c.text)) > 0; got != c.want {
			t.Errorf("%q in %q: got %v", c.phrase, c.text, got)
		}
	}
}
