package extract

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// Cell is a value as it was found, before it is read as its type.
type Cell struct {
	Text string
	// Stamp is the machine's form of a date or time, where the page gives one besides the text.
	Stamp string
	// Number is set if the source holds the value as one, in no locale, and Currency if it names that.
	Number, Currency string
	// Absent is true if an optional value is not there, or the source says null.
	Absent bool
	// Rows are those of a nested list.
	Rows []Row
}

// Row is a record as it was found.
type Row struct {
	Cells []Cell
	// At is its offset in what scrolls it, and Whole a digest of all of its text.
	At    float64
	Whole uint64
}

// Same reports whether two rows have the same values.
func (r Row) Same(other Row) bool { return reflect.DeepEqual(r.Cells, other.Cells) }

// Typed reads one value. What is blank is refused, unless it is a string or optional.
func (r Reader) Typed(e *recipe.Extractor, c Cell) (any, error) {
	value, err := r.typed(e, c, e.Optional)
	if _, coded := errors.AsType[*flow.Error](err); err != nil && !coded {
		return nil, flow.Errorf(flow.CodeContractViolated, "%v.", err)
	}
	return value, err
}

func (r Reader) typed(e *recipe.Extractor, c Cell, mayBeBlank bool) (value any, err error) {
	if r.Hide != nil {
		c.Text = r.Hide(c.Text)
	}
	dated := e.Type == recipe.TypeDate || e.Type == recipe.TypeDateTime
	switch {
	case e.List != nil && e.List.Gives == recipe.GivesCount:
		return len(c.Rows), nil
	case e.List != nil:
		return r.Rows(e.Fields, c.Rows)
	case c.Absent, mayBeBlank && e.Type != recipe.TypeString && c.Stamp == "" && blank(c.Text):
		return nil, nil //nolint:nilnil // null is a value
	case c.Number != "" && (e.Type == recipe.TypeNumber || e.Type == recipe.TypeInteger):
		return Reader{Locale: "en"}.Value(e.Type, c.Number)
	case c.Number != "" && e.Type == recipe.TypePercent:
		return Reader{Locale: "en"}.Value(e.Type, c.Text)
	case c.Number != "" && e.Type == recipe.TypeMoney:
		r.mark = "."
		return r.Value(e.Type, c.Number+" "+c.Currency)
	case c.Number != "" && dated:
		at, err := r.epoch(c.Number)
		if err != nil {
			return nil, fmt.Errorf("%s %w", c.Number, err)
		}
		return stamped(e.Type, at), nil
	}
	value, err = r.Value(e.Type, c.Text)
	if err == nil || c.Stamp == "" || !dated {
		return value, err
	}
	if at, unreadable := r.instant(c.Stamp); unreadable == nil {
		return stamped(e.Type, at.In(r.zone())), nil
	}
	if stamp, unreadable := r.Value(e.Type, c.Stamp); unreadable == nil {
		return stamp, nil
	}
	return nil, err
}

func stamped(typ string, at time.Time) string {
	if typ == recipe.TypeDate {
		return at.Format(time.DateOnly)
	}
	return at.Format(time.RFC3339Nano)
}

// Rows reads the rows' first cells as the fields. A blank cell that is not a string is null.
func (r Reader) Rows(fields []recipe.Extractor, rows []Row) ([]Object, error) {
	objects, members := make([]Object, len(rows)), make([]Member, len(rows)*len(fields))
	texts := make([]string, len(rows))
	for j := range fields {
		f := &fields[j]
		name := recipe.Quote(cmp.Or(f.Header.Expand(r.Values), f.Name))
		for i, row := range rows {
			if texts[i] = row.Cells[j].Text; row.Cells[j].Number != "" {
				texts[i] = ""
			}
		}
		reader, err := r.forColumn(f.Type, texts)
		if err != nil {
			return nil, flow.Errorf(flow.CodeContractViolated, "the column %s %v.", name, err)
		}
		for i, row := range rows {
			value, err := reader.typed(f, row.Cells[j], true)
			if err != nil {
				return nil, inRow(i, name, err)
			}
			members[i*len(fields)+j] = Member{f.Name, value}
		}
	}
	for i := range objects {
		objects[i] = members[i*len(fields) : (i+1)*len(fields) : (i+1)*len(fields)]
	}
	return objects, nil
}

// inRow says which row and field an error is of.
func inRow(i int, field string, err error) error {
	if errors.Is(err, ErrLoading) {
		return err
	} else if failure, coded := errors.AsType[*flow.Error](err); coded {
		return flow.Errorf(failure.Code, "row %d of %s: %s", i+1, field, failure.Message)
	}
	return flow.Errorf(flow.CodeContractViolated, "row %d of %s: %v.", i+1, field, err)
}

// Agree reports whether a cell is what an example says, as text or as the type.
func (r Reader) Agree(typ string, c Cell, example string) bool {
	if sameText(c.Text, example) {
		return true
	}
	found, err := r.typed(&recipe.Extractor{Type: typ}, c, false)
	given, exampleErr := r.Value(typ, example)
	if err != nil || exampleErr != nil {
		return false
	}
	amount := func(value any) string {
		if money, ok := value.(Money); ok {
			return money.Amount
		} else if n, ok := value.(json.Number); ok {
			return string(n)
		}
		return ""
	}
	if amount(found) != "" {
		return recipe.Number(amount(found)).Cmp(recipe.Number(amount(given))) == 0
	}
	return found == given
}
