package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// placeReply is a model's word on where an answer is. It has no selectors and no references, only words of the page.
type placeReply struct {
	Reason, Source, Heading, Key string
	Candidate                    int
	KeyHeader                    string `json:"key_header"`
	Fields                       []placedField
}

type placedField struct{ Name, Label, Text string }

const maxCandidates = 8

// choose has the model pick one of the proved extractors, or write another, which must be proved too. Refused is why an inferred one was not.
func (q *inquiry) choose(ctx context.Context, t quarry, proved []recipe.Extractor, refused string) (e recipe.Extractor, err error) {
	proved = proved[:min(maxCandidates, len(proved))]
	task := q.task(t.form, t.path) + "The answer is " + map[bool]string{true: "a list.", false: "one value."}[t.isList()]
	prompt, _, err := q.prompt(ctx, placeInstructions, task, placeSchema, t.told(proved, q.pageWords)...)
	if err != nil {
		return e, err
	}
	q.log.emit(flow.Event{Type: flow.EventModel, Phase: flow.PhaseExtract, Message: "Asking the model where " + cmp.Or(t.path, t.form.Name) + " is.",
		Detail: words.Count(len(proved), "extractor") + " could be inferred."}, nil)
	var last objection
	reply, err := consult(ctx, q.pass, prompt, func(reply *placeReply) (err error) {
		switch {
		case reply.Source == "none":
		case reply.Source == "candidate" && reply.Candidate >= 1 && reply.Candidate <= len(proved):
			e = proved[reply.Candidate-1]
		case reply.Source == "candidate":
			err = objection(fmt.Sprintf("There is no candidate %d.", reply.Candidate))
		default:
			if e, err = reply.extractor(t); err == nil {
				err = q.proveAnswer(ctx, &e, t)
				last, _ = errors.AsType[objection](err)
			}
		}
		return err
	})
	switch {
	case err != nil && last != "" && strings.HasSuffix(err.Error(), q.pageWords(string(last))):
		return e, errUncompilable(string(last)) // the model answered, and it is the page that does not allow it
	case err != nil || reply.Source != "none":
		return e, err
	}
	return e, errUncompilable(strings.TrimSpace(refused + " The model finds no fixed place for it: " + q.quote(reply.Reason) + "."))
}

// told gives the answer and its candidates as lines of a prompt.
func (t quarry) told(candidates []recipe.Extractor, masked func(string) string) []string {
	var lines []string
	for j, f := range t.fields {
		var values []string
		for _, row := range t.rows[:min(2, len(t.rows))] {
			values = append(values, words.Clip(masked(string(row[j])), 60))
		}
		lines = append(lines, "The field "+f.Name+" has: "+cmp.Or(recipe.QuoteAll(values), "no rows"))
	}
	for i := range candidates {
		lines = append(lines, fmt.Sprintf("Candidate %d: %s", i+1, words.Clip(candidates[i].Source(), 400)))
	}
	if len(candidates) == 0 {
		lines = append(lines, "There are no candidates.")
	}
	return lines
}

func (r *placeReply) extractor(t quarry) (e recipe.Extractor, err error) {
	literal := func(text string) recipe.Text { return recipe.Literal(strings.TrimSpace(text)) }
	fields := slices.Clone(t.fields)
	for j := range fields {
		f := &fields[j]
		at := slices.IndexFunc(r.Fields, func(given placedField) bool { return given.Name == f.Name || len(r.Fields)+len(fields) == 2 })
		if at < 0 {
			return e, objection(fmt.Sprintf("It has no field %q.", f.Name))
		}
		if f.Label, f.Text = literal(r.Fields[at].Label), literal(r.Fields[at].Text); f.Text == "*" {
			f.Text = ""
		}
		switch {
		case f.Text != "" && strings.Count(string(f.Text), "*") != 1:
			return e, objection(`A "text" has one * in the place of the value.`)
		case f.Label == "" && (f.Text == "" || r.Source == recipe.FromTable):
			return e, objection(fmt.Sprintf("The field %q needs a label.", f.Name))
		case r.Source == recipe.FromTable:
			f.Header, f.Label = f.Label, ""
		}
	}
	heading := literal(strings.TrimPrefix(r.Heading, "# "))
	e = recipe.Extractor{Name: t.form.Name, Fields: fields, List: &recipe.List{Of: r.Source, Title: heading}}
	switch {
	case t.isList() && r.Source == recipe.FromCards:
		t.allowBlanks(e.Fields)
	case t.isList() && r.Source == recipe.FromTable:
	case t.isList():
		return e, objection(`The "source" of a list is "candidate", "table", "cards" or "none".`)
	case r.Source == "page":
		e = fields[0]
		e.Section = heading
	case r.Source == recipe.FromTable && literal(r.KeyHeader) != "" && literal(r.Key) != "":
		e.List.Gives = recipe.GivesValue
		e.List.Keys = []recipe.Key{{Field: recipe.Extractor{Name: "key", Type: recipe.TypeString, Header: literal(r.KeyHeader)}, Value: literal(r.Key)}}
	default:
		return e, objection(`The "source" of one value is "candidate", "page", "none", or "table" with a "key_header" and a "key".`)
	}
	return e, nil
}
