package match

import (
	"regexp"
	"slices"

	"github.com/rote/rote/internal/words"
)

// Rewording is a text that may have taken the place of a label, a header or a heading.
type Rewording struct {
	Text       string
	Likeness   words.Likeness
	Confidence Confidence
	Why        string
}

// scope matches the words that say little of a field, but make a figure another one.
var scope = regexp.MustCompile(`\b(primary|preferred|total (price|cost|weight|quantity))\b`)

// aspect matches those without which a label names the thing, and no longer a fact about it.
var aspect = regexp.MustCompile(`\b(new|additional|extra|work|contact|rate|period|time|date|id|code|type|status|notes)\b`)

// changesScope reports whether a label has gained or lost a word of scope.
func changesScope(was, now string) bool {
	return scope.MatchString(words.Fold(now)) != scope.MatchString(words.Fold(was))
}

// narrows reports whether a label that nearly is the old one may all the same be another's.
func narrows(was, now string) bool {
	return words.Compare(was, now, "") == words.Near && (changesScope(was, now) || aspect.MatchString(words.Fold(was)) && !aspect.MatchString(words.Fold(now)))
}

// Reword picks among the texts that are new to a page the one that stands for was. Gone are the other texts that the
// page has lost, which need a successor as well. Closed is true if the two are whole lists, as a table's headers are.
// MayShorten is false for a heading, whose lost word may have said which records are listed.
// No shape checks what is read, so a word more or less that tells anything leaves it to an approver.
func Reword(was string, offered, gone []string, topic string, closed, mayShorten bool) (found Rewording, ok bool) {
	open := slices.DeleteFunc(slices.Clone(offered), func(text string) bool {
		own := words.Compare(was, text, topic)
		return text == "" || own < words.Unlike || slices.ContainsFunc(gone, func(other string) bool {
			theirs := words.Compare(other, text, topic)
			if theirs == own { // the topic may have made the two equal
				return theirs > words.Qualified && words.Compare(other, text, "") >= words.Compare(was, text, "")
			}
			return theirs > max(own, words.Qualified)
		})
	})
	tied := false
	for i, text := range open {
		if l := words.Compare(was, text, topic); i == 0 || l > found.Likeness {
			found, tied = Rewording{Text: text, Likeness: l, Confidence: Doubtful}, false
		} else if l == found.Likeness && words.Label(text) != words.Label(found.Text) {
			tied = true
		}
	}
	sole := closed && len(open) == 1
	switch {
	case len(open) == 0 || tied:
		return found, false
	case found.Likeness >= words.Reworded:
		found.Confidence, found.Why = Sure, "Nothing else that is new to the page comes as near."
	case found.Likeness >= words.Near && (closed || found.Likeness == words.Near) && !narrows(was, found.Text):
		found.Confidence, found.Why = Sure, "Nothing else that is new to the page comes as near."
	case sole && mayShorten && found.Likeness == words.Shortened:
		found.Confidence, found.Why = Sure, "It is the only one of its kind that is unaccounted for."
	case sole:
		found.Why = "It is the only one of its kind that is unaccounted for, but it may be something else."
	case found.Likeness >= words.Overlapping:
		found.Why = "It may be something else."
	default:
		return found, false
	}
	return found, true
}
