package importer

import (
	"slices"
	"strings"
	"unicode/utf8"
)

var modifiers = []string{"Control", "Meta", "Alt", "Shift"}

// foldKeys leaves one keyDown for each key, spelled as a chord, and notes on a click what was held during it.
func foldKeys(events []*event) (out []*event) {
	held := map[string]bool{}
	for _, e := range events {
		chord := ""
		for _, m := range modifiers {
			if held[m] {
				chord += m + "+"
			}
		}
		key := strings.TrimSuffix(strings.TrimSuffix(e.Key, "Left"), "Right")
		switch isKey := e.Type == "keyDown" || e.Type == "keyUp"; {
		case isKey && slices.Contains(modifiers, key):
			held[key] = e.Type == "keyDown"
		case e.Type == "keyUp":
			if n := len(out); n > 0 && e.leadsTo() != "" {
				out[n-1].AssertedEvents = e.AssertedEvents
			}
			// Only an open list takes the press of Enter for itself.
			if n := len(out); n > 0 && e.Key == "Enter" && out[n-1].Type == "change" && out[n-1].number == e.number-1 {
				out[n-1].listed = true
			}
		case isKey && slices.Contains([]string{"CapsLock", "AltGraph", "NumLock", "Dead", "Process", "Unidentified"}, e.Key):
		case isKey:
			if alias, ok := map[string]string{"\r": "Enter", "\n": "Enter", "NumpadEnter": "Enter", " ": "Space"}[e.Key]; ok {
				e.Key = alias
			}
			e.Key, out = chord+e.Key, append(out, e)
		default:
			// The release of a key is lost when it goes to another window, so only a press just before counts.
			e.Key, out = "", append(out, e)
			if e.Type == "click" && e.number > 1 && events[e.number-2].Type == "keyDown" {
				e.Key = chord
			}
			clear(held)
		}
		if e.leadsTo() != "" {
			clear(held)
		}
	}
	return out
}

// character reports whether a key types one.
func character(key string) bool {
	return utf8.RuneCountInString(strings.TrimPrefix(key, "Shift+")) == 1
}

// edits reports whether a key, in a field, does nothing that the field's value does not tell.
func edits(e *event) bool {
	if e.Type != "keyDown" || e.leadsTo() != "" {
		return false
	}
	base := e.Key[strings.LastIndex(e.Key[:len(e.Key)-1], "+")+1:]
	return character(e.Key) || slices.Contains([]string{"Space", "Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End"}, base) ||
		len(base) == 1 && (strings.ContainsAny(strings.ToLower(base), "acvxyz") || strings.Contains(e.Key, "Alt+"))
}

func movesFocus(e *event) bool {
	return e.Type == "keyDown" && (e.Key == "Tab" || e.Key == "Shift+Tab")
}

func focuses(e *event) bool {
	return (e.Type == "click" || e.Type == "doubleClick") && e.leadsTo() == "" && (e.Button == "" || e.Button == "primary")
}

// merge drops what a person would not mention: the click and the keys that lead to typing, and all but a field's last value.
func merge(events []*event) (out []*event) {
	last := func(back int) *event {
		if len(out) < back {
			return &event{}
		}
		return out[len(out)-back]
	}
	pop := func() { out = out[:len(out)-1] }
	for i, e := range events {
		switch before := last(1); {
		case e.Type == "change":
			out = withoutLeadUp(out, e)
		case before.Type == "change" && edits(e):
			continue
		case before.Type == "change" && focuses(e) && sameControl(before, e):
			// A list is clicked again as its option is chosen. A text field is clicked again to go on typing.
			before.listed = before.listed || e.number == before.number+1 && i > 1 && focuses(events[i-2]) && sameControl(events[i-2], e)
			continue
		case e.Type == "doubleClick" && before.Type == "click" && sameControl(before, e):
			pop()
		case e.Type == "click" && movesFocus(before) && last(2).Type == "change":
			pop()
		}
		out = append(out, e)
	}
	return out
}

// withoutLeadUp drops from the end of out what took the focus to a field, and what its last value tells.
func withoutLeadUp(out []*event, change *event) []*event {
	for moved := false; len(out) > 0; out = out[:len(out)-1] {
		n := len(out) - 1
		switch l := out[n]; {
		case movesFocus(l) && (n == 0 || !strings.HasPrefix(out[n-1].Key, "Arrow")), focuses(l) && (sameControl(l, change) || labels(l.control, change.control)):
			moved = true
		case edits(l) && editsField(out, change, moved):
		case l.Type != "change" || l.leadsTo() != "" || !sameControl(l, change):
			return out
		}
	}
	return out
}

// editsField reports whether the keys at the end of out went into the field that is then changed. If the focus has moved
// there since, they may have chosen a radio button or removed a row. After a Tab or a click elsewhere, a space may have ticked a box.
func editsField(out []*event, change *event, moved bool) bool {
	for _, e := range slices.Backward(out[max(0, len(out)-500):]) {
		if !edits(e) {
			return sameControl(e, change) || !moved && out[len(out)-1].Key != "Space"
		}
	}
	return !moved
}
