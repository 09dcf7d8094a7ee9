package sheet

import (
	"regexp"
	"strings"
)

var (
	separatorLine  = regexp.MustCompile(`(?i)^"?sep=([\t -!#-~])"?[,;\t ]*\n`)
	separatorNames = map[byte]string{',': "comma", ';': "semicolon", '\t': "tab", '|': "pipe"}
)

// openDelimited takes the separator with which the header names the most parameters.
func (r *reader) openDelimited(text string) *grid {
	separators, line := ",;\t|", 1
	if r.opts.Decimal == comma {
		separators = ";,\t|" // the first is taken for a single column, where 1,50 has no quotes
	}
	if m := separatorLine.FindStringSubmatch(text); m != nil {
		separators, line, text = m[1], 2, text[len(m[0]):]
	}
	var best *grid
	var bestFit fit
	for _, separator := range []byte(separators) {
		// A fault here may be the wrong separator's. The full reading reports a real one.
		g, _ := split(text[:min(len(text), 1<<20)], line, separator, headerWithin)
		if f := r.names.findHeader(g); best == nil || f.beats(bestFit) {
			best, bestFit = g, f
		}
	}
	g, p := split(text, line, best.separator, maxRecords+1)
	switch {
	case p != nil:
		r.add(p)
	case bestFit.named == 0 || best.head >= len(g.records):
		r.noHeader(g)
	default:
		g.head = best.head
		return g
	}
	return nil
}

func split(text string, line int, separator byte, limit int) (*grid, *Problem) {
	g := &grid{separator: separator, ended: strings.HasSuffix(text, "\n")}
	s := splitter{rest: text, line: line, separator: separator}
	for s.rest != "" && len(g.records) < limit {
		rec := s.next()
		if rec.width > maxColumns {
			return g, tooWide(rec.line)
		}
		for i, c := range rec.cells {
			rec.cells[i].text = unwrap(c.text)
		}
		if p := g.add(rec); p != nil {
			return g, p
		}
	}
	return g, nil
}

// unwrap reads ="007", with which exports keep Excel from dropping zeros.
func unwrap(text string) string {
	if len(text) < 3 || !strings.HasPrefix(text, `="`) || !strings.HasSuffix(text, `"`) {
		return text
	}
	if inner := text[2 : len(text)-1]; !strings.Contains(inner, `"`) {
		return trim(inner)
	}
	return text
}

// swallowed reports whether two of the lines that rec spans are rows in their
// own right. Two stray quotes make valid CSV of the rows between them.
func swallowed(g *grid, columns []*column, rec record) bool {
	rows, header := 0, g.header()
	if header.width == 1 && len(columns) == 1 && columns[0].item != nil && rec.line != header.line {
		return false // each line of a list looks like a row
	}
	s := splitter{line: rec.line, separator: g.separator}
	for line := range strings.Lines(rec.raw) {
		isHeader := s.line == header.line
		s.rest = line
		alone := s.next()
		for i, c := range alone.cells {
			alone.cells[i].text = strings.Trim(c.text, `"`)
		}
		typed, read := typedCells(columns, alone)
		if alone.width >= header.width && (isHeader || typed == 0 || read > 0) {
			rows++
		}
	}
	return rows > 1
}
