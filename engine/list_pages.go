package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/act"
	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// maxPages bounds the pages of a list, and the clicks for more.
const maxPages = 500

// collect gathers the whole list, or as much as its limit allows.
func (c *collector) collect(ctx context.Context) (err error) {
	turner, total := c.list.Next, -1
	if c.list.Of == recipe.FromJSON {
		turner = cmp.Or(turner, c.list.More) // each answer has only its own rows
	}
	seen, repeated := map[string]bool{}, false
	for since, more := (time.Time{}), true; more && !c.full(); {
		before := c.start
		if err := c.readPage(ctx, since, seen); err != nil {
			return err
		}
		if err := cmp.Or(c.checkUnturned(len(seen) > 1), c.lostBatch()); err != nil {
			return err
		}
		c.pages = len(seen)
		repeated = repeated || c.repeatsAcross(before)
		if len(seen) == 1 && c.list.Next != "" {
			if total, err = c.statedTotal(ctx); err != nil {
				return err
			} else if total < 0 && c.page.List.Frame != nil {
				total, err = c.page.List.StatedTotal(ctx, len(c.rows))
				total = cmp.Or(total, -1)
			}
		}
		if err = cmp.Or(err, c.checkSize(len(seen))); err == nil {
			err = c.clickDetails(ctx)
		}
		if since, more = time.Now(), false; err == nil && turner != "" && !c.full() {
			more, err = c.turn(ctx, turner)
		}
		if err != nil {
			return err
		}
	}
	if c.full() {
		c.rows, c.cut = c.rows[:c.list.Limit], append(c.cut, c.e.Name)
		return nil
	}
	if c.list.Next == "" {
		if total, err = c.statedTotal(ctx); err != nil {
			return err
		}
	}
	return c.checkWhole(ctx, total, repeated)
}

// full reports whether there are more rows than the list's own limit.
func (c *collector) full() bool { return c.list.Limit > 0 && len(c.rows) > c.list.Limit }

func (c *collector) checkSize(pages int) error {
	if pages > maxPages || len(c.rows) > flowfile.MaxRows && !c.full() {
		return flow.Errorf(flow.CodeIncomplete, "the list has more than %d pages or %d rows. Narrow it with a filter, or give it a `limit:`.", maxPages, flowfile.MaxRows)
	}
	return nil
}

func fingerprint(rows []extract.Row) string {
	var all []byte
	for _, row := range rows {
		all = fmt.Appendf(all, "%x ", row.Whole)
	}
	return string(all)
}

// readPage adds all rows of the page on show, which must not have been seen. Since is when it was turned to.
func (c *collector) readPage(ctx context.Context, since time.Time, seen map[string]bool) (err error) {
	if c.list.Of == recipe.FromFile {
		c.rows, err = c.fromFile()
		return err
	}
	var page extract.Page
	rows, err := readSteady(ctx, c.pass, func(ctx context.Context) (_ []extract.Row, err error) {
		if c.list.Of == recipe.FromJSON {
			var found extract.Cell
			found, c.answer, err = c.fromResponse(ctx, c.e, c.fields, since)
			page.Rows = found.Rows
		} else {
			page, err = c.look(ctx, nil)
		}
		if err == nil && seen[fingerprint(page.Rows)] {
			err = errNoNewRows(cmp.Or(c.list.Next, c.list.More))
		}
		return page.Rows, err
	})
	if err = cmp.Or(err, c.missingData(len(rows) == 0)); err != nil {
		return err
	}
	if n := len(c.rows); n > 0 && len(rows) > n && slices.EqualFunc(c.rows, rows[:n], extract.Row.Same) {
		return flow.Errorf(flow.CodeIncomplete, "%s adds to the rows and does not turn the page. Use `more:`.", turnerName(cmp.Or(c.list.Next, c.list.More)))
	}
	c.page, c.start, c.rows, seen[fingerprint(rows)] = page, len(c.rows), append(c.rows, rows...), true
	if page.List.Frame == nil {
		return nil
	}
	return c.unfold(ctx)
}

func errNoNewRows(control recipe.Text) error {
	return flow.Errorf(flow.CodeIncomplete, "%s can still be clicked, but brings no new rows.", turnerName(control))
}

func turnerName(control recipe.Text) string {
	if control == recipe.NumberedPager {
		return "the pager"
	}
	return control.Quoted()
}

// pagerName matches what the control for a list's second page is usually called.
var pagerName = regexp.MustCompile(`^(2|page 2|next( page)?|older|(load|show|view) more|[›»>→])$`)

func isPager(c observe.Control) bool {
	return pagerName.MatchString(words.Label(c.Name())) && (c.Name() != "2" || strings.Contains(c.Link, "page"))
}

// turn clicks the list's control of that name, and reports false if it has none that is enabled.
func (c *collector) turn(ctx context.Context, name recipe.Text) (turned bool, err error) {
	ctx, cancel := c.stepTime(ctx)
	defer cancel()
	defer c.policy.End()
	at := &place{phase: flow.PhaseExtract, step: &recipe.Step{Verb: recipe.Click, Target: &recipe.Target{Name: name}}, unseen: true}
	err = c.await(ctx, func() error {
		control, found, err := c.turner(ctx, name)
		if err != nil || !found {
			return err
		}
		if c.live != nil {
			if err := c.live.guardPress(ctx, at, &control); err != nil {
				return err
			}
		}
		err = c.operate(ctx, at, control)
		if refusal, ok := errors.AsType[*act.Refusal](err); ok && refusal.Kind == act.Disabled {
			return nil
		} else if ok {
			if refusal.Kind == act.Covered {
				if err := c.clearWay(ctx, refusal.Frame); err != nil {
					return err
				}
			}
			return notYet{error: flow.Errorf(flow.CodeIncomplete, "the %s cannot be used: %s.", match.Describe(control), refusal)}
		}
		turned = true
		return err
	})
	if err == nil && turned {
		err = c.ready(ctx, stepQuiet)
	}
	return turned, err
}

// numberedNext names the control that leads on, if the list has one for the next page's number too. A lone "Next" may lead to another day or record.
func (c *collector) numberedNext(ctx context.Context) (recipe.Text, error) {
	if c.page.List.Frame == nil {
		return "", nil
	}
	controls, err := observe.Controls(ctx, c.pass.page, "")
	if err == nil {
		controls, err = c.page.List.Near(ctx, controls)
	}
	number := strconv.Itoa(c.pages + 1)
	for _, form := range nextNames {
		for _, next := range controls {
			numbered := func(other observe.Control) bool {
				return strings.TrimPrefix(words.Label(other.Name()), "page ") == number && other.Link == next.Link && other.Group == next.Group
			}
			if err == nil && form.MatchString(words.Label(next.Name())) && slices.ContainsFunc(controls, numbered) {
				return recipe.Literal(next.Name()), nil
			}
		}
	}
	return "", err
}

func (c *collector) turner(ctx context.Context, name recipe.Text) (_ observe.Control, found bool, err error) {
	if name == recipe.NumberedPager {
		if name, err = c.numberedNext(ctx); name == "" {
			return observe.Control{}, false, err
		}
	}
	q := match.Query{Verb: recipe.Click, Name: name.Expand(c.values), Redactor: c.redactor}
	css, bySelector := strings.CutPrefix(string(name), "css=")
	if !bySelector {
		css = ""
	} else {
		q.Name = ""
	}
	controls, err := c.selected(ctx, recipe.Text(css))
	named := match.Named(q, controls)
	if err == nil && len(named) > 1 && c.page.List.Frame != nil {
		// A list may have a pager both over and under it.
		named, err = c.page.List.Near(ctx, named)
		named = named[max(0, len(named)-1):]
	}
	if err != nil || len(named) == 0 {
		return observe.Control{}, false, err
	}
	choice, err := match.Find(q, named)
	return choice.Control, err == nil, err
}
