package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// choice is a model's pick.
type choice struct {
	Reason  string
	Action  string
	Control loose
	Value   loose
	Read    []struct{ Name, Question string }

	// move is what it comes to, unless it is one of the actions that take no step.
	move move
}

func (c choice) reason() string { return words.Clip(strings.Join(strings.Fields(c.Reason), " "), 400) }

func choiceSchema(actions []string) []byte {
	return objectOf("reason", aString, "action", oneOfWords(actions...), "control", anInteger, "value", aString,
		"read", arrayOf(string(objectOf("name", aString, "question", aString))))
}

// askForPick returns the model's first pick that is on offer.
func (s *scout) askForPick(ctx context.Context, p *pass, page *view) (choice, error) {
	prompt := flow.Prompt{Purpose: s.purpose, Instructions: instructions("step"), Schema: choiceSchema(stepActions), MaxTokens: 600}
	if s.signIn != nil {
		prompt.Instructions, prompt.Schema = instructions("login"), choiceSchema(loginActions)
	}
	shown, err := s.complete(&prompt, page, s.progress()+"\nWhat is your next action?")
	if err != nil {
		return choice{}, err
	}
	if s.in.Models.Pictures {
		prompt.Picture = p.snapshot(ctx, browser.Box{})
	}
	p.log.flush()
	c, err := consult(ctx, p, prompt, func(c *choice) error { return s.interpret(ctx, p, page, shown, c) })
	if err == nil {
		said := strings.TrimSpace(c.Action + " " + words.Clip(string(c.Value), 100))
		if len(c.move.steps) > 0 {
			said = c.move.steps[len(c.move.steps)-1].String()
		}
		p.log.emit(flow.Event{Type: flow.EventModel, Message: said, Why: c.reason()}, nil)
	}
	return c, err
}

// complete gives a prompt the task, as much of the page as fits, and then the question.
func (s *scout) complete(prompt *flow.Prompt, page *view, question string) (excerpt, error) {
	prompt.Task, prompt.Text = s.log.redactor.Text(s.brief()), unforged(s.log.redactor.Message(question))
	room, err := s.in.Models.roomIn(*prompt)
	if err != nil {
		return excerpt{}, err
	}
	wanted := recipe.Text(s.task + " " + s.plan).Expand(s.values)
	for _, param := range s.base.Params {
		wanted += " " + words.Clip(s.values[param.Name], 100)
	}
	shown := page.renderFor(room, wanted, page.linesLike(recipe.Text(s.sought).Expand(s.values)))
	prompt.Text = shown.text + "\n\n" + prompt.Text
	return shown, nil
}

// linesLike selects the lines from a number on, or those around some words.
func (v *view) linesLike(sought string) func(int) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(strings.ToLower(sought), "lines "), "-")
	near := map[int]bool{}
	if from, err := strconv.Atoi(strings.TrimSpace(first)); err == nil && from <= len(v.lines) {
		return func(i int) bool { return i+1 >= from }
	}
	found := v.mentioning(sought)
	for _, i := range found[:min(20, len(found))] {
		near[i-1], near[i], near[i+1], near[i+2] = true, true, true, true
	}
	return func(i int) bool { return near[i] }
}

// brief is the part of a prompt that stays the same throughout a try.
func (s *scout) brief() string {
	var b strings.Builder
	if s.signIn != nil {
		fmt.Fprintf(&b, "Task: sign in. You may type: %s.\nWhat is to be done afterwards, and not by you: %s\n", strings.Join(s.signIn.refs, ", "), s.task)
	} else {
		fmt.Fprintf(&b, "Task: %s\n", s.task)
		if s.base.Login != nil {
			b.WriteString("You are signed in already.\n")
		}
		if len(s.base.Extract) > 0 {
			b.WriteString("Finish on a page that shows all of this, and leave \"read\" empty:\n")
		}
		for _, e := range s.base.Extract {
			what := e.Describe(s.base.Origins[0])
			if form := e.Form(); e.Uncompiled() && len(form.Fields) > 0 {
				what = fmt.Sprintf("%s, as a %s", e.Ask, form)
			} else if e.Uncompiled() {
				what = string(e.Ask)
			}
			fmt.Fprintf(&b, "- %s\n", words.Clip(what, 300))
		}
	}
	for _, p := range s.base.Params {
		value := words.Clip(s.log.redactor.Text(s.values[p.Name]), 200)
		now := recipe.Quote(value)
		if p.Type == recipe.TypeList {
			now = recipe.QuoteAll(strings.Split(value, "\n")) + ". One select with it chooses them all"
		}
		fmt.Fprintf(&b, "Parameter {{%s}} (%s) is now %s. %s\n", p.Name, p.Type, now, words.Clip(p.Description, 200))
	}
	fmt.Fprintf(&b, "Today is %s.\n", s.values["today"])
	if s.plan != "" {
		fmt.Fprintf(&b, "Follow this plan as far as the site allows: %s\n", s.plan)
	}
	return b.String()
}

const (
	maxLessons   = 5
	maxStepsTold = 30
)

// progress says what the try has done.
func (s *scout) progress() string {
	var b strings.Builder
	steps := slices.Concat(s.base.Steps, s.steps())
	if len(steps) == 0 {
		b.WriteString("You have taken no step yet.\n")
	} else {
		b.WriteString("Steps so far:\n")
	}
	for i := max(0, len(steps)-maxStepsTold); i < len(steps); i++ {
		fmt.Fprintf(&b, "%d. %s\n", i+1, words.Clip(steps[i].String(), 160))
	}
	for _, lesson := range s.lessons[max(0, len(s.lessons)-maxLessons):] {
		if lesson != s.last {
			fmt.Fprintf(&b, "Earlier: %s\n", words.Clip(lesson, 240))
		}
	}
	if len(s.blocked) > 0 {
		fmt.Fprintf(&b, "The pages may lack data, since these requests were blocked: %s.\n", words.Clip(s.lines(s.blocked), 300))
	}
	if s.last != "" {
		fmt.Fprintf(&b, "Last action: %s\n", words.Clip(s.last, 700))
	}
	return b.String()
}
