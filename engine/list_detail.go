package engine

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// addDetails gives the rows the fields of their own pages. Links are followed only once all other data has been read.
func (c *collector) addDetails(ctx context.Context, objects []extract.Object) {
	d := c.list.Detail
	for i := range objects {
		if d != nil && d.Link == nil {
			objects[i] = append(objects[i], c.clicked[i]...)
		} else if d != nil {
			c.details = append(c.details, func() error {
				more, err := c.follow(ctx, c.rows[i].Cells[len(c.fields)-1].Text)
				objects[i] = append(objects[i], more...)
				return within(fmt.Sprintf("the page of row %d: ", i+1), err)
			})
		}
	}
}

func (c *collector) follow(ctx context.Context, link string) (extract.Object, error) {
	reader := c.reader()
	reader.Base = c.base
	value, err := reader.Value(recipe.TypeURL, link)
	if err != nil {
		return nil, flow.Errorf(flow.CodeDrift, "the row has no link to follow. If a script opens its page, use `click:`.")
	}
	address := value.(string)
	if origin := recipe.OriginOf(address); !c.recipe.Allows(origin) {
		return nil, originError("its link leads to", origin)
	}
	if err := c.loadAfresh(ctx, address); err != nil {
		return nil, err
	}
	return c.readDetail(ctx)
}

func (c *collector) readDetail(ctx context.Context) (extract.Object, error) {
	if shown := c.shown(); shown.Status >= http.StatusBadRequest {
		return nil, c.answered(shown)
	}
	return c.readRecord(ctx, c.list.Detail.Fields)
}

// clickDetails opens each row of the page on show by a click, reads its details, and comes back.
func (c *collector) clickDetails(ctx context.Context) error {
	d := c.list.Detail
	if c.base = c.reader().Base; d == nil || d.Link != nil {
		return nil
	}
	for i, row := range c.rows[c.start:] {
		if !c.keyed(row) || c.list.Limit > 0 && c.start+i >= c.list.Limit {
			continue
		}
		more, err := c.visit(ctx, row)
		if err != nil {
			return within(fmt.Sprintf("the page of row %d: ", c.start+i+1), err)
		}
		c.clicked = append(c.clicked, more)
	}
	return nil
}

// visit finds a row by its first field, as a step would.
func (c *collector) visit(ctx context.Context, row extract.Row) (extract.Object, error) {
	d := c.list.Detail
	target := &recipe.Target{Name: d.Click, Row: recipe.Literal(row.Cells[0].Text), Section: c.list.Title}
	if i := slices.IndexFunc(c.e.Fields, func(f recipe.Extractor) bool { return f.Name == string(d.Click) }); i >= 0 {
		target.Name = recipe.Literal(row.Cells[i].Text)
	}
	address, document := c.activity.URL, c.pass.page.Document()
	before, err := observe.Text(ctx, c.pass.page)
	if err == nil {
		err = c.own(ctx, recipe.Step{Verb: recipe.Click, Target: target})
	}
	if err != nil {
		return nil, err
	}
	// A panel beside the list may still show the row before.
	if after, err := observe.Text(ctx, c.pass.page); err != nil || after == before && row.Whole != c.rows[0].Whole {
		return nil, cmp.Or(err, error(flow.Errorf(flow.CodeDrift, "the click changed nothing.")))
	}
	more, err := c.readDetail(ctx)
	if err != nil {
		return nil, err
	}
	dialog, err := observe.DialogHasKeys(ctx, c.pass.page)
	switch {
	case err != nil:
	case c.activity.URL != address || c.pass.page.Document() != document:
		err = c.own(ctx, recipe.Step{Verb: recipe.Back})
	case dialog:
		err = c.own(ctx, recipe.Step{Verb: recipe.Press, Value: "Escape"})
	}
	if err == nil {
		c.page, err = c.window(ctx, nil)
	}
	if err == nil && !slices.ContainsFunc(c.page.Rows, func(other extract.Row) bool { return other.Cells[0].Text == row.Cells[0].Text }) {
		err = flow.Errorf(flow.CodeIncomplete, "the list did not come back to the same rows. If they have links, use `link:`.")
	}
	return more, err
}

// own takes a step of Rote's own, which is not logged.
func (p *pass) own(ctx context.Context, step recipe.Step) error {
	ctx, cancel := p.stepTime(ctx)
	defer cancel()
	defer p.policy.End()
	p.dismissed = nil
	return p.act(ctx, &place{phase: flow.PhaseExtract, step: &step, turn: 1})
}
