package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

const (
	maxProblems = 50

	sheetOption   = "the sheet option"
	decimalOption = "the decimal option (point or comma)"
	datesOption   = "the dates option (dmy or mdy)"
	splitIt       = "split it into several batches"
	saveAgain     = "save the rows as .xlsx or as CSV UTF-8"
)

// report collects the problems and notes of a file.
type report struct {
	problems []Problem
	count    int
	notes    []string
}

// fault is a problem whose line the caller knows.
func fault(cause, suggestion string) *Problem {
	return &Problem{Cause: cause, Suggestion: suggestion}
}

func tooManyRows() *Problem {
	return fault(fmt.Sprintf("the file has more than %d rows", MaxRows), splitIt)
}

func (r *report) failed() bool { return r.count > 0 }

func (r *report) add(p *Problem) { r.refuse(p.Line, p.Cause, p.Suggestion) }

func (r *report) refuse(line int, cause, suggestion string) {
	r.count++
	if r.problems = append(r.problems, Problem{line, cause, suggestion}); len(r.problems) > 4*maxProblems {
		r.keepFirst()
	}
}

func (r *report) keepFirst() {
	slices.SortStableFunc(r.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	r.problems = r.problems[:min(len(r.problems), maxProblems)]
}

// listed returns the first problems in the order of the file, and a count of the rest.
func (r *report) listed() []Problem {
	r.keepFirst()
	if rest := r.count - len(r.problems); rest > 0 {
		return append(r.problems, Problem{Cause: "and " + counted(rest, "more problem"), Suggestion: "mend those above, then try again"})
	}
	return r.problems
}

func (r *report) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func shown(text string) string { return recipe.Quote(words.Clip(text, 40)) }

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// some lists the first few items.
func some(items []string) string {
	const few = 8
	if len(items) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:few], ", "), len(items)-few)
	}
	return strings.Join(items, ", ")
}

func onLines(lines []int) string {
	if len(lines) == 1 {
		return "line " + strconv.Itoa(lines[0])
	}
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = strconv.Itoa(line)
	}
	return "lines " + some(texts)
}
