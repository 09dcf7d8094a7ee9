package words

import (
	"cmp"
	"slices"
	"strings"
)

func compare(a, b, topic []word, longest int) Likeness {
	c := comparison{topic: topic, words: [2][]word{a, b}, paired: [2][]bool{make([]bool, len(a)), make([]bool, len(b))}}
	for side, all := range c.words {
		for n := longest; n > 0; n-- {
			for i := 0; i+n <= len(all); i++ {
				c.open[side] = append(c.open[side], termOf(i, all[i:i+n]...))
			}
		}
	}
	// The closest terms pair first, so that a loose pair cannot take a word from a close one.
	weakest := Unlike
	for _, level := range []Likeness{Same, Reworded, Related, Overlapping} {
		if l := c.pair(level); l > Unlike {
			weakest = min(l, Reworded, cmp.Or(weakest, Reworded))
		}
	}
	return c.judge(weakest)
}

// term is a run of a label's words.
type term struct {
	entry
	words          []word
	start, end     int
	stems, spelled string
}

func termOf(start int, words ...word) term {
	return term{entryOf(words...), words, start, start + len(words), stems(words), spelled(words)}
}

type comparison struct {
	topic  []word
	words  [2][]word
	paired [2][]bool
	// open has each label's terms that have no paired word, the longest first.
	open [2][]term
	// telling is true once a pair says more than "name" or "date" does.
	telling bool
}

// pair joins the terms that are at least so alike, and returns the weakest likeness of those that say something.
func (c *comparison) pair(level Likeness) (weakest Likeness) {
	for _, x := range slices.Clone(c.open[0]) {
		for _, y := range c.open[1] {
			if slices.Contains(c.paired[0][x.start:x.end], true) || x.alike(y) < level || level > Overlapping && c.misreads(x, y) {
				continue
			}
			// "sign" is not paired alone if "sign in" and "sign out" are what is said.
			if parts := [2]bool{c.inTerm(0, x), c.inTerm(1, y)}; parts[0] && parts[1] || level == Same && parts[0] != parts[1] {
				continue
			}
			part := x.words[0].class()
			if len(x.words) > 1 {
				part = 0
			}
			switch {
			case part == empty && !x.common:
			case level == Related && c.telling && identifies(x.words) && identifies(y.words): // an order's number is its ID
				weakest = cmp.Or(weakest, Reworded)
			default:
				weakest = level
			}
			c.telling = c.telling || part == 0 || part == turning || part == affirming
			c.take(0, x)
			c.take(1, y)
			break
		}
	}
	return weakest
}

func (c *comparison) take(side int, t term) {
	for i := t.start; i < t.end; i++ {
		c.paired[side][i] = true
	}
	c.open[side] = slices.DeleteFunc(c.open[side], func(other term) bool { return other.start < t.end && t.start < other.end })
}

// misreads reports whether two terms are alike only as verbs, which they are not here: "Run ID" and "Start ID", or "Create" and "Log in".
func (c *comparison) misreads(x, y term) bool {
	if x.stems == y.stems || !x.sharesOnlyActions(y.entry) {
		return false
	}
	phrasal := func(all []word, t term) bool {
		return t.end == len(all)-1 && slices.Contains(strings.Fields("in on out off up over"), all[t.end].text) && !isParticiple(t.words[0]) && entryOf(all[t.start:]...).known()
	}
	done := isParticiple(x.words[0])
	return done != isParticiple(y.words[0]) || !done && namesAttribute(c.words[0]) && namesAttribute(c.words[1]) && len(x.words)+len(y.words) == 2 ||
		phrasal(c.words[0], x) || phrasal(c.words[1], y)
}

// inTerm reports whether a term is a part of a longer one that the lexicon has.
func (c *comparison) inTerm(side int, t term) bool {
	return slices.ContainsFunc(c.open[side], func(outer term) bool {
		return len(outer.words) > len(t.words) && outer.start <= t.start && outer.end >= t.end && outer.known()
	})
}

func alike(a, b word) Likeness { return termOf(0, a).alike(termOf(0, b)) }

func (t term) alike(other term) Likeness {
	a, b := t.words, other.words
	switch {
	case t.stems == other.stems || t.spelled == other.spelled:
		return Same
	case t.excludes(other.entry):
		return Unlike
	case shares(t.senses, other.senses), len(a) == 1 && (isInitials(a[0], b) || isDoneBy(b, a[0])), len(b) == 1 && (isInitials(b[0], a) || isDoneBy(a, b[0])):
		return Reworded
	case len(a) == 1 && len(b) == 1 && (isNounOf(a[0], b[0]) || isNounOf(b[0], a[0])), isAgain(a, b), isAgain(b, a):
		return Reworded
	case len(a) == 1 && len(b) == 1:
		if short := max(abbreviates(a[0], b[0]), abbreviates(b[0], a[0])); short > Unlike {
			return short
		}
	}
	switch {
	case shares(t.commonFamilies, other.commonFamilies):
		return Related
	case shares(t.families, other.families):
		return Overlapping
	}
	return Unlike
}

func identifies(term []word) bool {
	return len(term) == 1 && slices.Contains(strings.Fields("number id identifier code reference ref"), term[0].text)
}

// opposed reports whether a term that one label has alone excludes a term of the other.
func (c *comparison) opposed() bool {
	for _, x := range c.open[0] {
		for _, y := range c.open[1] {
			if a, b := x.words, y.words; x.excludes(y.entry) || len(a) == 1 && len(b) == 1 && (negates(a[0], b[0]) || negates(b[0], a[0])) {
				return true
			}
		}
	}
	return false
}

func (c *comparison) judge(weakest Likeness) Likeness {
	was, now := c.rest(0), c.rest(1)
	switch {
	case c.opposed(), was.figures && now.figures, weakest > Unlike && was.turns != now.turns:
		return Opposed
	case was.known && now.known && (weakest == Unlike || was.own > 0 && now.own > 0):
		return Different
	case weakest == Unlike:
		return Unlike
	case weakest == Overlapping, was.turns, was.own+was.light+was.soft > 0 && now.own+now.light+now.soft > 0:
		return Overlapping
	case now.own+was.own > 0 && weakest == Related, was.own > 0 && !c.telling:
		return Overlapping
	case was.own > 0 && !was.sided && c.keepsHead():
		return Shortened
	case was.own+now.own > 0:
		return Qualified
	case was.light+now.light > 0:
		return min(weakest, Near)
	}
	return weakest
}
