package words

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Phrase finds whole words in a page's visible text.
type Phrase struct {
	re *regexp.Regexp
	// negated is set when the author's own words hold a negation.
	negated bool
	// A wildcard at an end of the phrase may be the rest of a word.
	openStart, openEnd bool
	key                bool
}

// NewPhrase matches the parts in order, with a wildcard between each two. A
// wildcard stays within a line, so that it cannot join unrelated messages.
func NewPhrase(parts ...string) Phrase {
	patterns := make([]string, len(parts))
	for i, part := range parts {
		patterns[i] = strings.ReplaceAll(regexp.QuoteMeta(Fold(part)), " ", `\s+`)
		if i > 0 && strings.HasPrefix(part, " ") {
			patterns[i] = `\s` + patterns[i]
		}
		if i < len(parts)-1 && strings.HasSuffix(part, " ") && patterns[i] != `\s` {
			patterns[i] += `\s`
		}
	}
	return Phrase{
		re:        regexp.MustCompile(strings.Join(patterns, `[^\n]*?`)),
		negated:   hasNegation(Fold(strings.Join(parts, " "))),
		openStart: parts[0] == "", openEnd: parts[len(parts)-1] == "",
	}
}

// In reports whether text holds the phrase.
func (p Phrase) In(text string) bool { return len(p.find(text, false)) > 0 }

// Lines returns the line around each occurrence of the phrase.
func (p Phrase) Lines(text string) []string { return p.find(text, false) }

// Affirmed is Lines without the occurrences that are negated: "not saved" and
// "could not be saved" do not affirm "saved".
func (p Phrase) Affirmed(text string) []string { return p.find(text, !p.negated) }

func (p Phrase) find(text string, affirmed bool) []string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Fold(line)
	}
	text = strings.Join(lines, "\n")
	var found []string
	for at := 0; at < len(text); {
		m := p.re.FindStringIndex(text[at:])
		if m == nil || m[0] == m[1] {
			break
		}
		start, end := at+m[0], at+m[1]
		_, size := utf8.DecodeRuneInString(text[start:])
		at = start + size
		if !p.openStart && SplitsWord(text, start) || !p.openEnd && SplitsWord(text, end) ||
			p.key && !p.openEnd && !p.openStart && splitsKey(text, start, end) {
			continue
		}
		lineStart := strings.LastIndexByte(text[:start], '\n') + 1
		rest, _, _ := strings.Cut(text[end:], "\n")
		if affirmed && denies(text[lineStart:start], text[start:end]) {
			continue
		}
		found = append(found, text[lineStart:end]+rest)
		at = end
	}
	return found
}

// SplitsWord reports whether offset i falls inside a word or a number. Scripts
// written without spaces have no boundaries to respect.
func SplitsWord(text string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	inWord := func(r rune) bool {
		return (unicode.IsLetter(r) || unicode.IsDigit(r)) &&
			!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}
	return inWord(before) && inWord(after)
}

// IndexKey returns where text has key as a whole, or -1. Both must be folded.
func IndexKey(text, key string) int {
	for from := 0; key != ""; from++ {
		at := strings.Index(text[from:], key)
		if at < 0 {
			break
		}
		if from += at; !splitsKey(text, from, from+len(key)) {
			return from
		}
	}
	return -1
}

var (
	joinedBefore = regexp.MustCompile(`(\pN[-.,/_:]|\pL[._])$`)
	joinedAfter  = regexp.MustCompile(`^[-.,/_@][\pL\pN]`)
)

// splitsKey reports whether a match is only a part of another key: 104 is not 1042, 104-B, 104.50 or 1,104.
func splitsKey(text string, start, end int) bool {
	return SplitsWord(text, start) || SplitsWord(text, end) ||
		joinedBefore.MatchString(text[max(0, start-8):start]) && SplitsWord("a"+text[start:end], 1) ||
		joinedAfter.MatchString(text[end:min(len(text), end+8)]) && SplitsWord(text[start:end]+"a", end-start)
}

// AsKey returns the phrase with the stricter ends of a key, for a text on which a write is skipped.
func (p Phrase) AsKey() Phrase {
	p.key = true
	return p
}

var unreal = regexp.MustCompile(`^\W*error\b|\b(be|being) $|(^| )0 \pL+ $`)

// denies reports whether the words before a match, or within it, say that it has not happened.
func denies(before, match string) bool {
	return hasNegation(lead(before)+" "+match) || unreal.MatchString(before)
}

// lead returns the last few words of the clause that s ends in.
func lead(s string) string {
	fields := strings.Fields(s[strings.LastIndexAny(s, ".,;:!?|")+1:])
	return strings.Join(fields[max(0, len(fields)-4):], " ")
}

var negations = strings.Fields(`not no never nothing none cannot unable failed
	nicht kein keine pas aucun aucune non não niet geen nie inte ikke`)

func hasNegation(s string) bool {
	return slices.ContainsFunc(strings.Fields(s), func(w string) bool {
		// "No." abbreviates "number", so a full stop is not trimmed.
		w = strings.Trim(w, `"'(),:;!`)
		return slices.Contains(negations, w) || strings.HasSuffix(w, "n't")
	})
}
