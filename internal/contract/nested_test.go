package contract

import (
	"fmt"
	"testing"

	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
)

func TestRulesReachIntoRecordsAndNestedLists(t *testing.T) {
	schema := []recipe.Datum{{Name: "orders", Type: recipe.TypeList, Fields: []recipe.Datum{
		{Name: "buyer", Type: recipe.TypeRecord, Fields: []recipe.Datum{{Name: "page", Type: recipe.TypeURL}}},
		{Name: "lines", Type: recipe.TypeList, Fields: []recipe.Datum{{Name: "tax", Type: recipe.TypePercent}, {Name: "at", Type: recipe.TypeDateTime}}},
	}}}
	r := &recipe.Recipe{Contracts: []recipe.Contract{
		{Path: "orders.buyer.page", Presence: recipe.Always}, {Path: "orders.lines", MinRows: "1"}, {Path: "orders.lines.tax", Max: "100"},
	}}
	data, _ := dataset.Decode([]byte(`{"orders": [
		{"buyer": null, "lines": null},
		{"buyer": {"page": "https://x.example/100%"}, "lines": [{"tax": 19, "at": "2026-03-04T10:00:00+01:00"}, {"tax": 190, "at": null}]},
		{"buyer": {"page": "/b"}, "lines": []}]}`))
	want := "[{orders.buyer.page type orders.buyer.page in row 3 is not of type url false} " +
		"{orders.lines rows orders.lines in row 3 has 0 rows, and must have at least 1 false} " +
		"{orders.lines.tax range orders.lines.tax in row 2/2 is 190, and must be at most 100 false}]"
	if got := fmt.Sprint(check(r, schema, data)); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
