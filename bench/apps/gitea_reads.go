package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rote/rote/flow"
)

// findUser adds an account that sorts last, after one whose address ends with its own.
func (g gitea) findUser(ctx context.Context, n int) (expectation, error) {
	name := fmt.Sprint("zoe", n)
	var user struct{ ID int }
	err := errors.Join(g.addUser(ctx, "a"+name), g.addUser(ctx, "b"+name), g.addUser(ctx, name), g.call(ctx, "GET", "/users/"+name, nil, &user))
	all, listErr := list[struct{}](ctx, g, "/admin/users?")
	return expectation{params: flow.Params{"email": name + "@example.test"}, data: fields{"id": user.ID, "accounts": len(all)}}, errors.Join(err, listErr)
}

// openIssues grows the list past the 20 issues that a page shows.
func (g gitea) openIssues(ctx context.Context, n int) (expectation, error) {
	var err error
	for i := range 24 {
		body := fields{"title": fmt.Sprintf("Query %d-%d about #7 & Größe", n, i), "closed": i%8 == 0}
		if i%3 == 0 {
			body["labels"] = []int{8}
		}
		err = errors.Join(err, g.call(ctx, "POST", helpdesk+"/issues", body, nil))
	}
	issues, listErr := list[issue](ctx, g, helpdesk+"/issues?state=all&")
	slices.SortFunc(issues, func(a, b issue) int { return b.Number - a.Number })
	var rows []fields
	for _, i := range issues {
		if i.State == "open" {
			rows = append(rows, fields{"number": i.Number, "title": i.Title})
		}
	}
	return expectation{data: fields{"closed": len(issues) - len(rows), "issues": rows}}, errors.Join(err, listErr)
}

func (g gitea) milestones(ctx context.Context, n int) (expectation, error) {
	var err error
	for i := range 3 {
		_, addErr := g.addIssue(ctx, fields{"title": fmt.Sprintf("Task %d-%d", n, i), "milestone": 1 + (n+i/2)%4, "closed": i == 0})
		err = errors.Join(err, addErr)
	}
	type milestone struct {
		Title  string
		Open   int `json:"open_issues"`
		Closed int `json:"closed_issues"`
	}
	all, listErr := list[milestone](ctx, g, repo+"/milestones?")
	slices.SortFunc(all, func(a, b milestone) int { return cmp.Compare(b.Title, a.Title) }) // as the page sorts by name
	var rows []fields
	for _, m := range all {
		rows = append(rows, fields{"name": m.Title, "done": 100 * m.Closed / max(1, m.Open+m.Closed), "open": m.Open, "closed": m.Closed})
	}
	return expectation{data: fields{"milestones": rows}}, errors.Join(err, listErr)
}
