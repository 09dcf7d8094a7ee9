package sheet

import (
	"strings"
	"testing"

	"github.com/rote/rote/internal/recipe"
)

// A column's cells are given as "a;b", and so are its values. "!" marks part of a problem.
type columnCase struct {
	cells, want string
	opts        Options
}

func checkColumn(t *testing.T, p recipe.Param, cases []columnCase) {
	t.Helper()
	p.Name = "v"
	for _, c := range cases {
		t.Run(c.cells, func(t *testing.T) {
			file := "id;v\nx;" + strings.ReplaceAll(c.cells, ";", "\nx;")
			table, problems := Read([]byte(file), []recipe.Param{p}, c.opts)
			if part, ok := strings.CutPrefix(c.want, "!"); ok {
				if len(problems) != 1 || !strings.Contains(problems[0].Cause+problems[0].Suggestion, part) {
					t.Errorf("got %v %v, want the problem %q", table, problems, part)
				}
				return
			}
			if table == nil {
				t.Fatal(problems)
			}
			var got []string
			for _, row := range table.Rows {
				got = append(got, row.Values["v"])
			}
			if strings.Join(got, ";") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestNumbers(t *testing.T) {
	checkColumn(t, recipe.Param{Type: recipe.TypeNumber}, []columnCase{
		{cells: "120.50;1,234.50;1'234.50;12,34,567.00;.5;+7;007;１２.５", want: "120.50;1234.50;1234.50;1234567.00;0.5;7;7;12.5"},
		{cells: "1.234,50;1 234,50;1\u202f234,50;0,125", want: "1234.50;1234.50;1234.50;0.125"},
		{cells: "(120.00);−5;5-;-0.00;1e-05;1.205E+02", want: "-120.00;-5;-5;0.00;0.00001;120.5"},
		{cells: "$5;-$5;$-5;($5.10);$(5.10);5 USD;$5 USD", want: "5;-5;-5;-5.10;-5.10;5;5"},
		{cells: "€5;5,10 EUR", want: "5;5.10"},
		{cells: "Fr.50;CHF 1’000.50", want: "50;1000.50"},
		{cells: "1,234;5.50", want: "1234;5.50"},
		{cells: "1,234;5,50", want: "1.234;5.50"},
		{cells: "1.234;1.000.000", want: "1234;1000000"},
		{cells: "1.234", want: "1234", opts: Options{Decimal: comma}},
		{cells: "1.234", want: "1.234", opts: Options{Decimal: point}},
		{cells: "1.50", want: "!not a number with a decimal comma", opts: Options{Decimal: comma}},
		{cells: "1,234;2,345", want: "!could be 1234 or 1.234"},
		{cells: "1.50;2,50", want: "!one decimal mark"},
		{cells: "€5;£5", want: "!is in GBP"},
		{cells: "$5;5 USD;5 CAD", want: "!is in CAD"},
		{cells: "5%", want: "!percentage"},
		{cells: "1.23457E+11", want: "!shortened"},
		{cells: "(-5)", want: "!not a number"},
		{cells: "1,23,4", want: "!not a number"},
		{cells: "12 34", want: "!not a number"},
		{cells: "5 CR", want: "!not a number"},
		{cells: "5k", want: "!not a number"},
		{cells: "#DIV/0!", want: "!a spreadsheet's error"},
	})
	checkColumn(t, recipe.Param{Type: recipe.TypeInteger, Max: "2000"}, []columnCase{
		{cells: "5.00;1,000", want: "5;1000"},
		{cells: "5.5", want: "!not a whole number"},
		{cells: "2001", want: "!above the maximum"},
	})
	const two = "a:number b:number"
	checkFiles(t, []fileCase{
		{"by another column", two, "a;b\n1.234;2,50\n", notes("2:1234|2.50", `"1.234" on line 2 is 1234`)},
		{"unquoted among commas", two, "a,b\n1.234,2\n", gives("2:1.234|2")},
		{"quoted among commas", two, "a,b\n\"1,234\",2\n", refused(decimalOption)},
		{"unquoted beside decimal commas", two, "a,b\n1.234,\"2,50\"\n", refused("could be 1.234 or 1234")},
		{"other columns disagree", two + " c:number", "a;b;c\n1.234;2,50;2.50\n", refused("could be")},
	})
}

func TestDates(t *testing.T) {
	const march4 = "2026-03-04"
	same := "2026-03-04T00:00:00Z;2026-03-04 00:00;2026/3/4;20260304;4.3.2026;4 March 2026;Mar 4th, 2026;Wed, 04-MAR-26;04Mar2026"
	checkColumn(t, recipe.Param{Type: recipe.TypeDate}, []columnCase{
		{cells: same, want: march4 + strings.Repeat(";"+march4, strings.Count(same, ";"))},
		{cells: "04/03/2026;31/03/2026", want: march4 + ";2026-03-31"},
		{cells: "3/4/26;3/31/2026 12:00:00 AM", want: march4 + ";2026-03-31"},
		{cells: "03/03/2026", want: "2026-03-03"},
		{cells: "04/03/2026", want: "2026-04-03", opts: Options{Dates: monthFirst}},
		{cells: "04-03-26", want: march4, opts: Options{Dates: dayFirst}},
		{cells: "31/03/2026", want: "!not a date in the order mdy", opts: Options{Dates: monthFirst}},
		{cells: "04/03/2026;05/03/2026", want: "!could be 2026-03-04 or 2026-04-03"},
		{cells: "04/03/2026;31.03.2026", want: "!could be"},
		{cells: "31/03/2026;03/31/2026", want: "!one order"},
		{cells: "26-03-24", want: "!start or end with its year"},
		{cells: "31/03/65", want: "!year in full"},
		{cells: "2026-03-04 12:00", want: "!time of day"},
		{cells: "2026-02-30", want: "!not a date"},
		{cells: "March 2026", want: "!not a date"},
		{cells: "46085", want: "!not a date"},
	})
	check(t, []byte("d\n31/03/26\n"), flow("d:date"), Options{}, notes("2:2026-03-31", "years of two digits"))
}

func TestBooleansAndText(t *testing.T) {
	checkColumn(t, recipe.Param{Type: recipe.TypeBoolean}, []columnCase{
		{cells: "TRUE;Yes;y;1;X;WAHR;VRAI", want: "true;true;true;true;true;true;true"},
		{cells: "false;No;N;0;FALSCH;FAUX", want: "false;false;false;false;false;false"},
		{cells: "maybe", want: "!not true or false"},
		{cells: "", want: "!give the parameter a default"},
	})
	checkColumn(t, recipe.Param{Type: recipe.TypeString}, []columnCase{
		{cells: "007;1E5;1,50", want: "007;1E5;1,50"},
		{cells: "1,23457E+11", want: "!Excel has shortened"},
		{cells: "M\ufffdller", want: "!wrong encoding"},
		{cells: "", want: `!the default ""`},
	})
	checkColumn(t, recipe.Param{Type: recipe.TypeString, Options: []string{"Net 30", "mb", "MB"}}, []columnCase{
		{cells: "NET 30;mb;MB", want: "Net 30;mb;MB"},
		{cells: "Mb", want: "!not one of"},
	})
	checkColumn(t, recipe.Param{Type: recipe.TypeString, Pattern: `I-\d+`}, []columnCase{
		{cells: "I-1", want: "I-1"},
		{cells: "I-1x", want: "!does not match"},
	})
	checkFiles(t, []fileCase{
		{"default", "a b=x", "a,b\n1,\n2,y\n", notes("2:1|- 3:2|y", `"b" takes its default, "x", on line 2`)},
		{"only defaults", "a=x", "a,b\n,1\n", refused("no value for any parameter")},
	})
}
