package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/act"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// maxMonths is how far a calendar is turned.
const maxMonths = 120

// pick opens a date picker, turns it to the month, and clicks the day.
func (p *pass) pick(ctx context.Context, at *place, control observe.Control, ticket *act.Ticket) error {
	day, err := time.Parse(time.DateOnly, at.step.Value.Expand(p.values))
	if err != nil {
		return flow.Errorf(flow.CodeInvalidParams, "%s is not a date.", at.step.Value.Quoted())
	}
	if ticket.Entry == "picker" {
		return p.enter(ctx, at, control, ticket)
	}
	popup, err := ticket.Popup(ctx)
	if err == nil {
		p.prepare(at)
		err = ticket.Click(ctx, "left", 1)
	}
	p.choosing = err == nil
	for picked, turns := false, 0; err == nil && !picked; turns++ {
		if turns > maxMonths {
			return flow.Errorf(flow.CodeDrift, "the calendar does not come to that month. Use `type`.")
		}
		if err = p.ready(ctx, 0); err == nil {
			err = p.await(ctx, func() (err error) {
				picked, err = p.turnOrPick(ctx, at, control, popup, day)
				return p.refused(ctx, control, err)
			})
		}
	}
	at.verify = func() error {
		outcome, err := popup.Outcome(ctx)
		if outcome == nil || slices.ContainsFunc(outcome.Shown, func(text string) bool { return showsDay(text, day) }) {
			return err
		}
		return notYet{error: flow.Errorf(flow.CodeDrift, "the %s did not take the day: it shows %s.", match.Describe(control), p.quote(strings.TrimSpace(strings.Join(outcome.Shown, " "))))}
	}
	return err
}

// showsDay reports whether a text has the day's number and year. The month was read from the calendar, and may be in any language.
func showsDay(text string, day time.Time) bool {
	numbers := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	has := func(layouts ...string) bool {
		return slices.ContainsFunc(layouts, func(layout string) bool { return slices.Contains(numbers, day.Format(layout)) })
	}
	return recipe.ShowsDay(text, day) || has("20060102") || has("2", "02") && has("2006", "06") && (len(numbers) < 3 || has("1", "01"))
}

// turnOrPick clicks the day if its month is on show, and else the control that turns towards it.
func (p *pass) turnOrPick(ctx context.Context, at *place, control observe.Control, popup act.Popup, day time.Time) (picked bool, err error) {
	month := 12*day.Year() + int(day.Month()) - 1
	c, err := popup.Calendar(ctx, month, day.Day())
	if err != nil {
		return false, err
	}
	if len(c.Months) == 0 {
		return false, &act.Refusal{Reason: "it shows no calendar"}
	}
	ref, away := c.Day, month-c.Months[0]
	switch {
	case max(away, -away) > maxMonths:
		return false, flow.Errorf(flow.CodeDrift, "the day is more than %d months from the one on show. Use `type`.", maxMonths)
	case ref == 0 && away < 0:
		ref = c.Previous
	case ref == 0:
		ref = c.Next
	}
	if ref == 0 {
		return false, &act.Refusal{Reason: "its calendar cannot be turned to that month"}
	}
	part, err := p.issue(ctx, popup.Part(ref), act.Needs{})
	if err != nil {
		return false, err
	}
	if p.prepare(at); c.Day != 0 {
		p.noteEntry(at, shape.Entry{Field: control.Field, Text: at.step.Value}, nil)
		if err := p.begin(ctx, at); err != nil {
			return false, err
		}
	}
	return c.Day != 0, part.Click(ctx, "left", 1)
}
