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
	// or is true if it is offered as an alternative to the word before it: "Town / city".
	or bool
	// aside is true if it stands in brackets.
	aside bool
}

var (
	hump       = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	wordForm   = regexp.MustCompile(`(?:\pL\.){2,}|[\pL\pN]+(?:'t|'s)?\.?|[#%€$£&]`)
	signs      = map[string]string{"#": "number", "%": "percent", "€": "eur", "$": "usd", "£": "gbp", "&": "and"}
	howMany    = regexp.MustCompile(`(?i)^ of\b`)
	plural     = regexp.MustCompile(`^ \pL+[^su]s$`)
	ofOne      = regexp.MustCompile(`(?i)^ of (the|this|your|an?)\b`)
	doer       = regexp.MustCompile(`[eo]r(s|ed|ing)?$`)
	britishIse = regexp.MustCompile(`^(.{4,})is(es?|ed|ers?|ing|ations?)$`)
	britishOur = regexp.MustCompile(`^(.{3,})our(s|ites?)?$`)
	endings    = map[string]string{"num": "number", "nr": "number", "nbr": "number", "addr": "address", "amt": "amount", "val": "value"}
	// ownStem matches words that the stemmer would cut down to another: a department does not depart.
	ownStem = regexp.MustCompile(`^(department|management|authorit|authoriz|statement|nationality|nationalities|mailing|customs|production|committee|designation|positive|university|localit|personnel|personal|accounting|accountant|important|experiment|experience)`)
	// hint matches what a label says of how to fill its field in.
	hint = regexp.MustCompile(`(?i)\((s|e\.g\.[^)]*|[dmy]{2,4}([-/. ][dmy]{2,4}){2}|hh:mm)\)`)
)

// split takes a label or an identifier apart.
func split(s string) (all []word) {
	s = hump.ReplaceAllString(hint.ReplaceAllString(typography.Replace(s), " "), "$1 $2")
	found := wordForm.FindAllStringIndex(s, -1)
	for i, at := range found {
		written, after := s[at[0]:at[1]], s[at[1]:]
		text := strings.TrimSuffix(strings.ReplaceAll(Fold(written), ".", ""), "'s")
		dotted := strings.HasSuffix(written, ".")
		if sign, ok := signs[text]; ok {
			text = sign
		} else if text == "no" && (dotted || i > 0 && i == len(found)-1 || howMany.MatchString(after)) {
			text = "number"
		}
		if text == "number" && (howMany.MatchString(after) && !ofOne.MatchString(after) || i == 0 && plural.MatchString(after)) {
			text = "count"
		}
		capitals := !strings.ContainsFunc(written, unicode.IsLower) && strings.ContainsFunc(written, unicode.IsUpper)
		or := i > 0 && (all[i-1].text == "or" || strings.TrimSpace(s[found[i-1][1]:at[0]]) == "/")
		all = append(all, word{text, stemOf(text), len(text) <= 6 && (dotted || capitals), or, strings.LastIndex(s[:at[0]], "(") > strings.LastIndex(s[:at[0]], ")")})
	}
	return all
}

// stemOf gives one stem to a word's forms and spellings. Who does a thing is not the thing: a manager is not "manage".
func stemOf(text string) string {
	text = britishOur.ReplaceAllString(britishIse.ReplaceAllString(text, "${1}iz$2"), "${1}or$2")
	if own := ownStem.FindString(text); own != "" {
		return own
	}
	stem := english.Stem(text, false)
	if ending := doer.FindStringIndex(text); ending != nil && len(stem) <= ending[0] {
		return stem + "er"
	}
	return stem
}

// isNounOf reports whether a word is made of a verb in a way that changes its stem: "registration" of "register".
func isNounOf(noun, verb word) bool {
	return noun.text == verb.text+"ment" && entryOf(verb).acts || (strings.HasSuffix(noun.text, "tion") || strings.HasSuffix(noun.text, "sion")) && len(verb.text) > 4 && entryOf(verb).acts &&
		strings.HasPrefix(noun.text, verb.text[:max(5, len(verb.text)-2)])
}

// isAgain reports whether the words are "Open again" to the other's "Reopen".
func isAgain(words, other []word) bool {
	return len(words) == 2 && words[1].text == "again" && spelled(other) == "re"+words[0].text
}

// spelledOut returns the word that w stands for, if it abbreviates one of those that often end a label.
func spelledOut(w word) word {
	if long, ok := endings[w.text]; ok {
		w.text, w.stem = long, stemOf(long)
	}
	return w
}

// isDoneBy reports whether the words name what the one word does: "Owned by" and "Owner".
func isDoneBy(words []word, who word) bool {
	return len(words) == 2 && words[1].text == "by" && strings.HasSuffix(words[0].text, "ed") && doer.MatchString(who.text) && strings.HasPrefix(who.stem, words[0].stem) &&
		len(who.stem) <= len(words[0].stem)+3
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
	case !strings.ContainsAny(s[1:], "aeiou") && (len(s) > 2 || short.short || s[1] == l[len(l)-1] && short.class() == 0) && (short.short || !entryOf(short).known()):
		return Reworded
	case short.short && (cut || len(s) >= 3 && len(s) <= 5 && strings.HasPrefix(l, s[:2])):
		return Reworded
	case entryOf(short).known(): // "count" is a word, and no short form of "country"
		return Unlike
	case cut || len(s) == 4 && strings.HasPrefix(l, s[:3]):
		return Related
	}
	return Unlike
}

// isInitials reports whether w is made of the first letters of the words.
func isInitials(w word, words []word) bool {
	if !w.short || len(w.text) < 2 {
		return false
	}
	var all, telling string
	for _, part := range words {
		if all += part.text[:1]; part.class() != empty {
			telling += part.text[:1]
		}
	}
	return w.text == all || w.text == telling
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
