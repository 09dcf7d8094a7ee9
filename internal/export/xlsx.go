package export

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/rote/rote/internal/recipe"
)

const (
	aboutSheet = "rote.about"
	// exactDigits is how many digits of a number a spreadsheet keeps.
	exactDigits = 15
	textFormat  = "@"
)

// XLSX writes a sheet for each table, and a last one of facts about the run. Text is stored
// as text, and so is a number or date that a spreadsheet could not hold exactly.
func XLSX(out io.Writer, tables []Table, about [][2]string) error {
	facts := Table{Name: aboutSheet, Columns: []Column{{"fact", recipe.TypeString}, {"value", recipe.TypeString}}}
	for _, fact := range about {
		facts.Rows = append(facts.Rows, fact[:])
	}
	b := workbook{excelize.NewFile(), map[string]int{}}
	defer func() { _ = b.Close() }() // it only removes temporary files
	var names []string
	for i, t := range append(slices.Clip(tables), facts) {
		name := sheetName(t.Name, names)
		var err error
		if names = append(names, name); i == 0 {
			err = b.SetSheetName(b.GetSheetName(0), name)
		} else {
			_, err = b.NewSheet(name)
		}
		if err == nil {
			err = b.write(name, t)
		}
		if err != nil {
			return err
		}
	}
	return b.Write(out)
}

// sheetName fits a path to Excel's rules: 31 characters, unique whatever the case, and not History.
func sheetName(path string, taken []string) string {
	name := path[:min(len(path), excelize.MaxSheetNameLength)]
	for n := 2; slices.ContainsFunc(append(slices.Clip(taken), "history"), func(t string) bool { return strings.EqualFold(t, name) }); n++ {
		suffix := " " + strconv.Itoa(n)
		name = path[:min(len(path), excelize.MaxSheetNameLength-len(suffix))] + suffix
	}
	return name
}

type workbook struct {
	*excelize.File
	// styles are by number format.
	styles map[string]int
}

func (b workbook) write(name string, t Table) error {
	if len(t.Rows) >= excelize.TotalRows {
		return Refusal(fmt.Sprintf("%s has %d rows, which is more than a sheet holds; ask for csv or json", t.Name, len(t.Rows)))
	}
	w, err := b.NewStreamWriter(name)
	if err != nil {
		return err
	}
	if err := w.SetColWidth(1, max(1, len(t.Columns)), 20); err != nil {
		return err
	}
	for i, row := range slices.Concat([][]string{t.header()}, t.Rows) {
		cells := make([]any, len(row))
		for j, text := range row {
			typ := t.Columns[j].Type
			if i == 0 {
				typ = recipe.TypeString
			}
			if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
				return Refusal(fmt.Sprintf("%s in row %d of %s is longer than a cell holds; ask for csv or json", t.Columns[j].Name, i, t.Name))
			}
			if cells[j], err = b.cell(typ, text); err != nil {
				return err
			}
		}
		if err := w.SetRow("A"+strconv.Itoa(i+1), cells); err != nil {
			return err
		}
	}
	return w.Flush()
}

func (b workbook) cell(typ, text string) (any, error) {
	if text == "" {
		return nil, nil
	}
	value, format := typed(typ, text)
	style, known := b.styles[format]
	if !known && format != "" {
		var err error
		if style, err = b.NewStyle(&excelize.Style{CustomNumFmt: &format}); err != nil {
			return nil, err
		}
		b.styles[format] = style
	}
	return excelize.Cell{StyleID: style, Value: value}, nil
}

var (
	plainNumber = regexp.MustCompile(`^-?(\d+)(?:\.(\d{1,30}))?$`)
	// Before firstDate, Excel's calendar is off by a day.
	firstDate = time.Date(1900, time.March, 1, 0, 0, 0, 0, time.UTC)
	dayZero   = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
)

// typed returns a cell's value, and the number format that shows it as it was read.
func typed(typ, text string) (value any, format string) {
	switch typ {
	case recipe.TypeBoolean:
		return text == "true", ""
	case recipe.TypeDate:
		if date, err := time.Parse(time.DateOnly, text); err == nil && !date.Before(firstDate) {
			return (date.Unix() - dayZero.Unix()) / (24 * 60 * 60), "yyyy-mm-dd"
		}
	case recipe.TypeNumber, recipe.TypeInteger, recipe.TypePercent:
		if m := plainNumber.FindStringSubmatch(text); m != nil && len(strings.TrimLeft(m[1]+m[2], "0")) <= exactDigits {
			n, _ := strconv.ParseFloat(text, 64)
			return n, strings.TrimSuffix("0."+strings.Repeat("0", len(m[2])), ".")
		}
	}
	return text, textFormat
}
