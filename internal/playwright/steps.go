package playwright

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// arrow returns a function that evaluates the expression.
func arrow(parameters, expression string) string {
	if strings.Contains(expression, "await ") {
		return "async (" + parameters + ") => " + expression
	}
	return "(" + parameters + ") => " + expression
}

func (s *script) steps(steps []recipe.Step) {
	for i := 0; i < len(steps); {
		step, end := steps[i], recipe.BlockEnd(steps, i)
		if step.Verb == recipe.If || step.Verb == recipe.ForEach {
			i = s.nest(steps, i, end)
			continue
		}
		answers, checks := recipe.AnswersOf(steps, i), recipe.Checks(steps, i)
		function, action := "step", s.action(step)
		if step.IsDetour() {
			action = fmt.Sprintf("(await %s.isVisible()) && %s", s.target(step), action)
		}
		if len(checks) > 0 {
			function = "write"
		}
		code := call(function, quote(step.String()), arrow("", action), s.checks(checks), s.answers(answers))
		if s.carried(step.String()) {
			s.line("await %s;", code)
		}
		i += 1 + len(answers) + len(checks)
	}
}

// nest writes a branch with its else, or a loop, and returns the index of the step after it.
func (s *script) nest(steps []recipe.Step, i, end int) int {
	step := steps[i]
	var head string
	if step.Verb == recipe.If {
		head = "if (" + s.condition(step) + ") {"
	} else {
		head = fmt.Sprintf("for (%s of atMost(%d, %s)) {", member("values", step.Name), step.Most, s.turns(step))
	}
	if !s.carried(step.String()) {
		head = "if (false) {"
	}
	inner := func(head string, steps []recipe.Step) {
		s.line("%s", head)
		s.depth++
		s.steps(steps)
		s.depth--
	}
	inner(head, steps[i+1:end])
	if step.Verb == recipe.If && end < len(steps) && steps[end].Verb == recipe.Else {
		i, end = end, recipe.BlockEnd(steps, end)
		inner("} else {", steps[i+1:end])
	}
	s.line("}")
	return end
}

func (s *script) turns(step recipe.Step) string {
	switch {
	case step.Subject == recipe.OfValue:
		return s.items(step.Value)
	case step.Subject != recipe.OfColumn:
		return s.refuse("a loop goes only over a list or a table's column")
	}
	var options members
	options.add(step.Mode == recipe.OnThisPage, "next", "false")
	scope := s.section(cmp.Or(step.More...))
	return "distinct((await " + call("table", scope, list([]string{s.text(step.Value)}), options.String()) + ").map(([cell]) => cell.text))"
}

func (s *script) checks(steps []recipe.Step) string {
	var checks members
	for _, kind := range []struct {
		verb recipe.Verb
		name string
	}{{recipe.Confirm, "confirm"}, {recipe.ConfirmGone, "gone"}, {recipe.WaitFor, "waitFor"}, {recipe.FailOn, "failOn"}} {
		var phrases []string
		for _, step := range steps {
			if step.Verb == kind.verb {
				phrases = append(phrases, s.phrase(step.Value))
			}
		}
		checks.add(len(phrases) > 0, kind.name, list(phrases))
	}
	return checks.String()
}

func (s *script) answers(steps []recipe.Step) string {
	var answers []string
	for _, step := range steps {
		var answer members
		answer.add(true, "to", s.phrase(step.Value))
		answer.add(true, "accept", fmt.Sprint(step.Verb != recipe.Dismiss))
		answer.add(step.Verb == recipe.Answer, "text", s.text(cmp.Or(step.More...)))
		answers = append(answers, answer.String())
	}
	if answers == nil {
		return ""
	}
	return list(answers)
}

// methods are the verbs that are one call of a locator, with no value.
var methods = map[recipe.Verb]string{
	recipe.Click: "click", recipe.DoubleClick: "dblclick", recipe.RightClick: "click", recipe.Hover: "hover",
	recipe.Clear: "clear", recipe.Check: "check", recipe.Uncheck: "uncheck",
}

func (s *script) action(step recipe.Step) string {
	var options members
	if at := step.At; at != nil {
		options.add(true, map[bool]string{false: "position", true: "targetPosition"}[step.Verb == recipe.Drag], fmt.Sprintf("{ x: %d, y: %d }", at.X, at.Y))
	}
	options.add(step.Verb == recipe.RightClick, "button", `"right"`)
	if method := methods[step.Verb]; method != "" {
		return call(s.target(step)+"."+method, options.String())
	}
	switch step.Verb {
	case recipe.Drag:
		return call(s.target(step)+".dragTo", s.locator(step, step.To, step.ToEvidence), options.String())
	case recipe.Type, recipe.Set:
		p, _ := s.recipe.Param(strings.Join(step.Value.Refs(), " "))
		options.add(p.Type == recipe.TypeNumber, "number", "true")
		options.add(step.Mode == recipe.KeyByKey, "keys", "true")
		return call("enter", s.target(step), s.text(step.Value), options.String())
	case recipe.Select:
		return s.choose(step)
	case recipe.Press:
		return call("page.keyboard.press", s.text(step.Value))
	case recipe.Upload:
		return call("upload", s.target(step), member("values", strings.Join(step.Value.Refs(), " ")))
	case recipe.WaitFor:
		timeout := ""
		if step.Seconds > 0 {
			timeout = fmt.Sprint(step.Seconds * 1000)
		}
		return call("until", `"it"`, arrow("", s.condition(step)), timeout)
	case recipe.Expect:
		return call("ensure", s.condition(step))
	case recipe.FailOn:
		return call("ensure", "!(await "+call("shows", s.phrase(step.Value))+")", `"the page says so"`)
	case recipe.ReadValue:
		return s.read(step)
	}
	return s.pageAction(step)
}

func (s *script) choose(step recipe.Step) string {
	options := s.items(slices.Concat([]recipe.Text{step.Value}, step.More)...)
	switch {
	case step.Mode == recipe.ByValue && options == list([]string{s.text(step.Value)}):
		return call(s.target(step)+".selectOption", members{"value: " + s.text(step.Value)}.String())
	case step.Mode == recipe.ByValue:
		return call(s.target(step)+".selectOption", options+".map((value) => ({ value }))")
	case step.Evidence != nil && step.Evidence.Role == "radio":
		return s.target(step) + ".check()"
	}
	return call("choose", s.target(step), options)
}

// pageAction is for the verbs of pages, tabs and files.
func (s *script) pageAction(step recipe.Step) string {
	file := func(otherwise string) string {
		if len(step.More) == 0 {
			return otherwise
		}
		return s.text(step.More[0])
	}
	switch verb := step.Verb; {
	case verb == recipe.Open && step.Mode == recipe.InNewTab:
		return "(seen.tabs.push(page), (page = await page.context().newPage()), " + call("page.goto", s.address(step.Value)) + ")"
	case verb == recipe.Open:
		return call("page.goto", s.address(step.Value))
	case verb == recipe.Back:
		return "page.goBack()"
	case verb == recipe.Forward:
		return "page.goForward()"
	case verb == recipe.Reload:
		return "reload()"
	case verb == recipe.CloseTab:
		return "page.close()"
	case verb == recipe.Switch && step.Mode == recipe.NewTab:
		return "switchTo(isUnused)"
	case verb == recipe.Switch && step.Mode == recipe.FirstTab:
		return "switchTo((tab) => tab === page.context().pages()[0])"
	case verb == recipe.Switch:
		return fmt.Sprintf("switchTo(async (tab) => %s.test(`${await tab.title()}\\n${tab.url()}`))", s.phrase(step.Value))
	case verb == recipe.Download && step.Target != nil:
		return call("download", s.target(step), file(""))
	case verb == recipe.Screenshot:
		return call("save", file(`"screenshot.jpg"`), `await page.screenshot({ type: "jpeg" })`)
	case verb == recipe.SavePDF:
		return call("save", file(`"page.pdf"`), "await page.pdf()")
	case verb == recipe.Scroll && step.Mode == "" && step.Target == nil:
		return fmt.Sprintf("page.getByText(%s).first().scrollIntoViewIfNeeded()", s.text(step.Value))
	}
	return s.refuse("this kind of step is not exported")
}

func (s *script) address(t recipe.Text) string {
	if strings.HasPrefix(string(t), "/") {
		return "origins[0] + " + s.url(t)
	}
	return s.url(t)
}
