package engine

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// To read today's answer is not yet to mean the question: the row that is the latest today will still be there tomorrow.

var (
	anyWord    = regexp.MustCompile(`[\pL\pN]+`)
	emptyWord  = regexp.MustCompile(`^(the|a|an|of|for|and|or|in|on|at|to|by|is|are|s|with|what|how|many|much|all|our|my)$`)
	ranking    = regexp.MustCompile(`\b(first|last|latest|newest|oldest|earliest|recent|next|top|bottom|largest|biggest|smallest|highest|lowest|most|least|fewest|best|worst|cheapest|longest|shortest|max|maximum|min|minimum)\b`)
	sumKey     = regexp.MustCompile(`^((grand |sub)?totals?|sum|summe|gesamt)$`)
	calendar   = regexp.MustCompile(`\d+|\b((mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun|january|february|march|april|june|july|august|september|october|november|december)\b`)
	fixedCount = regexp.MustCompile(`\b(last|past|next|top|line|level|tier) \d+\b|\b[\d-]+\+? ?(%|[hd]\b|(minute|hour|day|week|month)s?\b)|\b([a-eg-pr-vx-z]|ipv|co|utf-?)\d\b`)
)

// said is what the flow says of a quarry, with or without the values of its references.
func (q *inquiry) said(t quarry, expanded bool) string {
	text := q.literalQuestion()
	if expanded {
		text = q.question.Ask.Expand(q.values)
	}
	return words.Fold(text + " " + strings.NewReplacer("_", " ", ".", " ").Replace(q.question.Name+" "+t.path))
}

// mentioned counts the words of a text, and those of them that said has, give or take an ending.
func mentioned(text, said string) (some, all int) {
	spoken := anyWord.FindAllString(said, -1)
	for _, word := range anyWord.FindAllString(words.Fold(text), -1) {
		alike := func(other string) bool {
			short, long := min(len(word), len(other)), max(len(word), len(other))
			return short >= 4 && long-short <= 3 && word[:short-1] == other[:short-1] && !strings.ContainsAny(word, "0123456789") || word+"s" == other || other+"s" == word
		}
		if emptyWord.MatchString(word) && word != words.Fold(text) {
			continue
		} else if all++; words.IndexKey(said, word) >= 0 || slices.Contains(spoken, word) || slices.ContainsFunc(spoken, alike) {
			some++
		}
	}
	return some, all
}

func (q *inquiry) mentionsSome(text string, t quarry) bool {
	some, _ := mentioned(text, q.said(t, true))
	return some > 0
}

// related reports whether an extractor finds its place by some word of the question.
func (q *inquiry) related(e *recipe.Extractor, t quarry) bool {
	return slices.ContainsFunc(placeTexts(e), func(at placeText) bool { return q.mentionsSome(at.text.Expand(q.values), t) })
}

// coincidence says why an extractor that reads the answer may do so only today, or returns "".
func (q *inquiry) coincidence(e *recipe.Extractor, t quarry, page extract.Page) string {
	said := q.said(t, false)
	for _, at := range placeTexts(e) {
		fixed := words.Fold(at.text.ExpandWith(q.values, func(string, string) string { return " " }))
		unsaid := func(part string) bool { return words.IndexKey(fixed, part) >= 0 && words.IndexKey(said, part) < 0 }
		switch {
		case q.redactor.Message(string(*at.text)) != string(*at.text) || strings.Contains(string(*at.text), "{{"+recipe.SecretPrefix):
			return "Only a secret stands by the answer."
		case slices.ContainsFunc(calendar.FindAllString(fixedCount.ReplaceAllString(fixed, " "), -1), func(part string) bool { return !slices.Contains(calendar.FindAllString(said, -1), part) }):
			return fmt.Sprintf("It is found by %s, which has a figure or a date that the question does not, and that may be another tomorrow.", q.quote(string(*at.text)))
		case !t.isList() && e.List == nil && slices.ContainsFunc(t.Rows[0], func(value copied) bool { return unsaid(words.Fold(string(value))) }):
			return fmt.Sprintf("It is found by %s, which has a value of today's answer in it.", q.quote(string(*at.text)))
		}
	}
	ranks := ranking.MatchString(said)
	switch {
	case e.List != nil && len(e.List.Keys) > 0:
		key := e.List.Keys[0].Value
		unasked := func(name string) bool {
			return !slices.Contains(q.question.Ask.Refs(), name) && !recipe.IsBuiltInDate(name)
		}
		if len(key.Refs()) == 0 && !namesRow(said, key.Expand(nil), page, ranks) || ranks && slices.ContainsFunc(key.Refs(), unasked) {
			return fmt.Sprintf("Its row is found by %s, which the question does not name, so on another day it may mean another row.", q.quote(string(key)))
		}
	case ranks && !t.isList() && !q.related(e, t):
		return "The question picks by rank or order, and the answer is found by words that it does not have, so on another day it may mean another place."
	}
	if t.path == "" {
		return q.ignoredParam(e)
	}
	return ""
}

// namesRow reports whether a question has all words of a row's key, or if it does not rank rows, more of them than of any other row's.
func namesRow(said, key string, page extract.Page, ranks bool) bool {
	some, all := mentioned(key, said)
	if some == all && all > 0 || sumKey.MatchString(words.Label(key)) {
		return true
	}
	return some > 0 && !ranks && !slices.ContainsFunc(page.Rows, func(row extract.Row) bool {
		other := row.Cells[len(row.Cells)-1].Text
		n, _ := mentioned(other, said)
		return n >= some && words.Fold(other) != words.Fold(key)
	})
}

// unappliedFilter objects to a list whose first rows all have a value that the question names, such as Unpaid, unless the page is limited to those.
func (q *inquiry) unappliedFilter(ctx context.Context, e *recipe.Extractor, t quarry, page extract.Page) (string, error) {
	rows := page.Rows
	if e.List.Of == recipe.FromTable {
		tables, err := observe.Lists(ctx, q.page, extract.AllTables)
		if err != nil {
			return "", err
		}
		rows = extract.EveryCell(tables, page.List)
	}
	if len(rows) == 0 {
		return "", nil
	}
	for j, first := range rows[0].Cells {
		value := words.Fold(first.Text)
		other := slices.IndexFunc(rows, func(row extract.Row) bool { return j >= len(row.Cells) || words.Fold(row.Cells[j].Text) != value })
		if len(value) < 3 || other >= 0 && other < len(t.rows) || words.IndexKey(words.Fold(q.question.Ask.Expand(q.values)), value) < 0 {
			continue
		} else if other >= 0 || !strings.Contains(q.limits(page.List), value) {
			return fmt.Sprintf("The question asks for the rows that have %s, and nothing limits the list to those. A step could filter it first.", q.quote(first.Text)), nil
		}
	}
	return "", nil
}

// limits returns the texts that could say what a list is limited to: its headings, the address, the steps, and what is chosen on the page.
func (q *inquiry) limits(l observe.List) string {
	all := append([]string{q.activity.URL, q.activity.Title, q.recipe.URL.Expand(q.values)}, l.Sections...)
	for _, step := range q.recipe.Steps {
		all = append(all, recipe.Text(step.String()).Expand(q.values))
	}
	for _, c := range q.seen.controls {
		if c.Checked || c.Current {
			all = append(all, c.Name())
		} else if takesValue(c.Role) {
			all = append(all, c.Shown)
		}
	}
	for _, line := range q.seen.lines {
		if strings.HasPrefix(line.text, "# ") {
			all = append(all, line.text)
		}
	}
	return words.Fold(strings.Join(all, "\n"))
}
