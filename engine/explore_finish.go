package engine

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// maxReads bounds the things that a model may have a flow read.
const maxReads = 20

// mayFinish objects to a finish that would leave a flow which does nothing, and otherwise notes what is to be read.
func (s *scout) mayFinish(p *pass, c *choice) error {
	if s.signIn != nil {
		return s.signIn.mayFinish(p, string(c.Value))
	}
	s.extract = slices.Clone(s.base.Extract)
	for _, r := range c.Read {
		if len(s.base.Extract) > 0 || s.purpose == flow.PurposeRepair {
			break
		}
		name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(r.Name), "_"), "_-")
		ask, err := s.textOf(strings.Join(strings.Fields(r.Question), " "))
		switch {
		case err != nil:
			return err
		case name == "" || name[0] < 'a' || len(name) > 60 || slices.ContainsFunc(s.extract, func(e recipe.Extractor) bool { return e.Name == name }):
			return objection("Give each thing to read a name of its own, such as order_count.")
		case ask == "" || len(ask) > 500 || ask.Malformed() || slices.ContainsFunc(ask.Refs(), func(ref string) bool { return s.values[ref] == "" }):
			return objectf("Give %s a short question, with no {{name}} that the task does not list.", name)
		case len(c.Read) > maxReads:
			return objectf("Read at most %d things. A whole table is one.", maxReads)
		}
		if figure := s.unsaidFigure(anyReference.ReplaceAllString(string(ask), " ") + " " + strings.ReplaceAll(name, "_", " ")); figure != "" {
			return objectf("The name or the question of %s has %q, which the task does not, and which may be another tomorrow. Ask in the task's words.", name, figure)
		}
		s.extract = append(s.extract, recipe.Extractor{Name: name, Ask: ask})
	}
	downloads := slices.ContainsFunc(slices.Concat(s.base.Steps, s.steps()), func(step recipe.Step) bool { return step.Verb == recipe.Download })
	if len(s.extract) == 0 && !downloads && !s.endsInRequest() {
		return objection(`The steps have read, downloaded and changed nothing. List what to get in "read", take more steps, or abstain.`)
	}
	return nil
}

// unsaidFigure returns a figure, month or weekday of a text that the task lacks, or "".
// An extractor may rely on whatever its question names, so a model's own question must not name today's row.
func (q *quest) unsaidFigure(text string) string {
	said := calendar.FindAllString(words.Fold(q.task), -1)
	for _, figure := range calendar.FindAllString(fixedCount.ReplaceAllString(words.Fold(text), " "), -1) {
		if !slices.Contains(said, figure) {
			return figure
		}
	}
	return ""
}

// endsInRequest reports whether the last move sent something to another site, as a page whose API is there does with its write.
func (s *scout) endsInRequest() bool {
	return len(s.moves) > 0 && len(s.moves[len(s.moves)-1].sent) > 0
}

// finish reads the flow's data from the page that the model has reached. If it cannot, the model is told why.
func (s *scout) finish(ctx context.Context, p *pass, page *view, c choice) (*view, error) {
	switch {
	case s.signIn != nil:
		return nil, errFinished
	case s.endsInRequest() && len(c.Read) == 0 && (len(s.extract) == 0 || !slices.ContainsFunc(s.extract, func(e recipe.Extractor) bool { return e.Uncompiled() })):
		return nil, keptBack{page}
	}
	input := p.lastInput
	err := s.read(ctx, p)
	if err == nil {
		s.extract = p.recipe.Extract
		if err = s.leavesOut(s.extract); err == nil {
			return nil, errFinished
		}
	}
	if _, objected := errors.AsType[objection](err); !objected && (endsAll(err) || ctx.Err() != nil) {
		return nil, err
	}
	s.setback("finish failed: " + err.Error())
	if p.lastInput != input {
		return nil, errRewind
	}
	return p.view(ctx)
}

// read runs the extractors. In a repair, one that no longer fits is compiled anew from its question, once.
func (s *scout) read(ctx context.Context, p *pass) error {
	p.recipe.Extract = cloneExtractors(s.extract)
	input := p.lastInput
	err := p.extract(ctx)
	if s.purpose != flow.PurposeRepair || flow.CodeOf(err) != flow.CodeDrift || p.lastInput != input {
		return err
	}
	p.recipe.Extract = cloneExtractors(s.extract)
	for i := range p.recipe.Extract {
		if e := &p.recipe.Extract[i]; e.Ask != "" && !e.EachRun && !e.Uncompiled() && strings.HasPrefix(err.Error(), "extract "+e.Name+":") {
			s.extract[i] = e.AsQuestion()
			return s.read(ctx, p)
		}
	}
	return err
}

// cloneExtractors keeps their examples, which a recipe's Clone drops.
func cloneExtractors(all []recipe.Extractor) []recipe.Extractor {
	clones := slices.Clone(all)
	for i, e := range clones {
		if clones[i].Fields = cloneExtractors(e.Fields); e.List != nil {
			clones[i].List = (&recipe.Recipe{Extract: all[i : i+1]}).Clone().Extract[0].List
		}
	}
	return clones
}

// leavesOut objects to steps that would do the same whatever a parameter is.
func (s *scout) leavesOut(extract []recipe.Extractor) error {
	r := s.base.Clone()
	r.Steps, r.Extract, r.AlreadyDone, r.Pins = append(r.Steps, s.steps()...), extract, nil, nil
	for _, name := range r.Unused() {
		if !slices.Contains(s.optional, name) {
			return objectf("nothing uses the parameter {{%s}}, so a replay would do the same for any value of it.", name)
		}
	}
	return nil
}

// ruling is what a model makes of a request that was kept back.
type ruling struct{ Reason, Request, Proof, Text string }

var rulingSchema = objectOf("reason", aString, "request", oneOfWords("goal", "needed", "unneeded", "mistake"), "proof", oneOfWords("appears", "gone", "none"), "text", aString)

// judgeRequest asks what the last move has sent. No answer lets it pass: a model can call it the write, have it blocked, or ask for a person's rule.
func (s *scout) judgeRequest(ctx context.Context, page *view) error {
	m := s.moves[len(s.moves)-1]
	s.last, s.blocked = fmt.Sprintf("`%s` sent %s.", m.steps[0], s.lines(m.sent)), nil
	prompt := flow.Prompt{Purpose: s.purpose, Instructions: instructions("write"), Schema: rulingSchema, MaxTokens: 400}
	if _, err := s.complete(&prompt, page, s.progress()+"\nWhat is that request?"); err != nil {
		return err
	}
	var check recipe.Step
	r, err := askFor(ctx, s.counsel, prompt, func(r *ruling) (err error) {
		if r.Request == "goal" && s.purpose != flow.PurposeRepair {
			check, err = s.confirmOf(*r, page)
		} else if !slices.Contains([]string{"goal", "needed", "unneeded", "mistake"}, r.Request) {
			err = objection(`"request" must be goal, needed, unneeded or mistake.`)
		}
		return err
	})
	if err != nil {
		return err
	}
	verdict := map[string]string{"goal": "is the write", "needed": "is needed to read", "unneeded": "is not needed", "mistake": "came of a wrong step"}[r.Request]
	s.log.emit(flow.Event{Type: flow.EventModel, Message: s.lines(m.sent) + " " + verdict, Why: choice{Reason: r.Reason}.reason()}, nil)
	switch r.Request {
	case "goal":
		if fault := s.leavesOut(s.base.Extract); fault != nil {
			s.takeBack(fault.Error())
			return errRewind
		}
		s.checks, s.extract, s.writes = []recipe.Step{check}, nil, s.writeRules(m.sent)
		return errFinished
	case "needed":
		list := s.lines(m.sent)
		return flow.Errorf(flow.CodeUnclassifiedRequest, "`%s` sets off %s. The model takes that for a read, but only a person may let it pass, so it was blocked. "+
			"If it changes nothing, add `reads: [%s]` and learn again.", m.steps[0], list, list)
	case "unneeded":
		if slices.ContainsFunc(m.sent, func(rule recipe.Rule) bool { return slices.Contains(s.ignore, rule) }) {
			s.takeBack("the flow calls that request a write")
			return errRewind
		}
		s.ignore, s.last = withRules(s.ignore, m.sent), fmt.Sprintf("`%s` was taken, with %s blocked.", m.steps[0], s.lines(m.sent))
		s.moves[len(s.moves)-1].sent = nil
		return s.survives(ctx)
	}
	s.takeBack("it sent " + s.lines(m.sent) + ", which is not what the task asks for")
	return errRewind
}

// survives takes the last move back if it does not work without the requests that are now ignored.
func (s *scout) survives(ctx context.Context) error {
	err := s.visit(ctx, s.recipeSoFar(), s.arrive)
	if err != nil && (endsAll(err) || ctx.Err() != nil) {
		return err
	} else if err != nil {
		s.takeBack("it fails without the request that it sends")
	}
	return errRewind
}

// confirmOf returns the check that a model proposes for the write, if the page before that does not contradict it.
func (s *scout) confirmOf(r ruling, page *view) (recipe.Step, error) {
	text, err := s.textOf(strings.Join(strings.Fields(r.Text), " "))
	if err != nil {
		return recipe.Step{}, err
	}
	step := recipe.Step{Verb: map[string]recipe.Verb{"appears": recipe.Confirm, "gone": recipe.ConfirmGone}[r.Proof], Value: text}
	if step.Verb == "" || strings.Trim(string(text), "* ") == "" || text.Malformed() || slices.ContainsFunc(text.Refs(), func(ref string) bool { return s.values[ref] == "" }) {
		return step, objection(`Give "proof" as appears or gone, and a text with no {{name}} that the task does not list.`)
	}
	switch shown := words.NewPhrase(text.Pattern(s.values)...).In(page.readable); {
	case shown && step.Verb == recipe.Confirm && len(text.Refs()) == 0:
		return step, objectf("The page shows %s already, so it proves nothing by appearing.", text.Quoted())
	case !shown && step.Verb == recipe.ConfirmGone:
		return step, objectf("The page does not show %s, so it cannot go away. What a field holds does not count.", text.Quoted())
	}
	return step, nil
}

// writeRules declares the GETs among a write's requests, whatever their record: the gate would otherwise take one that is no navigation for a read.
func (s *scout) writeRules(sent []recipe.Rule) (rules []recipe.Rule) {
	spellings := s.base.Spellings(s.values, s.task)
	for _, rule := range sent {
		segments := strings.Split(rule.Path, "/")
		for i, plain := range recipe.Segments(rule.Path) {
			if !verbOnly.MatchString(plain) || len(recipe.Generalise(plain, spellings).Refs()) > 0 {
				segments[i+1] = "*"
			}
		}
		if rule.Path = strings.Join(segments, "/"); rule.Method == "GET" && !slices.Contains(s.base.Writes, rule) {
			rules = append(rules, rule)
		}
	}
	return rules
}

var verbOnly = regexp.MustCompile(`^[A-Za-z_.-]*$`)
