package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// list returns every page of a list. The path ends in ? or &.
func list[T any](ctx context.Context, g gitea, path string) ([]T, error) {
	const limit = 50
	var all []T
	for page := 1; ; page++ {
		var items []T
		err := g.call(ctx, "GET", fmt.Sprint(path, "limit=", limit, "&page=", page), nil, &items)
		if all = append(all, items...); err != nil || len(items) < limit {
			return all, err
		}
	}
}

// issues lists the repository's issues, with their states and sidebars, and its comments.
func (g gitea) issues(ctx context.Context) ([]string, error) {
	issues, issuesErr := list[issue](ctx, g, repo+"/issues?state=all&")
	var records []string
	for _, i := range issues {
		var labels, assignees []string
		for _, label := range i.Labels {
			labels = append(labels, label.Name)
		}
		for _, assignee := range i.Assignees {
			assignees = append(assignees, assignee.Login)
		}
		records = append(records, i.State+" "+i.Title+": "+strings.ReplaceAll(i.Body, "\r\n", "\n")+sidebar(i.Milestone.Title, labels, assignees))
	}
	comments, commentsErr := list[struct {
		Body  string
		Issue string `json:"issue_url"`
	}](ctx, g, repo+"/issues/comments?")
	for _, c := range comments {
		records = append(records, "comment on "+path.Base(c.Issue)+": "+c.Body)
	}
	slices.Sort(records)
	return records, errors.Join(issuesErr, commentsErr)
}

// sidebar is empty for an issue that has none of these.
func sidebar(milestone string, labels, assignees []string) string {
	if milestone == "" && len(labels)+len(assignees) == 0 {
		return ""
	}
	return fmt.Sprintf("(milestone %s, labels %v, assignees %v)", milestone, slices.Sorted(slices.Values(labels)), slices.Sorted(slices.Values(assignees)))
}

// files lists the main branch's files and commits.
func (g gitea) files(ctx context.Context) ([]string, error) {
	var entries []struct{ Name string }
	err := g.call(ctx, "GET", repo+"/contents", nil, &entries)
	var records []string
	for _, entry := range entries {
		var file repoFile
		err = errors.Join(err, g.call(ctx, "GET", repo+"/contents/"+entry.Name, nil, &file))
		records = append(records, entry.Name+": "+string(file.Content))
	}
	commits, commitsErr := list[struct{ Commit struct{ Message string } }](ctx, g, repo+"/commits?stat=false&files=false&verification=false&")
	for _, c := range commits {
		records = append(records, "commit: "+strings.TrimSpace(c.Commit.Message))
	}
	slices.Sort(records)
	return records, errors.Join(err, commitsErr)
}

// releases lists the releases, and the content of their files.
func (g gitea) releases(ctx context.Context) ([]string, error) {
	releases, err := list[struct {
		Tag               string `json:"tag_name"`
		Name              string
		Draft, Prerelease bool
		Assets            []struct{ Name, UUID string }
	}](ctx, g, repo+"/releases?")
	var records []string
	for _, r := range releases {
		state := "published "
		if r.Draft || r.Prerelease {
			state = "provisional "
		}
		records = append(records, state+r.Tag+": "+r.Name)
		for _, asset := range r.Assets {
			content, assetErr := g.send(ctx, "GET", "/attachments/"+asset.UUID, "", nil)
			records, err = append(records, assetRecord(r.Tag, asset.Name, content)), errors.Join(err, assetErr)
		}
	}
	slices.Sort(records)
	return records, err
}

func assetRecord(tag, name string, content []byte) string {
	return fmt.Sprintf("file %s of %s: %s", name, tag, content)
}
