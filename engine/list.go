package engine

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// collector gathers all rows of one list.
type collector struct {
	*pass
	e    *recipe.Extractor
	list *recipe.List
	// fields are the extractor's, then its keys', and then the link to its detail page.
	fields []recipe.Extractor

	rows []extract.Row
	// page is the latest reading, and start the index in rows at which the page on show begins.
	page  extract.Page
	start int
	// pages counts those that have been read.
	pages int
	// clicked are the details of the rows so far, if a click opens them.
	clicked []extract.Object
	// base is the address of the list's page.
	base *url.URL
	// timers is the fewest long timers that the page has had pending since its first rows were read. One more may bring rows.
	timers int
	// static is true once scrolling has been seen to bring nothing.
	static bool
	// answer is the latest JSON answer.
	answer any
}

func (p *pass) newCollector(e *recipe.Extractor) *collector {
	c := &collector{pass: p, e: e, list: e.List, fields: slices.Clone(e.Fields)}
	for _, key := range c.list.Keys {
		c.fields = append(c.fields, key.Field)
	}
	if d := c.list.Detail; d != nil && d.Link != nil {
		c.fields = append(c.fields, *d.Link)
	}
	return c
}

func (p *pass) readList(ctx context.Context, e *recipe.Extractor) (any, error) {
	c, err := p.gather(ctx, e)
	if err != nil {
		return nil, err
	}
	if p.columns[e] = c.page.List.Headers; c.list.Gives == recipe.GivesCount {
		return len(c.rows), nil
	}
	if len(c.list.Keys) > 0 {
		if err := c.keepKeyed(); err != nil || len(c.rows) == 0 {
			return nil, err
		}
	}
	objects, err := c.reader().Rows(e.Fields, c.rows)
	if err != nil {
		return nil, err
	}
	c.addDetails(ctx, objects)
	switch c.list.Gives {
	case recipe.GivesValue:
		if objects[0][0].Value == nil && !e.Optional {
			return nil, flow.Errorf(flow.CodeContractViolated, "the cell is blank. If it may be, add `optional: true`.")
		}
		return objects[0][0].Value, nil
	case recipe.GivesRecord:
		return &objects[0], nil // its details are yet to come
	}
	return objects, nil
}

func (c *collector) reader() extract.Reader {
	r := c.pass.reader()
	r.Foreign = c.list.Of == recipe.FromFile && c.recipe.Browser.Locale == ""
	return r
}

func (c *collector) keyed(row extract.Row) bool {
	for i, key := range c.list.Keys {
		if words.Fold(row.Cells[len(c.e.Fields)+i].Text) != words.Fold(key.Value.Expand(c.values)) {
			return false
		}
	}
	return true
}

// keepKeyed leaves the one row that has the keys, or none if that is allowed.
func (c *collector) keepKeyed() error {
	var keys []string
	for _, key := range c.list.Keys {
		keys = append(keys, c.quote(key.Value.Expand(c.values)))
	}
	if c.list.Detail != nil {
		c.page.Sums = nil // a total has no page of its own
	}
	for _, rows := range [][]extract.Row{c.rows, c.page.Sums} {
		if c.rows = slices.DeleteFunc(rows, func(row extract.Row) bool { return !c.keyed(row) }); len(c.rows) > 0 {
			break
		}
	}
	if len(c.rows) > 1 {
		return flow.Errorf(flow.CodeAmbiguous, "%d rows have %s. Add another column to `row:`.", len(c.rows), strings.Join(keys, " and "))
	} else if len(c.rows) == 0 && !c.e.Optional {
		return flow.Errorf(flow.CodeRecordNotFound, "no row has exactly %s.", strings.Join(keys, " and "))
	}
	return nil
}

// look reads what the list shows now, from an offset on if one is given.
func (c *collector) look(ctx context.Context, from *float64) (extract.Page, error) {
	page, err := extract.Page{}, error(extract.Missing{Failure: flow.Errorf(flow.CodeDrift, "the cards have not been found.")})
	if c.list.Of == recipe.FromTable || c.list.Selector != "" {
		page, err = c.lookAt(ctx, from)
	}
	if from != nil || len(page.Rows) > 0 || err != nil && !extract.IsMissing(err) && page.List.Frame == nil {
		return page, err
	}
	if c.list.Empty != "" {
		if text, textErr := observe.Text(ctx, c.pass.page); textErr != nil || c.phrase(c.list.Empty).In(text) {
			return extract.Page{}, textErr
		} else if err == nil {
			return page, flow.Errorf(flow.CodeDrift, "the table has no rows, and the page does not say %s.", c.list.Empty.Quoted())
		}
	}
	// Cards that no longer fit their selector are looked for again only under a heading, which says that they are the same list.
	if c.list.Of == recipe.FromCards && extract.IsMissing(err) && (c.list.Selector == "" || c.list.Inferred && c.list.Title != "") {
		if err := c.findCards(ctx); err != nil {
			return page, err
		}
		return c.lookAt(ctx, nil)
	}
	return page, err
}

func (c *collector) lookAt(ctx context.Context, from *float64) (extract.Page, error) {
	reader := c.reader()
	want := reader.Want(c.e, c.fields)
	want.From = from
	lists, err := observe.Lists(ctx, c.pass.page, want)
	if err != nil {
		return extract.Page{}, selectorFault(err)
	}
	return reader.Pick(c.list, c.fields, lists)
}

// sampleSize is how many blocks of each kind are tried for the fields.
const sampleSize = 8

func (c *collector) findCards(ctx context.Context) error {
	reader := c.reader()
	want := reader.Want(c.e, c.fields)
	want.Text, want.Most = "", sampleSize
	kinds, err := observe.Lists(ctx, c.pass.page, want)
	if err != nil {
		return selectorFault(err)
	}
	selector, err := reader.FindCards(c.list, c.fields, kinds)
	if err == nil {
		c.list.Selector, c.list.Inferred = recipe.Literal(selector), true
	}
	return err
}

// fromFile reads the rows of the one download that the list names.
func (c *collector) fromFile() ([]extract.Row, error) {
	var names []string
	files := slices.DeleteFunc(slices.Clone(c.kept), func(f File) bool {
		if f.Kind == "download" {
			names = append(names, f.Name)
		}
		return f.Kind != "download" || c.list.Title != "" && !recipe.Joins(c.list.Title.Pattern(c.values), f.Name)
	})
	switch {
	case len(files) == 0:
		return nil, flow.Errorf(flow.CodeDrift, "no download has that name. The run has: %s.", recipe.QuoteAll(names))
	case len(files) > 1:
		return nil, flow.Errorf(flow.CodeAmbiguous, "the run has several such downloads: %s. Give `file:` the name of one.", recipe.QuoteAll(names))
	}
	return c.reader().FromFile(c.list, c.fields, files[0].Content)
}

// statedTotal reads the number of rows that the flow says the site states, or returns -1.
func (c *collector) statedTotal(ctx context.Context) (int, error) {
	if c.list.Total == nil {
		return -1, nil
	}
	// A page with no rows need not count them.
	total := *c.list.Total
	total.Optional = len(c.rows) == 0
	value, err := c.read(ctx, &total)
	if c.list.Total.Relation = total.Relation; value == nil || err != nil {
		return -1, within("its total: ", err)
	}
	return strconv.Atoi(string(value.(json.Number)))
}
