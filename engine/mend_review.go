package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// asksToConfirm fails a write step that has sent nothing, if its page has settled on asking for a confirmation.
func (p *pass) asksToConfirm(ctx context.Context, at *place) error {
	if p.attended() || len(p.policy.Held())+len(p.policy.Refused()) > 0 {
		return nil
	}
	if err := p.unanswered(); err != nil {
		return err
	}
	a, err := observe.ActivityOf(ctx, p.page)
	if pending, _ := p.awaited(); err != nil || len(pending)+a.Soon+a.Later > 0 || a.ReadyState != "complete" || p.update(ctx, at.outcome, true) != nil || at.outcome.refusal() != "" {
		return nil //nolint:nilerr // the step's own wait goes on, and meets the same fault
	}
	if at.outcome.unmet() == "" {
		return nil
	}
	listing, err := observe.Controls(ctx, p.page, "")
	fresh := slices.DeleteFunc(slices.Clone(listing), func(c observe.Control) bool {
		// The new page's button may have the name of the old one's.
		again := at.document != p.page.Document() && match.Describe(c) == at.control
		return c.BehindModal || !again && slices.ContainsFunc(at.listing, func(old observe.Control) bool {
			return old.Role == c.Role && old.Name() == c.Name() && old.InDialog == c.InDialog && (c.Role == "textbox" || match.Describe(old) == match.Describe(c))
		})
	})
	lines, pressed := newLines(at.outcome.first, at.outcome.last), "Save"
	if t := at.step.Target; t != nil {
		pressed = cmp.Or(t.Name.Expand(p.values), pressed)
	}
	guess := match.Confirmer(pressed, lines, fresh, slices.ContainsFunc(lines, p.repeatsValue))
	if err != nil || guess.Confidence == 0 || p.progress().own+p.progress().open > 0 {
		return nil //nolint:nilerr // as above
	}
	if warning := p.warningIn(lines); warning != "" {
		return flow.Errorf(flow.CodeDrift, "the page sent no write. It warns %s and asks to confirm, which Rote did not.", p.quote(warning))
	}
	at.confirmer, at.listing = guess, listing
	return flow.Errorf(flow.CodeDrift, "the page sent no write, and asks to confirm it with the %s.", match.Describe(guess.Control))
}

// mendAfterInput adds the step that a write step's page has asked for, and takes it if this pass still can.
func (p *pass) mendAfterInput(ctx context.Context, at *place, cause error) error {
	checks := &at.list[at.number+len(at.answers)]
	if at.confirmer.Confidence == 0 {
		dialogs := p.page.Dialogs()
		asked := dialogs[slices.IndexFunc(dialogs, func(d browser.Dialog) bool { return d.Question && !d.Answered })].Message
		if !p.onTrial() || p.warningIn([]string{asked}) != "" || p.redactor.Message(asked) != asked {
			return cause
		}
		step := &recipe.Step{Verb: recipe.Accept, Depth: at.step.Depth, Value: p.patternOf(asked, ""), Added: recipe.Confirmation}
		p.insert(flow.MendPass, at.phase, step, checks, match.Guess{Choice: match.Choice{Why: "The page asks this before it sends the write. It is a question, which Rote never answers unasked."}, Confidence: match.Doubtful})
		p.mender.again = true
		return cause
	}
	step := p.detour(recipe.Confirmation, recipe.Click, goal{}, at.confirmer.Control, at.listing)
	if step == nil {
		return cause
	}
	step.Depth, step.Writes = at.step.Depth, at.step.Writes
	p.mender.demoted = append(p.mender.demoted, at.step)
	p.insert(flow.MendPass, at.phase, step, checks, at.confirmer)
	p.turns[at.number]--
	return p.step(ctx, &place{phase: at.phase, number: at.number, step: step, list: at.list, checks: at.checks, looped: at.looped})
}
