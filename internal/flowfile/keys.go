package flowfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

var keys = []string{
	"Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Insert", "Home", "End", "PageUp", "PageDown",
	"ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight",
}

var keyAliases = map[string]string{
	"return": "Enter", "esc": "Escape", "del": "Delete", "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
}

// modifiers are in the order in which a chord is spelled.
var modifiers = []struct {
	name string
	form *regexp.Regexp
}{
	{"Control", regexp.MustCompile(`(control|ctrl|strg)[+-]`)}, {"Meta", regexp.MustCompile(`(meta|cmd|command)[+-]`)},
	{"Alt", regexp.MustCompile(`(alt|option)[+-]`)}, {"Shift", regexp.MustCompile(`shift[+-]`)},
}

var plainKey = regexp.MustCompile(`^([!-~]|f([1-9]|1[0-2]))$`)

// key reads a key or a chord. A letter names its key, so only Shift makes it a capital.
func (s *scanner) key() recipe.Text {
	written := string(s.address())
	name, chord := strings.ToLower(strings.ReplaceAll(written, " ", "")), ""
	for _, m := range modifiers {
		if m.form.MatchString(name) {
			name, chord = m.form.ReplaceAllString(name, ""), chord+m.name+"+"
		}
	}
	if i := slices.IndexFunc(keys, func(k string) bool { return strings.ToLower(k) == name || keyAliases[name] == k }); i >= 0 {
		return recipe.Text(chord + keys[i])
	}
	if plainKey.MatchString(name) {
		if len(name) > 1 || strings.Contains(chord, "Shift") {
			name = strings.ToUpper(name)
		}
		return recipe.Text(chord + name)
	}
	s.fault = &fault{fmt.Sprintf("%q is not a key", words.Clip(written, 40)), "to press a button write `click \"…\"`; for a key, " + words.Suggest(name, keys)}
	return ""
}

// Presses reports whether a key, as a step spells it, presses the button that has the focus or submits a form.
func Presses(key string) bool {
	return strings.HasSuffix(key, "Enter") || strings.HasSuffix(key, "Space")
}
