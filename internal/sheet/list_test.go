package sheet

import (
	"testing"

	"github.com/rote/rote/internal/recipe"
)

func TestLists(t *testing.T) {
	for name, c := range map[string]struct {
		of, file, decimal string
		want              outcome
	}{
		"lines":                {"string", "id,l\n1,\"a\r\n\r\n b \"\n2,\"c, d\"\n", "", gives("2:1|a\nb 5:2|c, d")},
		"an array in a cell":   {"string", "id,l\n1,\"[\"\"a\"\",\"\"b\"\"]\"\n2,[]\n", "", gives("2:1|a\nb 3:2|")},
		"a real array":         {"number", `[{"id": "1", "l": [1.250, 2]}]`, "", gives("1:1|1.250\n2")},
		"an array cut short":   {"string", "id;l\n1;[\"a\", \"b\"\n", "", refused("not a whole JSON array")},
		"a nested array":       {"string", `{"id": "1", "l": [["a"]]}`, "", refused("item 1")},
		"an array for a text":  {"string", `{"id": ["1"], "l": []}`, "", refused("the value is a list")},
		"an empty cell":        {"string", "id,l\n1,\n", "", refused("write []")},
		"local numbers":        {"number", "id;l\n1;\"1,50\n2.000,25\"\n", "", gives("2:1|1.50\n2000.25")},
		"an open number":       {"number", "id;l\n1;1.234\n", "", refused("decimal option")},
		"a settled number":     {"number", "id;l\n1;1.234\n", comma, gives("2:1|1234")},
		"a date in some order": {"date", "id,l\n1,04/03/2026\n", "", refused("write it as 2026-03-31")},
	} {
		t.Run(name, func(t *testing.T) {
			params := append(flow("id"), recipe.Param{Name: "l", Type: recipe.TypeList, Of: c.of})
			check(t, []byte(c.file), params, Options{Decimal: c.decimal}, c.want)
		})
	}
	alone := []recipe.Param{{Name: "l", Type: recipe.TypeList, Of: recipe.TypeString}}
	check(t, []byte("l\n\"a\nb\"\nc\n"), alone, Options{}, gives("2:a\nb 4:c"))
}
