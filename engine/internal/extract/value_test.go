package extract

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/rote/rote/internal/recipe"
)

func read(locale, typ, text string) string {
	value, err := Reader{Locale: locale}.Value(typ, text)
	if err != nil {
		return err.Error()
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func TestAValueIsRightOrRefused(t *testing.T) {
	for _, c := range [][4]string{
		{"en", "number", "1,234.50", "1234.50"},
		{"en", "number", "1.234,50", "1234.50"},
		{"en", "number", "(120.00)", "-120.00"},
		{"en", "number", "−5", "-5"},
		{"en", "number", "1\u202f234", "1234"},
		{"en", "number", "12,34,567", "1234567"},
		{"en", "number", "0,125", "0.125"},
		{"en", "number", "1.234", "1.234"},
		{"de", "number", "1.234", "1234"},
		{"de", "number", "1,234", "1.234"},
		{"", "number", "1,234", "1234"},
		{"", "number", "1.234", `"1.234" could be 1.234 or 1234`},
		{"en", "number", "1.2k", `"1.2k" is rounded`},
		{"en", "number", "129 99", `"129 99" is not a number`},
		{"en", "number", "1.2.3", `"1.2.3" is not a number`},
		{"en", "number", "", `"" is not a number`},
		{"en", "integer", "5.000", "5"},
		{"", "money", "$3.499", `"$3.499" could be 3.499 or 3499`},
		{"en", "money", "$19⁹⁹", `"$19⁹⁹" has "⁹⁹"`},
		{"en", "integer", "12.5", `"12.5" is not a whole number`},
		{"de", "money", "1.234,50 €", `{"amount":"1234.50","currency":"EUR"}`},
		{"en", "money", "-$1,200", `{"amount":"-1200","currency":"USD"}`},
		{"en", "money", "(£5.00)", `{"amount":"-5.00","currency":"GBP"}`},
		{"en", "money", "$5.00 CAD", `{"amount":"5.00","currency":"CAD"}`},
		{"en-AU", "money", "$5", `{"amount":"5","currency":"AUD"}`},
		{"en", "money", "CHF 1’200.50", `{"amount":"1200.50","currency":"CHF"}`},
		{"en", "money", "120.50", `{"amount":"120.50","currency":null}`},
		{"en", "money", "5 kr", `"5 kr" has "kr", which several currencies use`},
		{"en", "money", "$1.2M", `"$1.2M" has "M", which is not a currency`},
		{"en", "money", "$129 $99", `"$129 $99" is not an amount`},
		{"en", "date", "Mar 4, 2026", `"2026-03-04"`},
		{"en", "date", "13/04/2026", `"2026-04-13"`},
		{"en-US", "date", "03/04/2026", `"2026-03-04"`},
		{"en-GB", "date", "03/04/2026", `"2026-04-03"`},
		{"en", "date", "03/04/2026", `"03/04/2026" could be 2026-03-04 or 2026-04-03`},
		{"", "date", "03/04/2026", `"03/04/2026" could be`},
		{"de", "date", "Mi., 4. März 2026", `"2026-03-04"`},
		{"fr", "date", "1er août 2026", `"2026-08-01"`},
		{"es", "date", "mar, 3 de marzo de 2026", `"2026-03-03"`},
		{"en", "date", "March 4th, 2026 at 11:59 PM", `"2026-03-04"`},
		{"fr", "date", "4 jui 2026", `"4 jui 2026" is not a date`},
		{"en", "date", "Feb 30, 2026", `"Feb 30, 2026" is not a date`},
		{"en", "date", "Until Mar 4, 2026 or later", `"Until Mar 4, 2026 or later" is not a date`},
		{"de", "number", "-1.23450E+03", "-1234.50"},
		{"en", "number", "99+", `"99+" is rounded`},
		{"de", "percent", "−12,5 %", "-12.5"},
		{"en", "percent", "0.125", `"0.125" has no % sign`},
		{"en", "url", "javascript:alert(1)", `"javascript:alert(1)" is not an address`},
		{"en", "boolean", "Yes", "true"},
		{"en", "boolean", "Maybe", `"Maybe" is not yes or no`},
	} {
		got := read(c[0], c[1], c[2])
		if refusal := strings.HasPrefix(c[3], fmt.Sprintf("%q ", c[2])); got != c[3] && (!refusal || !strings.HasPrefix(got, c[3])) {
			t.Errorf("%s %q in %q: got %s, want %s", c[1], c[2], c[0], got, c[3])
		}
	}
}

func TestNumbersReadBackInTheLocaleThatWroteThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, locale := range []string{"en", "de", "fr", "de-CH", "en-IN", "sv", "pt-BR", "es"} {
		for range 300 {
			n, digits := random.NormFloat64()*float64(int(1)<<random.IntN(30)), random.IntN(4)
			want := fmt.Sprintf("%.*f", digits, n)
			if strings.Trim(want, "-0.") == "" {
				continue
			}
			shown := message.NewPrinter(language.Make(locale)).Sprintf(fmt.Sprintf("%%.%df", digits), n)
			if got := read(locale, "number", shown); got != want {
				t.Fatalf("%q in %s: got %s, want %s", shown, locale, got, want)
			}
		}
	}
}

func column(texts ...string) (rows []Row) {
	for _, text := range texts {
		rows = append(rows, Row{Cells: []Cell{{Text: text}}})
	}
	return rows
}

func TestAColumnSettlesItsUnclearValues(t *testing.T) {
	rows, err := Reader{Locale: "en"}.Rows([]recipe.Extractor{{Name: "n", Type: "number"}}, column("1.234", "7,50"))
	if got, _ := json.Marshal(rows); err != nil || string(got) != `[{"n":1234},{"n":7.50}]` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAColumnOfDatesHasOneOrder(t *testing.T) {
	dates := []recipe.Extractor{{Name: "d", Type: "date"}}
	rows, err := Reader{Locale: "en-US"}.Rows(dates, column("04/03/2026", "25/03/2026"))
	if got, _ := json.Marshal(rows); err != nil || string(got) != `[{"d":"2026-03-04"},{"d":"2026-03-25"}]` {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := (Reader{}).Rows(dates, column("03/25/2026", "25/03/2026")); err == nil {
		t.Error("a column in both orders was read")
	}
}
