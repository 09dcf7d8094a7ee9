package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/words"
)

// excerpt is as much of a view as a prompt has room for.
type excerpt struct {
	// text is fenced by <page> and </page>.
	text string
	// offered has the numbers of the controls in it, and omitted counts the lines that are not.
	offered map[int]bool
	omitted int
}

const (
	// gapTokens is what the note on lines that are left out takes.
	gapTokens = 24
	// likeLines is how many lines of a run that are built alike come before the rest of the page.
	likeLines = 8
)

// render fits the view into so many tokens. The lines that have words of wanted go in before most others.
func (v *view) render(tokens int, wanted string) excerpt { return v.renderFor(tokens, wanted, nil) }

// renderFor is render with some lines, by their index, before all others.
func (v *view) renderFor(tokens int, wanted string, first func(int) bool) excerpt {
	head := fmt.Sprintf("<page>\nAddress: %s\nTitle: %s\n", v.address, v.title)
	room := tokens - words.Tokens(head) - 2*gapTokens
	kept, costs := make([]bool, len(v.lines)), make([]int, len(v.lines))
	total := 0
	for i, line := range v.lines {
		costs[i] = words.Tokens(line.text) + 1
		if line.inDialog && (i == 0 || !v.lines[i-1].inDialog) {
			costs[i] += gapTokens
		}
		total += costs[i]
	}
	// take keeps those of the lines that fit into a share of the room.
	take := func(share int, lines []int) {
		for _, i := range lines {
			cost := costs[i]
			if total > room && (i == 0 || !kept[i-1]) && (i+1 == len(kept) || !kept[i+1]) {
				cost += gapTokens
			}
			if !kept[i] && cost <= min(share, room) {
				kept[i], share, room, total = true, share-cost, room-cost, total-costs[i]
			}
		}
	}
	where := func(keep func(int) bool) (lines []int) {
		for i := range v.lines {
			if keep(i) {
				lines = append(lines, i)
			}
		}
		return lines
	}
	if whole := room; total > room {
		if first != nil {
			take(whole*4/5, where(first))
		}
		take(whole*3/4, where(func(i int) bool { return v.lines[i].inDialog }))
		take(whole/4, v.mentioning(wanted))
		take(whole/4, where(func(i int) bool { return v.lines[i].hasField }))
		take(whole/8, where(func(i int) bool { return strings.HasPrefix(v.lines[i].text, "# ") }))
		// A form's buttons and a list's pager come after it.
		take(whole/8, where(func(i int) bool {
			return i >= len(v.lines)-likeLines || strings.Contains(v.lines[i].form, "button") && !v.repeats(i, 2)
		}))
		take(whole, where(func(i int) bool { return !v.repeats(i, likeLines) }))
	}
	take(room, where(func(int) bool { return true }))
	return v.print(head, kept)
}

// repeats reports whether so many lines just before a line are built like it.
func (v *view) repeats(i, before int) bool {
	return i >= before && !slices.ContainsFunc(v.lines[i-before:i], func(l viewLine) bool { return l.form != v.lines[i].form })
}

var term = regexp.MustCompile(`[\pL\pN][\pL\pN_./-]*[\pL\pN]`)

// mentioning returns the lines that have words of wanted. Those whose words few other lines have come first.
func (v *view) mentioning(wanted string) (lines []int) {
	folded, scores := make([]string, len(v.lines)), make([]float64, len(v.lines))
	for i, line := range v.lines {
		folded[i] = strings.ToLower(line.text)
	}
	terms := term.FindAllString(strings.ToLower(wanted), 200)
	slices.Sort(terms)
	for _, t := range slices.Compact(terms) {
		var having []int
		for i := range folded {
			if words.IndexKey(folded[i], t) >= 0 || len(t) > 4 && strings.Contains(folded[i], strings.TrimSuffix(t, "s")) {
				having = append(having, i)
			}
		}
		for _, i := range having {
			if scores[i] == 0 {
				lines = append(lines, i)
			}
			scores[i] += float64(len(t)) / float64(len(having))
		}
	}
	slices.SortFunc(lines, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return lines
}

func (v *view) print(head string, kept []bool) excerpt {
	var out strings.Builder
	out.WriteString(head)
	e, inDialog := excerpt{offered: map[int]bool{}}, false
	for i := 0; i < len(v.lines); i++ {
		if from := i; !kept[i] {
			for i+1 < len(kept) && !kept[i+1] {
				i++
			}
			e.omitted += i - from + 1
			fmt.Fprintf(&out, "(lines %d-%d are left out)\n", from+1, i+1)
			continue
		}
		line := v.lines[i]
		if line.inDialog != inDialog {
			out.WriteString(map[bool]string{true: "(a dialog is open:)\n", false: "(end of the dialog)\n"}[line.inDialog])
		}
		inDialog = line.inDialog
		out.WriteString(line.text + "\n")
		for _, number := range line.numbers {
			e.offered[number] = true
		}
	}
	e.text = out.String() + "</page>"
	return e
}
