package engine

import (
	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// expectDialogs gives the browser the step's answers ahead of its input, since a dialog freezes its page.
func (p *pass) expectDialogs(at *place) {
	answers := make([]browser.Answer, len(at.answers))
	for i, step := range at.answers {
		answers[i] = browser.Answer{Fits: p.phrase(step.Value).AsKey().In, Accept: step.Verb != recipe.Dismiss}
		if step.Verb == recipe.Answer {
			answers[i].Text = new(step.More[0].Expand(p.values))
		}
	}
	p.page.Expect(answers)
}

func (p *pass) logDialogs(at *place, dialogs []browser.Dialog) {
	p.alerts = nil
	answered := 0
	for _, d := range dialogs {
		if !d.Question {
			p.alerts = append(p.alerts, d.Message)
		}
		if !d.Answered {
			p.log.note("The page showed the alert " + p.quote(d.Message) + ".")
			continue
		}
		answered++
		p.log.emit(flow.Event{
			Type: flow.EventStep, Phase: at.phase, Step: at.number + answered, Message: at.answers[answered-1].String(), Outcome: "done", Detail: p.quote(d.Message),
		}, nil)
	}
}

// unanswered returns the failure for a question that no step was ready for.
func (p *pass) unanswered() error {
	for _, d := range p.page.Dialogs() {
		if d.Question && !d.Answered {
			return flow.Errorf(flow.CodeDrift, "the page asked %s in a browser dialog, and Rote declined. If that is expected, put `accept` or `dismiss` and its text after the step.", p.quote(d.Message))
		}
	}
	return nil
}
