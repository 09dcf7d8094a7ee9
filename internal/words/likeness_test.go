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
			Zip code > Postcode; Postcode > ZIP / postcode; Last name > Surname; Comments > Your remarks; Phone number > Telephone; Colour > Choose a colour; Reference > Ref. no.
			Plan > Select a plan; Project > Project name; Organise > Organize; Owner > Owned by; Order number > Order ID; IBAN > IBAN code; Notes > Further notes
			Submit > Complete submission; Archive > Mark as archived; Alerts > Enable alerts; Deductible > Excess; Dosage > Dose
			Pay > Confirm payment; Message > Leave a message; Net height > Net ht; Reprint > Print again; Visits > Visit list`,
		Related: `Amount > Total; Save > Submit; Location > Loc`,
		Near: `Timeout > Timeout in seconds; Customer number > Customer; Weight > Weight (kg); Visits > Number of visits; Save > Save & close; Ward > Ward or clinic
			Visits > # Visits; Pay > Confirm and pay; Depth > Depth (m)`,
		Shortened: `Unit price > Price; Gift message > Message`,
		Qualified: `Customer > Customer number; Room > Room type; Vendor > Vendor contact; Visit > Visit count; Email > Manager's email; Email > Confirm email
			Net price > Price; City of birth > City; Modified > Modified by; Approve > Request approval; Code > Coupon code; Amount > Tax amount; Price > Unit price; Save > Save and send
			Close > Closed; Renew > Renewals; Save > Save as; Price > Price list; Price > Price per kg; Phone > Work phone; Pay > Cancel and pay; Depth > Depth (B)`,
		Overlapping: `Customer number > Customer type; Customer name > Customer number; Edit order > View order; Tax amount > Amount; EUR to USD > USD to EUR; Fee > Surcharge; Run ID > Job ID; Stock value > Stock level; Run ID > Start ID
			Create > Log in; Entered by > Confirmed by`,
		Unlike:    `Save > Speichern; Car > Card`,
		Different: `Save > Print; Unit price > Unit weight; Close issue > Print issue; Amount > Phone; Count > Country; Add > Address; Department > Departure`,
		Opposed: `Net amount > Gross amount; Save > Save as draft; Paid > Unpaid; Lock > Unlock; Sign in > Sign out; Address 1 > Address 2
			Start date > End date; First name > Last name; Amount (EUR) > Amount (USD); Save > Don't save; Total > Previous total; Approve > Reject
			Approve > Approve all; Print > Print again; Balance > Opening balance; Alerts > Disable alerts; Close issue > Reopen issue`,
	} {
		for _, pair := range strings.FieldsFunc(pairs, func(r rune) bool { return r == ';' || r == '\n' }) {
			was, now, _ := strings.Cut(strings.TrimSpace(pair), " > ")
			if got := Compare(was, now, "Enter an invoice"); got != want {
				t.Errorf("%q %s %q, want: %s", now, got, was, want)
			}
		}
	}
}

func TestSpells(t *testing.T) {
	for identifier, want := range map[string]bool{
		"due_date": true, "qa-dueDate-th": true, "invoice-col-due-date": true,
		"date": false, "previous-due-date": false, "deadline": false, "": false,
	} {
		if got := Spells(identifier, "Due date", "Invoices"); got != want {
			t.Errorf("%q spells it: %t", identifier, got)
		}
	}
}
