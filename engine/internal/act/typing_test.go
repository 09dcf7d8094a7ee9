package act

import "testing"

func TestAFieldMayChangeHowAValueLooks(t *testing.T) {
	for _, c := range []struct {
		typed, holds string
		comma, same  bool
	}{
		{"120.50", "$120.50", false, true},
		{"1200", "1,200.00 USD", false, true},
		{"12", "12 %", false, true},
		{"1500", "1.500", true, true},
		{"1500", "1.500", false, false},
		{"1500,5", "1.500,50 €", true, true},
		{"120.5", "120,50", true, true},
		{"120.5", "120.50", true, true},
		{"120.50", "12.050", true, false},
		{"120.50", "$12,050", false, false},
		{"5", "-5", false, false},
	} {
		if SameEntry(c.typed, c.holds, c.comma) != c.same {
			t.Errorf("%+v", c)
		}
	}
}
