package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// extract reads the flow's data after its last step. Labels are read before
// tables, since turning a table's pages can leave the page that has them.
func (p *pass) extract(ctx context.Context) error {
	all := p.recipe.Extract
	if shown := p.shown(); len(all) == 0 && !p.recipe.HasWrites() && shown.Status >= http.StatusBadRequest {
		return p.answered(shown)
	} else if len(all) == 0 && !p.recipe.HasWrites() {
		if err := p.challenged(ctx, false); err != nil {
			return p.fail(ctx, flow.Event{Type: flow.EventStep, Phase: flow.PhaseExtract, Message: "look at the last page"}, "after the last step", err)
		}
	}
	data := make(extract.Object, len(all))
	order := func(e recipe.Extractor) int {
		switch {
		case e.Table == nil:
			return 0
		case e.Table.Next == "":
			return 1
		}
		return 2
	}
	done := 0
	for turn := range 3 {
		for i := range all {
			if order(all[i]) != turn {
				continue
			}
			event := flow.Event{Type: flow.EventStep, Phase: flow.PhaseExtract, Step: i + 1, Message: "read " + all[i].Name, Outcome: "done"}
			value, err := p.read(ctx, &all[i])
			if errors.Is(err, errHeld) {
				return err
			} else if err != nil {
				return p.fail(ctx, event, "extract "+all[i].Name, err)
			}
			data[i] = extract.Member{Name: all[i].Name, Value: value}
			if rows, ok := value.([]extract.Object); ok {
				event.Detail = fmt.Sprintf("%d rows", len(rows))
			}
			var picture []byte
			if done++; done == len(all) {
				picture = p.picture(ctx, browser.Box{})
			}
			p.log.emit(event, picture)
		}
	}
	var err error
	p.data, err = json.Marshal(data)
	return err
}

func (p *pass) read(ctx context.Context, e *recipe.Extractor) (any, error) {
	if e.Table != nil {
		return p.readTable(ctx, e.Table)
	}
	label := extract.Label{Text: e.Label.Expand(p.values), Section: e.Section.Expand(p.values), Type: e.Type, Relation: e.Relation}
	var relation string
	value, err := readSteady(ctx, p, func(ctx context.Context) (value any, err error) {
		pairs, err := observe.Labelled(ctx, p.page, extract.Hint(label.Text), label.Text)
		if err != nil {
			return nil, err
		}
		for _, pair := range pairs {
			p.hidePasswords(pair.Value)
		}
		value, relation, err = p.reader().Labelled(label, pairs, func() (string, error) { return observe.Text(ctx, p.page) })
		return value, err
	})
	if err != nil {
		return nil, err
	}
	e.Relation = relation
	return value, p.missingData(value == "")
}

func (p *pass) reader() extract.Reader {
	if locale := p.recipe.Browser.Locale; locale != "" {
		return extract.Reader{Locale: locale}
	}
	return extract.Reader{Locale: p.activity.Language}
}

// hidePasswords keeps a password that a page shows out of the data. Other
// secrets stay: a user name is often part of what a flow reads.
func (p *pass) hidePasswords(texts ...*string) {
	if p.passwordRedactor == nil {
		p.passwordRedactor = redact.New(p.passwords)
	}
	for _, text := range texts {
		if text != nil {
			*text = p.passwordRedactor.Text(*text)
		}
	}
}

// readSteady returns what read gives on a settled page. On a page that never
// stops changing, or changes as it is read, it must give the same twice, or a figure could be caught counting up.
func readSteady[T any](ctx context.Context, p *pass, read func(context.Context) (T, error)) (T, error) {
	ctx, cancel := p.stepTime(ctx)
	defer cancel()
	var value T
	err := p.await(ctx, func() error {
		if err := p.ready(ctx, dataQuiet); err != nil {
			return err
		}
		settled := time.Now()
		if err := p.challenged(ctx, false); err != nil {
			return err
		}
		if p.activity.Later > 0 {
			if text, err := observe.Text(ctx, p.page); err != nil {
				return err
			} else if extract.ShowsLoading(text) {
				return notYet{flow.Errorf(flow.CodeTimeout, "%v.", extract.ErrLoading), true}
			}
		}
		var err error
		if value, err = read(ctx); err == nil && (p.restless == p.page.Document() || p.stirredSince(ctx, settled)) {
			err = p.unchanged(ctx, value, func() (any, error) { return read(ctx) })
		}
		if errors.Is(err, extract.ErrLoading) {
			if cause := p.missingData(true); cause != nil {
				return notYet{error: cause}
			}
			return notYet{flow.Errorf(flow.CodeTimeout, "%v after %s.", err, p.engine.opts.StepTimeout), true}
		}
		if _, ok := errors.AsType[*flow.Error](err); ok {
			return notYet{error: err}
		}
		return err
	})
	return value, err
}

// stirredSince reports whether the page has done anything since it was found settled, as when a timer fires during a read.
func (p *pass) stirredSince(ctx context.Context, settled time.Time) bool {
	elapsed := time.Since(settled)
	a, err := observe.ActivityOf(ctx, p.page)
	pending, _ := p.awaited()
	return err != nil || len(pending) > 0 || a.Later < p.activity.Later || a.Quiet < float64(elapsed.Milliseconds())+float64(dataQuiet.Milliseconds())
}

func (p *pass) unchanged(ctx context.Context, first any, read func() (any, error)) error {
	if err := cmp.Or(pause(ctx, dataQuiet), p.ready(ctx, dataQuiet)); err != nil {
		return err
	}
	second, err := read()
	if err == nil && !reflect.DeepEqual(first, second) {
		return extract.ErrLoading
	}
	return err
}
