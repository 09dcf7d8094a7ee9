package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
)

// Draft is a recording as a flow, which is yet to be learned.
type Draft struct {
	Flow *flow.Flow
	// Secrets are those that the recording has made, of typed passwords and of its session. The flow needs them under these names.
	Secrets map[string]Secret
}

// Draft returns the steps so far as a flow. A write that is held counts as the flow's, and stays held.
func (b *Browser) Draft(ctx context.Context, req flow.DraftRequest) (Draft, error) {
	b.mu.Lock()
	steps := slices.Clone(b.withHeld())
	r := b.record
	b.mu.Unlock()
	if r.request.ByHand {
		return Draft{}, flow.Errorf(flow.CodeConflict, "finish signing in first.")
	}
	d := Draft{Secrets: map[string]Secret{}}
	rename := d.renamer(req.Name, r.typedSecrets)
	var login, own []recipe.Step
	for _, s := range steps {
		if s.login && (req.KeepSession || r.landing != "") {
			login = append(login, s.step)
		} else {
			own = append(own, s.step)
		}
	}
	r.params = r.usedParams(steps)
	parts := r.parts(req)
	if err := cmp.Or(refuseRetries(steps), declareWrites(&parts, steps)); err != nil {
		return Draft{}, err
	}
	check := cmp.Or(req.Check, r.check)
	var added flowfile.Additions
	switch keep := req.KeepSession || r.fromState; {
	case login == nil && !keep:
	case check == "":
		return Draft{}, flow.Errorf(flow.CodeInvalidRequest, "the flow signs in, and its pages have no \"Sign out\". Give as the check a text that only a signed-in user sees.")
	case keep:
		state, err := b.state(ctx)
		if err != nil {
			return Draft{}, err
		}
		d.Secrets[req.Name+"_session"] = Secret{state, b.p.recipe.Origins}
		parts.URL = cmp.Or(r.landing, parts.URL)
		parts.Login = [][2]string{{"state", string(recipe.Ref(recipe.SecretPrefix + req.Name + "_session"))}, {"check", string(recipe.Literal(check))}}
	default:
		parts.URL, parts.Login = r.landing, [][2]string{{"url", parts.URL}, {"check", string(recipe.Literal(check))}}
		if origin := recipe.OriginOf(r.landing); origin != b.p.recipe.Origins[0] {
			parts.URL = r.request.URL // rules are relative to the first origin
		}
		added.Login = &recipe.Login{Steps: rename(login), Check: recipe.Literal(check)}
	}
	if len(own)+len(r.extractors) == 0 {
		return Draft{}, flow.Errorf(flow.CodeInvalidRequest, "there is nothing to save: no step has been taken, and nothing read.")
	}
	file, err := flowfile.Compose(parts)
	if err != nil {
		return Draft{}, flow.Errorf(flow.CodeInvalidRequest, "%v.", err)
	}
	added.Steps = append([]recipe.Step{}, rename(own)...)
	d.Flow, err = flow.Parse([]byte(file.Rewrite(added)))
	return d, err
}

// renamer returns a function that gives the passwords which steps type names of the flow's own, and keeps them in the draft.
func (d Draft) renamer(flowName string, typed []typedSecret) func([]recipe.Step) []recipe.Step {
	names := map[int]string{}
	return func(steps []recipe.Step) []recipe.Step {
		for i, step := range steps {
			if at := secretOf(step, typed); at >= 0 {
				name := cmp.Or(names[at], unused(flowName+"_password", func(name string) bool { return d.Secrets[name].Value != "" }))
				names[at] = name
				steps[i].Value, d.Secrets[name] = recipe.Ref(recipe.SecretPrefix+name), typed[at].Secret
			}
		}
		return steps
	}
}

// declareWrites adds the rules for the writes that the gate would not know as such: a GET, and one that only prepares the next.
func declareWrites(parts *flowfile.Parts, steps []recorded) error {
	plain := make([]recipe.Step, len(steps))
	for i, s := range steps {
		plain[i] = s.step
	}
	for i, s := range steps {
		if s.rules != nil && !slices.ContainsFunc(plain[i:], recipe.Step.Confirms) {
			return flow.Errorf(flow.CodeInvalidRequest, "`%s` writes, so it needs a confirm: a text that the page shows once that has worked. Take the step `confirm \"…\"` first.", s.step)
		}
		for _, rule := range s.rules {
			if rule != "" && (strings.HasPrefix(rule, "GET ") || !recipe.IsWrite(plain, i)) && !slices.Contains(parts.Writes, rule) {
				parts.Writes = append(slices.Clip(parts.Writes), rule)
			}
		}
	}
	return nil
}

// state returns the browser's cookies and storage for its origins.
func (b *Browser) state(ctx context.Context) (string, error) {
	b.mu.Lock()
	given, held := b.request.State, b.open != nil
	b.mu.Unlock()
	if held && len(given) > 0 {
		state, _ := importState("state", Secret{string(given), b.p.recipe.Origins}, b.p.recipe.Origins) // the browser was opened with it
		text, err := json.Marshal(state.Browser)
		return string(text), err
	}
	return readLive(ctx, b, func(ctx context.Context) (string, error) {
		ctx, cancel := b.p.stepTime(ctx)
		defer cancel()
		state, err := b.p.page.State(ctx)
		text, _ := json.Marshal(stateFor(state, b.p.recipe.Origins)) // it was JSON before
		return string(text), err
	})
}

func (r *record) parts(req flow.DraftRequest) flowfile.Parts {
	q := r.request
	pairs := func(all []flow.Definition) (pairs [][2]string) {
		for _, d := range all {
			pairs = append(pairs, [2]string{d.Name, d.Keys})
		}
		return pairs
	}
	return flowfile.Parts{
		Name: req.Name, Description: req.Description, URL: q.URL, Allow: q.Allow, Reads: q.Reads, Ignore: q.Ignore, Writes: q.Writes,
		Locale: q.Locale, Timezone: q.Timezone, Viewport: q.Viewport, Params: pairs(r.params), Extract: pairs(r.extractors),
	}
}

// recipe returns the flow without its steps, or says what is wrong with the rest.
func (r *record) recipe() (*recipe.Recipe, error) {
	file, err := flowfile.Compose(r.parts(flow.DraftRequest{Name: "live"}))
	if err != nil {
		return nil, flow.Errorf(flow.CodeInvalidRequest, "%v.", err)
	}
	file.Recipe.Steps = nil
	return file.Recipe, nil
}
