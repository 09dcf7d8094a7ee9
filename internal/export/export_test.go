package export

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
)

var schema = []recipe.Datum{
	{Name: "account", Type: recipe.TypeRecord, Fields: []recipe.Datum{{Name: "balance", Type: recipe.TypeMoney}}},
	{Name: "orders", Type: recipe.TypeList, Fields: []recipe.Datum{
		{Name: "id", Type: recipe.TypeString},
		{Name: "buyer", Type: recipe.TypeRecord, Fields: []recipe.Datum{{Name: "new", Type: recipe.TypeBoolean}}},
		{Name: "lines", Type: recipe.TypeList, Fields: []recipe.Datum{{Name: "n", Type: recipe.TypeNumber}}},
	}},
}

const orders = `{"account": {"balance": {"amount": "-120.50", "currency": "EUR"}}, "orders": [
	{"id": "=1+1", "buyer": {"new": true}, "lines": [{"n": 1.10}, {"n": null}]}, {"id": "007", "buyer": null, "lines": [{"n": 3}]}]}`

func TestNestedDataBecomesTables(t *testing.T) {
	data, _ := dataset.Decode([]byte(orders))
	for table, want := range map[string]string{
		Values:         "account.balance,account.balance.currency\n-120.50,EUR\n",
		"orders":       "id,buyer.new,rote.row,rote.cut\n'=1+1,true,1,true\n007,,2,true\n",
		"orders.lines": "n,rote.parent,rote.cut\n1.10,1,true\n,1,true\n3,2,true\n",
		"order":        `the data has no table "order" (did you mean "orders"?)`,
		"":             "a CSV file holds one table, so name one of rote.values, orders, orders.lines as the table, or ask for xlsx",
	} {
		var out strings.Builder
		tables, err := Tables(schema, data, []string{"orders"}, table)
		if err == nil {
			err = CSV(&out, tables)
		}
		got := strings.NewReplacer("\ufeff", "", "\r", "").Replace(out.String())
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", table, got, want)
		}
	}
}

func TestAWorkbookKeepsTextAndDigits(t *testing.T) {
	cases := []struct {
		typ, text string
		asText    bool
	}{
		{"string", "=1+1", true}, {"string", "007", true}, {"string", "1E5", true}, {"string", "2026-03-04", true}, {"string", " a\n<b>& ", true},
		{"string", "_x0041_", true}, {"number", "120.50", false}, {"number", "-0.001", false}, {"integer", "123456789012", false},
		{"integer", "9007199254740993", true}, {"date", "2026-03-04", false}, {"date", "1900-01-01", true}, {"datetime", "2026-03-04T10:00:00+01:00", true},
	}
	table := Table{Name: "History", Rows: [][]string{nil}}
	for i, c := range cases {
		table.Columns, table.Rows[0] = append(table.Columns, Column{fmt.Sprint("c", i), c.typ}), append(table.Rows[0], c.text)
	}
	long := strings.Repeat("a", 40)
	var out bytes.Buffer
	if err := XLSX(&out, []Table{table, {Name: long + "1"}, {Name: long + "2"}}, [][2]string{{"cut", "orders"}}); err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(book.GetSheetList()), fmt.Sprintf("[History 2 %s %s 2 rote.about]", long[:31], long[:29]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for i, c := range cases {
		cell, _ := excelize.CoordinatesToCellName(i+1, 2)
		shown, _ := book.GetCellValue("History 2", cell)
		kind, _ := book.GetCellType("History 2", cell)
		if shown != c.text || (kind == excelize.CellTypeInlineString) != c.asText {
			t.Errorf("the %s %q became %q, of kind %d", c.typ, c.text, shown, kind)
		}
	}
	table.Rows[0][0] = strings.Repeat("a", excelize.TotalCellChars+1)
	if err := XLSX(&out, []Table{table}, nil); err == nil || !strings.Contains(err.Error(), "c0 in row 1") {
		t.Errorf("a text that no cell holds gave %v", err)
	}
}
