package match

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Digest stands for what a value or a column shows. It is short, so that many texts have the same one.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(words.Fold(text)))
	return hex.EncodeToString(sum[:3])
}

var (
	hasWord = regexp.MustCompile(`\pL{3}|\pL\d+\pL`)
	// commonplace matches what many values are at once.
	commonplace = regexp.MustCompile(`^((yes|no|true|false|none|null|unknown|n/a|(en|dis)abled|on|off|(in)?active|default|never) ?)+$`)
	currency    = regexp.MustCompile(`\b[A-Z]{3} ?-?\d|\d ?[A-Z]{3}\b`)
	unique      = regexp.MustCompile(`[0-9a-f-]{16}`)
)

// Tells reports whether a text is unlikely to be another value's too. Figures often are: a balance and what is available of it.
func Tells(text string) bool {
	return hasWord.MatchString(currency.ReplaceAllString(text, "")) && !commonplace.MatchString(words.Fold(text))
}

// StandsStill reports whether most of the neighbours that learning saw show what they did then, so that the record is the same and has not changed.
func StandsStill(seen *recipe.Seen, all []observe.Datum) bool {
	if seen == nil || len(seen.Beside) == 0 {
		return false
	}
	now := map[string]bool{}
	for _, d := range all {
		now[Digest(d.Text)] = true
	}
	kept := slices.DeleteFunc(slices.Clone(seen.Beside), func(digest string) bool { return !now[digest] })
	return 3*len(kept) >= 2*len(seen.Beside)
}

// Recognise picks among the data that are new to a page the one that was labelled was, by more than its words: the page's program
// still calls it so, or it shows what it did among neighbours that do too. All has the page's data, or the table's columns.
func Recognise(was string, seen *recipe.Seen, fresh, all []observe.Datum, topic string) (found Rewording, ok bool) {
	// If fewer show its text than did, the one that is left may be a twin under a new label.
	still := StandsStill(seen, all) && len(slices.DeleteFunc(slices.Clone(all), func(d observe.Datum) bool { return Digest(d.Text) != seen.Own })) > seen.Twins
	for _, d := range fresh {
		label := strings.TrimRight(d.Label, ": ")
		now := Rewording{Text: label, Likeness: words.Compare(was, label, topic), Confidence: Sure}
		mark := slices.IndexFunc(d.Marks, func(mark string) bool { return words.Spells(mark, was, topic) && !words.Spells(mark, label, topic) })
		switch {
		case now.Likeness == words.Opposed:
			continue
		case mark >= 0:
			now.Why = "The page still calls it " + recipe.Quote(d.Marks[mark]) + "."
		case still && seen.Own == Digest(d.Text):
			now.Why = "It shows what it did at learning, and so do its neighbours."
		default:
			continue
		}
		differs := now.Likeness == words.Different && (mark >= 0 || !unique.MatchString(d.Text))
		if differs || changesScope(was, label) || now.Likeness < words.Near && (words.TakesSide(was, label) || gainsMeasure(was, label)) {
			now.Confidence, now.Why = Doubtful, now.Why+" Its label may mean something else."
		}
		if ok && words.Label(found.Text) != words.Label(label) {
			return Rewording{}, false
		}
		found, ok = now, true
	}
	return found, ok
}
