package engine

import (
	"cmp"
	"slices"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// record is what a live browser has come to. It is under the Browser's lock.
type record struct {
	// request has the rules that decisions have added.
	request        flow.BrowserRequest
	address, title string
	blocked        []recipe.Rule
	writes         []flow.Write

	steps              []recorded
	params, extractors []flow.Definition
	typedSecrets       []typedSecret
	lastID             int
	// takingSteps are those that have had input, until they are recorded. Taking is the step under way in words, form is of its page, and signsIn is true if it does.
	takingSteps  []recipe.Step
	taking, form string
	signsIn      bool

	// landing is where the sign-in led, and check a text that shows it. FromState is true if the browser started signed in.
	landing, check string
	fromState      bool
}

type recorded struct {
	id    int
	step  recipe.Step
	login bool
	// rules are those of the writes that it set off, first is the first of them, and sent is true if one was released.
	rules []string
	first *flow.Write
	sent  bool
	// form is formOf the page on which it was taken.
	form string
}

type typedSecret struct {
	name string
	Secret
}

// Recording returns where the browser stands.
func (b *Browser) Recording() flow.Recording {
	held := b.held()
	b.mu.Lock()
	defer b.mu.Unlock()
	r := flow.Recording{
		URL: b.address, Title: b.title, Held: held, Steps: []flow.RecordedStep{}, Blocked: []string{}, Files: []flow.RunFile{},
		Params: append([]flow.Definition{}, b.params...), Extract: append([]flow.Definition{}, b.extractors...), Writes: append([]flow.Write{}, b.writes...),
	}
	for _, s := range b.withHeld() {
		r.Steps = append(r.Steps, flow.RecordedStep{ID: s.id, Text: s.step.String(), Login: s.login, Write: s.rules != nil, Request: s.first})
	}
	for _, f := range b.files {
		r.Files = append(r.Files, f.RunFile)
	}
	for _, rule := range b.blocked {
		r.Blocked = append(r.Blocked, b.p.recipe.Line(rule))
	}
	return r
}

// withHeld returns the steps, the last action among which has set off the request that is held, if one is.
func (b *Browser) withHeld() []recorded {
	if b.open == nil || b.open.Kind != flow.QuestionRequest {
		return b.steps
	}
	b.recordTaken()
	steps := slices.Clone(b.steps)
	if i := lastAction(steps); i >= 0 {
		steps[i].rules, steps[i].first = append(slices.Clip(steps[i].rules), b.open.Rule), cmp.Or(steps[i].first, new(b.open.Request))
	}
	return steps
}

func lastAction(steps []recorded) int {
	for i, s := range slices.Backward(steps) {
		if s.step.Acts() {
			return i
		}
	}
	return -1
}

// publish lets other goroutines record the steps under way, when the first is about to get its input or has worked.
// Before that it has set off no request, and may still hold a password. They get copies, since the pass writes its evidence into its own.
func (b *Browser) publish(at *place) {
	if len(b.unpublished) == 0 || at.step != &b.unpublished[0] {
		return
	}
	b.change(func() {
		for _, step := range b.unpublished {
			b.takingSteps = append(b.takingSteps, asWritten(step))
		}
	})
	b.unpublished = nil
}

// asWritten returns a step without what a pass has learned of it.
func asWritten(s recipe.Step) recipe.Step {
	return recipe.Step{
		Verb: s.Verb, Subject: s.Subject, Mode: s.Mode, Value: s.Value, More: s.More, Target: s.Target, To: s.To, At: s.At,
		Name: s.Name, Type: s.Type, Seconds: s.Seconds,
	}
}

// recordTaken adds the published steps, unless it has. Typing takes the place of what was just typed into the same field.
func (r *record) recordTaken() {
	for _, step := range r.takingSteps {
		if n := len(r.steps) - 1; n >= 0 && step.Verb == recipe.Type && r.steps[n].step.Verb == recipe.Type && r.steps[n].rules == nil &&
			step.Target != nil && r.steps[n].step.Target != nil && *step.Target == *r.steps[n].step.Target {
			r.steps = r.steps[:n]
		}
		r.lastID++
		r.steps = append(r.steps, recorded{id: r.lastID, step: step, login: r.signsIn, form: r.form})
	}
	r.takingSteps = nil
}

// stepAt returns the index of the step with the id, or -1.
func (r *record) stepAt(id int) int {
	return slices.IndexFunc(r.steps, func(s recorded) bool { return s.id == id })
}

// writeSince returns the index of the first step after the one with the id that has set off a write, or -1.
func (r *record) writeSince(id int) int {
	return slices.IndexFunc(r.steps, func(s recorded) bool { return s.id > id && s.rules != nil })
}

// noteDecision keeps what a decision says of the flow. A write that is blocked is still the flow's.
func (b *Browser) noteDecision(q flow.Question, decision flow.Decision) {
	if q.Kind != flow.QuestionRequest || b.request.ByHand {
		return
	}
	b.recordTaken()
	switch i := lastAction(b.steps); {
	case decision == flow.DecisionRead:
		b.request.Reads = append(slices.Clip(b.request.Reads), q.Rule)
	case decision == flow.DecisionIgnore:
		b.request.Ignore = append(slices.Clip(b.request.Ignore), q.Rule)
	case i >= 0:
		s := &b.steps[i]
		s.rules, s.first, s.sent = append(s.rules, q.Rule), cmp.Or(s.first, &q.Request), s.sent || decision == flow.DecisionRelease
	}
}

func (b *Browser) noteReleases() {
	var writes []flow.Write
	for _, r := range b.p.policy.Releases() {
		if r.Write.State = cmp.Or(b.p.settled[r.Write.ID], r.Write.State); r.Sent {
			writes = append(writes, r.Write)
		}
	}
	b.change(func() { b.writes = writes })
}

// noteSignedIn makes all steps so far the login's. An address with a token in it is none to start a flow at.
func (r *record) noteSignedIn(address, shown string) {
	for i := range r.steps {
		s := &r.steps[i]
		if s.step.Verb == recipe.Type && r.landing != "" && i == len(r.steps)-2 && !s.step.Value.Confidential() {
			s.step.Value = recipe.Ref(recipe.AskPrefix + "code")
		}
		s.login = true
	}
	if r.landing = r.request.URL; address == shown {
		r.landing = address
	}
}

func (b *Browser) lastWrite() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.lastWriteLocked()
}

func (b *Browser) lastWriteLocked() int {
	for i, s := range slices.Backward(b.withHeld()) {
		if s.rules != nil {
			return i
		}
	}
	return -1
}

// addCheck records a confirm or a `fail on` after the latest write and its other checks.
func (b *Browser) addCheck(check recipe.Step) (err error) {
	b.change(func() {
		i := b.lastWriteLocked()
		if i < 0 {
			err = flow.Errorf(flow.CodeInvalidRequest, "no step has set off a write. To check a text, use `wait for` or `expect`.")
			return
		}
		for i++; i < len(b.steps) && (b.steps[i].step.Answers() || b.steps[i].step.Confirms() || b.steps[i].step.Verb == recipe.FailOn); {
			i++
		}
		b.lastID++
		b.steps = slices.Insert(b.steps, i, recorded{id: b.lastID, step: check})
	})
	return err
}

// addDismissal records the no to a dialog, if the step after the one with the id has set off a write.
func (b *Browser) addDismissal(id int, phrase recipe.Text) (added bool) {
	b.change(func() {
		i := b.writeSince(id)
		if added = i >= 0; !added {
			return
		}
		for i++; i < len(b.steps) && b.steps[i].step.Answers(); {
			i++
		}
		b.lastID++
		b.steps = slices.Insert(b.steps, i, recorded{id: b.lastID, step: recipe.Step{Verb: recipe.Dismiss, Value: phrase}})
	})
	return added
}

// EditStep rewrites a recorded step, or with "" deletes it. Nothing is done to the page: saving proves the steps.
func (b *Browser) EditStep(id int, text string) error {
	var step recipe.Step
	var err error
	if text != "" {
		if step, err = b.readStep(flow.Action{Step: text}); err != nil {
			return err
		} else if refOrQuoted.ReplaceAllString(text, "$2") != refOrQuoted.ReplaceAllString(text, "") {
			return flow.Errorf(flow.CodeInvalidRequest, "a recorded step names its control in words, and not by a ref.")
		}
	}
	b.change(func() {
		switch i := b.stepAt(id); {
		case i < 0:
			err = flow.Errorf(flow.CodeNotFound, "there is no step with the id %d.", id)
		case text == "":
			b.steps = slices.Delete(b.steps, i, i+1)
		case b.typesPassword(b.steps[i].step) && step.Verb == recipe.Type && !step.Value.Confidential():
			err = flow.Errorf(flow.CodeInvalidRequest, "that step types a password, which would then stand in the flow's file. Keep its {{secret.…}}, and set the secret once the flow is saved.")
		default:
			b.steps[i].step = step
		}
	})
	return err
}

// secretOf returns the index of the secret that a step types, or -1.
func secretOf(step recipe.Step, typed []typedSecret) int {
	return slices.IndexFunc(typed, func(s typedSecret) bool { return step.Value == recipe.Ref(recipe.SecretPrefix+s.name) })
}

func (r *record) typesPassword(step recipe.Step) bool {
	return secretOf(step, r.typedSecrets) >= 0 ||
		step.Value.Confidential() && step.Target != nil && namesAPassword.MatchString(about(step.Target))
}

// Forget drops an extractor.
func (b *Browser) Forget(extractor string) (err error) {
	b.change(func() {
		i := slices.IndexFunc(b.extractors, func(d flow.Definition) bool { return d.Name == extractor })
		if i < 0 {
			err = flow.Errorf(flow.CodeNotFound, "nothing is read under that name.")
			return
		}
		b.extractors = slices.Delete(slices.Clone(b.extractors), i, i+1)
	})
	return err
}
