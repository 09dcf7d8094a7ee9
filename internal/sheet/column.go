package sheet

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// column reads the cells of one parameter.
type column struct {
	param   recipe.Param
	heading string
	index   int32
	source  source
	pattern *regexp.Regexp
	options map[string][]string // by their folded text
	item    *column             // reads the items of a list

	mark   string          // the decimal mark, if settled
	orders map[byte]string // the order of dates with each separator, if settled
	// unsettled is set once the column is refused for its marks or orders,
	// so that each of its cells does not say so again.
	unsettled bool
}

func newColumn(p recipe.Param, heading cell, from source) *column {
	c := &column{param: p, heading: heading.text, index: heading.column, source: from, options: map[string][]string{}, orders: map[byte]string{}}
	if p.Type == recipe.TypeList {
		c.item = newColumn(p.Item(), heading, from)
	}
	if p.Pattern != "" {
		c.pattern, _ = regexp.Compile(`^(?:` + p.Pattern + `)$`) // Accept reports a bad one
	}
	for _, option := range p.Options {
		key := words.Fold(option)
		c.options[key] = append(c.options[key], option)
	}
	return c
}

func (c *column) numeric() bool {
	return c.param.Type == recipe.TypeNumber || c.param.Type == recipe.TypeInteger
}

func (r *reader) refuseIn(c *column, line int, cause, suggestion string) {
	r.refuse(line, "column "+shown(c.heading)+": "+cause, suggestion)
}

func (r *reader) values(columns []*column, records []record) []Row {
	rows := make([]Row, len(records))
	defaulted := make([][]int, len(columns))
	for _, c := range columns {
		if c.item != nil {
			c.item.mark = r.opts.Decimal
		}
	}
	for i, rec := range records {
		rows[i] = Row{Line: rec.line, Values: make(map[string]string, len(columns))}
		given := false
		for j, c := range columns {
			value, filled := rec.at(c.index)
			if filled = filled && !c.blank(value); !filled && c.param.Default != nil {
				defaulted[j] = append(defaulted[j], rec.line)
				continue
			}
			given = true
			text, p := c.read(value, filled)
			if p != nil {
				r.refuseIn(c, rec.line, p.Cause, p.Suggestion)
			}
			rows[i].Values[c.param.Name] = text
		}
		if !given {
			r.refuse(rec.line, "the row has no value for any parameter", "fill it in, or delete it")
		}
	}
	for j, c := range columns {
		if lines := defaulted[j]; len(lines) > 0 && *c.param.Default != "" {
			r.note("%q takes its default, %s, on %s.", c.param.Name, shown(*c.param.Default), onLines(lines))
		}
	}
	return rows
}

// blank reports whether value is as good as none. JSON has null for that, so
// its "" is not taken to mean some other default text.
func (c *column) blank(value cell) bool {
	meant := c.source == fromJSON && c.param.Type == recipe.TypeString && c.param.Default != nil && *c.param.Default != ""
	return value.text == "" && !meant
}

func (c *column) read(value cell, filled bool) (text string, p *Problem) {
	switch {
	case !filled && c.param.Type == recipe.TypeString:
		return "", fault("there is no value", `fill it in; to allow an empty value, give the parameter the default "" in the flow`)
	case !filled && c.item != nil:
		return "", fault("there is no value", "fill it in, write [] for a list with no items, or give the parameter a default in the flow")
	case !filled:
		return "", fault("there is no value", "fill it in, or give the parameter a default in the flow")
	case value.kind == broken && c.source == fromJSON:
		return "", fault(value.text, "give one "+c.param.Type)
	case value.kind == broken:
		return "", fault(value.text, "open the workbook, mend or recalculate the cell, and save it")
	case excelError.MatchString(value.text):
		return "", fault(shown(value.text)+" is a spreadsheet's error, not a value", "mend the cell, and export the file again")
	case c.item != nil:
		return c.list(value)
	case value.kind == array:
		return "", fault("the value is a list", "give one "+c.param.Type)
	case c.numeric():
		text, p = c.number(value)
	case c.param.Type == recipe.TypeDate:
		text, p = c.date(value)
	case c.param.Type == recipe.TypeBoolean:
		text, p = boolean(value)
	default:
		text, p = c.text(value)
	}
	if p != nil || text == "" && c.unsettled {
		return "", p
	}
	return c.accept(text)
}

func (c *column) accept(text string) (string, *Problem) {
	// Accept compiles the pattern at each call, which is too slow for every row.
	if c.pattern != nil {
		quick := c.param
		quick.Pattern = ""
		if accepted, err := quick.Accept(text); err == nil && c.pattern.MatchString(accepted) {
			return accepted, nil
		}
	}
	return c.acceptAny(text)
}

func (c *column) acceptAny(raw any) (string, *Problem) {
	accepted, err := c.param.Accept(raw)
	if err != nil {
		return "", fault(err.Error(), fmt.Sprintf("correct the value, or change the rule for %q in the flow", c.param.Name))
	}
	return accepted, nil
}

var booleans = func() map[string]string {
	values := map[string]string{}
	for value, spellings := range map[string]string{
		"true":  "true yes y 1 x wahr vrai verdadero vero verdadeiro waar sant sann sand tosi prawda pravda igaz истина ja oui si sí sì sim ✓ ✔",
		"false": "false no n 0 falsch faux falso onwaar falskt usann falsk epätosi fałsz nepravda hamis ложь nein non nee nej nei não",
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			values[spelling] = value
		}
	}
	return values
}()

func boolean(value cell) (string, *Problem) {
	if text, ok := booleans[strings.ToLower(trim(value.text))]; ok {
		return text, nil
	}
	return "", fault(shown(value.text)+" is not true or false", "write true or false, yes or no, or 1 or 0")
}
