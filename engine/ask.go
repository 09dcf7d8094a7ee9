package engine

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/extract"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// inquiry is one question about the page on show.
type inquiry struct {
	*pass
	question *recipe.Extractor
	// seen is the page as the model is shown it, and text the same moment as the site wrote it.
	seen *view
	text string
	// tables are those of the page, for a question of each run.
	tables []observe.List
}

// checkModel fails if the pass will come to a question and has no model. It is asked before the steps, which may write.
func (p *pass) checkModel() error {
	if p.in.Models.Fast != nil || p.kind == flow.KindCheck || p.kind != flow.KindReplay && p.recipe.HasWrites() {
		return nil
	}
	for _, e := range p.recipe.Extract {
		if e.EachRun {
			return errNoModel("the question of " + e.Name + ", which has `each_run: true`,")
		} else if e.Uncompiled() {
			return errNoModel("learning the question of " + e.Name)
		}
	}
	return nil
}

func (p *pass) inquire(ctx context.Context, question *recipe.Extractor) (*inquiry, error) {
	if p.in.Models.Fast == nil {
		return nil, errNoModel("a question")
	}
	q := &inquiry{pass: p, question: question}
	// The page as a whole need not hold still, since it may have a clock.
	_, err := readSteady(ctx, p, func(ctx context.Context) (_ struct{}, err error) {
		if q.seen, err = p.view(ctx); err == nil {
			q.text, err = observe.Text(ctx, p.page)
		}
		return struct{}{}, err
	})
	if err != nil {
		return nil, err
	}
	for _, c := range q.seen.controls {
		if takesValue(c.Role) && !c.Password {
			q.text += "\n" + c.Shown
		}
	}
	return q, nil
}

// hasParts reports whether a form is a record with a list or record in it. Its members are asked for one by one, which keeps each reply flat.
func hasParts(form recipe.Datum) bool {
	return form.Type == recipe.TypeRecord && slices.ContainsFunc(form.Fields, func(f recipe.Datum) bool { return !f.IsValue() })
}

// compileQuestion puts in the place of a question an extractor that reads a model's answer to it, and needs no model.
func (p *pass) compileQuestion(ctx context.Context, e *recipe.Extractor) error {
	q, err := p.inquire(ctx, e)
	if err != nil {
		return err
	}
	wasStrong := p.counsel.strong
	found, err := q.compilePart(ctx, e.Form(), "")
	// The fault may lie in the answer, which cannot be changed while its place is sought.
	if flow.CodeOf(err) == flow.CodeNotProved && !wasStrong && (p.counsel.strong || p.counsel.escalate("The fast model's answer could not be compiled.")) {
		found, err = q.compilePart(ctx, e.Form(), "")
	}
	if err != nil {
		return err
	}
	if fault := q.ignoredParam(&found); fault != "" {
		return errUncompilable(fault)
	}
	*e = found.Answering(e)
	p.log.emit(flow.Event{Type: flow.EventModel, Phase: flow.PhaseExtract, Outcome: "done", Message: "The question gives `" + e.Name + ": " + e.Source() + "`.",
		Detail: "That reads the model's answer from the page. Put it in the flow's file, to learn it again with no model."}, nil)
	return nil
}

func errUncompilable(why string) error {
	return flow.Errorf(flow.CodeNotProved, "the question cannot be compiled into an extractor that needs no model. %s "+
		"Word it as the page does, or write the extractor's keys beside it; or choose a model call on every run with `each_run: true`.", why)
}

// keepQuestions returns a function that undoes what a failed extraction has compiled and read, so that the pass can try another page.
func (p *pass) keepQuestions() (restore func()) {
	before, cuts := slices.Clone(p.recipe.Extract), len(p.cut)
	return func() {
		for i := range before {
			if before[i].Uncompiled() {
				p.recipe.Extract[i], p.cut = before[i], p.cut[:cuts]
				clear(p.gathered)
				clear(p.turned)
			}
		}
	}
}

func keepsSchema(e *recipe.Extractor, value any) error {
	if e.Schema == nil {
		return nil
	}
	data, err := json.Marshal(value)
	if err != nil {
		return err
	} else if err := e.KeepsSchema(data); err != nil {
		return flow.Errorf(flow.CodeContractViolated, "the data does not keep its schema: %v.", err)
	}
	return nil
}

// consult is askFor with the pass's clock stopped, except while accept is at the page.
func consult[T any](ctx context.Context, p *pass, prompt flow.Prompt, accept func(*T) error) (T, error) {
	resume := p.clock.stop()
	defer func() { resume() }()
	return askFor(ctx, p.counsel, prompt, func(reply *T) error {
		resume()
		defer func() { resume = p.clock.stop() }()
		err := accept(reply)
		if fault, objected := errors.AsType[objection](err); objected {
			return objection(p.pageWords(string(fault)))
		}
		return err
	})
}

// asObjection makes the failure of a reading something to tell the model. Any other error stays one.
func asObjection(err error) error {
	failure, ok := errors.AsType[*flow.Error](err)
	switch {
	case errors.Is(err, extract.ErrLoading):
		return objection("That place is still loading.")
	case !ok || !slices.Contains([]flow.Code{flow.CodeDrift, flow.CodeAmbiguous, flow.CodeContractViolated, flow.CodeRecordNotFound}, failure.Code):
		return err
	}
	return objection("It cannot be read: " + strings.TrimSpace(failure.Message))
}
