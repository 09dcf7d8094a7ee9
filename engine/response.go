package engine

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// fromResponse finds an extractor's value or rows in the latest answer that the page has had to its request, which must have been made since a moment.
// It also returns the answer.
func (p *pass) fromResponse(ctx context.Context, e *recipe.Extractor, fields []recipe.Extractor, since time.Time) (c extract.Cell, doc any, err error) {
	asked := p.askedFor(*e.Response)
	line := p.recipe.Line(*e.Response)
	if len(asked) == 0 {
		return c, nil, p.notAsked(line)
	}
	latest := asked[len(asked)-1]
	fresh := latest.Started.After(p.lastStepInput)
	if e.Fresh && !fresh || latest.Started.Before(since) {
		return c, nil, flow.Errorf(flow.CodeDrift, "the page has not sent %s since its last input, so the answer that it has may be an old one.", line)
	}
	c, doc, err = p.fromAnswer(ctx, e, fields, latest)
	if err != nil {
		return c, nil, err
	}
	// Requests that the page made side by side are not a newer and an older one.
	for _, other := range asked[:len(asked)-1] {
		if other.Started.After(p.lastInput) && (*other.URL != *latest.URL || other.Sent != latest.Sent) {
			if rival, _, err := p.fromAnswer(ctx, e, fields, other); err == nil && !rival.Absent && !reflect.DeepEqual(rival, c) {
				return c, nil, flow.Errorf(flow.CodeAmbiguous, "the page sent %s in several ways, with different answers: %s and %s. Add the query to `response:`, or `where` and a field of the body.",
					line, p.redactor.URL(other.URL), p.redactor.URL(latest.URL))
			}
		}
	}
	if p.kind == flow.KindLearn && since.IsZero() {
		e.Fresh = fresh
	}
	return c, doc, nil
}

func (p *pass) askedFor(rule recipe.Rule) []browser.Exchange {
	return slices.DeleteFunc(p.page.Fetched(), func(x browser.Exchange) bool {
		return !rule.Covers(x.Method, x.URL, func(yield func(string, string) bool) {
			shape.Parse(x.Method, x.URL, x.Type, []byte(x.Sent)).Fields(yield)
		})
	})
}

func (p *pass) notAsked(line string) error {
	var lines []string
	for _, x := range p.page.Fetched() {
		lines = append(lines, p.recipe.Line(p.policy.RuleFor(x.Method, x.URL)))
	}
	if len(lines) == 0 {
		return flow.Errorf(flow.CodeDrift, "the page has not sent %s, or any other request for data.", line)
	}
	return flow.Errorf(flow.CodeDrift, "the page has not sent %s. Nearest: %s.", line, recipe.QuoteAll(words.Nearest(line, lines, 4)))
}

func (p *pass) fromAnswer(ctx context.Context, e *recipe.Extractor, fields []recipe.Extractor, x browser.Exchange) (c extract.Cell, doc any, err error) {
	if x.Gate != "" || x.Status < 200 || x.Status > 299 && x.Status != http.StatusNotModified {
		return c, nil, p.answered(x)
	}
	body, err := p.page.Body(ctx, x)
	if errors.Is(err, browser.ErrNoBody) {
		return c, nil, flow.Errorf(flow.CodeIncomplete, "the answer to %s did not all come, or is larger than %d MiB.", p.policy.Line(x.Method, x.URL), browser.MaxBody>>20)
	} else if err != nil {
		return c, nil, err
	}
	if doc, err = extract.Decode(body); err == nil {
		c, err = p.reader().FromJSON(e, fields, doc)
	}
	return c, doc, err
}
