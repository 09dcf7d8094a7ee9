package engine

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// withoutValues replaces the run's values in a text.
func (p *pass) withoutValues(text, with string) string {
	for _, v := range p.recipe.Variables() {
		if value := p.values[v.Name]; len(value) > 2 {
			text = strings.ReplaceAll(text, value, with)
		}
	}
	return text
}

var (
	figure    = regexp.MustCompile(`\S*\d\S*[\pL\pN]|\S*\d`)
	wildcards = regexp.MustCompile(`\*(\s*\*)+`)
	sentence  = regexp.MustCompile(`[.!]\s+|\s+[-–—·|]\s+|:\s+`)
)

// patternOf returns a text of the page as a step would name it: with the values that was names, and with * for all that may differ in another run.
func (p *pass) patternOf(text string, was recipe.Text) recipe.Text {
	refs := was.Refs()
	for i, name := range refs {
		if value := p.values[name]; value != "" {
			text = strings.Replace(text, value, string(rune(0xE000+i)), 1)
		}
	}
	pattern := string(recipe.Literal(strings.Trim(wildcards.ReplaceAllString(figure.ReplaceAllString(p.withoutValues(text, "*"), "*"), "*"), " *.!✓✔")))
	for i, name := range refs {
		pattern = strings.ReplaceAll(pattern, string(rune(0xE000+i)), string(recipe.Ref(name)))
	}
	return recipe.Text(pattern)
}

var placeholders = regexp.MustCompile(`\{\{[^}]*\}\}|\*`)

// rewording returns the one sentence of the lines that is nearest to a text of a step's, as a pattern.
func (p *pass) rewording(was recipe.Text, lines []string, fits func(sentence string) bool) (now recipe.Text, likeness words.Likeness) {
	bare := func(t recipe.Text) string { return placeholders.ReplaceAllString(string(t), " ") }
	tied := false
	for _, line := range lines {
		for _, part := range sentence.Split(line, -1) {
			pattern := p.patternOf(part, was)
			if l := words.Compare(bare(was), bare(pattern), p.recipe.Name); !fits(part) || p.redactor.Message(part) != part || l < likeness {
				continue
			} else if tied = l == likeness && pattern != now; l > likeness {
				now, likeness = pattern, l
			}
		}
	}
	if tied {
		return "", words.Unlike
	}
	return now, likeness
}

var (
	// reportsDone matches a sentence that ends on what has been done. "Save invoice" and "Saved invoices" do not.
	reportsDone = regexp.MustCompile(`(?i)\b(\pL{2,}ed|sent|kept|paid|made|done|complete|successful)( successfully)?\W*$|\b(has been|have been|was|were|successfully|we have|we've) (\pL{2,}ed|sent|paid)\b`)
	noneDone    = regexp.MustCompile(`(?i)(^|\s)(0|no|none|zero|nothing)\s`)
	notYetDone  = regexp.MustCompile(`(?i)\b(not|pending|processing|queued|awaiting|in progress|draft|please (wait|confirm|review|verify)|will be)\b|n't\b`)
)

// mendConfirm looks for the confirm of a write that the site has taken, under other words. It reports whether the write counts as confirmed.
func (p *pass) mendConfirm(ctx context.Context, at *place) bool {
	w := at.outcome
	unmet := slices.DeleteFunc(slices.Clone(w.all), func(c *check) bool { return c.step.Verb != recipe.Confirm || c.seen != "" })
	if p.mender == nil || len(unmet) != 1 || w.unmet() != "`"+unmet[0].step.String()+"`" || p.warningIn(w.fresh) != "" || p.signedOut(ctx) {
		return false
	}
	step := &at.checks[slices.Index(w.all, unmet[0])]
	now, likeness := p.rewording(step.Value, w.fresh, func(s string) bool {
		return reportsDone.MatchString(s) && !notYetDone.MatchString(s) && !noneDone.MatchString(s)
	})
	if likeness < words.Overlapping || !p.mayMend(ctx, within(at.String()+": ", p.unconfirmed(w.unmet()))) {
		return false
	}
	// On a page that is still at work, this may be the first of two messages.
	confidence := match.Doubtful
	if likeness >= words.Related && !p.activity.Repeating && p.activity.Later == 0 && !slices.ContainsFunc(w.fresh, func(line string) bool { return notYetDone.MatchString(p.withoutValues(line, "")) }) {
		confidence = match.Sure
	}
	before, evidence := step.String(), fmt.Sprintf("The site accepted the write, and the page then said %s, which %s %s.", now.Quoted(), likeness, step.Value.Quoted())
	step.Value = now
	p.noteMend(flow.MendAnchor, at.phase, step, before, confidence, evidence)
	if p.useMends(ctx, false) == nil {
		return true
	}
	// The same review can cover the data, whose page no trial can reach.
	if at.number+len(at.answers)+len(at.checks) == len(at.list) && p.extract(ctx) == nil {
		_ = p.useMends(ctx, false) // it is refused as before, and filed
	}
	return false
}

// mendWords follows the text that a step waits for, or the label of the value that it reads.
func (p *pass) mendWords(ctx context.Context, at *place) bool {
	step, before := at.step, at.step.String()
	phrases, err := observe.Phrases(ctx, p.page)
	if err != nil || step.Verb == recipe.ReadValue && strings.Contains(string(step.Value), "*") {
		return false
	}
	now, likeness := p.rewording(step.Value, phrases, func(string) bool { return true })
	if likeness < words.Reworded || now == step.Value {
		return false
	}
	evidence := fmt.Sprintf("The page has %s, which %s %s.", now.Quoted(), likeness, step.Value.Quoted())
	// A value that is read goes into the write as whatever it is, so the shape proves nothing of it.
	confidence := map[bool]match.Confidence{true: match.Doubtful, false: match.Probable}[step.Verb == recipe.ReadValue]
	step.Value = now
	p.noteMend(flow.MendAnchor, at.phase, step, before, confidence, evidence)
	return true
}
