package engine

import (
	"slices"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// pruned returns a course without its detours. A step may do nothing only with today's data or the examples, as when
// a search finds what was on show. So none goes for seeming idle if it has a value, fetched something or is in the goal's words.
func (q *quest) pruned(c course) course {
	moves := slices.Clone(c.moves)
	for i := 0; i < len(moves); i++ {
		if n := q.detourAt(moves[i:], len(c.checks) > 0); n > 0 {
			moves, i = slices.Delete(moves, i, i+n), -1
		}
	}
	c.moves = moves
	return c
}

// detourAt counts the moves at the start of a list that the rest can do without.
func (q *quest) detourAt(moves []move, writes bool) int {
	first := moves[0]
	if step := first.steps[0]; len(moves) > 1 && step.Verb == recipe.Type && moves[1].steps[0].Verb == recipe.Type && *step.Target == *moves[1].steps[0].Target {
		return 1
	} else if first.quiet && (step.Verb == recipe.Hover || step.Verb == recipe.Scroll || first.link != "") && q.dispensable(first) {
		return 1
	}
	longest, left, links := 0, false, true
	for n, m := range moves {
		if name := m.steps[0].Target; n > 0 && links && m.link != "" && name.Row+name.Section+name.CSS == "" && first.before.links[words.Label(name.Name.Expand(nil))] == m.link {
			longest = n // its link was on offer before
		}
		if !q.dispensable(m) || writes && n == len(moves)-1 {
			break
		}
		if left && m.after.address == first.before.address && m.after.controls == first.before.controls {
			longest = n + 1 // it is back where it was
		}
		left, links = left || m.after.address != first.before.address, links && m.link != ""
	}
	return longest
}

func (q *quest) dispensable(m move) bool {
	step := m.steps[0]
	return len(m.steps) == 1 && step.Verb != recipe.Download && !slices.ContainsFunc(step.Texts(), func(t recipe.Text) bool {
		return len(t.Refs()) > 0 || t != "" && q.says(string(t))
	})
}
