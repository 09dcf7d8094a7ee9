package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/rote/rote/flow"
)

// neededPercent of the cases whose target exists must be right.
const neededPercent = 90

func (o outcome) good() bool { return o.verdict == right || o.removed && o.verdict == refused }

// line describes a case. Unless it may reveal the vocabulary, it leaves out the notes and the run's message, which quote it.
func (o outcome) line(reveal bool) string {
	changes, failure := o.notes, fmt.Sprint(o.err)
	if !reveal {
		changes, failure = o.kinds, "…"
		if o.removed {
			changes = append(slices.Clone(changes), kindRemoval)
		}
	}
	line := fmt.Sprintf("%s: case %d, %s: %s", o.verdict, o.number, o.base.name, strings.Join(changes, ", "))
	if o.why != "" {
		line += " => " + o.why
	}
	if o.err != nil {
		line += fmt.Sprintf(" => %s: %s", flow.CodeOf(o.err), failure)
	}
	return strings.ReplaceAll(line, "\n", " ")
}

// tally counts the outcomes with the target present, or those with it removed.
type tally struct{ cases, right, repaired, opened, refused, proposed, wrong, faults int }

func tallies(outcomes []outcome) (present, removed tally) {
	for _, o := range outcomes {
		t := &present
		if o.removed {
			t = &removed
		}
		if o.verdict == fault {
			t.faults++
			continue
		}
		add := func(n *int, counts bool) {
			if counts {
				*n++
			}
		}
		t.cases++
		add(&t.right, o.verdict == right)
		add(&t.repaired, o.verdict == right && o.repaired)
		add(&t.opened, o.opened)
		add(&t.refused, o.verdict == refused)
		add(&t.proposed, o.verdict == refused && o.repaired)
		add(&t.wrong, o.verdict == wrong)
	}
	return present, removed
}

func report(out io.Writer, outcomes []outcome) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, "\tPRESENT\tRIGHT\t\tBY REPAIR\tREFUSED\tPROPOSED\tWRONG\t| REMOVED\tREFUSED\tPROPOSED\tWRONG\t| OPENED\tFAULTS")
	row := func(name string, among func(outcome) bool) {
		p, r := tallies(filter(outcomes, among))
		if p != (tally{}) || r != (tally{}) {
			_, _ = fmt.Fprintf(w, "%s\t%d\t%d\t%.1f%%\t%d\t%d\t%d\t%d\t| %d\t%d\t%d\t%d\t| %d\t%d\n", name, p.cases, p.right, 100*float64(p.right)/float64(max(1, p.cases)),
				p.repaired, p.refused, p.proposed, p.wrong, r.cases, r.refused, r.proposed, r.wrong, p.opened+r.opened, p.faults+r.faults)
		}
	}
	for _, family := range []string{familyForms, familyTables, familyApps} {
		row(family, func(o outcome) bool { return o.base.family == family })
	}
	for size := 1; size <= maxMutations; size++ {
		row(fmt.Sprint(size, " at once"), func(o outcome) bool { return len(o.kinds) == size })
	}
	for _, m := range mutations() {
		row("with "+m.kind, func(o outcome) bool { return slices.Contains(o.kinds, m.kind) })
	}
	row("all", func(outcome) bool { return true })
	if err := w.Flush(); err != nil {
		return err
	}
	var times []time.Duration
	for _, o := range outcomes {
		if o.noticed > 0 {
			times = append(times, o.noticed.Round(10*time.Millisecond))
		}
	}
	if slices.Sort(times); len(times) == 0 {
		return nil
	}
	_, err := fmt.Fprintf(out, "\nFrom the end of the step before to the report of a failed step, in %d cases: median %s, 95th percentile %s, longest %s.\n",
		len(times), times[len(times)/2], times[len(times)*95/100], times[len(times)-1])
	return err
}

// shortfall says why the outcomes fail the benchmark, or is nil.
func shortfall(outcomes []outcome) (err error) {
	p, r := tallies(outcomes)
	if n := p.faults + r.faults; n > 0 {
		err = errors.Join(err, fmt.Errorf("faults of the harness: %d", n))
	}
	if n := p.wrong + r.wrong; n > 0 {
		err = errors.Join(err, fmt.Errorf("wrong: %d", n))
	}
	if 100*p.right < neededPercent*p.cases {
		err = errors.Join(err, fmt.Errorf("right where the target exists: %d of %d, which is under %d%%", p.right, p.cases, neededPercent))
	}
	return err
}
