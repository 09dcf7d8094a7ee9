package extract

import (
	"fmt"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/sheet"
)

// FromFile reads the rows of a CSV or XLSX file.
func (r Reader) FromFile(l *recipe.List, fields []recipe.Extractor, content []byte) ([]Row, error) {
	headers := make([]string, len(fields))
	for i, f := range fields {
		headers[i] = f.Header.Expand(r.Values)
	}
	cells, problem := sheet.Cells(content, l.Sheet.Expand(r.Values), headers)
	if problem != nil {
		place := "in the file"
		if problem.Line > 0 {
			place = fmt.Sprint("on line ", problem.Line, " of the file")
		}
		if strings.Contains(problem.Suggestion, "sheet") {
			problem.Cause += ". Name one with `sheet:`"
		}
		return nil, flow.Errorf(flow.CodeDrift, "%s, %s.", place, r.hidden(problem.Cause))
	}
	rows := make([]Row, len(cells))
	for i, found := range cells {
		for j, in := range found {
			c, err := Cell{Text: in.Text, Number: in.Number, Currency: in.Currency}, error(nil)
			if f := &fields[j]; f.Text != "" {
				c, err = r.only(f, r.within(f, in.Text))
			}
			if err != nil {
				return nil, inRow(i, recipe.Quote(headers[j]), err)
			}
			rows[i].Cells = append(rows[i].Cells, c)
		}
	}
	return rows, nil
}
