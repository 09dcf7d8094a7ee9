package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// checks are a write step's. They follow the page's text from just before its input.
type checks struct {
	all             []*check
	document        int
	dialogs, popups int
	// last is the page's text at the latest look.
	last string
	// first is its text before the input, and fresh are the lines that it has shown since.
	first string
	fresh []string
}

type check struct {
	step   recipe.Step
	phrase words.Phrase
	// stale are the lines that matched before the input. They say nothing about this write.
	stale []string
	// seen is the first fresh line that matched, and present whether any line did at the last look.
	seen    string
	present bool
	// seenAt is when the page itself showed that line, and replacedBy what the same page then put in its place.
	seenAt     time.Time
	replacedBy string
}

func (c *check) lines(text string) []string {
	if c.step.Verb == recipe.Confirm {
		return c.phrase.Affirmed(text)
	}
	return c.phrase.Lines(text)
}

func (p *pass) listen(ctx context.Context, steps []recipe.Step) (*checks, error) {
	text, err := p.page.Listen(ctx)
	if err != nil {
		return nil, err
	}
	w := &checks{document: p.page.Document(), dialogs: len(p.page.Dialogs()), popups: p.page.Opened(), last: text, first: text}
	for _, step := range steps {
		c := &check{step: step, phrase: p.phrase(step.Value), present: true}
		c.stale = c.lines(text)
		switch {
		case step.Verb == recipe.ConfirmGone && len(c.stale) == 0:
			return nil, notYet{error: flow.Errorf(flow.CodeDrift, "%s is not on the page before the write, so its absence would confirm nothing.", step.Value.Quoted())}
		case step.Verb == recipe.Confirm && len(c.stale) > 0 && p.kind != flow.KindReplay && p.kind != flow.KindCanary:
			p.log.note("The text of `" + step.String() + "` is already on the page. Only a new occurrence confirms the write.")
		case step.Verb == recipe.WaitFor:
			c.stale = nil
		}
		w.all = append(w.all, c)
	}
	return w, nil
}

// see takes in the page's text at one moment.
func (w *checks) see(report browser.Report) {
	if report.Text != w.last && len(w.fresh) < maxFresh {
		w.fresh = append(w.fresh, newLines(w.first+"\n"+strings.Join(w.fresh, "\n"), report.Text)...)
	}
	for _, c := range w.all {
		lines := c.lines(report.Text)
		if report.Document == w.document && c.seen != "" && c.present && len(lines) == 0 {
			c.replacedBy = cmp.Or(newLines(w.last, report.Text)...)
		}
		if report.Document >= 0 || len(lines) > 0 {
			c.present = len(lines) > 0
		}
		var stillThere []string
		stale := slices.Clone(c.stale)
		for _, line := range lines {
			if i := slices.Index(stale, line); i >= 0 {
				stale, stillThere = slices.Delete(stale, i, i+1), append(stillThere, line)
			} else if c.seen == "" {
				c.seen, c.seenAt = line, report.At
			}
		}
		// A line that goes and comes back is new. Not so across documents, which all start empty.
		if report.Document == w.document && c.step.Verb == recipe.Confirm {
			c.stale = stillThere
		}
	}
	if report.Document >= 0 {
		w.last = report.Text
	}
}

const maxFresh = 500

func newLines(before, after string) (lines []string) {
	old := map[string]bool{}
	for line := range strings.SplitSeq(before, "\n") {
		old[line] = true
	}
	for line := range strings.SplitSeq(after, "\n") {
		if !old[line] {
			lines = append(lines, line)
		}
	}
	return lines
}

// retracted returns what took the place of a confirmation that the page showed before the site had answered, or "".
func (w *checks) retracted(answered time.Time) string {
	for _, c := range w.all {
		if c.step.Verb == recipe.Confirm && !c.present && !c.seenAt.IsZero() && c.seenAt.Before(answered) && c.replacedBy != "" {
			return c.replacedBy
		}
	}
	return ""
}

// update takes in what the page has shown since the last call. It looks at the
// page as it is now only if it has settled, or has at least loaded.
func (p *pass) update(ctx context.Context, w *checks, settled bool) error {
	a, err := observe.ActivityOf(ctx, p.page)
	var text string
	look := err == nil && (settled || a.ReadyState == "complete")
	if look {
		text, err = observe.Text(ctx, p.page)
	}
	dialogs := p.page.Dialogs()
	for _, d := range dialogs[w.dialogs:] {
		if !d.Question {
			w.see(browser.Report{Document: -1, Text: d.Message})
		}
	}
	w.dialogs = len(dialogs)
	// A tab that the step opened can confirm the write, but cannot show that a text is gone.
	for _, text := range p.page.TextsOfTabs(ctx, w.popups) {
		w.see(browser.Report{Document: -1, Text: text})
	}
	for _, report := range p.page.Reports() {
		w.see(report)
	}
	if look && err == nil {
		w.see(browser.Report{Document: p.page.Document(), Text: text, At: time.Now()})
	}
	if errors.Is(err, browser.ErrNavigated) {
		return nil
	}
	return err
}

// refusal returns the line that a `fail on` matched, or "".
func (w *checks) refusal() string {
	for _, c := range w.all {
		if c.step.Verb == recipe.FailOn && c.seen != "" {
			return c.seen
		}
	}
	return ""
}

// unmet lists the checks that have not confirmed the write.
func (w *checks) unmet() string {
	var steps []string
	for _, c := range w.all {
		gone := c.step.Verb == recipe.ConfirmGone
		if gone && c.present || !gone && c.step.Verb != recipe.FailOn && c.seen == "" {
			steps = append(steps, "`"+c.step.String()+"`")
		}
	}
	return strings.Join(steps, " and ")
}

// reliesOnAbsence reports whether any page without the text, an error page too, would confirm the write.
func (w *checks) reliesOnAbsence() bool {
	return !slices.ContainsFunc(w.all, func(c *check) bool { return c.step.Verb == recipe.Confirm })
}

// confirming reports whether the page shows a fresh confirmation now.
func (w *checks) confirming() bool {
	return slices.ContainsFunc(w.all, func(c *check) bool { return c.step.Verb == recipe.Confirm && c.seen != "" && c.present })
}
