package engine

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/act"
	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// A table past these limits fails as incomplete.
const (
	maxPages = 500
	maxRows  = 100_000
)

// readTable reads every page of a table.
func (p *pass) readTable(ctx context.Context, t *recipe.Table) ([]extract.Object, error) {
	want := extract.Table{Title: t.Title.Expand(p.values)}
	for _, c := range t.Columns {
		want.Columns = append(want.Columns, extract.Column{Name: c.Name, Header: c.Header.Expand(p.values), Type: c.Type})
	}
	var rows [][]string
	var page extract.Page
	seen := map[string]bool{}
	for more := true; more; {
		var err error
		page, err = readSteady(ctx, p, func(ctx context.Context) (extract.Page, error) {
			page, err := p.tablePage(ctx, t, want)
			if err == nil && seen[page.Whole] {
				err = flow.Errorf(flow.CodeIncomplete, "%s can still be clicked, but brings no new rows.", cmp.Or(t.Next, t.More).Quoted())
			}
			return page, err
		})
		if err == nil {
			err = p.missingData(len(page.Rows) == 0)
		}
		if err != nil {
			return nil, err
		}
		if t.More != "" {
			if len(page.Rows) < len(rows) || len(rows) > 0 && !slices.Equal(page.Rows[0], rows[0]) {
				return nil, flow.Errorf(flow.CodeIncomplete, "%s replaces the rows and does not add to them. Use `next:`.", t.More.Quoted())
			}
			rows = nil
		} else if len(rows) > 0 && len(page.Rows) > len(rows) && slices.EqualFunc(rows, page.Rows[:len(rows)], slices.Equal) {
			return nil, flow.Errorf(flow.CodeIncomplete, "%s adds to the rows and does not turn the page. Use `more:`.", t.Next.Quoted())
		}
		rows, seen[page.Whole] = append(rows, page.Rows...), true
		if len(seen) > maxPages || len(rows) > maxRows {
			return nil, flow.Errorf(flow.CodeIncomplete, "the table has more than %d pages or %d rows. Narrow it with a filter.", maxPages, maxRows)
		}
		if more, err = p.turnPage(ctx, cmp.Or(t.Next, t.More), len(seen) == 1); err != nil {
			return nil, err
		}
	}
	if len(rows) < page.Declared {
		return nil, flow.Errorf(flow.CodeIncomplete, "the table says that it has %d rows, and shows %d.", page.Declared, len(rows))
	}
	return p.reader().Rows(want, rows)
}

func (p *pass) tablePage(ctx context.Context, t *recipe.Table, want extract.Table) (extract.Page, error) {
	tables, err := observe.Tables(ctx, p.page, extract.Hint(want.Columns[0].Header))
	if err != nil {
		return extract.Page{}, err
	}
	for _, table := range tables {
		for _, row := range table.Rows {
			p.hidePasswords(row...)
		}
	}
	page, err := extract.Pick(want, tables)
	if t.Empty == "" || len(page.Rows) > 0 || err != nil && !page.Absent {
		return page, err
	}
	text, textErr := observe.Text(ctx, p.page)
	switch {
	case textErr != nil:
		return page, textErr
	case p.phrase(t.Empty).In(text):
		return extract.Page{}, nil
	case err == nil:
		err = flow.Errorf(flow.CodeDrift, "the table has no rows, and the page does not say %s.", t.Empty.Quoted())
	}
	return page, err
}

// pagerName matches what the control for a list's second page is usually called.
var pagerName = regexp.MustCompile(`^(2|page 2|next( page)?|older|(load|show|view) more|[›»>→])$`)

func isPager(c observe.Control) bool {
	return pagerName.MatchString(words.Label(c.Name())) && (c.Name() != "2" || strings.Contains(c.Link, "page"))
}

// turnPage clicks the control with the name, and reports false if there is no further page.
func (p *pass) turnPage(ctx context.Context, name recipe.Text, first bool) (bool, error) {
	ctx, cancel := p.stepTime(ctx)
	defer cancel()
	defer p.policy.End()
	at := &place{phase: flow.PhaseExtract, step: &recipe.Step{Verb: recipe.Click, Target: &recipe.Target{Name: name}}, unseen: true}
	turned := false
	err := p.await(ctx, func() error {
		if name == "" {
			return p.checkNoPager(ctx, name)
		}
		control, _, err := p.locate(ctx, at, at.step.Target, nil)
		if flow.CodeOf(err) == flow.CodeDrift {
			if first {
				return p.checkNoPager(ctx, name)
			}
			return nil
		} else if err != nil {
			return err
		}
		err = p.operate(ctx, at, control)
		if refusal, ok := errors.AsType[*act.Refusal](err); ok && refusal.Kind == act.Disabled {
			return nil
		} else if ok {
			if refusal.Kind == act.Covered {
				if err := p.clearWay(ctx, refusal.Frame); err != nil {
					return err
				}
			}
			return notYet{error: flow.Errorf(flow.CodeIncomplete, "the %s cannot be used: %s.", match.Describe(control), refusal)}
		}
		turned = true
		return err
	})
	if err == nil && turned {
		err = p.ready(ctx, stepQuiet)
	}
	return turned, err
}

// checkNoPager makes sure that a table with no control of the given name really has one page.
func (p *pass) checkNoPager(ctx context.Context, name recipe.Text) error {
	if name == "" && p.kind != flow.KindLearn {
		return nil
	}
	controls, err := observe.Controls(ctx, p.page, "")
	i := slices.IndexFunc(controls, isPager)
	switch {
	case i < 0:
		return err
	case name == "":
		p.log.note("The page has the " + match.Describe(controls[i]) + ". Without `next:` or `more:`, only the rows on show are read.")
		return nil
	}
	return flow.Errorf(flow.CodeIncomplete, "no control is named %s, but the page has the %s, so there may be more rows.", name.Quoted(), match.Describe(controls[i]))
}
