package engine

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/words"
)

// Models are what a run may ask. A replay asks them only for a repair, or where its version says so.
type Models struct {
	// Fast is asked first. Strong, if set, takes over when that abstains, stalls or gives replies that cannot be used.
	Fast, Strong flow.Model
	// Pictures adds to each prompt about a page a screenshot, with its secrets covered.
	Pictures bool
	// NoRepairs keeps models out of the search for a repair.
	NoRepairs bool
	// PromptTokens bounds a prompt's text, by an estimate that errs high. The default is 8,000.
	PromptTokens int
}

func (m Models) promptTokens() int { return cmp.Or(m.PromptTokens, 8000) }

func (m Models) repairs() bool { return m.Fast != nil && !m.NoRepairs }

// errNoModel says what to configure. What names that which needs the model.
func errNoModel(what string) *flow.Error {
	return flow.Errorf(flow.CodeModelFailed, "%s needs a model, and none is configured. Start the server with ROTE_MODEL set to provider/name "+
		"and the provider's key, such as ANTHROPIC_API_KEY; for a local model, set ROTE_MODEL=openai/NAME and ROTE_MODEL_BASE_URL.", what)
}

// counsel is one line of questions. Once it has gone to the strong tier, it stays there.
type counsel struct {
	models Models
	log    *recorder
	strong bool
}

// escalate reports whether there was a tier left to go to.
func (c *counsel) escalate(why string) bool {
	if c.strong || c.models.Strong == nil {
		return false
	}
	c.strong = true
	c.log.emit(flow.Event{Type: flow.EventModel, Message: "The strong model takes over.", Why: why}, nil)
	return true
}

// badReplies is how many replies in a row a tier may give that cannot be used.
const badReplies = 3

// objection says why a reply cannot be used. The model is told, and asked again.
type objection string

func (o objection) Error() string { return string(o) }

// askFor returns the first reply that is a T which accept takes. Accept may be nil. Any error of its but an objection ends the asking.
func askFor[T any](ctx context.Context, c *counsel, prompt flow.Prompt, accept func(*T) error) (T, error) {
	text := prompt.Text
	for bad := 1; ; bad++ {
		var reply T
		model := c.models.Fast
		if c.strong {
			model = c.models.Strong
		}
		said, err := model.Ask(ctx, prompt)
		if _, coded := errors.AsType[*flow.Error](err); coded || err != nil && ctx.Err() != nil {
			return reply, err
		} else if err != nil {
			return reply, flow.Errorf(flow.CodeModelFailed, "the model failed: %s.", strings.TrimSuffix(words.Clip(err.Error(), 300), "."))
		}
		if fault := words.DecodeReply(said, &reply); fault != "" {
			err = objection(fault)
		} else if accept != nil {
			err = accept(&reply)
		}
		fault, objected := errors.AsType[objection](err)
		if !objected {
			return reply, err
		}
		c.log.emit(flow.Event{Type: flow.EventModel, Outcome: flow.OutcomeRefused, Message: "The model's reply was not used.", Detail: string(fault)}, nil)
		if bad == badReplies && !c.escalate("The fast model's replies could not be used.") {
			return reply, flow.Errorf(flow.CodeModelFailed, "the model gave %d replies in a row that could not be used. The last: %s", badReplies, fault)
		} else if bad == badReplies {
			bad = 0
		}
		prompt.Text = text + "\n\nYour last reply was not used. " + words.Clip(string(fault), 500)
	}
}
