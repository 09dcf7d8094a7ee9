package words

import (
	"slices"
	"strings"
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
	// Shortened ones have lost such a word, and kept what it told of: "Unit price" and then "Price".
	Shortened
	// Near ones differ by a word that says little: "Status" and "Current status".
	Near
	// Related ones have words whose meanings are close: "Amount" and "Total".
	Related
	// Reworded ones say the same by synonyms, abbreviations, other word forms or another order.
	Reworded
	Same
)

func (l Likeness) String() string {
	return [...]string{"contradicts", "means something other than", "is unlike", "shares a word with", "has a word more or less than", "shortens", "nearly is", "is close to", "rewords", "is"}[l-Opposed]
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
	around := split(topic)
	byTerms, byWords := compare(a, b, around, longestTerm), compare(a, b, around, 1)
	if byTerms == Opposed || byTerms == Different || converts(a, b) {
		return min(byTerms, max(byWords, Different), Overlapping)
	}
	likeness := max(byTerms, byWords)
	switch x, y := a[len(a)-1:], b[len(b)-1:]; {
	case likeness <= Near && namesAttribute(a) && namesAttribute(b) && alike(x[0], y[0]) < Related: // "Stock value" and "Stock level"
		return min(likeness, Overlapping)
	case likeness == Related && x[0].text == "by" && y[0].text == "by": // who entered it is not who confirmed it
		return Overlapping
	case len(a)+len(b) == 2 && entryOf(a...).acts && inflected(b[0]) && !inflected(a[0]): // "Close" does something, and "Closed" lists something
		return min(likeness, Qualified)
	}
	return likeness
}

// namesAttribute reports whether a label is of the form "Order number".
func namesAttribute(label []word) bool {
	last := label[len(label)-1]
	return len(label) > 1 && (last.class() == attribute || slices.Contains([]string{"name", "mode", "quantity"}, last.text))
}

func isParticiple(w word) bool {
	return strings.HasSuffix(w.text, "ed") && !strings.HasSuffix(w.text, "eed")
}

func inflected(w word) bool {
	return isParticiple(w) || strings.HasSuffix(w.text, "s") && !strings.HasSuffix(w.text, "ss") && w.class() != empty
}

// converts reports whether both go from one thing to another, and start at the other's end: "EUR to USD".
func converts(a, b []word) bool {
	return len(a) == 3 && len(b) == 3 && a[1].text == "to" && a[0].stem == b[2].stem
}

// Identifier is Compare for the names that programs give, which say what kind of control they name and little else.
func Identifier(was, now, topic string) Likeness {
	if was == "" || now == "" {
		return Unlike
	}
	return Compare(was, now, topic+" "+markup)
}

// markup has the words by which an identifier says what kind of element it names.
const markup = "fld inp ctl sel chk ddl cmd lbl js qa ui app div span dd dt td th link form list table page textarea checkbox col cell header label"

// Spells reports whether an identifier has the words of a label, and besides them only those of markup and of the topic.
func Spells(identifier, label, topic string) bool {
	have, want, spare := split(identifier), split(label), split(topic+" "+markup+" key value")
	among := func(all []word, w word) bool {
		return w.class() == empty || slices.ContainsFunc(all, func(other word) bool { return other.stem == w.stem })
	}
	return slices.ContainsFunc(want, func(w word) bool { return w.class() != empty }) &&
		!slices.ContainsFunc(want, func(w word) bool { return !among(have, w) }) &&
		!slices.ContainsFunc(have, func(w word) bool { return !among(want, w) && !among(spare, w) })
}

// TakesSide reports whether a label has gained a word that has an opposite, as "Net amount" has.
func TakesSide(was, now string) bool {
	before := split(was)
	return slices.ContainsFunc(split(now), func(w word) bool {
		return w.class() == 0 && w.text != "to" && entryOf(w).common && len(entryOf(w).sides) > 0 &&
			!slices.ContainsFunc(before, func(other word) bool { return alike(other, w) >= Reworded })
	})
}
