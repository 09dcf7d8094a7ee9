package engine

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/words"
)

// modelPlanner has a model ground one step.
type modelPlanner struct{ p *pass }

func (m modelPlanner) Pick(ctx context.Context, task Task) (int, string, error) {
	if len(task.Offers) == 0 {
		return -1, "", nil
	}
	p := m.p
	prompt := flow.Prompt{Purpose: flow.PurposeRepair, Instructions: instructions("pick"), Schema: objectOf("reason", aString, "offer", anInteger), MaxTokens: 300}
	if p.recipe.Goal != "" {
		prompt.Task = p.redactor.Text("The flow's goal: " + string(p.recipe.Goal) + "\n")
	}
	prompt.Task += p.redactor.Text(fmt.Sprintf("The step: %s\nIts control was a %s.\n", task.Step, task.Learned))
	prompt.Text = "It now fails: " + words.Clip(task.Failure, 400) + "\nOffers:\n"
	room, err := p.in.Models.roomIn(prompt)
	if err != nil {
		return -1, "", err
	}
	offered := map[int]bool{0: true}
	for i, offer := range task.Offers {
		line := fmt.Sprintf("%d. %s the %s\n", i+1, map[bool]string{false: "use", true: "first click"}[offer.Detour], words.Clip(p.pageWords(offer.Control), 160))
		if cost := words.Tokens(line); cost < room-room/3 && words.Tokens(prompt.Text) < p.in.Models.promptTokens()/3 {
			prompt.Text, room, offered[i+1] = prompt.Text+line, room-cost, true
		}
	}
	prompt.Text = p.textView(task.Page).render(room, task.Step+" "+task.Learned).text + "\n\n" + prompt.Text

	type reply struct {
		Reason string
		Offer  loose
	}
	for {
		number := 0
		r, err := askFor(ctx, p.counsel, prompt, func(r *reply) (err error) {
			if number, err = strconv.Atoi(string(r.Offer)); err != nil || !offered[number] {
				return objection("That is not the number of an offer, nor 0.")
			}
			return nil
		})
		if err != nil {
			return -1, "", err
		}
		reason, said := choice{Reason: r.Reason}.reason(), "No control is that of `"+task.Step+"`."
		if number > 0 {
			said = "The " + task.Offers[number-1].Control + ", for `" + task.Step + "`."
		}
		if p.log.emit(flow.Event{Type: flow.EventModel, Message: said, Why: reason}, nil); number > 0 || !p.counsel.escalate("The fast model abstained.") {
			return number - 1, reason, nil
		}
	}
}

// textView is a view that offers nothing, so that the listing from which the offers were made stays good.
func (p *pass) textView(text string) *view {
	v := &view{address: words.Clip(p.address(p.activity.URL), 300), title: words.Clip(p.pageWords(p.activity.Title), 120)}
	for line := range strings.SplitSeq(text, "\n") {
		v.lines = append(v.lines, viewLine{text: words.Clip(p.pageWords(line), maxLine)})
	}
	return v
}
