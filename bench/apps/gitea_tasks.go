package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/flow"
)

func (g gitea) tasks() []task {
	return []task{
		{file: "gitea/issue-details.yaml", stored: g.issues, round: g.changeIssue},
		{file: "gitea/users.yaml", stored: g.issues, round: g.addUsers},
		{file: "gitea/find-user.yaml", stored: g.issues, round: g.findUser},
		{file: "gitea/open-issues.yaml", stored: g.issues, round: g.openIssues},
		{file: "gitea/milestones.yaml", stored: g.issues, round: g.milestones},
		{file: "gitea/create-issue.yaml", writes: true, stored: g.issues, round: newIssue},
		{file: "gitea/comment.yaml", writes: true, stored: g.issues, round: g.newComment},
		{file: "gitea/close-issue.yaml", writes: true, stored: g.issues, round: g.closeIssue},
		{file: "gitea/assign-issue.yaml", writes: true, stored: g.issues, round: g.assignIssue},
		{file: "gitea/download-file.yaml", stored: g.files, round: g.downloadFile},
		{file: "gitea/edit-file.yaml", writes: true, stored: g.files, round: g.editFile},
		{file: "gitea/publish-release.yaml", writes: true, watched: true, stored: g.releases, round: newRelease},
	}
}

func (g gitea) changeIssue(ctx context.Context, n int) (expectation, error) {
	number, assignee := 1+n%2, fmt.Sprint("helper", n)
	address := fmt.Sprint(repo, "/issues/", number)
	var now issue
	err := errors.Join(
		g.addUser(ctx, assignee),
		g.call(ctx, "PUT", repo+"/collaborators/"+assignee, fields{"permission": "write"}, nil),
		g.call(ctx, "PATCH", address, fields{"milestone": 2 + n%3, "assignees": []string{assignee}, "due_date": fmt.Sprintf("2027-0%d-1%dT12:00:00Z", 5+n%5, n%10)}, nil),
		g.call(ctx, "PUT", address+"/labels", fields{"labels": []int{2 + n%3}}, nil),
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

// addUsers grows the list past the five rows that a page shows.
func (g gitea) addUsers(ctx context.Context, n int) (expectation, error) {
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
	title := turn(n, "Invoice 1042 is overdue", `Größe "A" & <b>B</b> = 100%`, "Not paid: see * and {{this}}")
	body := turn(n, "One line.", "Two lines,\nwith a + and an &.", "")
	return expectation{params: flow.Params{"title": title, "body": body}, adds: []string{"open " + title + ": " + body}}, nil
}

func (g gitea) newComment(ctx context.Context, n int) (expectation, error) {
	created, err := g.addIssue(ctx, fields{"title": fmt.Sprint("Reminder ", n+1)})
	number, text := created.Number, turn(n, "Paid in full", "Zurückgestellt & geprüft", "Called them on 4 March")
	return expectation{params: flow.Params{"number": number, "text": text}, adds: []string{fmt.Sprint("comment on ", number, ": ", text)}}, err
}

// closeIssue puts the issue between two whose titles start and end with its own.
func (g gitea) closeIssue(ctx context.Context, n int) (expectation, error) {
	title := fmt.Sprint("Order ", 104+n)
	var err error
	for _, t := range []string{title + "2", title, "Re" + strings.ToLower(title)} {
		err = errors.Join(err, g.call(ctx, "POST", repo+"/issues", fields{"title": t}, nil))
	}
	return expectation{params: flow.Params{"title": title}, removes: []string{"open " + title + ": "}, adds: []string{"closed " + title + ": "}}, err
}

// assignIssue chooses a new collaborator, beside one whose name starts with theirs.
func (g gitea) assignIssue(ctx context.Context, n int) (expectation, error) {
	assignee := fmt.Sprint("clerk", n+1)
	var err error
	for _, name := range []string{assignee + "b", assignee} {
		err = errors.Join(err, g.addUser(ctx, name), g.call(ctx, "PUT", repo+"/collaborators/"+name, fields{"permission": "write"}, nil))
	}
	title, milestone := fmt.Sprint("Reconcile account ", 4400+n), turn(n, "Winter", "Spring", "Autumn")
	labels := turn(n, []string{"needs review", "priority-2"}, []string{"billing"}, []string{"priority-0", "audit", "billing"})
	return expectation{
		params: flow.Params{"title": title, "labels": labels, "milestone": milestone, "assignee": assignee},
		adds:   []string{"open " + title + ": " + sidebar(milestone, labels, []string{assignee})},
	}, err
}

// downloadFile gives the file other content on a new branch, and on one whose name starts with that one's.
func (g gitea) downloadFile(ctx context.Context, n int) (expectation, error) {
	branch, content := fmt.Sprint("audit-", n+1), fmt.Sprintf("currency,rate\nEUR,1.00\nCHF,0.9%d\nKč,25.%d\n", n, n)
	return expectation{params: flow.Params{"branch": branch}, download: exactly([]byte(content))}, errors.Join(
		g.commit(ctx, "rates.csv", content, branch),
		g.commit(ctx, "rates.csv", "currency,rate\nEUR,2.00\n", branch+"0"),
	)
}

// editFile first moves the branch on. Its texts are ones that an editor would indent and close by itself if they were typed key by key.
func (g gitea) editFile(ctx context.Context, n int) (expectation, error) {
	before, message := fmt.Sprintf("daily: %d\n", 110+n), fmt.Sprint("Set the limits for week ", n+1)
	content := turn(n, "daily: 250\n", "daily: 300\nvendors:\n  acme: 120\n  globex: [10, 20]\nnote: none\n", "# Größe\nnote: \"a & b = 100%\"\n")
	return expectation{
		params:  flow.Params{"content": content, "message": message},
		removes: []string{"limits.yaml: " + before},
		adds:    []string{"limits.yaml: " + content, "commit: " + message},
	}, g.commit(ctx, "limits.yaml", before, "")
}

func newRelease(_ context.Context, n int) (expectation, error) {
	tag, now := fmt.Sprint("v2.", n), time.Now().UTC()
	file := flow.Upload{Name: turn(n, "balances.csv", "Übersicht 2.txt", "journal.csv"), Content: fmt.Appendf(nil, "account,balance\n4400,%d.50\n", 120+n)}
	title := "Books for " + now.AddDate(0, 0, -now.Day()).Format("January 2006")
	return expectation{
		params: flow.Params{"tag": tag, "file": file},
		adds:   []string{"published " + tag + ": " + title, assetRecord(tag, file.Name, file.Content)},
	}, nil
}
