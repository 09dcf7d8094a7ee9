package engine

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/act"
	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// depart is begin for a step that leaves the page. What the next one sends as it loads is not the step's, unless that may be a write.
func (p *pass) depart(ctx context.Context, at *place) error {
	if at.writes() || at.number > 0 && len(p.recipe.Writes)+len(at.step.Writes) > 0 {
		return p.begin(ctx, at)
	}
	p.expectDialogs(at)
	p.noteInput()
	return nil
}

func (p *pass) openURL(ctx context.Context, at *place) error {
	address, err := at.step.Value.ExpandURL(p.values)
	if err == nil && at.step.Mode == recipe.InNewTab {
		err = p.page.OpenTab(ctx)
	}
	if err == nil {
		err = p.depart(ctx, at)
	}
	if err != nil {
		return err
	}
	return p.page.Navigate(ctx, address)
}

func (p *pass) travel(ctx context.Context, at *place) error {
	if at.step.Verb == recipe.Reload && p.page.Shown().Method == "POST" {
		return flow.Errorf(flow.CodeDrift, "the page is the answer to a form, which reloading would post again. Use `open`.")
	}
	err := p.depart(ctx, at)
	if err == nil {
		err = p.page.Travel(ctx, map[recipe.Verb]int{recipe.Back: -1, recipe.Forward: 1}[at.step.Verb])
	}
	if errors.Is(err, browser.ErrNoHistory) {
		return flow.Errorf(flow.CodeDrift, "%v.", err)
	}
	return err
}

func (p *pass) switchTab(ctx context.Context, at *place) error {
	open, step := p.page.Tabs(ctx), at.step
	var titles []string
	found := slices.DeleteFunc(open, func(t browser.Tab) bool {
		titles = append(titles, p.redactor.Text(t.Title))
		switch step.Mode {
		case recipe.FirstTab:
			return t.Number != 0
		case recipe.NewTab:
			// A page may open its tab first, and give it an address when that is known.
			return t.Used || t.URL == "about:blank"
		}
		return !p.phrase(step.Value).AsKey().In(t.Title) && !p.isURL(step.Value, t.URL)
	})
	switch {
	case len(found) == 0:
		return notYet{flow.Errorf(flow.CodeDrift, "no such tab is open. The open ones are %s.", recipe.QuoteAll(titles)), time.Since(p.lastInput) < 5*grace}
	case len(found) > 1 && step.Mode == "":
		return flow.Errorf(flow.CodeAmbiguous, "%d tabs match. The open ones are %s.", len(found), recipe.QuoteAll(titles))
	}
	tab := found[len(found)-1]
	at.control = "the tab " + p.quote(tab.Title)
	p.announce(at)
	return p.page.SwitchTo(ctx, tab.Number)
}

func (p *pass) closeTab(ctx context.Context, at *place) error {
	p.announce(at)
	err := p.page.CloseTab(ctx)
	if errors.Is(err, browser.ErrLastTab) {
		return flow.Errorf(flow.CodeDrift, "this is the flow's only tab.")
	}
	return err
}

// comparableURL returns the part of an address that a pattern speaks of, unescaped.
func comparableURL(pattern recipe.Text, address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	part := u.Path
	if strings.Contains(string(pattern), "://") {
		part = recipe.Origin(u) + part
	}
	if query, err := url.QueryUnescape(u.RawQuery); err == nil && strings.Contains(strings.Split(string(pattern), "#")[0], "?") {
		part += "?" + query
	}
	if strings.Contains(string(pattern), "#") {
		part += "#" + u.Fragment
	}
	return part
}

func (p *pass) isURL(pattern recipe.Text, address string) bool {
	return recipe.Joins(pattern.Pattern(p.values), comparableURL(pattern, address))
}

// maxScrolls bounds the search for a text in a list that never ends.
const maxScrolls = 500

func (p *pass) scroll(ctx context.Context, at *place) error {
	if err := p.begin(ctx, at); err != nil {
		return err
	}
	if at.step.Mode != "" {
		return act.ScrollPage(ctx, p.page, at.step.Mode)
	}
	phrase := p.phrase(at.step.Value).AsKey()
	for n := range maxScrolls {
		text, err := observe.Text(ctx, p.page)
		if lines := phrase.Lines(text); err != nil {
			return err
		} else if len(lines) > 0 {
			return observe.Reveal(ctx, p.page, slices.MaxFunc(at.step.Value.Pattern(p.values), func(a, b string) int { return len(a) - len(b) }))
		}
		way := recipe.Down
		if n == 0 {
			way = recipe.Top
		}
		moved, err := observe.ScrollAll(ctx, p.page, way)
		if err == nil {
			err = p.ready(ctx, 0)
		}
		if err != nil {
			return err
		} else if !moved && n > 0 {
			break
		}
	}
	return notYet{error: flow.Errorf(flow.CodeDrift, "the text is nowhere on the page, however far it is scrolled.")}
}
