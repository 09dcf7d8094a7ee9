// Package sheet reads the rows of a batch from CSV, XLSX or JSON, and writes
// its results. Each row gives the parameters of one run. What can be read in
// two ways is refused, never guessed.
package sheet

import (
	"bytes"
	"slices"

	"github.com/rote/rote/internal/recipe"
)

// The limits of one file. MaxBytes is for whoever receives the file to enforce.
const (
	MaxRows  = 100_000
	MaxBytes = 64 << 20
)

// Options settle what a file leaves open.
type Options struct {
	// Sheet names a sheet of a workbook.
	Sheet string
	// Decimal is "", "point" or "comma".
	Decimal string
	// Dates is "", "dmy" or "mdy".
	Dates string
}

// Row is the parameters of one run.
type Row struct {
	// Line is the line of a text file, or the row of a worksheet.
	Line int
	// Values are in canonical spelling. A parameter left to its default is absent.
	Values map[string]string
}

// Table is a file that has no faults.
type Table struct {
	Rows []Row
	// Notes say how the file was read, where a person should check it.
	Notes []string
}

// Problem is one fault of a file. Line is 0 if it has no one place.
type Problem struct {
	Line       int
	Cause      string
	Suggestion string
}

// Read returns either the rows of data or its problems. It tells the format from the content.
func Read(data []byte, params []recipe.Param, opts Options) (*Table, []Problem) {
	r := &reader{params: params, opts: opts, names: newNames(params)}
	var rows []Row
	if r.checkRequest(); r.failed() {
		return nil, r.listed()
	}
	if g := r.open(data); g != nil {
		rows = r.read(g)
	}
	if r.failed() {
		return nil, r.listed()
	}
	return &Table{Rows: rows, Notes: r.notes}, nil
}

// reader holds one call of Read.
type reader struct {
	report
	params []recipe.Param
	opts   Options
	names  names
}

func (r *reader) checkRequest() {
	if len(r.params) == 0 {
		r.refuse(0, "the flow has no parameters, so every row would be the same run", "add parameters to the flow, or run it once")
	}
	if !slices.Contains([]string{"", point, comma}, r.opts.Decimal) {
		r.refuse(0, shown(r.opts.Decimal)+" is not a decimal mark", "set "+decimalOption+", or leave it out")
	}
	if !slices.Contains([]string{"", dayFirst, monthFirst}, r.opts.Dates) {
		r.refuse(0, shown(r.opts.Dates)+" is not an order of dates", "set "+datesOption+", or leave it out")
	}
}

// open returns the file's cells, or nil after reporting why not.
func (r *reader) open(data []byte) *grid {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return r.openWorkbook(data)
	}
	text, ok := r.decode(data)
	if !ok {
		return nil
	}
	if r.opts.Sheet != "" {
		r.note("The sheet option was not used, since the file is not a workbook.")
	}
	if startsAsJSON.MatchString(text) {
		return r.openJSON(text)
	}
	return r.openDelimited(text)
}

func (r *reader) read(g *grid) []Row {
	columns := r.bind(g)
	if r.failed() {
		return nil
	}
	r.undoWriter(g)
	records := g.body()
	if g.source != fromJSON {
		r.checkTitles(g, columns)
		records = r.dropTotals(columns, r.dataRows(g, columns))
	}
	switch {
	case len(records) > MaxRows:
		r.add(tooManyRows())
		return nil
	case len(records) == 0 && !r.failed():
		r.refuse(g.header().line, "there are no rows below the header", "add a row for each run")
		return nil
	}
	r.settleNumbers(g, columns, records)
	r.settleDates(columns, records)
	return r.values(columns, records)
}
