package sheet

import "strings"

// splitter cuts delimited text into records. encoding/csv will not do: strict,
// it refuses 12" pipe and ="007"; lazy, it lets a quote swallow the rows below.
type splitter struct {
	rest      string
	line      int
	separator byte
	cells     []cell
}

// next returns the next record, whose cells last until the next call.
func (s *splitter) next() record {
	rec := record{line: s.line}
	start := s.rest
	s.cells = s.cells[:0]
	for more := true; more && rec.width <= maxColumns; rec.width++ {
		c, ok := s.quotedCell()
		if !ok {
			c = s.bareCell()
			if strings.HasPrefix(c.text, `"`) && rec.fault == nil {
				rec.fault = &Problem{s.line, "the quote that opens " + shown(c.text) + " is not closed at the end of the cell",
					`remove it, or put the cell in quotes and double each quote inside: "a ""b"" c"`}
			}
		}
		if c.text = trim(c.text); c.text != "" {
			c.column = int32(rec.width)
			s.cells = append(s.cells, c)
		}
		if more = s.rest != "" && s.rest[0] == s.separator; more {
			s.rest = s.rest[1:]
		}
	}
	if s.line > rec.line {
		rec.raw = start[:len(start)-len(s.rest)]
	}
	s.rest = strings.TrimPrefix(s.rest, "\n")
	s.line++
	rec.cells = s.cells
	return rec
}

func (s *splitter) bareCell() cell {
	end := 0
	for end < len(s.rest) && s.rest[end] != s.separator && s.rest[end] != '\n' {
		end++
	}
	text := s.rest[:end]
	s.rest = s.rest[end:]
	return cell{text: trim(text), spaced: strings.HasPrefix(text, " ")}
}

// quotedCell takes a cell that is wholly in quotes, or leaves the text as it is.
func (s *splitter) quotedCell() (cell, bool) {
	body, ok := strings.CutPrefix(s.skipSpaces(s.rest), `"`)
	if !ok {
		return cell{}, false
	}
	end := 0
	for {
		i := strings.IndexByte(body[end:], '"')
		if i < 0 {
			return cell{}, false
		}
		if end += i; !strings.HasPrefix(body[end:], `""`) {
			break
		}
		end += 2
	}
	rest := s.skipSpaces(body[end+1:])
	if rest != "" && rest[0] != s.separator && rest[0] != '\n' {
		return cell{}, false
	}
	s.rest = rest
	s.line += strings.Count(body[:end], "\n")
	return cell{text: strings.ReplaceAll(body[:end], `""`, `"`), quoted: true}, true
}

func (s *splitter) skipSpaces(text string) string {
	return strings.TrimLeftFunc(text, func(r rune) bool {
		return r == ' ' || r == '\u00a0' || r == '\ufeff' || r == '\t' && s.separator != '\t'
	})
}
