package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// pursuit is the learning of one goal: tries at it, each of which is then learned and proved like a flow that a person wrote.
type pursuit struct {
	*quest
	file  *flowfile.File
	login *recipe.Login
	// planner asks for plans, and start is the first page.
	planner *scout
	start   *view
}

func (e *Engine) learnGoal(ctx context.Context, f *flow.Flow, in Input) (Result, error) {
	if in.Models.Fast == nil {
		return Result{}, errNoModel("the goal is not a list of plain steps, so learning it")
	}
	file, _ := flowfile.Parse([]byte(f.Source())) // it parsed before
	g := &pursuit{file: file, quest: &quest{engine: e, base: ungrounded(f), in: in, purpose: flow.PurposeStep, task: f.Goal(), depth: file.Explore.Depth}}
	if file.Explore.SignsIn {
		if err := g.signIn(ctx); err != nil {
			return Result{}, err
		}
	}
	g.planner = g.newScout("")
	var found []candidate
	var failure error
	for attempt := 1; attempt <= file.Explore.Attempts && (failure == nil || !endsAll(failure)); attempt++ {
		label := ""
		if file.Explore.Attempts > 1 {
			label = fmt.Sprintf("Attempt %d: ", attempt)
		}
		some, err := g.attempt(ctx, label)
		found, failure = append(found, some...), err
	}
	if len(found) == 0 || ctx.Err() != nil {
		return Result{}, cmp.Or(failure, error(flow.Errorf(flow.CodeInterrupted, "the run was stopped.")))
	}
	return g.conclude(found), nil
}

// signIn has a model write the login, and takes up its account. A refused password is recorded there, so that no later run repeats it.
func (g *pursuit) signIn(ctx context.Context) error {
	login, failure := g.writeLogin(ctx)
	if login == nil {
		return failure
	}
	f, err := flow.Parse([]byte(g.file.Rewrite(flowfile.Additions{Login: login, Steps: []recipe.Step{{Verb: recipe.Reload}}})))
	if err != nil {
		return cmp.Or(failure, error(flow.Errorf(flow.CodeGoalNotReached, "the login that the model wrote is no flow: %v", err)))
	}
	if g.login, g.base.Login = login, ungrounded(f).Login; g.in.AccountOf != nil {
		if g.in.Account, err = g.in.AccountOf(ctx, f); err != nil {
			g.in.Account = nil
			return cmp.Or(failure, error(flow.Errorf(flow.CodeInternal, "the site's account could not be looked up.")))
		}
	}
	if failure == nil || g.in.Account == nil {
		return failure
	}
	p, err := g.engine.newPass(flow.KindLearn, g.base, g.in)
	if err != nil {
		return failure
	}
	return p.recordRefusal(ctx, failure, sureRefusal, "")
}

// attempt returns the tries that were proved, and the failure of the last that was not.
func (g *pursuit) attempt(ctx context.Context, label string) ([]candidate, error) {
	limits := g.file.Explore
	if limits.Strategy == flowfile.BreadthFirst {
		return g.sideBySide(ctx, label)
	}
	var failures []string
	for strong := false; ; {
		s := g.newScout(label)
		if s.counsel.strong, s.lessons = strong, slices.Clone(failures); limits.Strategy == flowfile.DepthFirst {
			plans, err := g.plans(ctx, 1, failures)
			if err != nil {
				return nil, err
			}
			s.follow(plans[0])
		}
		c, err := g.try(ctx, s)
		if err == nil {
			return []candidate{c}, nil
		}
		failures = append(failures, fmt.Sprintf("A try %s failed: %s", s.summary(), words.Clip(err.Error(), 300)))
		// The strong model gets a try of its own if the steps that the fast one found do not hold.
		again := limits.Strategy == flowfile.DepthFirst && len(failures) < limits.Breadth
		if endsAll(err) || flow.CodeOf(err) == flow.CodeSiteUnavailable || !again && (flow.CodeOf(err) == flow.CodeUnclassifiedRequest || !s.counsel.escalate("The fast model's steps were not proved.")) {
			return nil, err
		}
		strong = s.counsel.strong
		g.planner.counsel.strong = strong
	}
}

// sideBySide tries several plans at once, each in a browser context of its own.
func (g *pursuit) sideBySide(ctx context.Context, label string) (found []candidate, failure error) {
	plans, err := g.plans(ctx, g.file.Explore.Breadth, nil)
	if err != nil {
		return nil, err
	}
	results, failures := make([]candidate, len(plans)), make([]error, len(plans))
	var tries sync.WaitGroup
	for i, plan := range plans {
		s := g.newScout(fmt.Sprintf("%sPlan %d: ", label, i+1))
		s.follow(plan)
		tries.Go(func() { results[i], failures[i] = g.try(ctx, s) })
	}
	tries.Wait()
	for i, err := range failures {
		if err == nil {
			found = append(found, results[i])
		} else if failure == nil || endsAll(err) || flow.CodeOf(err) == flow.CodeUnclassifiedRequest && !endsAll(failure) {
			failure = err
		}
	}
	return found, failure
}

func (s *scout) follow(plan string) {
	s.plan = plan
	s.log.emit(flow.Event{Type: flow.EventModel, Message: "The plan is: " + plan}, nil)
}

func (s *scout) summary() string {
	var steps []string
	for _, step := range s.steps() {
		steps = append(steps, step.String())
	}
	return "with " + words.Clip(cmp.Or(s.plan, strings.Join(steps, "; "), "no step"), 300)
}

// plans asks for up to n ways to the goal that have not failed.
func (g *pursuit) plans(ctx context.Context, n int, failures []string) ([]string, error) {
	s := g.planner
	if g.start == nil {
		err := s.visit(ctx, s.recipeSoFar(), func(ctx context.Context, p *pass) (err error) {
			if err = s.arrive(ctx, p); err == nil {
				g.start, err = p.view(ctx)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	prompt := flow.Prompt{Purpose: flow.PurposePlan, Instructions: instructions("plan"), Schema: objectOf("reason", aString, "plans", arrayOf(aString)), MaxTokens: 200 + 150*n}
	if _, err := s.complete(&prompt, g.start, strings.Join(append(slices.Clone(failures), "Give "+words.Count(n, "plan")+"."), "\n")); err != nil {
		return nil, err
	}
	type reply struct{ Plans []string }
	r, err := askFor(ctx, s.counsel, prompt, func(r *reply) error {
		for i, plan := range r.Plans {
			r.Plans[i] = words.Clip(strings.Join(strings.Fields(plan), " "), 500)
		}
		if r.Plans = slices.DeleteFunc(distinct(r.Plans), func(plan string) bool { return plan == "" }); len(r.Plans) == 0 {
			return objection("It had no plan.")
		}
		return nil
	})
	return r.Plans[:min(n, len(r.Plans))], err
}
