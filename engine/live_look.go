package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// snapshot is a view whose refs an action may still use.
type snapshot struct {
	id      int
	page    *view
	offered map[int]bool
}

const (
	keptSnapshots  = 8
	snapshotTokens = 6000
	mostTokens     = 200_000
)

// Snapshot looks at the page.
func (b *Browser) Snapshot(ctx context.Context, req flow.SnapshotRequest) (flow.Snapshot, error) {
	if req.Tokens != 0 && (req.Tokens < 300 || req.Tokens > mostTokens) {
		return flow.Snapshot{}, flow.Errorf(flow.CodeInvalidRequest, "a snapshot has from 300 to %d tokens.", mostTokens)
	}
	return readLive(ctx, b, func(ctx context.Context) (flow.Snapshot, error) {
		page, err := b.look(ctx)
		if err != nil {
			return flow.Snapshot{}, err
		}
		shown := page.renderFor(cmp.Or(req.Tokens, snapshotTokens), req.Find, page.linesLike(req.Find))
		s := flow.Snapshot{URL: page.address, Title: page.title, Omitted: shown.omitted, Controls: []flow.Control{}}
		if n := len(b.snapshots); !req.Aside {
			if s.ID = 1; n > 0 {
				s.ID = b.snapshots[n-1].id + 1
			}
			b.snapshots = append(b.snapshots[max(0, n-keptSnapshots+1):], snapshot{s.ID, page, shown.offered})
		}
		s.Text = strings.ReplaceAll(shown.text, "[@e", "(@e")
		for i, c := range page.controls {
			if ref := fmt.Sprint("@e", i+1); shown.offered[i+1] {
				told := b.p.tell(c)
				s.Text = strings.Replace(s.Text, fmt.Sprintf("[%d %s]", i+1, told), "["+ref+" "+told+"]", 1)
				s.Controls = append(s.Controls, flow.Control{Ref: ref, Role: c.Role, Name: words.Clip(b.p.redactor.Message(c.Name()), maxName)})
			}
		}
		return s, nil
	})
}

// look is view once the page has settled. One that never does, or that is an error page, is shown as it is.
func (b *Browser) look(ctx context.Context) (*view, error) {
	settling, cancel := b.p.clock.limit(ctx, timerPatience, errStepTimeout)
	_ = b.p.settle(settling, stepQuiet)
	cancel()
	return b.p.view(ctx)
}

// Screenshot returns the window as a JPEG with its secrets covered. While a question is open, it is the page before the step that raised it.
func (b *Browser) Screenshot(ctx context.Context) ([]byte, error) {
	b.mu.Lock()
	open := b.open
	b.mu.Unlock()
	if open != nil && open.picture != nil {
		return open.picture, nil
	}
	return readLive(ctx, b, func(ctx context.Context) ([]byte, error) {
		if picture := b.p.snapshot(ctx, browser.Box{}); picture != nil {
			return picture, nil
		}
		return nil, flow.Errorf(flow.CodeTimeout, "the page gave no picture in which its secrets could be covered.")
	})
}

// Tabs lists the open tabs, oldest first. A step such as `switch to the new tab` goes on in another.
func (b *Browser) Tabs(ctx context.Context) ([]flow.Tab, error) {
	return readLive(ctx, b, func(ctx context.Context) ([]flow.Tab, error) { return b.tabs(ctx), nil })
}

func (b *Browser) tabs(ctx context.Context) (tabs []flow.Tab) {
	ctx, cancel := b.p.stepTime(ctx)
	defer cancel()
	for _, t := range b.p.page.Tabs(ctx) {
		tabs = append(tabs, flow.Tab{URL: b.p.address(t.URL), Title: b.p.redactor.Message(t.Title), Current: t.Current})
	}
	return tabs
}

// Console returns the latest 300 lines that the pages have logged, oldest first.
func (b *Browser) Console() []flow.ConsoleLine {
	lines := []flow.ConsoleLine{}
	for _, l := range b.p.page.Console() {
		lines = append(lines, flow.ConsoleLine{Time: l.At, Level: l.Level, Text: words.Clip(b.p.redactor.Message(l.Text), 2000)})
	}
	return lines
}

// Network returns the latest 300 requests, oldest first.
func (b *Browser) Network() []flow.NetworkLine {
	lines := []flow.NetworkLine{}
	for _, e := range b.p.page.Exchanges() {
		lines = append(lines, flow.NetworkLine{Time: e.Started, Method: e.Method, URL: words.Clip(b.p.redactor.URL(e.URL), 2000), Status: cmp.Or(e.Status, e.Redirect), Gate: e.Gate})
	}
	return lines
}

// Extract reads data from the page by an extractor's keys, such as {label: Total}. With a name, the saved flow reads it too.
func (b *Browser) Extract(ctx context.Context, name, keys string) (flow.Effect, error) {
	return b.do(ctx, func(ctx context.Context) (flow.Effect, error) { return b.extract(ctx, name, keys) })
}

func (b *Browser) extract(ctx context.Context, name, keys string) (flow.Effect, error) {
	p, d := b.p, flow.Definition{Name: cmp.Or(name, "value"), Keys: strings.TrimSpace(keys)}
	b.mu.Lock()
	trial := record{request: b.request, params: b.params, extractors: []flow.Definition{d}}
	b.mu.Unlock()
	r, err := trial.recipe()
	if err != nil {
		return flow.Effect{}, err
	}
	p.recipe.Extract = r.Extract
	defer func() { p.recipe.Extract, p.cut = nil, nil }()
	clear(p.gathered)
	clear(p.turned)
	byExample := r.Extract[0].ByExample()
	if err := p.extract(ctx); err != nil {
		return flow.Effect{}, err
	} else if byExample {
		d.Keys = p.recipe.Extract[0].Source()
	}
	if name != "" {
		b.change(func() {
			b.extractors = append(slices.DeleteFunc(slices.Clone(b.extractors), func(other flow.Definition) bool { return other.Name == name }), d)
		})
	}
	value := p.data[len(`{"`+d.Name+`":`) : len(p.data)-1]
	return flow.Effect{Step: d.Name + ": " + d.Keys, Said: "It was read.", Value: value}, nil
}

// resolve returns the words for the control that a ref of a snapshot stands for, if that is still as it was.
func (b *Browser) resolve(ctx context.Context, now *view, id, number int, step recipe.Step) (*recipe.Target, error) {
	i := slices.IndexFunc(b.snapshots, func(s snapshot) bool { return s.id == id })
	if id == 0 {
		i = len(b.snapshots) - 1
	}
	stale := func(why string) error {
		return flow.Errorf(flow.CodeStaleRef, "@e%d %s, so nothing was done. Take a new snapshot.", number, why)
	}
	if i < 0 {
		return nil, stale("is of no snapshot that is kept")
	} else if !b.snapshots[i].offered[number] {
		return nil, flow.Errorf(flow.CodeInvalidRequest, "snapshot %d has no @e%d.", b.snapshots[i].id, number)
	}
	was := b.snapshots[i].page
	if was.address != now.address {
		return nil, stale("is of a page that the browser has left")
	}
	identities := was.identities()
	before, after := numbersOf(identities[number-1], identities), numbersOf(identities[number-1], now.identities())
	if len(before) != len(after) {
		return nil, stale("has changed, or the row that it is in")
	}
	current := after[slices.Index(before, number)]
	target, err := b.namer.name(ctx, b.p, now, current, step, "")
	if fault, objected := errors.AsType[objection](err); objected {
		// An objection is worded for a model, which knows a control by its number.
		if why, unfit := strings.CutPrefix(string(fault), fmt.Sprintf("Control %d ", current)); unfit {
			return nil, flow.Errorf(flow.CodeInvalidRequest, "@e%d %s", number, why)
		}
		reword := strings.NewReplacer(" Take another way.", " Name it with css=.", fmt.Sprintf("control %d ", current), "it ")
		return nil, flow.Errorf(flow.CodeAmbiguous, "@e%d was not used. %s", number, reword.Replace(string(fault)))
	}
	return target, err
}

// identities returns for each control what it is, and what its line and section say, without what any field holds.
func (v *view) identities() []string {
	all := make([]string, len(v.controls))
	for _, line := range v.lines {
		said := []any{toldControl.ReplaceAllString(line.text, "")}
		for _, n := range line.numbers {
			said = append(said, v.controls[n-1].Name())
		}
		for _, n := range line.numbers {
			c := v.controls[n-1]
			all[n-1] = digestOf(c.Role, c.Name(), c.Link, c.Field, c.Form, c.Sections, said)
		}
	}
	return all
}

// toldControl matches a control in a view's text.
var toldControl = regexp.MustCompile(`\[\d+ [a-z]+("(\\.|[^"\\])*"|[^"\]])*\]`)

func numbersOf(identity string, all []string) (numbers []int) {
	for i, other := range all {
		if other == identity {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}
