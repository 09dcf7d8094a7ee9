package extract

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

var hasDigit = regexp.MustCompile(`\d`)

// Guesses returns, for each place that has an example, the extractors that might read it, the sturdiest first. None holds the value or any other figure.
func (r Reader) Guesses(typ, example string, spots []observe.Pair) (byPlace [][]recipe.Extractor) {
	for start := 0; start < len(spots); {
		end := start + 1
		for end < len(spots) && spots[end].Place == spots[start].Place {
			end++
		}
		var guesses []recipe.Extractor
		for _, relation := range []string{"label", "heading", "text", "css"} {
			for _, spot := range spots[start:end] {
				if spot.Relation == relation {
					guesses = append(guesses, r.guessesAt(typ, example, spot)...)
				}
			}
		}
		// A mark alone, as in "#*", may turn up anywhere in another record's text.
		loose := func(e recipe.Extractor) int {
			return map[bool]int{true: 1}[e.Label+e.CSS == "" && !e.Heading && !strings.ContainsFunc(string(e.Text), unicode.IsLetter)]
		}
		slices.SortStableFunc(guesses, func(a, b recipe.Extractor) int { return loose(a) - loose(b) })
		byPlace, start = append(byPlace, guesses), end
	}
	return byPlace
}

func (r Reader) guessesAt(typ, example string, spot observe.Pair) (guesses []recipe.Extractor) {
	e := recipe.Extractor{Type: typ}
	switch spot.Relation {
	case "label":
		if hasDigit.MatchString(spot.Label) || strings.Contains(words.Fold(spot.Label), words.Fold(example)) {
			return nil
		}
		e.Label = recipe.Literal(spot.Label)
	case "heading":
		e.Heading = true
	case "css":
		e.CSS = recipe.Literal(spot.Label)
	default:
		for _, pattern := range r.patterns(typ, example, spot.Label) {
			guesses = append(guesses, recipe.Extractor{Type: typ, Text: pattern})
		}
		return guesses
	}
	guesses = append(guesses, e)
	// The place may say more than the value, as in "#12" or "by Ann".
	if !r.Agree(typ, Cell{Text: *spot.Value}, example) {
		for _, e.Text = range r.patterns(typ, example, *spot.Value) {
			guesses = append(guesses, e)
		}
	}
	return guesses
}

// patterns returns texts with * in the place of the example, and up to three of the words on each side.
func (r Reader) patterns(typ, example, line string) (all []recipe.Text) {
	parts := strings.Fields(line)
	lasting := func(word string) bool { return !strings.ContainsAny(word, "0123456789*") }
	for start := range parts {
		for end := start + 1; end <= min(len(parts), start+len(strings.Fields(example))+1); end++ {
			run := strings.Join(parts[start:end], " ")
			core := strings.TrimRight(strings.TrimLeft(run, `#("'“`), `.,;:!)"'”`)
			if !r.Agree(typ, Cell{Text: core}, example) {
				continue
			}
			from, to := start, end
			for from > max(0, start-3) && lasting(parts[from-1]) {
				from--
			}
			for to < min(len(parts), end+3) && lasting(parts[to]) {
				to++
			}
			star := strings.Replace(run, core, "*", 1)
			for _, span := range [][2]int{{from, to}, {max(from, start-1), min(to, end+1)}, {start, min(to, end+1)}, {max(from, start-1), end}} {
				pattern := recipe.Literal(strings.Join(slices.Concat(parts[span[0]:start], []string{star}, parts[end:span[1]]), " "))
				if pattern != "*" && !slices.Contains(all, pattern) {
					all = append(all, pattern)
				}
			}
		}
	}
	return all
}

// everyColumn is the header that asks for all of a table's columns.
const everyColumn = "*"

// AllTables is what to ask the page for to find examples in its tables.
var AllTables = observe.Want{By: recipe.FromTable, Fields: []observe.Want{{By: "own", Header: everyColumn}}}

func textAt(row observe.Row, column int) Cell {
	if text := row.Cells[column].Text; text != nil {
		return Cell{Text: *text}
	}
	return Cell{}
}

func headerAt(t observe.List, column int) recipe.Text {
	if slices.Contains(slices.Delete(slices.Clone(t.Headers), column, column+1), t.Headers[column]) {
		return recipe.Literal(t.Paths[column])
	}
	return recipe.Literal(t.Headers[column])
}

// CellsLike returns an extractor for each cell of the tables that is the example, by its header and its row's key.
func (r Reader) CellsLike(e *recipe.Extractor, tables []observe.List) (found []recipe.Extractor) {
	for _, t := range tables {
		for _, row := range t.Rows {
			for column := range row.Cells {
				if t.Count < 2 || t.Headers[column] == "" || !r.Agree(e.Type, textAt(row, column), e.Examples[0]) || len(found) > 10 {
					continue
				}
				if key, has := r.keyOf(t, row, column); has {
					found = append(found, keyedCell(e, t, tables, column, key))
				}
			}
		}
	}
	return found
}

func keyedCell(e *recipe.Extractor, t observe.List, all []observe.List, column int, key recipe.Key) recipe.Extractor {
	return recipe.Extractor{
		Name: e.Name, Fields: []recipe.Extractor{{Name: e.Name, Type: e.Type, Header: headerAt(t, column)}},
		List: &recipe.List{Of: recipe.FromTable, Title: titleOf(t, all, e.Section), Gives: recipe.GivesValue, Keys: []recipe.Key{key}},
	}
}

func keyField(t observe.List, column int) recipe.Extractor {
	return recipe.Extractor{Name: "key", Type: recipe.TypeString, Header: headerAt(t, column)}
}

// keyOf returns the cell that tells a row from the others: one that is a value of the flow's, or else the first that has words.
func (r Reader) keyOf(t observe.List, row observe.Row, except int) (key recipe.Key, found bool) {
	for column := range row.Cells {
		text := textAt(row, column).Text
		twins := slices.DeleteFunc(slices.Clone(t.Rows), func(other observe.Row) bool { return !sameText(textAt(other, column).Text, text) })
		if column == except || t.Headers[column] == "" || len(twins) > 1 {
			continue
		}
		field := keyField(t, column)
		for _, name := range slices.Sorted(maps.Keys(r.Values)) {
			if sameText(r.Values[name], text) && !recipe.Ref(name).Confidential() {
				return recipe.Key{Field: field, Value: recipe.Ref(name)}, true
			}
		}
		if !found && strings.ContainsFunc(text, unicode.IsLetter) {
			key, found = recipe.Key{Field: field, Value: recipe.Literal(text)}, true
		}
	}
	return key, found
}

// titleOf returns the heading that a table needs, to be told from others with its headers.
func titleOf(t observe.List, all []observe.List, given recipe.Text) recipe.Text {
	twins := slices.DeleteFunc(slices.Clone(all), func(other observe.List) bool { return !slices.Equal(other.Headers, t.Headers) })
	if given != "" || len(twins) < 2 || len(t.Sections) == 0 {
		return given
	}
	return recipe.Literal(match.Uncounted(t.Sections[0]))
}

// TablesLike returns the extractor once for each way in which a table has its example's rows.
func (r Reader) TablesLike(e *recipe.Extractor, tables []observe.List) (found []recipe.Extractor) {
	for _, t := range tables {
		// columns[j] are those that have field j's value in a row that has all values, for each of the examples.
		columns := make([][]int, len(e.Fields))
		for n := range e.Fields[0].Examples {
			for j, here := range r.columnsLike(e.Fields, n, t) {
				if n > 0 {
					here = slices.DeleteFunc(here, func(column int) bool { return !slices.Contains(columns[j], column) })
				}
				columns[j] = here
			}
		}
		if slices.ContainsFunc(columns, func(some []int) bool { return len(some) == 0 }) {
			continue
		}
		for way := range len(slices.MaxFunc(columns, func(a, b []int) int { return len(a) - len(b) })) {
			one := recipe.Extractor{Name: e.Name, List: new(*e.List)}
			one.List.Of, one.List.Title = recipe.FromTable, titleOf(t, tables, e.List.Title)
			for j, f := range e.Fields {
				one.Fields = append(one.Fields, recipe.Extractor{Name: f.Name, Type: f.Type, Optional: f.Optional, Header: headerAt(t, columns[j][min(way, len(columns[j])-1)])})
			}
			found = append(found, one)
		}
	}
	return found
}

func (r Reader) columnsLike(fields []recipe.Extractor, example int, t observe.List) [][]int {
	all := make([][]int, len(fields))
	for _, row := range t.Rows {
		here := make([][]int, 0, len(fields))
		for _, f := range fields {
			var columns []int
			for column := range row.Cells {
				if t.Headers[column] != "" && r.Agree(f.Type, textAt(row, column), f.Examples[example]) {
					columns = append(columns, column)
				}
			}
			if len(columns) == 0 {
				break
			}
			here = append(here, columns)
		}
		if len(here) == len(fields) {
			return here
		}
	}
	return all
}

// Reads reports whether an extractor, tried on a card's field, gives the example. With "", any value will do.
func (r Reader) Reads(f *recipe.Extractor, found observe.Cell, example string) bool {
	c, err := r.cellOf(f, found, false)
	if err == nil && example == "" {
		_, err = r.typed(f, c, true)
	}
	return err == nil && (example == "" || r.Agree(f.Type, c, example))
}
