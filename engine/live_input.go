package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/liveview"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// hand is where a person's input stands. It belongs to the browser's goroutine.
//
// A press is never passed on as it is. It is named, and taken as a step, so that it meets every guard and is known to replay.
// Only what moves the pointer or the focus, or edits a field, goes straight to the page. No step's window is open then, so it cannot write.
type hand struct {
	// typing is the field whose text is not a step yet.
	typing *typing
	// focus is the field that the person has gone into with no step, and list the custom list that they have opened so.
	focus, list *observe.Touched
	// focusedBy is the press that did that.
	focusedBy liveview.Gesture
	// shutList was named before it was opened, since its options may then be a part of its name.
	shutList *observe.Touched
	shutName *recipe.Target
	// trail has the points at which the pointer has been since the last step.
	trail []browser.Point
	// answer carries out the open prompt.
	answer func(context.Context, liveview.Gesture) error
	// asked is the latest question of the page's that was declined.
	asked browser.Dialog
	// noted is true once the page knows what it showed before the person's input.
	noted bool
}

// shown is what a person is told. It is under the Browser's lock.
type shown struct {
	liveview.Showing
	prompts int
	// fields are those that steps have given a value, by the step's id.
	fields map[int]observe.Touched
	files  []exampleFile
}

// Perform gives the page a person's input, and records the steps that it amounts to. It stops at the first gesture
// that fails or is held, since the rest were aimed at a page on which that had worked. Showing says what came of it.
//
// It and Showing serve Rote's own recorder. Their types are internal, and may change.
func (b *Browser) Perform(ctx context.Context, gestures ...liveview.Gesture) error {
	for _, g := range gestures {
		if g.Kind == liveview.MarkConfirm && g.Text != "" {
			g = liveview.Gesture{Kind: liveview.GestureStep, Text: "confirm " + recipe.Quote(g.Text)}
		}
		if b.held() != nil {
			switch g.Kind {
			case liveview.GestureStep:
				_, err := b.Act(ctx, flow.Action{Step: g.Text}) // a confirm is taken even now
				return err
			case liveview.GestureMove, liveview.GestureLeave, liveview.GestureFinish:
				continue
			}
		}
		effect, err := b.do(ctx, func(ctx context.Context) (flow.Effect, error) {
			defer b.screen.stir()
			err := b.gesture(ctx, g)
			if failure := b.p.asFailure(ctx, err); failure != nil {
				b.say(true, failure.Message)
			}
			return flow.Effect{}, err
		})
		if err != nil || effect.Held != nil {
			return err
		}
	}
	return nil
}

// Showing returns what a person who is recording should be told.
func (b *Browser) Showing() liveview.Showing {
	refused := b.p.policy.TurnedAway(time.Time{})
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.shown.Showing
	s.Refused, s.Values, s.URL, s.Allow = refused, map[int]string{}, b.p.redactor.Message(b.request.URL), b.request.Allow
	if i := lastAction(b.steps); i >= 0 && b.open != nil && b.takingSteps == nil {
		s.SentBefore = b.steps[i].sent
	}
	s.ByHand, s.Secrets = b.request.ByHand, b.request.Secrets
	for _, r := range b.withHeld() {
		if r.rules != nil {
			s.Unconfirmed = r.id
		} else if r.step.Confirms() {
			s.Unconfirmed = 0
		}
		if !r.login && hasOwnValue(r.step) {
			s.Values[r.id] = b.freeName(r.step.Target.Name.Expand(nil), "value")
		}
	}
	return s
}

func (b *Browser) gesture(ctx context.Context, g liveview.Gesture) error {
	h, at := &b.hand, browser.Point{X: g.X, Y: g.Y}
	b.noteShown(ctx)
	switch g.Kind {
	case liveview.GestureMove:
		h.trail = append(h.trail[max(0, len(h.trail)-maxTrail+1):], at)
		_ = b.briefly(ctx, func(ctx context.Context) error { return b.p.page.Hover(ctx, at) }) // a page that is leaving misses nothing
		return nil
	case liveview.GestureWheel:
		return b.briefly(ctx, func(ctx context.Context) error { return b.p.page.Wheel(ctx, at, g.DX, g.DY) })
	case liveview.GestureLeave:
		if h.typing != nil && h.typing.withheld || h.list != nil {
			return nil
		}
		return b.finishTyping(ctx)
	case liveview.GestureFinish:
		return b.finishTyping(ctx)
	}
	// What is named or marked from here on follows the parameters that have been made since.
	if len(b.Recording().Params) != len(b.p.recipe.Params) {
		if err := b.adopt(nil, recipe.Step{}); err != nil {
			return err
		}
	}
	answer, prompt := b.endPrompt()
	switch g.Kind {
	case liveview.GestureCancel:
		return nil
	case liveview.GestureAnswer:
		if prompt == nil || prompt.ID != g.Prompt {
			return flow.Errorf(flow.CodeStale, "that question is no longer open.")
		}
		err := answer(ctx, g)
		if flow.CodeOf(err) == flow.CodeInvalidRequest {
			prompt.Name = g.Name
			if prompt.Kind == liveview.PromptExtract {
				prompt.Text = g.Text
			}
			b.prompt(*prompt, answer)
		}
		return err
	case liveview.GestureKey:
		return b.key(ctx, g.Text)
	case liveview.GestureText:
		return b.text(ctx, g.Text)
	case liveview.GestureClick, liveview.GestureDoubleClick, liveview.GestureRightClick, liveview.GestureDrag:
		if b.byHand() {
			return b.pointByHand(ctx, g)
		}
		return b.point(ctx, g)
	case liveview.MarkValue, liveview.MarkTable, liveview.MarkConfirm:
		return b.mark(ctx, g.Kind, at)
	case liveview.GestureOpen:
		return b.spelled(ctx, recipe.Step{Verb: recipe.Open, Value: recipe.Literal(strings.TrimSpace(g.Text))}.String())
	case liveview.GestureTab:
		return b.spelled(ctx, "switch to the tab "+recipe.Quote(string(recipe.Literal(g.Text))))
	case liveview.GestureStep:
		return b.spelled(ctx, g.Text)
	}
	return flow.Errorf(flow.CodeInvalidRequest, "%q is no kind of gesture.", words.Clip(string(g.Kind), 40))
}

// noteShown comes before any input that is no step, to tell later what that has brought up.
func (b *Browser) noteShown(ctx context.Context) {
	if !b.hand.noted {
		b.hand.noted = b.briefly(ctx, func(ctx context.Context) error { return observe.NoteShown(ctx, b.p.page) }) == nil
	}
}

// briefly bounds work that is no step, and so has no time limit of its own.
func (b *Browser) briefly(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := b.p.stepTime(ctx)
	defer cancel()
	err := work(ctx)
	if errors.Is(err, browser.ErrNavigated) {
		return errPageMoved
	}
	return err
}

var errPageMoved = flow.Errorf(flow.CodeStale, "the page changed just then, so nothing was done. Try again.")

// touch returns what is at a point, or with nil what has the focus.
func (b *Browser) touch(ctx context.Context, name string, at *browser.Point) (t *observe.Touched, err error) {
	err = b.briefly(ctx, func(ctx context.Context) (err error) {
		t, err = observe.Touch(ctx, b.p.page, name, at)
		return err
	})
	if t == nil && err == nil {
		err = flow.Errorf(flow.CodeOriginNotAllowed, "that frame has no page. It may be of an origin that is not allowed.")
	}
	return t, err
}

// loosely gives input that is no step. The sign-in pauses, so that nothing passes the gate as a part of that.
func (b *Browser) loosely(ctx context.Context, input func(context.Context) error) error {
	b.noteShown(ctx)
	b.signIn.pause(b.p)
	b.p.noteInput()
	return b.briefly(ctx, input)
}

// spelled takes a step that the person has written.
func (b *Browser) spelled(ctx context.Context, text string) error {
	if err := b.finishTyping(ctx); err != nil {
		return err
	}
	return b.following(ctx, func() (flow.Effect, error) { return b.act(ctx, flow.Action{Step: text}) })
}

// takeShown takes a step whose control has been named. Field is that control, if the step gives it a value.
func (b *Browser) takeShown(ctx context.Context, step recipe.Step, field *observe.Touched) error {
	return b.following(ctx, func() (flow.Effect, error) {
		before, err := b.p.view(ctx)
		if err != nil {
			return flow.Effect{}, err
		}
		b.declined = nil
		effect, err := b.take(ctx, before, []recipe.Step{step})
		if field != nil && err == nil {
			b.change(func() { b.shown.fields[b.lastID] = *field })
		}
		return effect, err
	})
}

// following takes a step, and then follows it to the question, the file or the tab that it has led to.
func (b *Browser) following(ctx context.Context, take func() (flow.Effect, error)) error {
	p, h := b.p, &b.hand
	if err := b.briefly(ctx, p.page.CatchChoosers); err != nil && !errors.Is(err, errPageMoved) {
		return err
	}
	tabs, offered := p.page.Opened(), p.page.Offered()
	awaitTab := b.expectTab()
	h.asked = browser.Dialog{}
	effect, err := take()
	h.focus, h.list, h.trail, h.noted = nil, nil, nil, false
	if h.asked.Question && b.declined != nil {
		b.askDialog()
		return nil
	} else if err != nil {
		return err
	}
	if len(p.alerts) > 0 || h.asked.Question {
		b.say(false, effect.Said)
	}
	awaitTab(ctx)
	switch last := b.lastStep(); {
	case last.step.Verb == recipe.Click && last.rules == nil && p.page.AskedForFile():
		b.unrecord(last.id)
		b.askFile(last.step.Target)
	case last.step.Verb == recipe.Click && p.page.Offered() > offered:
		b.change(func() {
			if i := b.stepAt(last.id); i >= 0 { // another caller may have deleted it
				b.steps[i].step.Verb = recipe.Download
			}
		})
		b.say(false, "That is a download. Each run will keep the file.")
	case p.page.Opened() > tabs && slices.ContainsFunc(p.page.Tabs(ctx), func(t browser.Tab) bool { return t.Number >= tabs && !t.Used }):
		return b.takeShown(ctx, recipe.Step{Verb: recipe.Switch, Mode: recipe.NewTab}, nil)
	}
	return nil
}

// expectTab returns a wait for the tab that the page has asked for since, if it has. That may turn out to be a download.
func (b *Browser) expectTab() func(context.Context) {
	page := b.p.page
	promised, arrived := page.Promised(), page.Opened()+page.Offered()
	return func(ctx context.Context) {
		ctx, cancel := b.p.stepTime(ctx)
		defer cancel()
		for page.Promised() > promised && page.Opened()+page.Offered() == arrived && pause(ctx, pollEvery) == nil {
			continue
		}
	}
}

func (b *Browser) lastStep() (last recorded) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.steps) > 0 {
		last = b.steps[len(b.steps)-1]
	}
	return last
}

func (b *Browser) unrecord(id int) {
	b.change(func() { b.steps = slices.DeleteFunc(b.steps, func(s recorded) bool { return s.id == id }) })
}

// note records a step for input that the page has had already.
func (b *Browser) note(step recipe.Step) {
	b.change(func() {
		b.takingSteps, b.signsIn = []recipe.Step{asWritten(step)}, false
		b.recordTaken()
	})
}

func (b *Browser) say(trouble bool, note string) {
	note = b.p.redactor.Message(note)
	b.change(func() { b.shown.Note, b.shown.Trouble = note, trouble })
}

// nameOf returns the words by which a replay finds what was touched, or nil if there are none.
func (b *Browser) nameOf(ctx context.Context, t *observe.Touched, step recipe.Step) (target *recipe.Target, err error) {
	if h := &b.hand; t == h.shutList && h.shutName != nil {
		return h.shutName, nil
	}
	var control *observe.Control
	page := &view{}
	if t.Role == "combobox" { // what it is called depends on the controls around it
		if page, err = b.p.view(ctx); err != nil {
			return nil, err
		}
	}
	err = b.briefly(ctx, func(ctx context.Context) (err error) {
		control, err = t.Listed(ctx, b.p.page)
		return err
	})
	if control == nil || err != nil {
		return nil, err
	}
	labels := b.namer.labels(page, *control, ownText(observe.Holding{Control: *control, Shown: t.Text}))
	target, _ = b.namer.nameListed(ctx, b.p, page, *control, labels, 0, step, "") // its objections are worded for a model
	return target, nil
}

// mustName is nameOf for input that cannot be given without a step.
func (b *Browser) mustName(ctx context.Context, t *observe.Touched, step recipe.Step) (*recipe.Target, error) {
	target, err := b.nameOf(ctx, t, step)
	if target == nil && err == nil {
		err = flow.Errorf(flow.CodeAmbiguous, "no words tell that field from the others, so its value is not recorded. Add the step by hand, with css= for its target.")
	}
	return target, err
}
