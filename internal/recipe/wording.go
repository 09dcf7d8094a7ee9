package recipe

import (
	"fmt"
	"strings"
	"time"
)

// String gives the step as a flow file spells it.
func (s Step) String() string {
	parts := append([]string{string(s.Verb)}, s.words()...)
	if s.Verb == WaitFor && (s.Mode != "" || s.Subject != "") {
		parts[0] = "wait until"
	}
	if s.At != nil {
		parts = append(parts, fmt.Sprintf("at %d,%d", s.At.X, s.At.Y))
	}
	if s.Name != "" && s.Verb != ForEach {
		parts = append(parts, "as", s.Name)
	}
	text := strings.Join(strings.FieldsFunc(strings.Join(parts, "\x00"), func(r rune) bool { return r == 0 }), " ")
	switch {
	case s.Type == TypeInteger:
		text += ", an integer"
	case s.Type != "":
		text += ", a " + s.Type
	case s.Most > 0:
		text += fmt.Sprint(", at most ", s.Most)
	case s.Seconds > 0:
		text += ", up to " + (time.Duration(s.Seconds) * time.Second).String()
	}
	return text
}

// words returns what follows the verb. Some may be empty.
func (s Step) words() []string {
	value, target, more := s.Value.Quoted(), "", ""
	if s.Target != nil {
		target = s.Target.String()
	}
	if len(s.More) > 0 {
		more = s.More[len(s.More)-1].Quoted()
	}
	unless := func(empty bool, words ...string) string {
		if empty {
			return ""
		}
		return strings.Join(words, " ")
	}
	switch s.Verb {
	case Open, Press:
		return []string{string(s.Value), s.Mode}
	case Type:
		return []string{value, unless(target == "", "into", target), s.Mode}
	case Select, Pick:
		for _, option := range s.More[:max(0, len(s.More)-1)] {
			value += ", " + option.Quoted()
		}
		return []string{value, unless(more == "", "and", more), "in", target, s.Mode}
	case Upload:
		return []string{value, "to", target}
	case Set:
		return []string{target, "to", value}
	case Drag:
		return []string{target, "to", s.To.String()}
	case Scroll:
		way := map[string]string{"": "to " + value, Down: Down, Up: Up, Top: "to the top", Bottom: "to the bottom"}[s.Mode]
		return []string{way, unless(target == "", "in", target)}
	case Download:
		return []string{target, unless(s.Subject == "", "the URL", value), unless(more == "", "as", more)}
	case Screenshot:
		return []string{unless(more == "", "as", more)}
	case SavePDF:
		return []string{more}
	case Switch:
		return []string{s.Mode, unless(s.Mode != "", "the tab", value)}
	case Answer:
		return []string{value, "with", more}
	case RunScript:
		return []string{Quote(s.Script)}
	case WaitFor, Expect, If:
		return s.condition(value, target, more)
	case ReadValue:
		return []string{unless(s.Subject == "", "the URL"), unless(target != "", value), unless(target == "", "the control", target), unless(more == "", "in", more)}
	case ForEach:
		return []string{s.Name, "in", unless(s.Subject != OfColumn, "the column"), unless(target != "", value), target, unless(more == "", "in", more), s.Mode}
	}
	return []string{target, unless(s.Value == "", value)}
}

func (s Step) condition(value, target, more string) []string {
	switch {
	case s.Subject == OfURL:
		return []string{"the URL is", s.Mode, value}
	case s.Subject == OfValue:
		return []string{value, "is", s.Mode, more}
	case s.Mode == Holds:
		return []string{"the control", target, Holds, value}
	case target != "":
		value = "the control " + target
	}
	if s.Mode != "" {
		return []string{value, "is", s.Mode}
	} else if s.Verb == If {
		return []string{value, "is visible"}
	}
	return []string{value}
}

func (t Target) String() string {
	s := t.Name.Quoted()
	if t.CSS != "" {
		s = "css=" + string(t.CSS)
	}
	if t.Name == "" && t.CSS == "" {
		s = "the row " + t.Row.Quoted()
	} else if t.Row != "" {
		s += " in the row " + t.Row.Quoted()
	}
	if t.Section != "" {
		s += " in " + t.Section.Quoted()
	}
	return s
}
