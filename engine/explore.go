package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// quest is what a model is to find steps for. docs/goals.md has the whole of it.
type quest struct {
	engine *Engine
	// base is the flow. Its steps are taken before the model picks any.
	base    *recipe.Recipe
	in      Input
	purpose flow.Purpose
	// task is in the author's words, and depth bounds the steps that a model adds.
	task  string
	depth int
	// optional are the parameters that the steps need not use.
	optional []string
	// shared guards the observer and in.proves, since tries may run side by side.
	shared sync.Mutex
}

// scout makes one try at a quest. It takes a step back by taking the ones before it again in a fresh browser context.
type scout struct {
	*quest
	// label starts the messages of its events, and plan is what it is to follow.
	label, plan string
	counsel     *counsel
	log         *recorder
	// values are those of its latest pass.
	values recipe.Values
	// signIn is set if the try is at the login.
	signIn *signInTry

	course
	// last says what the latest action did, and lessons what has gone wrong before it.
	last    string
	lessons []string
	// sought is what the model has asked to see of a long page, and question is a step whose browser dialog was declined.
	sought   string
	question *move
	// tried has the steps that were taken, each with the page that it was taken on.
	tried map[string]bool
	// turns counts the model's picks, and fruitless the latest of them that led nowhere.
	turns, fruitless int
	// blocked are the requests that pages sent as they loaded, and asksPassword is true if the latest page did.
	blocked      []recipe.Rule
	asksPassword bool
}

// course is what a try has found.
type course struct {
	moves []move
	// checks confirm the write of the last move. If there are none, extract reads the data.
	checks         []recipe.Step
	extract        []recipe.Extractor
	ignore, writes []recipe.Rule
}

// move is what one pick came to: a step, and those that answer its dialog or follow its tab.
type move struct {
	steps []recipe.Step
	// link is where its control leads, and label what the page calls that.
	link, label   string
	before, after sighting
	// sent are the requests that it set off and the gate kept back. Quiet is true if it changed nothing and fetched nothing.
	sent  []recipe.Rule
	quiet bool
}

func (c course) steps() []recipe.Step {
	steps := []recipe.Step{}
	for _, m := range c.moves {
		steps = append(steps, m.steps...)
	}
	return (&recipe.Recipe{Steps: append(steps, c.checks...)}).Clone().Steps
}

func (q *quest) newScout(label string) *scout {
	s := &scout{quest: q, label: label, tried: map[string]bool{}}
	secrets := map[string]string{}
	for name, secret := range q.in.Secrets {
		if typable(secret.Value) {
			secrets[name] = secret.Value
		}
	}
	s.log = &recorder{observe: s.observe, redactor: redact.New(secrets)}
	s.counsel = &counsel{models: q.in.Models, log: s.log}
	return s
}

// observe keeps a try's events apart from those of the steps that are learned in the end.
func (s *scout) observe(event flow.Event, picture []byte) {
	s.shared.Lock()
	defer s.shared.Unlock()
	if event.Phase, event.Message = flow.PhaseExplore, s.label+event.Message; event.Outcome == flow.OutcomeWarning {
		event.Outcome = "" // a warning is about the flow that is learned
	}
	if s.in.Observe != nil {
		s.in.Observe(event, picture)
	}
}

// The ways in which a pass of a try ends, other than by a failure.
var (
	errFinished = errors.New("the model has finished")
	errRewind   = errors.New("the page is no longer where the steps lead")
)

// keptBack ends a pass whose last move may have been the write.
type keptBack struct{ page *view }

func (keptBack) Error() string { return "a request was kept back" }

// explore lets the model pick steps until it has reached the goal or has given up.
func (s *scout) explore(ctx context.Context) (course, error) {
	for {
		err := s.visit(ctx, s.recipeSoFar(), s.lead)
		if kept, ok := errors.AsType[keptBack](err); ok {
			err = s.judgeRequest(ctx, kept.page)
		}
		if errors.Is(err, errFinished) {
			return s.course, nil
		} else if !errors.Is(err, errRewind) {
			return course{}, err
		}
	}
}

func (s *scout) recipeSoFar() *recipe.Recipe {
	r := s.base.Clone()
	r.Steps, r.Ignore, r.Extract = append(r.Steps, s.steps()...), withRules(r.Ignore, s.ignore), nil
	r.AlreadyDone = nil
	return r
}

// visit makes a pass in which pilot does all that follows the sign-in, and returns what that does.
func (s *scout) visit(ctx context.Context, r *recipe.Recipe, pilot func(context.Context, *pass) error) error {
	s.shared.Lock()
	in := s.in
	s.shared.Unlock()
	in.Observe, in.exploring = s.observe, true
	p, err := s.engine.newPass(flow.KindLearn, r, in)
	if err != nil {
		return err
	}
	ctx, cancel := p.runTime(ctx)
	defer cancel()
	var end error
	ended := false
	p.counsel, p.log.failuresOnly = s.counsel, true
	p.pilot = func(ctx context.Context) error {
		p.log.decide(true)
		for name, value := range recipe.AllDates(p.in.AsOf.In(p.start.Location())) {
			if _, isParam := r.Param(name); !isParam {
				p.values[name] = value
			}
		}
		s.values = maps.Clone(p.values)
		end = pilot(ctx, p)
		if _, kept := errors.AsType[keptBack](end); end != nil && !kept && !errors.Is(end, errFinished) && !errors.Is(end, errRewind) {
			return end
		}
		ended = true
		return flow.Errorf(flow.CodeInterrupted, "the pass has done its part.") // so that it waits for nothing more
	}
	if err = p.run(ctx); !ended {
		return cmp.Or(err, error(flow.Errorf(flow.CodeGoalNotReached, "the page sent a write that no step of the model's had set off.")))
	}
	if s.shared.Lock(); s.in.proves == nil && p.session.asked && r.Login != nil {
		s.in.proves = p // nobody is asked for a code again
	}
	s.shared.Unlock()
	return end
}

// arrive opens the first page, and takes the steps so far. Only their failures are told.
func (s *scout) arrive(ctx context.Context, p *pass) error {
	err := p.openFirst(ctx, flow.PhaseSteps, p.recipe.URL)
	if err == nil {
		err = p.steps(ctx, flow.PhaseSteps, p.recipe.Steps)
	}
	p.log.flush()
	p.log.failuresOnly = false
	return err
}

// lead has the model pick steps in one pass.
func (s *scout) lead(ctx context.Context, p *pass) error {
	err := s.arrive(ctx, p)
	var page *view
	if err == nil {
		page, err = p.view(ctx)
	}
	for err == nil {
		page, err = s.turn(ctx, p, page)
	}
	return err
}

// maxFruitless is how many picks in a row may lead nowhere before a model counts as stalled.
const maxFruitless = 4

// turn asks for one pick and carries it out. It returns the page after that.
func (s *scout) turn(ctx context.Context, p *pass, page *view) (*view, error) {
	s.blocked, s.asksPassword = p.strays(p.unexpected), page.asksPassword()
	if s.turns++; s.fruitless >= maxFruitless {
		if err := s.giveUp(fmt.Sprintf("%d picks in a row led nowhere. The last: %s", s.fruitless, s.last)); err != nil {
			return nil, err
		}
	} else if s.turns > 2*s.depth+maxFruitless {
		return nil, cmp.Or(s.giveUp(fmt.Sprintf("the model made %d picks and did not finish.", s.turns-1)), s.startOver())
	}
	c, err := s.askForPick(ctx, p, page)
	if err != nil {
		return nil, err
	}
	s.sought = ""
	switch c.Action {
	case actAbstain:
		return page, s.giveUp("the model gave up: " + c.reason())
	case actFinish:
		return s.finish(ctx, p, page, c)
	case actLook:
		s.sought, s.last = string(c.Value), "You asked to see "+p.quote(string(c.Value))+"."
		s.fruitless++
		return page, nil
	case actUndo:
		s.takeBack("it was a wrong turn")
		return nil, errRewind
	}
	if len(s.moves) == s.depth {
		return nil, cmp.Or(s.giveUp(fmt.Sprintf("the goal was not reached in %d steps. If it needs more, raise `depth` under `explore`.", s.depth)), s.startOver())
	}
	return s.makeMove(ctx, p, page, c.move)
}

// giveUp returns nil if the strong model can take over, and else the try's failure.
func (s *scout) giveUp(why string) error {
	if s.counsel.escalate(strings.ToUpper(why[:1]) + why[1:]) {
		s.fruitless, s.turns, s.last = 0, 0, "Another model has got this far, and then "+why
		clear(s.tried)
		return nil
	}
	failure := flow.Errorf(flow.CodeGoalNotReached, "%s", strings.TrimRight(why, ". ")+".")
	switch {
	case s.asksPassword && s.signIn == nil && s.base.Login == nil:
		failure.Message += " The page asks for a password. Say in the goal that it signs in, and store the secrets with `rote secret set NAME --origin " + s.base.Origins[0] + "`."
	case len(s.blocked) > 0:
		failure.Message += " The pages also sent requests that may change something, which were blocked. If they only read, add `reads: [" + s.lines(s.blocked) + "]`."
	}
	return failure
}

func (s *scout) startOver() error {
	if s.signIn != nil {
		return flow.Errorf(flow.CodeGoalNotReached, "the model did not manage to sign in. Write the steps under `login:`.")
	}
	s.moves = nil
	return errRewind
}

// takeBack drops the last move.
func (s *scout) takeBack(why string) {
	m := s.moves[len(s.moves)-1]
	s.moves = s.moves[:len(s.moves)-1]
	s.setback(fmt.Sprintf("`%s` was taken back, since %s.", m.steps[0], strings.TrimSuffix(why, ".")))
}

// setback notes a pick that led nowhere.
func (s *scout) setback(what string) {
	s.fruitless++
	s.last, s.lessons = what, append(slices.DeleteFunc(s.lessons, func(lesson string) bool { return lesson == what }), what)
}

func (s *scout) lines(rules []recipe.Rule) string {
	var lines []string
	for _, rule := range rules[:min(8, len(rules))] {
		lines = append(lines, s.base.Line(rule))
	}
	return strings.Join(lines, ", ")
}

// endsAll reports whether a failure would end any other try as well.
func endsAll(err error) bool {
	return slices.Contains([]flow.Code{
		flow.CodeModelFailed, flow.CodeModelBudget, flow.CodeInterrupted, flow.CodeBrowserFailed, flow.CodeInternal, flow.CodeChallenge,
		flow.CodeAuthFailed, flow.CodeSecretUnavailable, flow.CodeUndecided, flow.CodeInvalidParams,
	}, flow.CodeOf(err))
}
