package engine

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// The actions that are no step of their own.
const (
	actAccept  = "accept"
	actLook    = "look"
	actUndo    = "undo"
	actFinish  = "finish"
	actAbstain = "abstain"
)

// No action opens an address or runs a script, so a model gets only where the site's own controls lead.
var (
	actionVerbs = map[string]recipe.Verb{
		"click": recipe.Click, "double_click": recipe.DoubleClick, "hover": recipe.Hover, "type": recipe.Type, "select": recipe.Select,
		"check": recipe.Check, "uncheck": recipe.Uncheck, "pick_date": recipe.Pick, "upload": recipe.Upload, "download": recipe.Download,
		"press": recipe.Press, "wait": recipe.WaitFor, "scroll": recipe.Scroll,
	}
	stepActions = []string{
		"click", "double_click", "hover", "type", "select", "check", "uncheck", "pick_date", "upload", "download", "press", actAccept, "wait", "scroll",
		actLook, actUndo, actFinish, actAbstain,
	}
	loginActions = []string{"click", "type", "select", "check", "press", actLook, actFinish, actAbstain}
	offeredKeys  = []string{"Enter", "Escape", "Tab", "ArrowDown", "ArrowUp"}
)

func objectf(format string, args ...any) error { return objection(fmt.Sprintf(format, args...)) }

// interpret makes a plain step of a pick, or objects to it.
func (s *scout) interpret(ctx context.Context, p *pass, page *view, shown excerpt, c *choice) error {
	actions := stepActions
	if c.Action = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(c.Action)), "-", "_"); s.signIn != nil {
		actions = loginActions
	}
	switch {
	case !slices.Contains(actions, c.Action):
		return objectf("%s is not an action. Use one of: %s.", p.quote(c.Action), strings.Join(actions, ", "))
	case c.Action == actUndo && len(s.moves) == 0:
		return objection("There is no step of yours to take back.")
	case c.Action == actLook && shown.omitted == 0:
		return objection("Nothing is left out: you are shown the whole page.")
	case c.Action == actAccept && s.question == nil:
		return objection("No question of the browser's waits for an answer. In a dialog that the page shows, click its button.")
	case c.Action == actAccept:
		c.move = *s.question
		return nil
	case c.Action == actFinish:
		return s.mayFinish(p, c)
	case actionVerbs[c.Action] == "":
		return nil
	}
	step := recipe.Step{Verb: actionVerbs[c.Action]}
	var control *observe.Holding
	var err error
	switch step.Verb {
	case recipe.Scroll:
		step.Mode = recipe.Down
	case recipe.Press:
		i := slices.IndexFunc(offeredKeys, func(key string) bool { return strings.EqualFold(key, string(c.Value)) })
		if i < 0 {
			return objectf("The keys on offer are %s.", strings.Join(offeredKeys, ", "))
		}
		step.Value = recipe.Text(offeredKeys[i])
	case recipe.WaitFor:
		step.Value, err = s.textOf(string(c.Value))
	default:
		control, err = s.aim(ctx, p, page, shown, c, &step)
	}
	if err == nil && s.signIn != nil {
		err = s.signIn.allows(p, page, step, control)
	}
	if err != nil {
		return err
	}
	if fault := flowfile.CheckStep(s.base, step, s.signIn != nil); fault != "" {
		return objectf("`%s` is no step: %s.", step, fault)
	}
	if c.move.steps = []recipe.Step{step}; control != nil {
		c.move.link, c.move.label = control.Link, control.Name()
	}
	return nil
}

// aim gives a step its value and its target. It returns the control, unless the target is a plain text.
func (s *scout) aim(ctx context.Context, p *pass, page *view, shown excerpt, c *choice, step *recipe.Step) (_ *observe.Holding, err error) {
	number, _ := strconv.Atoi(strings.Trim(string(c.Control), "[]# "))
	pointing := step.Verb == recipe.Click || step.Verb == recipe.DoubleClick || step.Verb == recipe.Hover
	if number == 0 && pointing && c.Value != "" && s.signIn == nil {
		return nil, s.aimAtText(ctx, p, shown, string(c.Value), step)
	}
	if !shown.offered[number] {
		return nil, objectf("The page shows no control with the number %s.", p.quote(string(c.Control)))
	}
	control := page.controls[number-1]
	if control.Disabled {
		return nil, objectf("Control %d is disabled.", number)
	}
	if step.Enters() {
		if step.Value, err = s.textOf(string(c.Value)); err != nil {
			return nil, err
		}
	}
	switch {
	case step.Verb == recipe.Type && step.Value == "":
		step.Verb = recipe.Clear
	case step.Verb == recipe.Select && control.Role == "radio":
		// The group is named, so that another value chooses another button.
		if step.Target = (&recipe.Target{Name: recipe.Literal(cmp.Or(control.Sections...))}); step.Target.Name != "" {
			return &control, nil
		}
		step.Verb, step.Value = recipe.Check, ""
	case step.Verb == recipe.Click && (control.Role == "checkbox" || control.Role == "switch") && control.Checked:
		step.Verb = recipe.Uncheck
	case step.Verb == recipe.Click && (control.Role == "checkbox" || control.Role == "switch" || control.Role == "radio"):
		step.Verb = recipe.Check
	}
	step.Target, err = s.name(ctx, p, page, number, *step, recipe.Text(c.Value))
	return &control, err
}

func (s *scout) aimAtText(ctx context.Context, p *pass, shown excerpt, value string, step *recipe.Step) error {
	name, err := s.textOf(value)
	if err != nil {
		return err
	}
	if !words.NewPhrase(name.Expand(s.values)).In(shown.text) {
		return objectf("The page does not show %s.", p.quote(value))
	}
	step.Target = &recipe.Target{Name: name}
	if _, err := p.seek(ctx, step); err != nil {
		return objectf("`%s` cannot be taken: %v", step, err)
	}
	return nil
}

var anyReference = regexp.MustCompile(`\{\{[^{}]*\}\}`)

// textOf returns a model's text with the parameters and dates that it stands for. It objects to one that would be wrong on another run.
func (s *scout) textOf(said string) (recipe.Text, error) {
	spellings := recipe.Unambiguous(s.base.Spellings(s.values, s.task), "") // a field need not take dates as its page shows them
	var text recipe.Text
	refs := anyReference.FindAllString(said, -1)
	for i, literal := range anyReference.Split(said, -1) {
		if text += recipe.Generalise(literal, spellings); i < len(refs) {
			text += recipe.Text(refs[i])
		}
	}
	for _, ref := range text.Refs() {
		if recipe.Ref(ref).Confidential() && (s.signIn == nil || !slices.Contains(s.signIn.refs, string(recipe.Ref(ref)))) {
			return "", objectf("{{%s}} is not on offer. Secrets are only for signing in.", ref)
		}
	}
	if date := text.FixedDate(s.task); date != "" {
		return "", objectf("The date %s would be wrong on another day. Write it as {{today as DD.MM.YYYY}} or the like, in the form that the site takes.", date)
	}
	for i, a := range s.base.Params {
		for _, b := range s.base.Params[i+1:] {
			if len(refs) == 0 && s.values[a.Name] == s.values[b.Name] && slices.Contains(text.Refs(), a.Name) {
				return "", objectf("Both {{%s}} and {{%s}} have that value now. Write the one that you mean.", a.Name, b.Name)
			}
		}
	}
	return text, nil
}
