package sheet

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// A longer text is no parameter's name, and is not worth folding.
const maxHeading = 200

var joiners = strings.NewReplacer(" ", "", "_", "", "-", "")

// nameKey is what the spellings of one name share.
func nameKey(text string) string {
	return joiners.Replace(strings.TrimPrefix(words.Label(words.Clip(text, maxHeading)), "#"))
}

// names finds the index of the parameter that a heading names.
type names struct {
	exact, folded map[string]int
}

func newNames(params []recipe.Param) names {
	n := names{map[string]int{}, map[string]int{}}
	for i, p := range params {
		n.exact[p.Name] = i
		key := nameKey(p.Name)
		if _, taken := n.folded[key]; taken {
			i = -1 // only the exact names tell these two apart
		}
		n.folded[key] = i
	}
	return n
}

func (n names) find(c cell) (int, bool) {
	if i, ok := n.exact[c.text]; ok {
		return i, true
	}
	if c.kind != written {
		return 0, false
	}
	i, ok := n.folded[nameKey(c.text)]
	return i, ok && i >= 0
}

// in returns the parameters that rec names.
func (n names) in(rec record) []int {
	var found []int
	for _, c := range rec.cells {
		if i, ok := n.find(c); ok && !slices.Contains(found, i) {
			found = append(found, i)
		}
	}
	return found
}

// fit is how much a record looks like the header.
type fit struct{ named, cells int }

// beats also prefers a row of headings to a title that is a parameter's name.
func (f fit) beats(other fit) bool {
	return f.named > other.named || f.named == other.named && other.cells == 1 && f.cells > 1
}

// findHeader sets g.head to the first record that names the most parameters.
func (n names) findHeader(g *grid) fit {
	var best fit
	for i, rec := range g.records {
		if f := (fit{len(n.in(rec)), len(rec.cells)}); i == 0 || f.beats(best) {
			g.head, best = i, f
		}
	}
	return best
}

// slip reports whether two keys differ by a slip of the hand.
func slip(a, b string) bool {
	shorter := min(len(a), len(b))
	if shorter < 2 || max(len(a), len(b)) > shorter+4 {
		return false
	}
	switch levenshtein.ComputeDistance(a, b) {
	case 0:
		return true
	case 1:
		return max(len(a), len(b)) > 2
	case 2:
		return shorter >= 7 || slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
	}
	return false
}

// resembles reports whether a heading's key may be meant for a parameter's: a
// slip, the name with more to it ("Currency code"), or its short form ("Qty").
func resembles(heading, name string) bool {
	if slip(heading, name) {
		return true
	}
	if len(heading) < 3 || len(name) < 3 {
		return false
	}
	return strings.HasPrefix(heading, name) || strings.HasSuffix(heading, name) || shortens(heading, name)
}

func shortens(short, name string) bool {
	rest := short
	for _, r := range name {
		rest = strings.TrimPrefix(rest, string(r))
	}
	return rest == "" && short[0] == name[0]
}
