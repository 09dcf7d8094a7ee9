package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// repeatsAcross reports whether the latest page begins with a row of the page before, in a list whose rows otherwise all differ. A record was then added meanwhile.
func (c *collector) repeatsAcross(before int) bool {
	if c.start == 0 || c.start == len(c.rows) {
		return false
	}
	wholes := map[uint64]bool{}
	for _, row := range c.rows[before:c.start] {
		wholes[row.Whole] = true
	}
	return len(wholes) == c.start-before && wholes[c.rows[c.start].Whole]
}

// lostBatch returns the failure of a request for some rows, which the page has passed over to ask for others at the same address.
func (c *collector) lostBatch() error {
	fetched := c.pass.page.Fetched()
	for i, x := range fetched {
		if !x.Broken && (x.Status < http.StatusBadRequest || x.Status == http.StatusNotFound) || !c.ours(x.URL) || c.blocked(x) || x.Started.Before(c.lastStepInput) {
			continue
		}
		again := func(later browser.Exchange) bool { return later.URL.Path == x.URL.Path && later.Status/100 == 2 }
		same := func(later browser.Exchange) bool {
			return again(later) && lastingQuery(later.URL) == lastingQuery(x.URL)
		}
		if slices.ContainsFunc(fetched[i+1:], again) && !slices.ContainsFunc(fetched[i+1:], same) {
			return within("some rows may be missing: ", c.answered(x))
		}
	}
	return nil
}

var cacheBuster = regexp.MustCompile(`^(\d{10,13}|0\.\d{8,})$`)

func lastingQuery(u *url.URL) string {
	query := u.Query()
	maps.DeleteFunc(query, func(_ string, values []string) bool { return cacheBuster.MatchString(values[0]) })
	return query.Encode()
}

// signOfMore says what on the page speaks of rows beyond the n that have been read, or returns "".
func (c *collector) signOfMore(ctx context.Context, n int) (string, error) {
	l := c.page.List
	switch member := c.reader().Continuation(c.e, c.answer, n); {
	case member != "":
		return "the answer has " + recipe.Quote(member), nil
	case c.list.Of == recipe.FromJSON && n > 0 && c.list.Next+c.list.More == "":
		pager, err := observe.AnyPager(ctx, c.pass.page)
		if pager == "" {
			return "", err
		}
		return "the page has " + c.quote(pager), nil
	case l.Frame == nil:
		return "", nil
	case n+len(c.page.Sums)+len(l.Notes) < l.Declared:
		return fmt.Sprintf("the list says that it has %d rows, and %d were read", l.Declared, n), nil
	}
	if total, err := l.StatedTotal(ctx, n); err != nil || total > n {
		return fmt.Sprintf("the page speaks of %d rows, and %d were read", total, n), err
	}
	pager, err := l.Pager(ctx, max(1, c.pages))
	if pager == "" || n == 0 {
		return "", err
	}
	return "the list has " + c.quote(pager), err
}

// checkWhole fails unless the rows are all that there are. Total is what the site states, or -1.
func (c *collector) checkWhole(ctx context.Context, total int, repeated bool) error {
	switch n := len(c.rows); {
	case total == n:
		return nil
	case total > n && n == c.list.Limit:
		c.cut = append(c.cut, c.e.Name)
		return nil
	case total >= 0 || repeated:
		failure := flow.Errorf(flow.CodeIncomplete, "the site says that there are %d rows, and %d were read.", total, n)
		if total < 0 {
			failure.Message = "a page began with a row of the page before, so the list moved while it was read. If such rows can be alike, give its `total:`."
		}
		failure.Retryable = c.start > 0 && !c.recipe.HasWrites()
		return failure
	case c.list.OnePage, len(c.list.Keys) > 0 && slices.ContainsFunc(c.rows, c.keyed):
		return nil
	}
	sign, err := c.signOfMore(ctx, len(c.rows))
	switch turner := cmp.Or(c.list.Next, c.list.More); {
	case err != nil || sign == "":
		return err
	case c.list.Limit > 0 && len(c.rows) == c.list.Limit:
		c.cut = append(c.cut, c.e.Name)
		return nil
	case turner != "" && turner != recipe.NumberedPager:
		return flow.Errorf(flow.CodeIncomplete, "%s leads no further, but %s.", turner.Quoted(), sign)
	}
	return flow.Errorf(flow.CodeIncomplete, "%s, so there may be more rows. Name its control with `next:` or `more:`; or write `next: false` to read only this page.", sign)
}
