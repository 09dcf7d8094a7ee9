package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// candidate is a course that has been learned and proved, with the events that it would show.
type candidate struct {
	Result
	steps []recipe.Step
	// asked are the extractors that a model's answers gave.
	asked  []recipe.Extractor
	events []func()
}

// try explores, and proves what it finds. It leaves out the detours if the flow then reads or writes just the same.
func (g *pursuit) try(ctx context.Context, s *scout) (candidate, error) {
	c, err := s.explore(ctx)
	if err != nil {
		return candidate{}, err
	}
	s.log.note("Learning the steps that the model found, with no model.")
	whole, err := g.prove(ctx, c)
	if err != nil {
		failure := within("the steps that the model found could not be learned: ", err)
		s.log.emit(flow.Event{Type: flow.EventNote, Message: "The steps were not proved.", Detail: err.Error()}, nil)
		return candidate{}, failure
	}
	if short := g.pruned(c); len(short.moves) < len(c.moves) {
		if direct, err := g.prove(ctx, short); err == nil && direct.outcome() == whole.outcome() {
			s.log.note(fmt.Sprintf("Left out %s that made no difference.", words.Count(len(c.moves)-len(short.moves), "step")))
			return direct, nil
		}
	}
	return whole, nil
}

// prove writes a course into the flow's file, and learns that like any other.
func (g *pursuit) prove(ctx context.Context, c course) (found candidate, err error) {
	found.steps = c.steps()
	// What the author wrote out stays as it was written.
	found.asked = slices.DeleteFunc(slices.Clone(c.extract), func(e recipe.Extractor) bool {
		return slices.ContainsFunc(g.base.Extract, func(own recipe.Extractor) bool { return own.Name == e.Name && !own.Uncompiled() })
	})
	written := g.file.Rewrite(flowfile.Additions{Login: g.login, Steps: found.steps, Extract: found.asked, Ignore: c.ignore, Writes: c.writes})
	f, err := flow.Parse([]byte(written))
	if err != nil {
		return found, flow.Errorf(flow.CodeGoalNotReached, "%v", err)
	}
	g.shared.Lock()
	in := g.in
	g.shared.Unlock()
	if in.proves = nil; in.Observe != nil {
		in.Observe = func(event flow.Event, picture []byte) {
			found.events = append(found.events, func() { g.in.Observe(event, picture) })
		}
	}
	result, err := g.engine.learnSteps(ctx, f, in)
	found.Result = result
	found.Written = written
	return found, err
}

// outcome is the same for candidates that read the same values, or held the same write.
func (c candidate) outcome() string {
	parts := []any{valuesIn(c.Data)}
	for _, w := range c.Writes {
		path, _, _ := strings.Cut(w.URL, "?")
		parts = append(parts, w.Method, path)
		for _, f := range w.Fields {
			if f.Source != string(recipe.Opaque) && f.Source != string(recipe.Page) {
				parts = append(parts, f.Name, f.Value)
			}
		}
	}
	for _, f := range c.Files {
		parts = append(parts, f.Name, len(f.Content))
	}
	return digestOf(parts...)
}

// valuesIn returns the values of some data without their names, which each try chooses for itself.
func valuesIn(data json.RawMessage) (values []string) {
	var walk func(any)
	walk = func(v any) {
		switch v := v.(type) {
		case map[string]any:
			for _, member := range v {
				walk(member)
			}
		case []any:
			for _, item := range v {
				walk(item)
			}
		default:
			values = append(values, fmt.Sprint(v))
		}
	}
	var decoded any
	_ = json.Unmarshal(data, &decoded) // a flow that writes has none
	walk(decoded)
	slices.Sort(values)
	return values
}

// conclude keeps, of the candidates that most agree with, the shortest.
func (g *pursuit) conclude(found []candidate) Result {
	votes := map[string]int{}
	for _, c := range found {
		votes[c.outcome()]++
	}
	best := found[0]
	for _, c := range found {
		if lead := votes[c.outcome()] - votes[best.outcome()]; lead > 0 || lead == 0 && len(c.steps) < len(best.steps) {
			best = c
		}
	}
	for _, deliver := range best.events {
		deliver()
	}
	log := &recorder{observe: g.in.Observe, redactor: g.planner.log.redactor}
	if agree := votes[best.outcome()]; agree < len(found) {
		log.warn("The tries did not agree", fmt.Sprintf("%d of the %d that were proved read or wrote what this one does, so check it with care", agree, len(found)))
	}
	for _, step := range best.steps {
		if why := g.doubt(step); why != "" {
			log.warn("Check `"+step.String()+"`", why)
		}
	}
	if len(g.base.Extract) == 0 {
		g.doubtRows(log, best.asked)
	}
	return best.Result
}

// doubtRows warns of each row that only the model's own question names.
func (q *quest) doubtRows(log *recorder, asked []recipe.Extractor) {
	for _, e := range asked {
		if q.doubtRows(log, e.Fields); e.List == nil || len(e.List.Keys) == 0 {
			continue
		}
		key := e.List.Keys[0].Value
		if some, _ := mentioned(string(key), words.Fold(q.task)); some == 0 && len(key.Refs()) == 0 && !sumKey.MatchString(words.Label(string(key))) {
			log.warn("Check how "+e.Name+" is read", "every run reads the row "+key.Quoted()+", which the goal does not name. If another may be meant on another day, make it a parameter")
		}
	}
}

// doubt says what a person should know about a step that a model wrote, or returns "".
func (q *quest) doubt(step recipe.Step) string {
	unasked := func(t recipe.Text) bool {
		literal := strings.TrimSpace(anyReference.ReplaceAllString(string(t), ""))
		return strings.ContainsFunc(literal, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) && !q.says(literal)
	}
	switch t := step.Target; {
	case step.Confirms():
		return "the model proposed it without seeing the page that follows the write. If it is wrong, the first replay sends the write and then fails as unconfirmed"
	case step.Verb == recipe.Type && unasked(step.Value):
		return "every run types this text, which is neither in the goal nor a parameter"
	case (step.Verb == recipe.Select || step.Verb == recipe.Pick) && unasked(step.Value):
		return "every run chooses this, which is neither in the goal nor a parameter"
	case t != nil && (unasked(t.Row) || slices.ContainsFunc([]recipe.Text{t.Name, t.Section, t.CSS}, func(part recipe.Text) bool { return unasked(part) && hasFigure(part) })):
		return "every run uses this very record, which the goal does not name. If another may be meant on another day, make it a parameter"
	}
	return ""
}
