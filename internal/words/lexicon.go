package words

import (
	"cmp"
	_ "embed" // for the lexicon
	"slices"
	"strings"
	"sync"
)

//go:embed lexicon.txt
var lexiconText string

// entry is what the lexicon says of a term.
type entry struct {
	// senses and families number the groups and lines that have it, and sides the same for the contrasts.
	senses, families    []int
	sides               [][2]int
	empty, light, turns bool
	// acts is true for a term among the actions.
	acts bool
}

func (e entry) known() bool { return len(e.senses)+len(e.sides) > 0 }

func shares(a, b []int) bool {
	return slices.ContainsFunc(a, func(n int) bool { return slices.Contains(b, n) })
}

// excludes reports whether the terms are on different sides of a contrast.
func (e entry) excludes(other entry) bool {
	return slices.ContainsFunc(e.sides, func(a [2]int) bool {
		return slices.ContainsFunc(other.sides, func(b [2]int) bool { return a[0] == b[0] && a[1] != b[1] })
	})
}

// longestTerm is the most words that a term of the lexicon has.
const longestTerm = 3

// lexicon has the entries by their words' stems, joined without spaces.
var lexicon = sync.OnceValue(func() map[string]entry {
	entries, sense, heading := map[string]entry{}, 0, ""
	for family, line := range strings.Split(lexiconText, "\n") {
		if line == "" || line[0] == '#' {
			heading = cmp.Or(line, heading)
			continue
		}
		for group := range strings.SplitSeq(strings.TrimLeft(line, "~?^!"), "|") {
			sense++
			for text := range strings.SplitSeq(group, ",") {
				key := stems(split(text))
				e := entries[key]
				switch line[0] {
				case '~':
					e.empty = true
				case '?':
					e.light = true
				case '^':
					e.turns = true
				case '!':
					e.sides = append(e.sides, [2]int{family, sense})
				default:
					e.senses, e.families = append(e.senses, sense), append(e.families, family)
					e.acts = e.acts || heading == "# Actions"
				}
				entries[key] = e
			}
		}
	}
	return entries
})
