package importer

import (
	"regexp"
	"strings"

	"github.com/rote/rote/internal/words"
)

// labelPath matches an XPath as far as the label that it goes through.
var labelPath = regexp.MustCompile(`^(.*/label(\[\d+\])?)(/|$)`)

// foldLabels leaves one click for each on a label. The browser passes that on to the
// label's control and Chrome records both, which as two steps would undo each other.
func foldLabels(events []*event) (out []*event) {
	for i := 0; i < len(events); i++ {
		e := events[i]
		if i+1 < len(events) && passesOn(e, events[i+1]) {
			passed := events[i+1]
			if passed.control.name != "" || passed.control.tag == "label" && passed.control.text != "" {
				e = passed
			}
			e.AssertedEvents = passed.AssertedEvents
			i++
		}
		out = append(out, e)
	}
	return out
}

func passesOn(first, second *event) bool {
	if first.Type != "click" || second.Type != "click" || !focuses(first) || second.number != first.number+1 || tabOf(first) != tabOf(second) {
		return false
	}
	a, b := first.control, second.control
	if labels(a, b) {
		return true
	}
	label := labelPath.FindStringSubmatch(a.xpath)
	switch {
	case label == nil || b.xpath == "":
		return false
	case a.xpath == b.xpath:
		return a.tag == "label" && first.OffsetX == second.OffsetX && first.OffsetY == second.OffsetY
	case strings.HasPrefix(b.xpath, label[1]+"/"):
		return b.tag == "input" && a.tag != "input"
	}
	// For a control that is hidden, Chrome records the nearest ancestor that shows.
	return a.tag != "input" && strings.HasPrefix(a.xpath, b.xpath+"/")
}

// labels reports whether a is the label of the control b, or a part of that.
func labels(a, b control) bool {
	text, name := words.Label(a.text), words.Label(b.name)
	switch {
	case a.name != "" || a.text == "" || b.name == "":
		return false
	case a.tag != "label" && labelPath.MatchString(a.xpath):
		return a.tag != "input" && strings.Contains(name, text)
	case a.tag != "label" && (a.tag != "" || b.text != ""):
		// An element with an id does not show its tag. It may be a label unless b has a text of its own, as a button does.
		return false
	}
	return name == text || a.cut() && strings.HasPrefix(name, text)
}
