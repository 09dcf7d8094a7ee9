package words

import (
	"slices"
	"strings"
	"unicode"
)

// Likeness is how a label stands to the one that it may have replaced. Greater is closer.
type Likeness int

// The degrees of likeness.
const (
	// Opposed labels exclude each other: "Net amount" and "Gross amount", "Save" and "Save as draft".
	Opposed Likeness = iota - 2
	// Different ones have known words that are not near each other: "Close order" and "Print order".
	Different
	// Unlike ones have nothing in common that is known.
	Unlike
	// Overlapping ones share a word, and each has one of its own.
	Overlapping
	// Qualified ones differ by a word that tells: "Code" and "Coupon code". They are as often two things as one.
	Qualified
	// Near ones differ by a word that says little: "Customer" and "Customer number".
	Near
	// Related ones have words whose meanings are close: "Amount" and "Total".
	Related
	// Reworded ones say the same by synonyms, abbreviations, other word forms or another order.
	Reworded
	Same
)

func (l Likeness) String() string {
	return [...]string{"contradicts", "means something other than", "is unlike", "shares a word with", "has a word more or less than", "nearly is", "is close to", "rewords", "is"}[l-Opposed]
}

// maxLabel is the most words that are compared. A longer text is no label.
const maxLabel = 14

// Compare says how now stands to was. Either may add a word of the topic, such as the form's heading, without changing its meaning.
func Compare(was, now, topic string) Likeness {
	if Label(was) == Label(now) {
		return Same
	}
	a, b := split(was), split(now)
	if len(a) == 0 || len(b) == 0 || len(a) > maxLabel || len(b) > maxLabel {
		return Unlike
	}
	// A term of several words may hide that its words pair one by one: "Place order" and "Submit order".
	byTerms, byWords := compare(a, b, split(topic), longestTerm+1), compare(a, b, split(topic), 1)
	if byTerms == Opposed || byTerms == Different || converts(a, b) {
		return min(byTerms, max(byWords, Different), Overlapping)
	}
	return max(byTerms, byWords)
}

// converts reports whether both go from one thing to another, and start at the other's end: "EUR to USD".
func converts(a, b []word) bool {
	return len(a) == 3 && len(b) == 3 && a[1].text == "to" && a[0].stem == b[2].stem
}

func compare(a, b, topic []word, longest int) Likeness {
	c := comparison{topic: topic, longest: longest, words: [2][]word{a, b}, paired: [2][]bool{make([]bool, len(a)), make([]bool, len(b))}}
	// The closest terms pair first, so that a loose pair cannot take a word from a close one.
	weakest := Unlike
	for _, level := range []Likeness{Same, Reworded, Related} {
		if c.pair(level) {
			weakest = min(level, Reworded)
		}
	}
	return c.judge(weakest)
}

type comparison struct {
	topic []word
	// longest is the most words that count as one term.
	longest int
	words   [2][]word
	paired  [2][]bool
	// telling is true once a pair says more than "name" or "date" does.
	telling bool
}

// runs yields the start and end of each run of words that is not yet paired, the longest first.
func (c *comparison) runs(side int) (runs [][2]int) {
	for n := c.longest; n > 0; n-- {
		for i := 0; i+n <= len(c.words[side]); i++ {
			if !slices.Contains(c.paired[side][i:i+n], true) {
				runs = append(runs, [2]int{i, i + n})
			}
		}
	}
	return runs
}

// pair joins the terms that are at least so alike, and reports whether any that say something were.
func (c *comparison) pair(level Likeness) (some bool) {
	for _, x := range c.runs(0) {
		for _, y := range c.runs(1) {
			a, b := c.words[0][x[0]:x[1]], c.words[1][y[0]:y[1]]
			if slices.Contains(c.paired[0][x[0]:x[1]], true) || slices.Contains(c.paired[1][y[0]:y[1]], true) || alike(a, b) < level {
				continue
			}
			// "sign" is not paired alone if "sign in" and "sign out" are what is said.
			if parts := [2]bool{c.inTerm(0, x), c.inTerm(1, y)}; parts[0] && parts[1] || level == Same && parts[0] != parts[1] {
				continue
			}
			for side, run := range [2][2]int{x, y} {
				for i := run[0]; i < run[1]; i++ {
					c.paired[side][i] = true
				}
			}
			e := lexicon()[stems(a)]
			some, c.telling = some || !e.empty || e.known(), c.telling || !e.empty && !e.light
		}
	}
	return some
}

// inTerm reports whether a run is a part of a longer term of the lexicon.
func (c *comparison) inTerm(side int, run [2]int) bool {
	return slices.ContainsFunc(c.runs(side), func(outer [2]int) bool {
		return outer != run && outer[0] <= run[0] && outer[1] >= run[1] && lexicon()[stems(c.words[side][outer[0]:outer[1]])].known()
	})
}

func alike(a, b []word) Likeness {
	if stems(a) == stems(b) || spelled(a) == spelled(b) {
		return Same
	}
	x, y := lexicon()[stems(a)], lexicon()[stems(b)]
	switch {
	case x.excludes(y):
		return Unlike
	case shares(x.senses, y.senses), len(a) == 1 && isInitials(a[0], b), len(b) == 1 && isInitials(b[0], a):
		return Reworded
	case len(a) == 1 && len(b) == 1:
		if short := max(abbreviates(a[0], b[0]), abbreviates(b[0], a[0])); short > Unlike {
			return short
		}
	}
	if shares(x.families, y.families) {
		return Related
	}
	return Unlike
}

// rest is what one label says that the other does not.
type rest struct {
	// own and light count its words that tell, and those that say little. Soft ones count only against another word in their place.
	own, light, soft int
	known, turns     bool
	figures          bool
}

func (c *comparison) rest(side int) (r rest) {
	for i, w := range c.words[side] {
		e := lexicon()[w.stem]
		ofTopic := slices.ContainsFunc(c.topic, func(t word) bool { return alike([]word{t}, []word{w}) >= Reworded })
		// The heading may have a button's verb, which the button cannot do without.
		ofTopic = ofTopic && (i > 0 || side > 0 || !e.acts)
		switch {
		case c.paired[side][i], c.repeats(side, i):
		case e.turns && !ofTopic:
			r.turns = true
		case e.empty && !e.known() || w.text == "to":
		case e.empty || ofTopic || w.text == "name" && c.telling:
			r.soft, r.known = r.soft+1, r.known || e.known()
		case e.light || isUnit(w):
			r.light, r.known = r.light+1, r.known || e.known()
		default:
			r.own, r.known, r.figures = r.own+1, r.known || e.known(), r.figures || strings.ContainsFunc(w.text, unicode.IsDigit)
		}
	}
	return r
}

// repeats reports whether a word says again what a paired one does, as in "ZIP / postcode" and "Country or region".
func (c *comparison) repeats(side, i int) bool {
	all := c.words[side]
	for j, w := range all {
		either := i > 0 && all[i-1].text == "or"
		if l := alike(all[i:i+1], []word{w}); c.paired[side][j] && (l >= Reworded || either && l == Related) {
			return true
		}
	}
	return false
}

func isUnit(w word) bool {
	return slices.Contains(strings.Fields("eur usd gbp chf jpy kg lb km cm mm percent seconds minutes days ms"), w.text)
}

// opposed reports whether a term that one label has alone excludes a term of the other.
func (c *comparison) opposed() bool {
	for _, x := range c.runs(0) {
		for _, y := range c.runs(1) {
			a, b := c.words[0][x[0]:x[1]], c.words[1][y[0]:y[1]]
			if lexicon()[stems(a)].excludes(lexicon()[stems(b)]) || len(a) == 1 && len(b) == 1 && (negates(a[0], b[0]) || negates(b[0], a[0])) {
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
	case was.turns, was.own+was.light+was.soft > 0 && now.own+now.light+now.soft > 0:
		return Overlapping
	case now.own+was.own > 0 && weakest == Related, was.own > 0 && !c.telling:
		return Overlapping
	case was.own+now.own > 0:
		return Qualified
	case was.light+now.light > 0:
		return Near
	}
	return weakest
}

// Identifier is Compare for the names that programs give, which say what kind of control they name and little else.
func Identifier(was, now, topic string) Likeness {
	if was == "" || now == "" {
		return Unlike
	}
	return Compare(was, now, topic+" fld inp ctl sel chk ddl cmd lbl js qa ui app")
}
