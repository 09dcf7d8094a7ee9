package sheet

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	errMisplaced = errors.New("a row or cell is out of place")
	// sumFormula finds the first range that a formula adds up.
	sumFormula = regexp.MustCompile(`(?i)^=?(?:ROUND\()?(?:SUM\(|SUBTOTAL\(\d+, ?)(?:\$?([A-Z]+)\$?\d+:\$?([A-Z]+)\$?(\d+)|\w*\[[^@\[\]]+\])\)`)
)

// worksheet streams one sheet's XML into a grid.
type worksheet struct {
	*workbook
	decoder *xml.Decoder
	grid    *grid
	row     record
	column  int32 // of the last cell
}

// readSheet returns a sheet's first limit filled rows, or all if it has fewer.
func (w *workbook) readSheet(t tab, limit int) (g *grid, p *Problem) {
	g = &grid{source: fromWorkbook}
	err := w.read(t.part, maxUnpacked/2, func(d *xml.Decoder) (err error) {
		p, err = (&worksheet{workbook: w, decoder: d, grid: g}).scan(limit)
		return err
	})
	if err != nil {
		return g, unreadable(err)
	}
	return g, p
}

func (s *worksheet) scan(limit int) (*Problem, error) {
	for depth := 0; len(s.grid.records) < limit; {
		token, err := s.decoder.RawToken()
		if errors.Is(err, io.EOF) && depth == 0 {
			break
		} else if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			if t.Name.Local == "c" && depth == 3 {
				err = s.cell(t)
			} else if depth++; depth <= 3 {
				err = s.start(t)
			}
			if err != nil {
				return nil, err
			}
		case xml.EndElement:
			if depth--; t.Name.Local == "row" && depth == 2 {
				if p := s.endRow(); p != nil {
					return p, nil
				}
			}
		}
	}
	return nil, nil
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (s *worksheet) start(e xml.StartElement) error {
	switch e.Name.Local {
	case "row":
		line := s.row.line + 1
		if r := attribute(e, "r"); r != "" {
			line, _ = strconv.Atoi(r)
		}
		if line <= s.row.line || line > 1<<20 {
			return errMisplaced
		}
		s.row = record{line: line, cells: s.row.cells[:0], hidden: isTrue(attribute(e, "hidden")) || attribute(e, "ht") == "0"}
		s.column = -1
	case "col":
		first, _ := strconv.ParseInt(attribute(e, "min"), 10, 16)
		last, _ := strconv.ParseInt(attribute(e, "max"), 10, 16)
		if isTrue(attribute(e, "hidden")) {
			s.grid.hiddenColumns = append(s.grid.hiddenColumns, area{left: int32(first) - 1, right: int32(last) - 1})
		}
	case "mergeCell":
		from, to, _ := strings.Cut(attribute(e, "ref"), ":")
		var a area
		a.left, a.top = place(from)
		a.right, a.bottom = place(cmp.Or(to, from))
		if a.left < 0 || a.right < a.left {
			return errMisplaced
		}
		if a.left != a.right || a.top != a.bottom {
			s.grid.merged = append(s.grid.merged, a)
		}
	}
	return nil
}

func (s *worksheet) endRow() *Problem {
	if n := len(s.grid.records); n > 0 && len(s.row.cells) > 0 && s.row.line-s.grid.records[n-1].line > MaxRows {
		return &Problem{s.row.line, fmt.Sprintf("this row is more than %d rows below the others", MaxRows), "delete it, or move it up"}
	}
	return s.grid.add(s.row)
}

// place reads a reference such as B7. The column counts from 0, and is -1 if there is none.
func place(ref string) (column int32, line int) {
	for ; ref != "" && 'A' <= ref[0] && ref[0] <= 'Z' && column <= maxColumns; ref = ref[1:] {
		column = column*26 + int32(ref[0]-'A') + 1
	}
	line, _ = strconv.Atoi(ref)
	return column - 1, line
}

// content is what a cell's element holds.
type content struct {
	value, formula       string
	hasValue, hasFormula bool
}

func (s *worksheet) cell(e xml.StartElement) error {
	column, line := s.column+1, s.row.line
	if ref := attribute(e, "r"); ref != "" {
		column, line = place(ref)
	}
	if column <= s.column || column >= maxColumns || line != s.row.line {
		return errMisplaced
	}
	s.column = column
	in, err := s.content()
	if err != nil {
		return err
	}
	if c := s.interpret(attribute(e, "t"), attribute(e, "s"), in); c.text != "" {
		c.column, c.sums = column, in.hasFormula && s.addsUp(in.formula)
		s.row.cells = append(s.row.cells, c)
	}
	return nil
}

func (s *worksheet) content() (content, error) {
	var in content
	var value, formula []byte
	for open := ""; ; {
		token, err := s.decoder.RawToken()
		if err != nil {
			return in, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			open = t.Name.Local
			in.hasValue, in.hasFormula = in.hasValue || open == "v" || open == "is", in.hasFormula || open == "f"
			if open == "c" || open == "row" {
				return in, errMisplaced
			}
			if open == "is" {
				if in.value, err = richText(s.decoder, "is"); err != nil {
					return in, err
				}
			}
		case xml.CharData:
			switch open {
			case "v":
				value = append(value, t...)
			case "f":
				formula = append(formula, t...)
			}
		case xml.EndElement:
			if open = ""; t.Name.Local == "c" {
				in.value, in.formula = cmp.Or(in.value, cellText(string(value))), string(formula)
				return in, nil
			}
		}
	}
}

func (s *worksheet) interpret(typ, style string, in content) cell {
	switch {
	case in.hasFormula && (!in.hasValue || in.value == "" && typ != "str" && typ != "inlineStr" || in.value == "0" && s.uncalculated):
		return cell{kind: broken, text: "the formula has no saved value"}
	case typ == "e":
		return cell{kind: broken, text: "the cell holds the error " + shown(in.value)}
	case in.value == "" || typ == "str" || typ == "inlineStr" || typ == "d":
		return cell{text: in.value}
	case typ == "b" && isTrue(in.value):
		return cell{kind: truth, text: "TRUE"}
	case typ == "b":
		return cell{kind: truth, text: "FALSE"}
	case typ == "s":
		if i, err := strconv.Atoi(in.value); err == nil && 0 <= i && i < len(s.strings) {
			return cell{text: s.strings[i]}
		}
	default:
		v, err := strconv.ParseFloat(in.value, 64)
		i, badStyle := strconv.Atoi(cmp.Or(style, "0"))
		if err == nil && !math.IsNaN(v) && math.Abs(v) < 1e100 && badStyle == nil && 0 <= i && i < len(s.formats) {
			return cell{kind: stored, text: plain(v), format: s.formats[i]}
		}
	}
	return cell{kind: broken, text: "the cell is damaged"}
}

// addsUp reports whether a formula sums the current cell's column above it.
func (s *worksheet) addsUp(formula string) bool {
	m := sumFormula.FindStringSubmatch(formula)
	if m == nil {
		return false
	}
	last, _ := strconv.Atoi(m[3])
	return m[1] == "" || m[1] == letters(s.column) && m[2] == m[1] && last < s.row.line
}
