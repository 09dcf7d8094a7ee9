package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rote/rote/client"
	"github.com/rote/rote/flow"
)

const repo = "/repos/acme/ledger"

// tasks seeds Gitea with a private repository, so that no flow works signed out.
func (g *gitea) tasks(ctx context.Context, rote *client.Client) ([]task, error) {
	var err error
	for name, value := range map[string]string{"gitea_user": giteaUser, "gitea_password": giteaPassword} {
		_, setErr := rote.SetSecret(ctx, name, client.Secret{Value: value, Origins: []string{g.url}})
		err = errors.Join(err, setErr)
	}
	post := func(path string, body fields) { err = errors.Join(err, g.call(ctx, "POST", path, body, nil)) }
	post("/orgs", fields{"username": "acme"})
	post("/orgs/acme/repos", fields{"name": "ledger", "private": true})
	for i, season := range []string{"Spring", "Summer", "Autumn", "Winter"} {
		post(repo+"/milestones", fields{"title": season})
		post(repo+"/labels", fields{"name": fmt.Sprint("priority-", i), "color": "#336699"})
	}
	for _, title := range []string{"First", "Second"} {
		post(repo+"/issues", fields{"title": title, "milestone": 1, "labels": []int{1}, "assignees": []string{giteaUser}, "due_date": "2027-03-04T12:00:00Z"})
	}
	var tasks []task
	for _, t := range []task{
		{file: "gitea/issue-details.yaml", round: g.changeIssue},
		{file: "gitea/users.yaml", round: g.addUsers},
		{file: "gitea/create-issue.yaml", round: newIssue},
		{file: "gitea/comment.yaml", round: newComment},
		{file: "gitea/close-issue.yaml", round: g.closeIssue},
	} {
		tasks = append(tasks, g.own(t))
	}
	return tasks, err
}

func (g *gitea) own(t task) task {
	t.placeholder, t.url, t.stored = "http://gitea.example", g.url, g.records
	return t
}

type issue struct {
	Number             int
	Title, Body, State string
	Milestone          struct{ Title string }
	Labels             []struct{ Name string }
	Assignees          []struct{ Login string }
	DueDate            string `json:"due_date"`
}

// records lists the repository's issues, with their states, and its comments.
func (g *gitea) records(ctx context.Context) ([]string, error) {
	var records []string
	for page, more := 1, true; more; page++ {
		var issues []issue
		if err := g.call(ctx, "GET", fmt.Sprint(repo, "/issues?state=all&limit=50&page=", page), nil, &issues); err != nil {
			return nil, err
		}
		for _, i := range issues {
			records = append(records, i.State+" "+i.Title+": "+strings.ReplaceAll(i.Body, "\r\n", "\n"))
		}
		more = len(issues) > 0
	}
	var comments []struct {
		Body  string
		Issue string `json:"issue_url"`
	}
	err := g.call(ctx, "GET", repo+"/issues/comments?limit=50", nil, &comments)
	for _, c := range comments {
		records = append(records, "comment on "+path.Base(c.Issue)+": "+c.Body)
	}
	slices.Sort(records)
	return records, err
}

func (g *gitea) changeIssue(ctx context.Context, n int) (expectation, error) {
	number, assignee := 1+n%2, fmt.Sprint("helper", n)
	address := fmt.Sprint(repo, "/issues/", number)
	var now issue
	err := errors.Join(
		g.addUser(ctx, assignee),
		g.call(ctx, "PUT", repo+"/collaborators/"+assignee, fields{"permission": "write"}, nil),
		g.call(ctx, "PATCH", address, fields{"milestone": n + 2, "assignees": []string{assignee}, "due_date": fmt.Sprintf("2027-0%d-1%dT12:00:00Z", n+5, n)}, nil),
		g.call(ctx, "PUT", address+"/labels", fields{"labels": []int{n + 2}}, nil),
		g.call(ctx, "GET", address, nil, &now),
	)
	if err != nil {
		return expectation{}, err
	}
	return expectation{
		params: flow.Params{"number": number},
		data:   fields{"milestone": now.Milestone.Title, "labels": now.Labels[0].Name, "assignees": now.Assignees[0].Login, "due": now.DueDate[:10]},
	}, nil
}

func (g *gitea) addUser(ctx context.Context, name string) error {
	return g.call(ctx, "POST", "/admin/users", fields{"username": name, "email": name + "@example.test", "password": "another-pass-1"}, nil)
}

// addUsers grows the list past the five rows that a page shows.
func (g *gitea) addUsers(ctx context.Context, n int) (expectation, error) {
	var err error
	for i := range 3 {
		err = errors.Join(err, g.addUser(ctx, fmt.Sprintf("account%d%d", n, i)))
	}
	type user struct {
		ID           int
		Login, Email string
		IsAdmin      bool `json:"is_admin"`
	}
	var users []user
	err = errors.Join(err, g.call(ctx, "GET", "/admin/users?limit=50", nil, &users))
	slices.SortFunc(users, func(a, b user) int { return cmp.Compare(a.Login, b.Login) })
	var rows []fields
	for _, u := range users {
		if u.IsAdmin {
			u.Login += " Admin" // the cell shows this badge after the name
		}
		rows = append(rows, fields{"id": u.ID, "name": u.Login, "email": u.Email})
	}
	return expectation{data: fields{"users": rows}}, err
}

func newIssue(_ context.Context, n int) (expectation, error) {
	title := []string{"Invoice 1042 is overdue", `Größe "A" & <b>B</b> = 100%`, "Not paid: see * and {{this}}"}[n]
	body := []string{"One line.", "Two lines,\nwith a + and an &.", ""}[n]
	return expectation{params: flow.Params{"title": title, "body": body}, adds: []string{"open " + title + ": " + body}}, nil
}

func newComment(_ context.Context, n int) (expectation, error) {
	number, text := 2+n, []string{"Paid in full", "Zurückgestellt & geprüft", "Called them on 4 March"}[n]
	return expectation{params: flow.Params{"number": number, "text": text}, adds: []string{fmt.Sprint("comment on ", number, ": ", text)}}, nil
}

// closeIssue puts the issue between two whose titles start and end with its own.
func (g *gitea) closeIssue(ctx context.Context, n int) (expectation, error) {
	title := fmt.Sprint("Order ", 104+n)
	var err error
	for _, t := range []string{title + "2", title, "Re" + strings.ToLower(title)} {
		err = errors.Join(err, g.call(ctx, "POST", repo+"/issues", fields{"title": t}, nil))
	}
	return expectation{params: flow.Params{"title": title}, removes: []string{"open " + title + ": "}, adds: []string{"closed " + title + ": "}}, err
}
