package flowfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

const (
	maxNesting = 4
	// maxTurns bounds how often nested loops can take one step.
	maxTurns = 2000
)

// stepList is a list of steps that is being read. Nodes are where each stands.
type stepList struct {
	*reader
	// within, unless empty, names a part of the flow that may not write.
	within string
	steps  []recipe.Step
	nodes  []*node
	broken bool
}

// steps reads a list of steps and checks them against the rest of the flow.
// Within, unless empty, names a part of the flow that may not write.
func (r *reader) steps(n *node, within string) []recipe.Step {
	outer := r.known
	r.known = map[string]string{}
	l := &stepList{reader: r, within: within}
	l.block(n, 0)
	if len(l.steps) > MaxSteps {
		r.fail(l.nodes[MaxSteps], "split the flow", "there are %d steps, and the limit is %d", len(l.steps), MaxSteps)
	} else if !l.broken {
		l.checkOrder()
	}
	if within != "" {
		r.known = outer
	}
	return l.steps
}

func (l *stepList) block(n *node, depth int) {
	// branch holds the values that the `if` just before has set, or is nil.
	var branch map[string]string
	for _, item := range l.list(n, "steps", MaxSteps) {
		line, body := item, (*node)(nil)
		if item.kind == mapping && len(item.keys) == 1 && item.items[0].kind != scalar {
			line, body = item.keys[0], item.items[0]
		}
		step, ok := l.sentence(line, body != nil)
		afterIf := branch
		if branch = nil; !ok {
			l.broken = true
			continue
		}
		step.Depth = depth
		l.steps, l.nodes = append(l.steps, step), append(l.nodes, line)
		switch {
		case body == nil:
			l.define(line, step)
		case step.Verb == recipe.Else && afterIf == nil && !l.broken:
			l.fail(line, "put it right after an `if` and its steps, at the same indentation", "this else has no if")
		case len(body.items) == 0:
			l.fail(line, "indent its steps under it", "`%s` has no steps", step)
		case depth >= maxNesting:
			l.fail(line, "split the flow", "branches and loops are nested more than %d deep", maxNesting)
		default:
			branch = l.nested(line, body, step, afterIf)
		}
	}
}

// nested reads the steps of a branch or loop. Their values end with it, unless both an if and its else set them.
func (l *stepList) nested(line, body *node, step recipe.Step, afterIf map[string]string) (branch map[string]string) {
	outer := maps.Clone(l.known)
	l.define(line, step)
	l.block(body, step.Depth+1)
	inner := l.known
	l.known = outer
	for name, typ := range inner {
		if step.Verb == recipe.Else && afterIf[name] == typ {
			l.known[name] = typ
		}
	}
	if step.Verb == recipe.If {
		return inner
	}
	return nil
}

func (l *stepList) define(n *node, step recipe.Step) {
	if step.Name == "" {
		return
	}
	typ := cmp.Or(step.Type, recipe.TypeString)
	if list, ok := l.recipe.Param(strings.Join(step.Value.Refs(), " ")); ok && step.Subject == recipe.OfValue {
		typ = cmp.Or(list.Of, typ)
	}
	if taken := l.typeOf(step.Name); taken != "" && (l.known[step.Name] != typ || step.Verb == recipe.ForEach) {
		l.fail(n, "choose another name", "%q already names a value", step.Name)
	}
	l.known[step.Name] = typ
}

func (l *stepList) sentence(n *node, hasBody bool) (recipe.Step, bool) {
	if n.kind != scalar {
		l.fail(n, "write it as a sentence, such as `- click \"Save\"`", "a step must be one line of text")
		return recipe.Step{}, false
	}
	step, fault := parseStep(l.scalar(n, "a step"))
	holds := step.Verb == recipe.If || step.Verb == recipe.Else || step.Verb == recipe.ForEach
	switch {
	case fault != nil:
		l.fail(n, fault.suggestion, "%s", fault.cause)
	case holds && !hasBody:
		l.fail(n, "end the line with a colon, and indent its steps under it", "`%s` has no steps", step)
	case hasBody && !holds:
		l.fail(n, "write it as a sentence, such as `- click \"Save\"`", "only if, else and for each hold other steps")
	default:
		l.check(n, &step)
		return step, true
	}
	return step, false
}

func (l *stepList) check(n *node, step *recipe.Step) {
	for i, t := range step.Texts() {
		l.checkRefs(n, t, i == 0 && step.Verb == recipe.Type)
	}
	typ, literal := l.typeOfText(step.Value), len(step.Value.Refs()) == 0
	fits := func(want string) bool {
		_, err := recipe.Canonical(want, string(step.Value))
		return literal && err == nil
	}
	switch verb := step.Verb; {
	case step.Opens():
		step.Value = l.openURL(n, step.Value)
	case step.Confirms() && l.within == "login":
		l.fail(n, "use `check:` to tell that the sign-in worked", "login steps cannot confirm a write")
	case (step.Confirms() || verb == recipe.Upload) && l.within != "":
		l.fail(n, "move it to the flow's own steps", "the steps of %s cannot write", l.within)
	case verb == recipe.Upload && typ != recipe.TypeFile:
		l.fail(n, "declare `params: {doc: {type: file, example: invoice.pdf}}`, and write `upload {{doc}} to …`", "upload takes a parameter of type file")
	case verb == recipe.Pick && typ != recipe.TypeDate && !fits(recipe.TypeDate):
		l.fail(n, "give a value of type date, or write it as \"2026-03-31\". For a list, use `select`", "pick takes a date")
	case verb == recipe.Set && typ != recipe.TypeNumber && typ != recipe.TypeInteger && !fits(recipe.TypeNumber):
		l.fail(n, "give a value of type number. For a text field, use `type`", "set moves a slider to a number")
	case verb == recipe.ForEach && step.Subject == recipe.OfValue && typ != recipe.TypeList:
		l.fail(n, "declare it with `type: list`", "%s is not a list", step.Value)
	}
	if l.within != "" && slices.Contains([]recipe.Verb{recipe.Download, recipe.Screenshot, recipe.SavePDF}, step.Verb) || l.within == "login" && step.Verb == recipe.RunScript {
		l.fail(n, "move it to the flow's own steps", "the steps of %s cannot `%s`", l.within, step.Verb)
	}
}

// checkOrder makes sure that each confirm and each answer to a dialog belongs to an action.
func (l *stepList) checkOrder() {
	for i := 0; i < len(l.steps); i++ {
		step, n := l.steps[i], l.nodes[i]
		checks := recipe.Checks(l.steps, i)
		switch {
		case step.Confirms() && !slices.ContainsFunc(l.steps[:i], recipe.Step.Acts):
			l.fail(n, "put it after the step that writes, or use `wait for` to check a text", "no action comes before this confirm")
		case step.Confirms():
			l.fail(n, "put it right after the step that writes, at the same indentation. Only dialog answers, `fail on` and `wait for \"…\"` may stand between", "this confirm does not follow an action")
		case step.Answers():
			l.fail(n, "put it right after the step that opens the dialog. In a dialog that the page draws, `click` the button", "no action comes just before this answer")
		case len(checks) > 0 && (step.Verb == recipe.Switch || step.Verb == recipe.CloseTab):
			l.fail(n, "put the confirm before it: a tab that the write step opens can confirm the write", "`%s` cannot be a write step", step)
		case recipe.MostTurns(l.steps, i) > maxTurns:
			l.fail(n, "lower their bounds", "the loops around this step could take it more than %d times", maxTurns)
			return
		}
		i += len(recipe.AnswersOf(l.steps, i)) + len(checks)
	}
}
