package extract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Passage is a text in which to look for what a model says that it has copied.
type Passage struct {
	// A text may run over several lines, and a figure stays within its cell.
	flowing, divided string
}

var lineBreaks = strings.NewReplacer("\n", " | ", "\t", " | ", "−", "-")

// NewPassage prepares a text.
func NewPassage(text string) Passage {
	return Passage{words.Fold(text), words.Fold(lineBreaks.Replace(text))}
}

var (
	partBefore     = regexp.MustCompile(`(^|[^\pL\pN])(-(\p{Sc} ?)?|[<>~≈.,])$|[\pL\pN][-/_]$|\d[.,:]$`)
	partAfter      = regexp.MustCompile(`^(\+|-( |$)| (k|m|bn|mio|tsd|thousand|million|billion)\b|[-.,/:]\d)`)
	groupAfter     = regexp.MustCompile(`^[ ']\d{3}(\D|$)`)
	groupBefore    = regexp.MustCompile(`\d[ ']$`)
	group          = regexp.MustCompile(`^\d{3}(\D|$)`)
	bracketBefore  = regexp.MustCompile(`\((\p{Sc} ?)?$`)
	currencyBefore = regexp.MustCompile(`\p{Sc} ?$`)
	currencyAfter  = regexp.MustCompile(`^ ?\p{Sc}`)
	bareAmount     = regexp.MustCompile(`^[^\pL\p{Sc}]+$`)
	bareCount      = regexp.MustCompile(`^[\d,]+$`)
)

// Has reports whether the passage has a value as whole words, or as a whole figure with its sign, scale and currency.
func (p Passage) Has(typ, value string) bool {
	if !numeric(typ) {
		return words.IndexKey(p.flowing, words.Fold(value)) >= 0 || !wordRun.MatchString(value) && strings.Contains(p.flowing, words.Fold(value))
	}
	value = words.Fold(lineBreaks.Replace(value))
	for from := 0; value != ""; from++ {
		at := strings.Index(p.divided[from:], value)
		if at < 0 {
			break
		}
		from += at
		before, after := p.divided[max(0, from-12):from], p.divided[from+len(value):min(len(p.divided), from+len(value)+12)]
		switch {
		case words.SplitsWord(p.divided, from) || words.SplitsWord(p.divided, from+len(value)):
		case partBefore.MatchString(before) || partAfter.MatchString(after):
		case groupAfter.MatchString(after) && bareCount.MatchString(value) || groupBefore.MatchString(before) && group.MatchString(value):
		case bracketBefore.MatchString(before) && strings.HasPrefix(after, ")") && (typ == recipe.TypeMoney || !bareCount.MatchString(value)): // "Open (3)" is not -3
		case typ == recipe.TypeMoney && bareAmount.MatchString(value) && (currencyBefore.MatchString(before) || currencyAfter.MatchString(after)):
		default:
			return true
		}
	}
	return false
}

// Exactly is Agree for an answer that was copied from the page: a blank is a blank, and a currency must be the same too.
func (r Reader) Exactly(typ string, c Cell, answer string) bool {
	if answer == "" || c.Absent {
		return blank(answer) && blank(c.Text)
	}
	if typ == recipe.TypeMoney {
		found, _ := r.money(c.Text)
		if given, _ := r.money(answer); given.Currency != nil && (found.Currency == nil || *found.Currency != *given.Currency) {
			return false
		}
	}
	return r.Agree(typ, c, answer)
}

// CellsByEveryKey is CellsLike with an extractor for each column that could be the row's key. With own, that may be the cell's.
func (r Reader) CellsByEveryKey(e *recipe.Extractor, tables []observe.List, own bool) (byCell [][]recipe.Extractor) {
	for _, t := range tables {
		for _, row := range t.Rows {
			for column := range row.Cells {
				if t.Headers[column] == "" || !r.Agree(e.Type, textAt(row, column), e.Examples[0]) || len(byCell) > 20 {
					continue
				}
				var guesses []recipe.Extractor
				for other := range row.Cells {
					text := textAt(row, other).Text
					twins := slices.DeleteFunc(slices.Clone(t.Rows), func(twin observe.Row) bool { return !sameText(textAt(twin, other).Text, text) })
					if (other != column || own) && t.Headers[other] != "" && text != "" && len(twins) == 1 {
						guesses = append(guesses, keyedCell(e, t, tables, column, recipe.Key{Field: keyField(t, other), Value: recipe.Literal(text)}))
					}
				}
				byCell = append(byCell, guesses)
			}
		}
	}
	return byCell
}

// EveryCell returns the rows of the one among AllTables that has the headers and headings of like.
func EveryCell(tables []observe.List, like observe.List) (rows []Row) {
	for _, t := range tables {
		for _, found := range t.Rows {
			if found.Sum || !slices.Equal(t.Headers, like.Headers) || !slices.Equal(t.Sections, like.Sections) {
				continue
			}
			var row Row
			for column := range found.Cells {
				row.Cells = append(row.Cells, textAt(found, column))
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// WholeTable returns an extractor for all columns of one of AllTables that have headers, if any do.
func WholeTable(t observe.List, all []observe.List) (recipe.Extractor, bool) {
	e := recipe.Extractor{List: &recipe.List{Of: recipe.FromTable, Title: titleOf(t, all, "")}}
	for column, header := range t.Headers {
		if header != "" && !slices.Contains(slices.Delete(slices.Clone(t.Paths), column, column+1), t.Paths[column]) {
			e.Fields = append(e.Fields, keyField(t, column))
		}
	}
	return e, len(e.Fields) > 0
}
