package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/sheet"
)

// BatchResults returns a function that writes a batch's result file: a CSV line for each row, as it stands.
func (s *Service) BatchResults(ctx context.Context, id string) (func(io.Writer) error, error) {
	b, err := s.Batch(ctx, id)
	if err != nil {
		return nil, err
	}
	f, err := s.flow(ctx, b.Flow)
	if err != nil {
		return nil, err
	}
	v, err := version(ctx, s.store, f, b.Version)
	if err != nil {
		return nil, err
	}
	// Rote's own columns have a prefix, which no parameter's name can.
	header, data := slices.Concat(b.Plan.Params, []string{"rote.line", sheet.StatusColumn, "rote.error", "rote.message", "rote.run"}), []string{}
	for _, e := range recipeOf(v).Extract {
		header, data = append(header, "rote.data."+e.Name), append(data, e.Name)
	}
	return func(out io.Writer) error {
		w := sheet.NewWriter(out)
		err := w.Write(header)
		for after := 0; err == nil && after < b.Plan.Rows; after += resultPage {
			var rows []flow.BatchRow
			rows, err = s.BatchRows(ctx, id, "", after, resultPage)
			for _, row := range rows {
				err = cmp.Or(err, w.Write(resultLine(row, b.Plan.Params, data)))
			}
		}
		return cmp.Or(err, w.Flush())
	}, nil
}

const resultPage = 1000

func resultLine(row flow.BatchRow, params, data []string) []string {
	var cells []string
	for _, name := range params {
		cells = append(cells, row.Cell(name))
	}
	code := ""
	if row.Error != nil {
		code = string(row.Error.Code)
	}
	cells = append(cells, fmt.Sprint(row.Line), string(row.Status), code, row.Remark(), *cmp.Or(row.Run, new(string)))
	var members map[string]json.RawMessage
	_ = json.Unmarshal(row.Data, &members) // a row with no data has empty cells
	for _, name := range data {
		var text string
		if json.Unmarshal(members[name], &text) != nil {
			text = string(members[name])
		}
		cells = append(cells, text)
	}
	return cells
}
