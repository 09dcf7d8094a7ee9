package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// refOrQuoted matches a ref, or a quoted text so that nothing in that is taken for one.
var refOrQuoted = regexp.MustCompile(`"(\\.|[^"\\])*"|\B@e(\d{1,6})\b`)

// refMark starts the name that stands for a ref while a step is read. No page's control has it.
const refMark = "\U0010FFFD"

// Act takes one step, and records it if it worked. A `confirm` is recorded after the latest write. While that
// is held, it is not looked for. After the browser has declined a page's question, `accept` takes that step again.
func (b *Browser) Act(ctx context.Context, a flow.Action) (_ flow.Effect, err error) {
	if a.Params, err = liveParams(a.Params); err != nil {
		return flow.Effect{}, err
	}
	if b.held() != nil {
		if step, err := b.readStep(a); err == nil && (step.Confirms() || step.Verb == recipe.FailOn) {
			return flow.Effect{Step: step.String(), Said: "It is recorded unverified, since the write is held.", Held: b.held()}, b.addCheck(step)
		}
	}
	return b.do(ctx, func(ctx context.Context) (flow.Effect, error) {
		if len(a.Params) > 0 {
			defer b.undoParams()()
		}
		return b.act(ctx, a)
	})
}

// readStep reads an action, and declares the parameters that it brings.
func (b *Browser) readStep(a flow.Action) (recipe.Step, error) {
	text := refOrQuoted.ReplaceAllStringFunc(a.Step, func(part string) string {
		if number, isRef := strings.CutPrefix(part, "@e"); isRef {
			return `"` + refMark + number + `"`
		}
		return part
	})
	r, err := b.declare(a.Params)
	if err != nil {
		return recipe.Step{}, err
	}
	step, problem := flowfile.ReadStep(r, text, true)
	switch {
	case problem != nil && strings.HasSuffix(problem.Cause, "has no steps"):
		return step, flow.Errorf(flow.CodeInvalidRequest, "a live browser takes no branch or loop. Add that to the flow's file.")
	case problem != nil:
		return step, flow.Errorf(flow.CodeInvalidRequest, "%s. %s", problem.Cause, problem.Suggestion)
	case step.Verb == recipe.RunScript:
		return step, flow.Errorf(flow.CodeInvalidRequest, "a live browser runs no script, since one could read what the page keeps secret.")
	case strings.Contains(string(step.Value)+fmt.Sprint(step.More), refMark):
		return step, flow.Errorf(flow.CodeInvalidRequest, "a ref can stand only for a step's control, as in `click @e5` or `read the control @e5 as total`.")
	}
	return step, nil
}

func (b *Browser) act(ctx context.Context, a flow.Action) (flow.Effect, error) {
	declined := b.declined
	if strings.EqualFold(strings.TrimSpace(a.Step), string(recipe.Accept)) && declined != nil {
		a.Step = declined[1].String()
	}
	step, err := b.readStep(a)
	if err == nil {
		err = b.adopt(a.Params, step)
	}
	if err != nil {
		return flow.Effect{}, err
	}
	before, err := b.look(ctx)
	if err != nil {
		return flow.Effect{}, err
	}
	for _, t := range []**recipe.Target{&step.Target, &step.To} {
		if number, err := strconv.Atoi(strings.TrimPrefix(string(cmp.Or(*t, &recipe.Target{}).Name), refMark)); err == nil && strings.HasPrefix(string((*t).Name), refMark) {
			if *t, err = b.resolve(ctx, before, a.Snapshot, number, step); err != nil {
				return flow.Effect{}, err
			}
		}
	}
	steps := []recipe.Step{step}
	switch b.declined = nil; {
	case step.Confirms():
		return b.confirm(ctx, before, step)
	case step.Verb == recipe.FailOn && b.lastWrite() >= 0:
		return flow.Effect{Step: step.String(), Said: "It is recorded."}, b.addCheck(step)
	case step.Answers() && declined == nil:
		return flow.Effect{}, flow.Errorf(flow.CodeInvalidRequest, "no question of the browser's has been declined. In a dialog that the page draws, click its button.")
	case step.Answers():
		steps = []recipe.Step{declined[0], step}
	}
	return b.take(ctx, before, steps)
}

// take takes a step with its answers, and records them.
func (b *Browser) take(ctx context.Context, before *view, steps []recipe.Step) (flow.Effect, error) {
	p := b.p
	b.signIn.page = before
	if t := steps[0].Target; steps[0].Clicks() && len(t.Name.Refs()) == 0 {
		p.policy.Pressing(t.Name.Expand(nil))
		defer p.policy.Pressing("")
	}
	if steps[0].Acts() && steps[0].Target == nil && steps[0].Verb != recipe.Press && steps[0].Verb != recipe.Type {
		b.signIn.pause(p)
	}
	p.page.ForgetDialogs()
	p.alerts = nil
	i, began, tabs, releases := len(p.recipe.Steps), time.Now(), p.page.Opened(), len(p.policy.Releases())
	p.recipe.Steps = append(p.recipe.Steps, steps...)
	at := placeOf(flow.PhaseSteps, p.recipe.Steps, i)
	var lastID int
	b.unpublished = p.recipe.Steps[i:]
	b.change(func() {
		b.taking, b.form, b.signsIn, lastID = withoutTyping(steps[0]).String(), formOf(before), false, b.lastID
	})
	// The gate and the journal go by the steps' numbers, so one that fails keeps its own.
	err := p.step(ctx, at)
	if err = cmp.Or(p.policy.Mishap(), err); err == nil {
		b.publish(at)
	}
	b.unpublished = nil
	files := b.keepFiles()
	dismissed, err := b.noteDeclined(at, lastID, err)
	b.change(func() {
		if err == nil {
			b.recordTaken()
		} else if b.writeSince(lastID) < 0 {
			// A step is listed as soon as its request is held, which may then have passed as a read. A check added meanwhile is another write's.
			b.steps = slices.DeleteFunc(b.steps, func(s recorded) bool { return s.id > lastID && !s.step.Confirms() && s.step.Verb != recipe.FailOn })
		}
		b.takingSteps, b.shown.Pointer = nil, cmp.Or(p.pointerOn(at.box), b.shown.Pointer)
	})
	if failure := p.asFailure(ctx, err); failure != nil {
		if failure.Message = strings.TrimPrefix(failure.Message, fmt.Sprintf("step %d, ", at.number)); slices.ContainsFunc(p.policy.Releases()[releases:], func(r policy.Release) bool { return r.Sent }) {
			failure.Message += " Its write was released, and may have arrived."
			// These codes would invite a second try.
			if failure.Code == flow.CodeSiteUnavailable || failure.Code == flow.CodeTimeout {
				failure.Code = flow.CodeWriteUnknown
			}
		}
		_, _ = b.tellWrites() // the failure has
		return flow.Effect{}, failure
	}
	effect := flow.Effect{Step: p.recipe.Steps[i].String(), Files: files}
	if name := at.step.Name; name != "" {
		effect.Value, _ = json.Marshal(p.redactor.Field(name, p.values[name]))
	}
	after, err := p.view(ctx)
	if err != nil {
		return effect, err
	}
	said := append([]string{changeOf(steps[0], before, after)}, dismissed...)
	if after.address != before.address && len(b.Recording().Extract) > 0 {
		said = append(said, "The saved flow reads its data after its last step, and so not on the page before.")
	}
	for _, alert := range p.alerts {
		said = append(said, "The browser showed the alert "+p.quote(alert)+".")
	}
	if origin := p.policy.TurnedAway(began); origin != "" {
		said = append(said, "It led to "+origin+", which is not one of the browser's origins, and was blocked.")
	}
	if p.page.Opened() > tabs && steps[0].Verb != recipe.Download && steps[0].Mode != recipe.InNewTab {
		said = append(said, "It opened a tab. To go on there, take the step `switch to the new tab`.")
	}
	for _, f := range files {
		said = append(said, fmt.Sprintf("It made the file %s, of %d bytes.", p.quote(f.Name), f.Size))
	}
	effect.Said = strings.Join(said, " ")
	return effect, b.signIn.after(ctx, b, after)
}

// noteDeclined deals with the questions that the page asked in the steps after the one with the id, and returns what the step
// then fails with. Saying yes takes a step again, so one that has set off a write is recorded with the no that the page got.
func (b *Browser) noteDeclined(at *place, id int, err error) (said []string, _ error) {
	p := b.p
	defer p.page.ForgetDialogs()
	for _, d := range p.page.Dialogs() {
		if !d.Question || d.Answered {
			continue
		}
		first, _, _ := strings.Cut(p.redactor.Message(d.Message), "\n")
		phrase := lastingPhrase(first, p.recipe.Spellings(p.values, ""))
		if b.hand.asked = d; !b.addDismissal(id, phrase) {
			b.declined = []recipe.Step{*at.step, {Verb: recipe.Accept, Value: phrase}}
			err = flow.Errorf(flow.CodeDrift, "the page asked %s in a browser dialog, and Rote declined. To say yes, take the step `accept`.", p.quote(d.Message))
			continue
		}
		said = append(said, "With its write, the page asked "+p.quote(d.Message)+" in a browser dialog, and Rote declined. For runs to say yes, change `dismiss` to `accept` in the steps.")
		if flow.CodeOf(err) == flow.CodeDrift {
			err = nil
		}
	}
	return said, err
}

func changeOf(step recipe.Step, before, after *view) string {
	fresh := newLines(toldControl.ReplaceAllString(before.text(), ""), toldControl.ReplaceAllString(after.text(), ""))
	switch {
	case after.address != before.address:
		return "The page is now " + recipe.Quote(after.title) + ", at " + words.Clip(after.address, 200) + "."
	case len(fresh) > 0 && strings.TrimSpace(fresh[0]) != "":
		return "The page now says " + recipe.Quote(words.Clip(fresh[0], 200)) + "."
	case step.Enters():
		return "It is entered."
	case !step.Acts():
		return "Done."
	case after.text() == before.text():
		return "Nothing on the page changed."
	}
	return "The page's controls have changed."
}

// confirm records a check of the latest write, if the page agrees with it.
func (b *Browser) confirm(ctx context.Context, page *view, step recipe.Step) (flow.Effect, error) {
	effect := flow.Effect{Step: step.String(), Said: "The page agrees."}
	b.mu.Lock()
	i := b.lastWriteLocked()
	sent := i >= 0 && b.steps[i].sent
	b.mu.Unlock()
	shown := len(b.p.phrase(step.Value).Affirmed(page.readable)) > 0
	switch {
	case !sent:
		effect.Said = "It is recorded unverified, since the write was not sent."
	case shown != (step.Verb == recipe.Confirm):
		return flow.Effect{}, flow.Errorf(flow.CodeCheckFailed, "the page does not agree with `%s`, so it is not recorded.", step)
	default:
		b.confirmWrites(ctx)
	}
	return effect, b.addCheck(step)
}

// beforeInput is asked before a live browser gives a control its input. Control is nil for a key.
func (b *Browser) beforeInput(ctx context.Context, at *place, control *observe.Control) error {
	if control != nil && at.step.Verb == recipe.Type {
		if err := b.hidePassword(at.step, *control); err != nil {
			return err
		}
		b.change(func() { b.taking = at.step.String() })
	}
	if err := b.guardPress(ctx, at, control); err != nil {
		return err
	}
	b.signIn.aboutTo(b, *at.step, control)
	return nil
}
