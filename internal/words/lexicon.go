package words

import (
	"cmp"
	"embed"
	"slices"
	"strings"
	"sync"
)

// In the lexicon's files, commas join terms that say the same, and a bar separates terms that are only related.
// After !, a bar separates terms that exclude each other. lexicon/grammar.txt explains the other signs.
// Word forms, abbreviations and compounds need no entry.
//
//go:embed lexicon
var lexiconFiles embed.FS

// entry is what the lexicon says of a term.
type entry struct {
	// senses and families number the groups and lines that have it, and sides the same for the contrasts.
	// An action's sense is negative. Those of general.txt are also in commonSenses and commonFamilies.
	senses, families             []int
	commonSenses, commonFamilies []int
	sides                        [][2]int
	// implies numbers the lines by which it says other words anyway, and implied those by which others say it.
	implies, implied []int
	// common is true for a term of general.txt, and acts for one among its actions.
	common, acts bool
}

// sharesOnlyActions reports whether the terms say the same only as verbs: "run" and "start".
func (e entry) sharesOnlyActions(other entry) bool {
	return shares(e.senses, other.senses) && !slices.ContainsFunc(e.senses, func(n int) bool { return n > 0 && slices.Contains(other.senses, n) })
}

func (e entry) known() bool { return len(e.senses)+len(e.sides) > 0 }

func shares(a, b []int) bool {
	return slices.ContainsFunc(a, func(n int) bool { return slices.Contains(b, n) })
}

// excludes reports whether the terms are on different sides of a contrast.
func (e entry) excludes(other entry) bool {
	return slices.ContainsFunc(e.sides, func(a [2]int) bool {
		return slices.ContainsFunc(other.sides, func(b [2]int) bool { return a[0] == b[0] && a[1] != b[1] })
	})
}

// class is the part that a word plays in a label, and the sign of its lines in the lexicon. Most words have none.
type class byte

const (
	empty     class = '~'
	affirming class = '+'
	light     class = '?'
	attribute class = '='
	turning   class = '^'
)

// longestTerm is the most words that a term of the lexicon has.
const longestTerm = 4

type dictionary struct {
	// entries go by their words' stems, joined without spaces. Classes go by the word itself: "selected" is not "select".
	entries map[string]entry
	classes map[string]class
}

var lexicon = sync.OnceValue(func() dictionary {
	d, family, count := dictionary{map[string]entry{}, map[string]class{}}, 0, 0
	files, _ := lexiconFiles.ReadDir("lexicon") // it is embedded
	for _, file := range files {
		text, _ := lexiconFiles.ReadFile("lexicon/" + file.Name())
		common, heading := file.Name() == "general.txt", ""
		for line := range strings.SplitSeq(string(text), "\n") {
			if family++; line == "" || line[0] == '#' {
				heading = cmp.Or(line, heading)
				continue
			}
			for n, group := range strings.Split(strings.TrimLeft(line, "~+?=^!:"), "|") {
				count++
				sense := count
				if heading == "# Actions" {
					sense = -count
				}
				for term := range strings.SplitSeq(group, ",") {
					key := keyOf(split(term))
					e := d.entries[key]
					switch sign := line[0]; {
					case strings.IndexByte("~+?=^", sign) >= 0:
						d.classes[strings.TrimSpace(term)] = class(sign)
					case sign == ':' && n == 0:
						e.implied = append(e.implied, family)
					case sign == ':':
						e.implies = append(e.implies, family)
					case sign == '!':
						e.sides = append(e.sides, [2]int{family, sense})
					case common:
						e.commonSenses, e.commonFamilies = append(e.commonSenses, sense), append(e.commonFamilies, family)
						e.acts = e.acts || heading == "# Actions"
						fallthrough
					default:
						e.senses, e.families = append(e.senses, sense), append(e.families, family)
					}
					e.common = e.common || common
					d.entries[key] = e
				}
			}
		}
	}
	for key, e := range d.entries {
		if verb, _, ok := strings.Cut(key, "-"); ok {
			d.entries[key] = e.with(d.entries[verb])
		}
	}
	return d
})

// keyOf keeps a participle apart from its verb. "Entered" and "confirmed" may say the same of a record, but "Enter" is not "Confirm".
func keyOf(term []word) string {
	for _, w := range term {
		for _, ending := range []string{"ed", "ing"} {
			if strings.HasSuffix(w.text, ending) && !strings.HasSuffix(w.stem, ending) {
				return stems(term) + "-" + ending
			}
		}
	}
	return stems(term)
}

// with gives a participle the meanings of its verb as well.
func (e entry) with(verb entry) entry {
	return entry{
		senses: slices.Concat(e.senses, verb.senses), families: slices.Concat(e.families, verb.families),
		commonSenses: slices.Concat(e.commonSenses, verb.commonSenses), commonFamilies: slices.Concat(e.commonFamilies, verb.commonFamilies),
		sides: slices.Concat(e.sides, verb.sides), implies: slices.Concat(e.implies, verb.implies), implied: slices.Concat(e.implied, verb.implied),
		common: e.common || verb.common,
	}
}

func entryOf(term ...word) entry {
	if e, ok := lexicon().entries[keyOf(term)]; ok {
		return e
	}
	return lexicon().entries[stems(term)]
}

func (w word) class() class {
	classes := lexicon().classes
	if len(w.text) <= 3 {
		return classes[w.text]
	}
	return cmp.Or(classes[w.text], classes[strings.TrimSuffix(w.text, "s")])
}
