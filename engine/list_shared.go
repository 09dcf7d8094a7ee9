package engine

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// A list's pages can be turned only once. So extractors that read the same one, such as its rows and its count, go through it together.

func turnsPages(e *recipe.Extractor) bool {
	return e.List != nil && (e.List.Next != "" || e.List.More != "" && e.List.Of == recipe.FromJSON)
}

func readTogether(a, b *recipe.Extractor) bool {
	source := func(e *recipe.Extractor) []any {
		l := e.List
		return []any{l.Of, l.Title, l.Next, l.More, l.Limit, l.Selector, e.Response, e.Path}
	}
	clicks := func(e *recipe.Extractor) bool { return e.List.Detail != nil && e.List.Detail.Link == nil }
	return turnsPages(a) && turnsPages(b) && !clicks(a) && !clicks(b) && reflect.DeepEqual(source(a), source(b)) &&
		// Any list may have `next: true`, so that alone does not make two tables one.
		(a.List.Next != recipe.NumberedPager || hasColumnsOf(a, b) || hasColumnsOf(b, a) || keyedAlike(a.List, b.List))
}

func keyedAlike(a, b *recipe.List) bool {
	return len(a.Keys) > 0 && len(b.Keys) > 0 && a.Keys[0].Field.Header == b.Keys[0].Field.Header && a.Keys[0].Value == b.Keys[0].Value
}

// hasColumnsOf reports whether a reads every column that b does.
func hasColumnsOf(a, b *recipe.Extractor) bool {
	return !slices.ContainsFunc(b.Parts(), func(f *recipe.Extractor) bool {
		return !slices.ContainsFunc(a.Parts(), func(g *recipe.Extractor) bool { return g.Header == f.Header })
	})
}

// gather returns a collector that has all of an extractor's rows.
func (p *pass) gather(ctx context.Context, e *recipe.Extractor) (*collector, error) {
	if c := p.gathered[e]; c != nil {
		return c, nil
	}
	members := []*collector{p.newCollector(e)}
	for i := range p.recipe.Extract {
		if other := &p.recipe.Extract[i]; other != e && readTogether(e, other) {
			members = append(members, p.newCollector(other))
		}
	}
	if len(members) == 1 {
		return members[0], members[0].collect(ctx)
	}
	joint := *e
	joint.Fields, joint.List = nil, new(*e.List)
	joint.List.Keys, joint.List.Detail = nil, nil
	for _, m := range members {
		joint.Fields = append(joint.Fields, m.fields...)
		joint.List.Total, joint.List.Empty = cmp.Or(joint.List.Total, m.list.Total), cmp.Or(joint.List.Empty, m.list.Empty)
	}
	all, cuts := p.newCollector(&joint), len(p.cut)
	if err := all.collect(ctx); err != nil {
		return nil, err
	}
	from := 0
	for _, m := range members {
		part := func(rows []extract.Row) []extract.Row {
			rows = slices.Clone(rows)
			for i := range rows {
				rows[i].Cells = rows[i].Cells[from : from+len(m.fields)]
			}
			return rows
		}
		m.rows, m.page.Sums, m.page.List.Headers, m.base = part(all.rows), part(all.page.Sums), all.page.List.Headers, all.base
		m.e.Fresh, m.list.Selector, m.list.Inferred = joint.Fresh, joint.List.Selector, joint.List.Inferred
		if from += len(m.fields); len(p.cut) > cuts && m.e != e {
			p.cut = append(p.cut, m.e.Name)
		}
		p.gathered[m.e] = m
	}
	return members[0], nil
}

// checkUnturned fails if the list on show is one that another extractor has left on a later page.
func (c *collector) checkUnturned(turning bool) error {
	l := c.page.List
	identity := fmt.Sprint(l.Headers, l.Selector, l.Sections[:min(1, len(l.Sections))], c.e.Response, c.e.Path)
	if other := c.turned[identity]; other != "" && other != c.e.Name {
		return flow.Errorf(flow.CodeInvalidFlow, "%s has turned this list's pages, so it is no longer on its first. Give both the same heading, `next` and `limit`, or read them in two flows.", other)
	} else if turning {
		c.turned[identity] = c.e.Name
	}
	return nil
}
