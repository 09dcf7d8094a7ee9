package sheet

import (
	"bufio"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
)

var negative = regexp.MustCompile(`^-\d+(\.\d+)?$`)

// Writer writes CSV that Excel opens as UTF-8, and in which no text becomes a formula.
type Writer struct {
	out *bufio.Writer
	csv *csv.Writer
}

// NewWriter returns a Writer to w. Call Flush after the last row.
func NewWriter(w io.Writer) *Writer {
	out := bufio.NewWriter(w)
	_, _ = out.WriteString("\ufeff") // a failure shows at Flush
	c := csv.NewWriter(out)
	c.UseCRLF = true
	return &Writer{out: out, csv: c}
}

// Write writes one row. Text that starts as a formula does gets an apostrophe before it.
func (w *Writer) Write(cells []string) error {
	safe := make([]string, len(cells))
	for i, text := range cells {
		if startsFormula(text) {
			text = "'" + text
		}
		safe[i] = lineEnds.Replace(text) // encoding/csv would drop a lone CR
	}
	return w.csv.Write(safe)
}

// Flush writes what is buffered, and reports any earlier failure.
func (w *Writer) Flush() error {
	if w.csv.Flush(); w.csv.Error() != nil {
		return w.csv.Error()
	}
	return w.out.Flush()
}

func startsFormula(text string) bool {
	// Some spreadsheets trim a cell before they look at it.
	return strings.IndexAny(text, "\t\r") == 0 || strings.IndexAny(trim(text), "=+-@") == 0 && !negative.MatchString(text)
}

// StatusColumn is in every result file, and by it one is known when it is given as a batch.
const StatusColumn = "rote.status"

// undoWriter takes away the apostrophes that a Writer put in. With them, rows that were sent would not be known as duplicates.
func (r *reader) undoWriter(g *grid) {
	if !slices.ContainsFunc(g.header().cells, func(c cell) bool { return c.text == StatusColumn }) {
		return
	}
	for _, rec := range g.body() {
		for i, c := range rec.cells {
			if text, marked := strings.CutPrefix(c.text, "'"); marked && startsFormula(text) {
				rec.cells[i].text = text
			}
		}
	}
}
