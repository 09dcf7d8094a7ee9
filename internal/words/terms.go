package words

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
)

// word is one of a label's.
type word struct {
	text, stem string
	// short is true if it is written as an abbreviation is: with a full stop, or in capitals.
	short bool
}

var (
	hump     = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	wordForm = regexp.MustCompile(`(?:\pL\.){2,}|[\pL\pN]+(?:'t|'s)?\.?|[#%€$£]`)
	signs    = map[string]string{"#": "number", "%": "percent", "€": "eur", "$": "usd", "£": "gbp"}
	// hint matches what a label says of how to fill its field in.
	hint = regexp.MustCompile(`(?i)\((s|e\.g\.[^)]*|[dmy]{2,4}([-/. ][dmy]{2,4}){2}|hh:mm)\)`)
)

// split takes a label or an identifier apart.
func split(s string) (all []word) {
	s = hump.ReplaceAllString(hint.ReplaceAllString(typography.Replace(s), " "), "$1 $2")
	found := wordForm.FindAllString(s, -1)
	for i, written := range found {
		text := strings.TrimSuffix(strings.ReplaceAll(Fold(written), ".", ""), "'s")
		dotted := strings.HasSuffix(written, ".")
		if sign, ok := signs[text]; ok {
			text = sign
		} else if text == "no" && (dotted || i > 0 && i == len(found)-1) {
			text = "number"
		}
		capitals := !strings.ContainsFunc(written, unicode.IsLower) && strings.ContainsFunc(written, unicode.IsUpper)
		all = append(all, word{text, english.Stem(text, false), len(text) <= 6 && (dotted || capitals)})
	}
	return all
}

func stems(words []word) string {
	var joined strings.Builder
	for _, w := range words {
		joined.WriteString(w.stem)
	}
	return joined.String()
}

func spelled(words []word) string {
	var joined strings.Builder
	for _, w := range words {
		joined.WriteString(w.text)
	}
	return joined.String()
}

// abbreviates says how surely short is long, cut off or with letters left out.
func abbreviates(short, long word) Likeness {
	s, l := short.text, long.text
	if len(s) < 2 || len(l) < len(s)+2 || s[0] != l[0] || strings.ContainsFunc(s, unicode.IsDigit) {
		return Unlike
	}
	rest := l
	for _, letter := range s {
		_, after, found := strings.Cut(rest, string(letter))
		if rest = after; !found {
			return Unlike
		}
	}
	cut := strings.HasPrefix(l, s) && len(s) >= 3
	switch {
	case !strings.ContainsAny(s[1:], "aeiou") && (len(s) > 2 || short.short) && (short.short || !lexicon()[short.stem].known()):
		return Reworded
	case short.short && (cut || len(s) >= 3 && len(s) <= 5 && strings.HasPrefix(l, s[:2])):
		return Reworded
	case lexicon()[short.stem].known(): // "count" is a word, and no short form of "country"
		return Unlike
	case cut || len(s) == 4 && strings.HasPrefix(l, s[:3]):
		return Related
	}
	return Unlike
}

// isInitials reports whether w is made of the first letters of the words.
func isInitials(w word, words []word) bool {
	var all, telling string
	for _, part := range words {
		if all += part.text[:1]; !lexicon()[part.stem].empty {
			telling += part.text[:1]
		}
	}
	return w.short && len(w.text) >= 2 && (w.text == all || w.text == telling)
}

// negates reports whether a is b with a prefix that reverses it.
func negates(a, b word) bool {
	for _, prefix := range []string{"un", "de", "dis", "non", "in", "ir"} {
		if rest, ok := strings.CutPrefix(a.text, prefix); ok && len(rest) > 2 && english.Stem(rest, false) == b.stem {
			return true
		}
	}
	return false
}
