package flowfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rote/rote/internal/recipe"
)

func parseStep(line string) (recipe.Step, *fault) {
	s := &scanner{rest: strings.TrimSpace(line)}
	step := recipe.Step{Verb: s.verb()}
	if step.Acts() {
		s.action(&step)
	} else {
		s.other(&step)
	}
	s.end()
	return step, s.fault
}

func (s *scanner) action(step *recipe.Step) {
	switch step.Verb {
	case recipe.Open:
		step.Value, step.Mode = s.address(), s.oneOf(recipe.InNewTab)
	case recipe.Press:
		step.Value = s.key()
	case recipe.Click, recipe.DoubleClick, recipe.RightClick:
		step.Target, step.At = s.target(), s.point()
	case recipe.Drag:
		step.Target = s.target()
		s.need("drag needs a place to drop on", "to", "onto")
		step.To, step.At = s.target(), s.point()
	case recipe.Type:
		if step.Value = s.value("the text to type"); s.oneOf("into", "in") != "" {
			step.Target = s.target()
		}
		step.Mode = s.clause(recipe.KeyByKey)
	case recipe.Select:
		step.Value = s.nonEmpty("the option")
		for s.clause("and") != "" || s.match(comma) != nil {
			step.More = append(step.More, s.nonEmpty("the option"))
		}
		s.need("select needs the name of its list", "in", "from")
		step.Target, step.Mode = s.target(), s.clause(recipe.ByValue)
	case recipe.Pick:
		step.Value = s.nonEmpty("the date")
		s.need("pick needs the name of its field", "in", "from")
		step.Target = s.target()
	case recipe.Set:
		step.Target = s.target()
		s.need("set needs a number", "to")
		step.Value = s.figure("the number")
	case recipe.Upload:
		step.Value = s.nonEmpty("the file")
		s.need("upload needs the name of its field", "to", "into")
		step.Target = s.target()
	case recipe.Check, recipe.Uncheck:
		if step.Target = new(recipe.Target); s.keyword("the row") {
			step.Target.Row = s.nonEmpty("the row's key")
			s.places(step.Target)
		} else {
			step.Target = s.target()
		}
	case recipe.Scroll:
		s.scroll(step)
	case recipe.Download:
		if s.keyword("the URL") {
			step.Subject, step.Value = recipe.OfURL, s.nonEmpty("the URL")
		} else {
			step.Target = s.target()
		}
		s.fileName(step, s.keyword("as"))
	case recipe.Switch:
		if step.Mode = s.oneOf(recipe.NewTab, recipe.FirstTab); s.keyword("the popup") {
			step.Mode = recipe.NewTab
		} else if step.Mode == "" {
			s.need("switch needs `the new tab`, `the first tab` or `the tab \"Title\"`", "the tab")
			step.Value = s.phrase()
		}
	case recipe.RunScript:
		if step.Script = string(s.nonEmpty("the script")); s.keyword("as") {
			step.Name, step.Type = s.name(), s.valueType()
		}
	case recipe.Hover, recipe.Clear:
		step.Target = s.target()
	}
}

var comma = regexp.MustCompile(`^,`)

func (s *scanner) scroll(step *recipe.Step) {
	if step.Mode = s.oneOf(recipe.Down, recipe.Up); step.Mode == "" {
		s.need("scroll needs `down`, `up`, `to the bottom`, `to the top` or `to \"Text\"`", "to the", "to")
		if step.Mode = s.oneOf(recipe.Top, recipe.Bottom); step.Mode == "" {
			step.Value = s.phrase()
			return
		}
	}
	if s.oneOf("in", "of") != "" {
		step.Target = s.target()
	}
}

func (s *scanner) fileName(step *recipe.Step, given bool) {
	if given {
		step.More = []recipe.Text{s.nonEmpty("the file's name")}
	}
}

func (s *scanner) valueType() string {
	_, typ, _ := strings.Cut(s.clause("a number", "an integer", "a date"), " ")
	return typ
}

func (s *scanner) other(step *recipe.Step) {
	switch step.Verb {
	case recipe.Confirm, recipe.ConfirmGone, recipe.FailOn, recipe.Accept, recipe.Dismiss:
		step.Value = s.phrase()
	case recipe.Answer:
		step.Value = s.phrase()
		s.need("answer needs a text to enter", "with")
		step.More = []recipe.Text{s.value("the answer")}
	case recipe.Screenshot, recipe.SavePDF:
		s.fileName(step, s.keyword("as") || s.atValue())
	case recipe.Expect, recipe.If:
		s.condition(step)
	case recipe.WaitFor:
		if s.condition(step); s.clause("up to") != "" {
			step.Seconds = s.duration()
		}
	case recipe.ReadValue:
		s.read(step)
	case recipe.ForEach:
		s.loop(step)
	}
}

func (s *scanner) control() bool {
	return s.oneOf("the control", "the button", "the link", "the field") != "" || strings.HasPrefix(strings.ToLower(s.rest), "css=")
}

func (s *scanner) condition(step *recipe.Step) {
	absent := []string{"is gone", "is not visible", "to go", "to disappear"}
	switch {
	case s.keyword("the URL"):
		s.keyword("is")
		step.Subject, step.Mode, step.Value = recipe.OfURL, s.oneOf(recipe.Not), s.phrase()
	case s.control():
		switch step.Target = s.target(); {
		case s.oneOf(absent...) != "":
			step.Mode = recipe.Gone
		case s.keyword(recipe.Holds):
			step.Mode, step.Value = recipe.Holds, s.figure("the value")
		case !s.keyword("is visible") && s.keyword("is"):
			if step.Mode = s.oneOf(recipe.Enabled, recipe.Disabled, recipe.Checked, recipe.Unchecked); step.Mode == "" {
				s.failWith("a control can be visible, gone, enabled, disabled, checked or unchecked", "for its value, write `holds \"…\"`")
			}
		}
	default:
		switch step.Value = s.phrase(); {
		case s.oneOf(absent...) != "":
			step.Mode = recipe.Gone
		case !s.keyword("is visible") && s.keyword("is"):
			step.Subject, step.Mode = recipe.OfValue, s.oneOf(recipe.Not)
			step.More = []recipe.Text{s.figure("the value to compare with")}
		}
	}
}

var durationForm = regexp.MustCompile(`^(?:\d+[hms])+\b`)

const maxWait = time.Hour

func (s *scanner) duration() int {
	d, err := time.ParseDuration(strings.Join(s.match(durationForm), ""))
	if err != nil || d < time.Second || d > maxWait {
		s.failWith("a wait's limit is a time of 1s to 1h", "write it like `, up to 5m`")
	}
	return int(d.Seconds())
}

func (s *scanner) read(step *recipe.Step) {
	switch {
	case s.keyword("the URL"):
		step.Subject, step.Value = recipe.OfURL, s.nonEmpty("the address")
	case s.control():
		step.Target = s.target()
	default:
		if step.Value = s.phrase(); !strings.Contains(string(step.Value), "*") && s.keyword("in") {
			step.More = []recipe.Text{s.nonEmpty("the section's name")}
		}
	}
	if stars := strings.Count(string(step.Value), "*"); stars > 1 || stars == 0 && step.Subject == recipe.OfURL {
		s.failWith("the text needs one * where the value stands", "write it like `read \"Order * placed\" as number`")
	}
	s.need("read needs a name for the value", "as")
	step.Name, step.Type = s.name(), s.valueType()
}

var boundForm = regexp.MustCompile(`^\d{1,9}\b`)

func (s *scanner) loop(step *recipe.Step) {
	step.Name = s.name()
	s.need("for each needs something to go over", "in", "of")
	switch {
	case s.keyword("the column"):
		if step.Subject, step.Value = recipe.OfColumn, s.nonEmpty("the column's header"); s.oneOf("in", "of") != "" {
			step.More = []recipe.Text{s.nonEmpty("the table's name")}
		}
	case strings.HasPrefix(s.rest, "{{"):
		step.Subject, step.Value = recipe.OfValue, s.value("the list")
	default:
		if step.Target = s.target(); step.Target.CSS == "" || step.Target.Row != "" {
			s.failWith("for each goes over a list, a table's column or a selector", "for a table, write `for each number in the column \"Invoice\", at most 25:`")
		}
	}
	if s.clause(recipe.OnThisPage) != "" {
		step.Mode = recipe.OnThisPage
	}
	if s.clause("at most", "up to") == "" {
		s.failWith("the loop has no bound", "add one, as in `, at most 10`")
	}
	if step.Most, _ = strconv.Atoi(strings.Join(s.match(boundForm), "")); step.Most < 1 || step.Most > recipe.MaxItems {
		s.fail(fmt.Sprintf("a loop's bound is a number from 1 to %d", recipe.MaxItems))
	}
}
