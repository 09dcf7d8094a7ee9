package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// The forms of an answer, besides a record and a list.
const (
	formValue = "value"
	formCount = "count"
)

// answer is a model's reply to a question. Every form has fields and rows, so that one flat schema serves.
type answer struct {
	Reason string
	Found  *bool
	Form   string
	Fields []struct{ Name, Type string }
	Rows   [][]copied
	// WholeList is false if the model has left out or reordered rows.
	WholeList *bool `json:"whole_list"`
	Pager     string

	// columns are the fields, with what the flow says of them.
	columns []recipe.Extractor
	// links names the columns whose address is wanted.
	links map[string]bool
	// excerpt is what the model was shown, if that was not all of the page.
	excerpt *extract.Passage
}

// copied is a value as the page writes it. A model that is not held to the schema may leave out the quotes.
type copied string

func (c *copied) UnmarshalJSON(data []byte) error {
	text := string(data)
	if strings.ContainsRune(`"n[{`, rune(data[0])) {
		text = ""
		if err := json.Unmarshal(data, &text); err != nil {
			return err
		}
	}
	*c = copied(strings.TrimSpace(text))
	return nil
}

func (a *answer) isList() bool { return a.Form == recipe.TypeList || a.Form == formCount }

// typed reads the answer's rows as the fields' types.
func (a *answer) typed(reader extract.Reader) ([]extract.Object, error) {
	rows := make([]extract.Row, len(a.Rows))
	for i, row := range a.Rows {
		for j, text := range row {
			rows[i].Cells = append(rows[i].Cells, extract.Cell{Text: string(text), Absent: text == "" && a.columns[j].Optional})
		}
	}
	return reader.Rows(a.columns, rows)
}

// answerTo asks for the question's answer, or for the part of it at a path. A list that is to be compiled has only its first rows.
func (q *inquiry) answerTo(ctx context.Context, form recipe.Datum, path string) (*answer, error) {
	prompt, omitted, err := q.prompt(ctx, answerInstructions, q.task(form, path)+q.formTask(form), answerSchema)
	switch {
	case err != nil:
		return nil, err
	case omitted > 0 && q.question.EachRun:
		return nil, flow.Errorf(flow.CodeIncomplete, "%s of the page do not fit into a prompt of %d tokens, so the answer could be a part of the truth. "+
			"Narrow the page with a step, write the extractor's keys, or allow the model longer prompts.", words.Count(omitted, "line"), q.in.Models.promptTokens())
	case q.question.EachRun && form.Type == recipe.TypeList:
		prompt.MaxTokens += words.Tokens(prompt.Text)
	}
	for {
		q.log.emit(flow.Event{Type: flow.EventModel, Phase: flow.PhaseExtract, Message: "Asking the model for " + cmp.Or(path, q.question.Name) + "."}, nil)
		a, err := consult(ctx, q.pass, prompt, func(a *answer) error { return q.admit(a, form) })
		switch {
		case err != nil:
			return nil, err
		case *a.Found:
			q.log.emit(flow.Event{Type: flow.EventModel, Phase: flow.PhaseExtract, Message: "The model's answer is on the page.", Why: words.Clip(a.Reason, 300)}, nil)
			if omitted > 0 {
				a.excerpt = new(extract.NewPassage(prompt.Text))
			}
			return &a, nil
		case q.question.EachRun && form.Optional:
			return &a, nil
		case !q.counsel.escalate("The fast model found no answer on the page."):
			return nil, q.errNoAnswer(a.Reason, omitted)
		}
	}
}

func (q *inquiry) errNoAnswer(reason string, omitted int) error {
	failure := flow.Errorf(flow.CodeDrift, "the model finds no answer on the page. It says: %s.", q.quote(reason))
	if omitted > 0 {
		failure.Message += " " + words.Count(omitted, "line") + " of the page did not fit into the prompt."
	}
	if q.question.Optional {
		failure.Message += " Even an optional value must be there to be compiled, unless a model reads it with `each_run: true`."
	}
	return failure
}

// formsFor lists the forms that an answer may have.
func (q *inquiry) formsFor(form recipe.Datum) []string {
	switch counts := !q.question.EachRun && !form.Optional; {
	case form.Type == "" && counts:
		return []string{formValue, recipe.TypeRecord, recipe.TypeList, formCount}
	case counts && (form.Type == recipe.TypeInteger || form.Type == recipe.TypeNumber && q.question.Schema == nil):
		return []string{formValue, formCount}
	case form.Type == "" || form.IsValue():
		return []string{formValue}
	}
	return []string{form.Type}
}

// admit objects to an answer unless it has the form, and each of its values is on the page and can be read as its type.
func (q *inquiry) admit(a *answer, form recipe.Datum) error {
	forms := q.formsFor(form)
	// A record or a list of one value is that value.
	if len(forms) == 1 && len(a.Rows) == 1 {
		a.Form = forms[0]
	}
	switch {
	case a.Found == nil:
		return objection(`It had no "found".`)
	case !*a.Found:
		return nil
	case !slices.Contains(forms, a.Form):
		return objection(`"form" must be one of ` + recipe.QuoteAll(forms) + ".")
	case a.Rows == nil || !a.isList() && len(a.Rows) != 1:
		return objection(`"rows" must have exactly one row for a value or a record, and one for each item of a list.`)
	}
	if err := a.takeColumns(form); err != nil {
		return err
	}
	page := extract.NewPassage(q.text)
	for _, row := range a.Rows {
		for j := range row {
			row[j] = q.unmasked(row[j])
			switch f, text := a.columns[j], row[j]; {
			case text == "" && (a.isList() || f.Optional && q.question.EachRun):
			case text == "":
				return objection(fmt.Sprintf(`It has no value for %s. If the page has none, "found" is false.`, f.Name))
			case !a.isList() && extract.ShowsLoading(string(text)):
				return objection(fmt.Sprintf(`%s only says that the value is on its way.`, q.quote(string(text))))
			case f.Type == recipe.TypeBoolean && !q.question.EachRun: // a checkbox has no words
			case !page.Has(f.Type, string(text)):
				return objection(fmt.Sprintf("The page does not have %s. Copy each value whole, with its sign, as the page writes it.", q.quote(string(text))))
			}
		}
	}
	if q.question.EachRun {
		_, err := a.typed(q.reader())
		return cmp.Or(asObjection(err), q.mixedRow(a))
	}
	// The model sees a link's text and not its address, so the text is what is proved.
	a.links = map[string]bool{}
	for j, f := range a.columns {
		if f.Type == recipe.TypeURL {
			a.columns[j].Type, a.links[f.Name] = recipe.TypeString, true
		}
	}
	_, err := a.typed(q.reader())
	return asObjection(err)
}

// unmasked puts back what the model saw only by its name, as it sees the user's. A password stays out.
func (q *inquiry) unmasked(text copied) copied {
	for name, value := range q.secrets {
		if q.passwords[name] == "" {
			text = copied(strings.ReplaceAll(string(text), string(recipe.Ref(recipe.SecretPrefix+name)), value))
		}
	}
	return text
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// takeColumns sets the answer's columns: the form's, in its order, or where that is open the model's.
func (a *answer) takeColumns(form recipe.Datum) error {
	var given []recipe.Datum
	for _, f := range a.Fields {
		given = append(given, recipe.Datum{Name: notInName.ReplaceAllString(strings.TrimSpace(f.Name), "_"), Type: f.Type})
	}
	wanted := form.Fields
	switch {
	case a.Form == formValue && form.Type != "":
		wanted, given = []recipe.Datum{form}, []recipe.Datum{form}
	case a.Form == formValue && len(given) == 1:
		given[0].Name, given[0].Optional = form.Name, form.Optional
		wanted = given
	case a.Form == formValue:
		return objection("A value has exactly one field.")
	case wanted == nil:
		wanted = given
	}
	if len(wanted) == 0 || len(wanted) > flowfile.MaxEntries || slices.ContainsFunc(a.Rows, func(row []copied) bool { return len(row) != len(given) }) {
		return objection("It needs at least one field, and each row needs one text for each field.")
	}
	rows := make([][]copied, len(a.Rows))
	for _, f := range wanted {
		at := slices.IndexFunc(given, func(g recipe.Datum) bool { return g.Name == f.Name })
		switch {
		case at < 0:
			return objection(fmt.Sprintf("It has no field %q.", f.Name))
		case !flowfile.ValidField(f.Name) || slices.ContainsFunc(a.columns, func(e recipe.Extractor) bool { return e.Name == f.Name }):
			return objection("Each field needs a name of its own, such as due_date.")
		case !slices.Contains(recipe.ValueTypes, f.Type):
			return objection("A field's type is one of " + strings.Join(recipe.ValueTypes, ", ") + ".")
		}
		a.columns = append(a.columns, recipe.Extractor{Name: f.Name, Type: f.Type, Optional: f.Optional})
		for i, row := range a.Rows {
			rows[i] = append(rows[i], row[at])
		}
	}
	a.Rows = rows
	return nil
}
