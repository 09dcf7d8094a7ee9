package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/act"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// labels returns the options that a select step names, and whether it may name several.
func (p *pass) labels(step *recipe.Step) (labels []string, several bool) {
	for _, t := range append([]recipe.Text{step.Value}, step.More...) {
		if param, _ := p.recipe.Param(strings.Join(t.Refs(), " ")); param.Type == recipe.TypeList && t == recipe.Ref(param.Name) {
			labels, several = append(labels, recipe.Items(t.Expand(p.values))...), true
		} else {
			labels = append(labels, t.Expand(p.values))
		}
	}
	return labels, several || len(labels) > 1
}

// noteChoice is noteEntry for the values of the options that a step has chosen. A custom list may give them none.
func (p *pass) noteChoice(at *place, control observe.Control, values []string, offered []act.Option, native bool) {
	entry := shape.Entry{Field: control.Field, Text: at.step.Value}
	switch _, several := p.labels(at.step); {
	case !native && slices.Contains(values, ""):
		entry.Field = ""
	case several:
		entry.Options = append([]string{}, values...)
	default:
		entry.Option = &values[0]
	}
	p.noteEntry(at, entry, offered)
}

func (p *pass) selectNative(ctx context.Context, at *place, control observe.Control, ticket *act.Ticket) error {
	labels, _ := p.labels(at.step)
	if len(labels) != 1 && !ticket.Multiple {
		return flow.Errorf(flow.CodeDrift, "the list takes one option, and the step names %d.", len(labels))
	}
	var values []string
	for n, label := range labels {
		if at.step.Mode == recipe.ByValue {
			i := slices.IndexFunc(ticket.Options, func(o act.Option) bool { return o.Value == label })
			if i < 0 {
				return flow.Errorf(flow.CodeDrift, "no option of the list has the value %s.", p.quote(label))
			}
			label, labels[n] = ticket.Options[i].Label, ticket.Options[i].Label
		}
		i, err := act.FindOption(ticket.Options, label)
		if err != nil {
			return err
		}
		values = append(values, ticket.Options[i].Value)
	}
	p.noteChoice(at, control, values, ticket.Options, true)
	if err := p.begin(ctx, at); err != nil {
		return err
	}
	at.verify = func() error { return p.verifyEntries(ctx) }
	return ticket.Select(ctx, labels, p.watch(at))
}

// dropdown is a custom list that a step is choosing from.
type dropdown struct {
	*pass
	at      *place
	control observe.Control
	popup   act.Popup
	// hidden are the options of the native list that it stands for, and values those of the options chosen so far.
	hidden []act.Option
	values []string
	// searched is the text in its search field, and offered the options that it showed last.
	searched string
	offered  []act.Option
	// fuller is the whole text of the latest option, if that goes on after the label in the same line.
	fuller string
	// shows is true once the control has shown the latest option, and closing while the list is being shut.
	shows, closing bool
}

func (d *dropdown) isFuller(o act.Option) bool { return words.Fold(o.Label) == words.Fold(d.fuller) }

func (d *dropdown) onlyFuller(label string) error {
	return flow.Errorf(flow.CodeDrift, "the %s has no option %s, only %s.", match.Describe(d.control), d.quote(label), d.quote(d.fuller))
}

func (p *pass) selectCustom(ctx context.Context, at *place, control observe.Control, ticket *act.Ticket) error {
	labels, _ := p.labels(at.step)
	d := &dropdown{pass: p, at: at, control: control, hidden: ticket.Options}
	if len(labels) == 0 {
		p.noteChoice(at, control, nil, nil, false)
		return nil
	}
	before, err := observe.Values(ctx, p.page)
	if err != nil {
		return err
	}
	at.verify = func() error { return p.noteFilled(ctx, at, before) }
	// Until this click has been given, the step can be tried again as a whole.
	if err := d.open(ctx, ticket); err != nil {
		return err
	}
	p.choosing = true
	for i, label := range labels {
		last := i == len(labels)-1
		if err := p.await(ctx, func() error { return p.refused(ctx, control, d.choose(ctx, label, last)) }); err != nil || last && at.writes() {
			return err
		}
		open, err := d.verify(ctx, label)
		switch {
		case err == nil && open && last:
			err = d.close(ctx, label)
		case err == nil && !open && !last:
			err = p.await(ctx, func() error { return p.refused(ctx, control, d.reopen(ctx)) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// noteFilled finds the fields in which a custom list keeps its choice.
func (p *pass) noteFilled(ctx context.Context, at *place, before observe.Holdings) error {
	entry, noted := p.entries[at.number]
	if !noted || at.phase != flow.PhaseSteps || at.document != p.page.Document() {
		return nil
	}
	after, err := observe.Values(ctx, p.page)
	for _, name := range after.Hidden {
		if !slices.Equal(before.Values[name], after.Values[name]) {
			entry.Filled = append(entry.Filled, name)
		}
	}
	p.entries[at.number] = entry
	return err
}

func (d *dropdown) open(ctx context.Context, ticket *act.Ticket) (err error) {
	if d.popup, err = ticket.Popup(ctx); err != nil || d.control.Role == "listbox" {
		return err
	}
	d.searched = ""
	d.prepare(d.at)
	if err := ticket.Click(ctx, "left", 1); err != nil {
		return err
	}
	return d.ready(ctx, stepQuiet)
}

func (d *dropdown) reopen(ctx context.Context) error {
	opener, err := d.popup.Opener(ctx)
	if err != nil {
		return err
	}
	ticket, err := d.issue(ctx, opener, act.Needs{})
	if err != nil {
		return err
	}
	return d.open(ctx, ticket)
}

// close shuts a list that stays open after a choice. The next click would otherwise be spent on that.
func (d *dropdown) close(ctx context.Context, label string) error {
	d.closing = true
	if err := d.page.Press(ctx, "Escape"); err != nil {
		return err
	}
	if open, err := d.verify(ctx, label); err != nil || !open {
		return err
	}
	opener, err := d.popup.Opener(ctx)
	if err != nil {
		return err
	}
	ticket, err := d.issue(ctx, opener, act.Needs{})
	if err == nil {
		err = ticket.Click(ctx, "left", 1)
	}
	if _, refused := errors.AsType[*act.Refusal](err); refused {
		return nil // if it is in a later step's way, that sends it off
	} else if err == nil {
		_, err = d.verify(ctx, label) // the click may have hit the cross of a chip
	}
	return err
}

// find returns the option with the label, searching or scrolling for it if it is not on show.
func (d *dropdown) find(ctx context.Context, label string) (option act.Option, err error) {
	var before []act.Option
	for range maxScrolls {
		if d.offered, err = d.popup.Options(ctx); err != nil {
			return option, err
		}
		i, missing := act.FindOption(d.offered, label)
		if missing == nil && words.Fold(d.offered[i].Label) == words.Fold(label) {
			return d.offered[i], nil
		} else if refusal, ok := errors.AsType[*act.Refusal](missing); missing != nil && (!ok || refusal.Kind != act.Missing) {
			return option, missing
		}
		// An option that has more to it than the label counts only once a search or a scroll has brought no other.
		if missing == nil && slices.EqualFunc(before, d.offered, func(a, b act.Option) bool { return a.Label == b.Label }) {
			return d.offered[i], nil
		}
		before = d.offered
		more, err := d.search(ctx, label)
		if err == nil && !more {
			more, err = d.popup.Scroll(ctx)
		}
		if err == nil && !more && missing != nil {
			err = missing
		} else if err == nil {
			err = d.ready(ctx, stepQuiet)
		}
		if err != nil {
			return option, err
		}
	}
	return option, flow.Errorf(flow.CodeDrift, "the list has no end, and the option has not come.")
}

// search types the label into the list's search field, and reports false if there is none or it has that already.
func (d *dropdown) search(ctx context.Context, label string) (bool, error) {
	ref, err := d.popup.SearchField(ctx)
	if err != nil || ref == 0 || d.searched == label {
		return false, err
	}
	ticket, err := d.issue(ctx, d.popup.Part(ref), act.Needs{Editing: true, Unaimed: true})
	if err == nil {
		d.prepare(d.at)
		err = ticket.Type(ctx, label, act.Typing{Once: true})
	}
	// A field that completes the text, or that is drawn anew, has still searched.
	if _, altered := errors.AsType[*act.Mismatch](err); err == nil || altered {
		d.searched, err = label, nil
	}
	return true, err
}

func (d *dropdown) choose(ctx context.Context, label string, last bool) error {
	option, err := d.find(ctx, label)
	if err != nil {
		return err
	}
	if d.fuller = ""; option.InLine && words.Fold(option.Label) != words.Fold(label) {
		d.fuller = option.Label
	}
	if _, unknown := act.FindOption(d.hidden, label); d.fuller != "" && unknown != nil && (last && d.at.writes() || slices.ContainsFunc(d.hidden, d.isFuller)) {
		return d.onlyFuller(label)
	}
	ticket, err := d.issue(ctx, d.popup.Part(option.Ref), act.Needs{})
	if err != nil {
		return err
	}
	offered := d.offered
	if i, err := act.FindOption(d.hidden, label); err == nil {
		option.Value, offered = d.hidden[i].Value, d.hidden
	}
	values := append(slices.Clone(d.values), option.Value)
	if d.prepare(d.at); last {
		d.noteChoice(d.at, d.control, values, offered, false)
		err = d.begin(ctx, d.at)
	}
	if err == nil && !option.Ticked {
		err = ticket.Click(ctx, "left", 1)
	}
	if err == nil {
		d.values = values
	}
	return err
}

// verify checks that the list has taken the option, and reports whether it is still open.
func (d *dropdown) verify(ctx context.Context, label string) (open bool, err error) {
	if err := d.ready(ctx, stepQuiet); err != nil {
		return false, err
	}
	err = d.await(ctx, func() error {
		outcome, err := d.popup.Outcome(ctx)
		if outcome == nil {
			return err
		}
		open = outcome.Open
		shown := strings.Join(outcome.Shown, "\n")
		// A button that opens a menu need not show what was chosen from it.
		silent := !open && !slices.Contains([]string{"select", "combobox", "textbox"}, d.control.Role)
		kept := slices.ContainsFunc(outcome.Shown, func(text string) bool { return words.IndexKey(words.Fold(text), words.Fold(label)) >= 0 })
		other := slices.ContainsFunc(d.offered, func(o act.Option) bool {
			return words.Fold(o.Label) == words.Fold(shown) && words.Fold(o.Label) != words.Fold(label) && o.Lead != label
		})
		// The control's own name for the option tells a note from a part of the name.
		if d.fuller != "" && (strings.Contains(words.Fold(shown), words.Fold(d.fuller)) || !kept && !open) {
			return d.onlyFuller(label)
		}
		if !other && (kept || outcome.Marked || silent || d.closing && !d.shows) {
			d.shows = kept
			return nil
		}
		return notYet{error: flow.Errorf(flow.CodeDrift, "the %s did not take the option: it shows %s.", match.Describe(d.control), d.quote(strings.TrimSpace(shown)))}
	})
	return open, err
}
