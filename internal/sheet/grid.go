package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	// headerWithin is how many filled rows are searched for the header.
	headerWithin = 100
	// maxRecords leaves room for titles and repeated headers.
	maxRecords = MaxRows + MaxRows/10
	maxColumns = 1 << 14
	maxCells   = 10_000_000
)

type kind uint8

const (
	written kind = iota // text, to be read as the parameter's type
	stored              // a number that the file holds as one, in plain spelling
	truth               // a boolean that the file holds as one
	array               // a JSON file's array, as it is written
	broken              // no value; the text says why
)

type cell struct {
	text   string
	format *format // of a workbook's number
	column int32
	kind   kind
	quoted bool
	spaced bool // follows a space, without quotes
	sums   bool // a formula adds up the cells above
}

// record is a row that holds something. It keeps only its filled cells, so
// that a sparse sheet costs no more than its content.
type record struct {
	line   int
	cells  []cell
	hidden bool
	// The rest is of delimited text only.
	width int      // counting empty cells
	raw   string   // the text, if it spans lines
	fault *Problem // a quote that cannot be read
}

func (rec record) at(column int32) (cell, bool) {
	i, ok := slices.BinarySearchFunc(rec.cells, column, func(c cell, column int32) int { return cmp.Compare(c.column, column) })
	if !ok {
		return cell{}, false
	}
	return rec.cells[i], true
}

type source uint8

const (
	fromText source = iota
	fromWorkbook
	fromJSON
)

// area is a rectangle of a worksheet, edges included.
type area struct {
	top, bottom int
	left, right int32
}

// grid is a file's cells, whatever its format.
type grid struct {
	source  source
	records []record
	head    int // the header's index in records
	cells   int

	separator byte
	ended     bool // the text ends with a line break

	merged        []area
	hiddenColumns []area
}

func (g *grid) header() record { return g.records[g.head] }
func (g *grid) body() []record { return g.records[g.head+1:] }

// add keeps rec unless it is empty. It copies the cells, so the caller may reuse them.
func (g *grid) add(rec record) *Problem {
	if len(rec.cells) == 0 && rec.fault == nil {
		return nil
	}
	rec.cells = slices.Clone(rec.cells)
	g.records = append(g.records, rec)
	g.cells += len(rec.cells)
	switch {
	case len(g.records) > maxRecords:
		return tooManyRows()
	case g.cells > maxCells:
		return fault(fmt.Sprintf("the file has more than %d filled cells", maxCells), "delete the columns that the flow does not use")
	}
	return nil
}

func tooWide(line int) *Problem {
	return &Problem{line, fmt.Sprintf("there are more than %d columns", maxColumns), "give each run a row, and each parameter a column"}
}

// letters names a column as a spreadsheet does.
func letters(column int32) string {
	if column < 26 {
		return string('A' + column)
	}
	return letters(column/26-1) + letters(column%26)
}

// trim removes spaces, and the invisible marks that come along with pasted text.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\u200b' || r == '\u200e' || r == '\u200f' || r == '\ufeff'
	})
}
