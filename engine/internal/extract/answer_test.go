package extract

import "testing"

func TestAPassageHasOnlyWholeValues(t *testing.T) {
	for _, c := range []struct {
		text, typ, value string
		want             bool
	}{
		{"Open (3)", "integer", "3", true},
		{"Orders: 41.", "integer", "41", true},
		{"Orders:41", "integer", "41", true},
		{"Orders - 41", "integer", "41", true},
		{"12\t345", "integer", "345", true},
		{"Due $1,201.50 now", "number", "1,201.50", true},
		{"Saldo −1 234,50\u00a0€", "money", "−1 234,50 €", true},
		{"Acme\nLtd", "string", "Acme Ltd", true},
		{"Paid ✓", "boolean", "✓", true},
		{"1,041", "integer", "041", false},
		{"41.50", "integer", "41", false},
		{"INV-41", "integer", "41", false},
		{"2026-12-25", "integer", "2026", false},
		{"12 345", "integer", "345", false},
		{"12 345", "integer", "12", false},
		{"-$41", "money", "$41", false},
		{"-$41", "number", "41", false},
		{"(41.00)", "number", "41.00", false},
		{"€41", "money", "41", false},
		{"1.2 million", "number", "1.2", false},
		{"99+", "integer", "99", false},
		{"Unpaid", "string", "paid", false},
	} {
		if got := NewPassage(c.text).Has(c.typ, c.value); got != c.want {
			t.Errorf("%q has the %s %q: %v", c.text, c.typ, c.value, got)
		}
	}
}
