package words

import (
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	for want, pairs := range map[Likeness]string{
		Same: `Amount * > amount:`,
		Reworded: `Vendor > Supplier; Vendor > Supplier name; Quantity > Qty; Department > Dept.; Description > Desc.; Amount > Amt
			Date of birth > DOB; Purchase order number > PO no.; E-mail > Email address; Username > User name; Sign in > Log in
			Date of delivery > Delivery date; Due date > Date due; Place order > Submit order; Amount > Invoice amount; Save > Save changes; New invoice > Add an invoice; Invoice number > Invoice #
			Zip code > Postcode; Postcode > ZIP / postcode; Last name > Surname; Comments > Your remarks; Phone number > Telephone; Colour > Choose a colour; Reference > Ref. no.`,
		Related:     `Amount > Total; Save > Submit; Location > Loc`,
		Near:        `Timeout > Timeout in seconds; Customer > Customer number; Weight > Weight (kg)`,
		Qualified:   `Unit price > Price; Code > Coupon code; Amount > Tax amount; Price > Unit price; Save > Save and close`,
		Overlapping: `Customer number > Customer type; Customer name > Customer number; Edit order > View order; Tax amount > Amount; EUR to USD > USD to EUR`,
		Unlike:      `Save > Speichern; Car > Card`,
		Different:   `Save > Print; Unit price > Unit weight; Close issue > Reopen issue; Amount > Phone; Count > Country; Add > Address`,
		Opposed: `Net amount > Gross amount; Save > Save as draft; Paid > Unpaid; Lock > Unlock; Sign in > Sign out; Address 1 > Address 2
			Start date > End date; First name > Last name; Amount (EUR) > Amount (USD); Save > Don't save; Total > Previous total; Approve > Reject`,
	} {
		for _, pair := range strings.FieldsFunc(pairs, func(r rune) bool { return r == ';' || r == '\n' }) {
			was, now, _ := strings.Cut(strings.TrimSpace(pair), " > ")
			if got := Compare(was, now, "Enter an invoice"); got != want {
				t.Errorf("%q %s %q, want: %s", now, got, was, want)
			}
		}
	}
}
