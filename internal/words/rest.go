package words

import (
	"slices"
	"strings"
	"unicode"
)

// rest is what one label says that the other does not.
type rest struct {
	// own and light count its words that tell, and those that say little. Soft ones count only against another word in their place.
	own, light, soft int
	// known is true if one of them is a common word, and sided if one that tells has an opposite.
	known, sided   bool
	turns, figures bool
}

func (c *comparison) rest(side int) (r rest) {
	all := c.words[side]
	for i, w := range all {
		e, part := entryOf(w), spelledOut(w).class()
		ofTopic := slices.ContainsFunc(c.topic, func(t word) bool { return t.stem == w.stem || surelyAlike(t, w) && !entryOf(t).acts })
		// The heading may have a button's verb, which the button cannot do without.
		ofTopic = ofTopic && (i > 0 || side > 0 || !e.acts)
		switch {
		case c.paired[side][i], c.repeats(side, i), c.helps(side, i), c.ofMany(side, w, "list table page directory"):
		case part == turning && !ofTopic, w.text == "all" && i > 0 && entryOf(all[0]).acts:
			r.turns = true
		case c.tellsHere(side, i):
			r.own++
		case part == empty && !e.common, part == affirming && len(all) > 1, w.text == "to", w.text == "from" && i > 0 && i < len(all)-1:
		case part == empty || ofTopic || w.text == "name" && c.telling:
			r.soft, r.known = r.soft+1, r.known || e.common
		case part == light || part == attribute && (side == 0 || c.ofMany(side, w, "count total")) || isUnit(all, i) || c.leaves(side, i) || i > 1 && all[i-1].text == "or" && c.paired[side][i-2]:
			r.light, r.known = r.light+1, r.known || e.common
		default:
			r.own, r.known, r.sided = r.own+1, r.known || e.common, r.sided || len(e.sides) > 0
			r.figures = r.figures || strings.ContainsFunc(w.text, unicode.IsDigit)
		}
	}
	return r
}

// tellsHere reports whether a word that mostly says nothing does in this place: "Modified by", "Save as", "Price per kg", or "View order" for "Place order".
func (c *comparison) tellsHere(side, i int) bool {
	all, other := c.words[side], c.words[1-side]
	switch all[i].text {
	case "by", "as":
		return i == len(all)-1
	case "per":
		return i == len(all)-2 && !c.paired[side][i+1]
	case "view", "see", "browse", "manage":
		return i == 0 && len(other) > 1 && entryOf(other[0]).acts
	}
	return false
}

// surelyAlike is alike without the senses that a word has only in some trade.
func surelyAlike(a, b word) bool {
	x, y := entryOf(a), entryOf(b)
	return alike(a, b) >= Reworded && (a.stem == b.stem || !shares(x.senses, y.senses) || shares(x.commonSenses, y.commonSenses))
}

// repeats reports whether a word says again what a paired one does, as in "ZIP / postcode", "Country or region" and "Phone number".
func (c *comparison) repeats(side, i int) bool {
	all := c.words[side]
	for j, w := range all {
		either := all[i].or || w.or
		switch {
		case !c.paired[side][j]:
		case surelyAlike(all[i], w) && !strings.HasSuffix(all[i].text, "ed"), either && alike(all[i], w) >= Overlapping,
			shares(entryOf(spelledOut(all[i])).implied, entryOf(w).implies) && (j < i || !entryOf(w).acts):
			return true
		}
	}
	return false
}

// helps reports whether a word only makes a phrase of the other label: "Complete registration", "Mark as closed", "Leave a message".
func (c *comparison) helps(side, i int) bool {
	all, other := c.words[side], c.words[1-side]
	if i == 0 && len(all) > 2 && slices.Contains(strings.Fields("write type leave add give"), all[0].text) && all[1].class() == empty && !entryOf(other[0]).acts {
		return true
	}
	if i > 0 || !slices.Contains(strings.Fields("complete confirm finish finalize finalise submit make give grant mark set place"), all[0].text) || !c.paired[1-side][0] || !entryOf(other[0]).acts {
		return false
	}
	// "Confirm email" is not "Email".
	last, bare := all[len(all)-1], slices.Contains([]string{"submit", "make", "place"}, all[0].text)
	return c.paired[side][len(all)-1] && (bare || last.text != other[0].text) && strings.HasPrefix(last.text, other[0].text[:min(4, len(other[0].text))])
}

// ofMany reports whether w is one of some words, and the other label names several things: "Visits" and "Visit count", but not "Price" and "Price list".
func (c *comparison) ofMany(side int, w word, some string) bool {
	return slices.Contains(strings.Fields(some), w.text) && slices.ContainsFunc(c.words[1-side], func(other word) bool { return plural.MatchString(" "+other.text) && other.class() != empty })
}

// leaves reports whether a word only says that a button then leaves its form, or first keeps it: "Save and close", "Confirm and pay".
func (c *comparison) leaves(side, i int) bool {
	all := c.words[side]
	if i == 0 && side == 1 && len(all) > 2 && all[1].text == "and" && c.paired[side][2] {
		return all[0].text == "save" || all[0].text == "confirm"
	}
	return i > 0 && i == len(all)-1 && c.paired[side][0] && entryOf(all[0]).acts && all[i-1].text == "and" && slices.Contains(strings.Fields("close exit finish"), all[i].text)
}

// keepsHead reports whether the old label has lost only words that stand before its noun.
func (c *comparison) keepsHead() bool {
	all := c.words[0]
	last := len(all) - 1
	return c.paired[0][last] && all[last].class() == 0 && !entryOf(all[0]).acts && !slices.ContainsFunc(all, func(w word) bool { return w.class() == empty })
}

// isUnit reports whether a word gives the unit. One of time does so only in brackets or after "in": "Remaining days" is not a balance.
func isUnit(all []word, i int) bool {
	return slices.Contains(strings.Fields("eur usd gbp chf jpy kg lb km cm mm mi miles kb mb gb percent"), all[i].text) || all[i].aside && i > 0 && len(all[i].text) == 1 && strings.ContainsAny(all[i].text, "cfglmth") ||
		slices.Contains(strings.Fields("seconds sec secs s minutes hours days ms"), all[i].text) && (all[i].aside || i > 0 && all[i-1].text == "in")
}
