package sheet

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func TestTheCellsOfAnExportedWorkbook(t *testing.T) {
	data := book(t, func(f *excelize.File) error {
		percent, err := f.NewStyle(&excelize.Style{NumFmt: 10})
		euro, euroErr := f.NewStyle(&excelize.Style{CustomNumFmt: new("#,##0.00 [$€-407]")})
		return errors.Join(err, euroErr,
			fill(f, first, []any{"Report"}, []any{"Region", "At", "Share", "Sum"},
				[]any{"North", time.Date(2026, 3, 4, 10, 30, 0, 0, time.UTC), 0.125, 1.234}, []any{nil, time.Date(2026, 3, 5, 0, 0, 0, 0, time.UTC), 0.07, 2},
				[]any{"Total", nil, nil, 3.234}),
			f.MergeCell(first, "A3", "A4"), f.SetCellStyle(first, "C3", "C4", percent), f.SetCellStyle(first, "D3", "D4", euro))
	})
	rows, problem := Cells(data, "", []string{"sum", "Region", "At", "Share"})
	want := "[[{1.234 1.234 EUR} {North  } {2026-03-04 10:30:00  } {12.5% 12.5 }] [{2 2.00 EUR} {North  } {2026-03-05  } {7% 7 }]]"
	if got := fmt.Sprint(rows); problem != nil || got != want {
		t.Errorf("got %s, %v", got, problem)
	}
}

func TestAnExportIsReadOrRefusedByCause(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n":                  "[]",
		"a\tb\r\n1\t\r\na\tb\n":  "[[{1  } {  }]]",
		"":                       "empty",
		"a,c\n1,2\n":             `0 columns have the header "b"`,
		"a,b,b\n1,2,3\n":         `2 columns have the header "b"`,
		"a,b\n1,2\n1,200,3\n":    "more cells than the header",
		"a,b,c\n1,2,3\n4,5":      "cut short",
		"a,b\n1,2\n\"3,4\n5,6\n": "quote",
	} {
		rows, problem := Cells([]byte(text), "", []string{"a", "b"})
		got := fmt.Sprint(rows)
		if problem != nil {
			got = problem.Cause
		}
		if !strings.Contains(got, want) || problem == nil && got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
