package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/rote/rote/flow"
)

// line is what is printed when the flow has met the new release.
func (c *crossing) line() string {
	return fmt.Sprintf("%s: %s, %s", c.file, c.fate, seconds(c.took))
}

// details are the flow's mends, and the causes of its runs that were not right.
func (c *crossing) details() []string {
	var lines []string
	for _, m := range c.mends {
		change := cmp.Or(m.Before, "nothing") + " → " + m.After
		if m.Before == m.After { // the step's words do not show what changed
			change = m.After + ": " + m.Evidence
		}
		lines = append(lines, fmt.Sprintf("%s: %s", m.Kind, change))
	}
	for _, f := range c.score.faults {
		lines = append(lines, fmt.Sprintf("%.400s", strings.Join(strings.Fields(f.String()), " ")))
	}
	return lines
}

func kinds(mends []flow.Mend) string {
	var names []string
	for _, m := range mends {
		names = append(names, string(m.Kind))
	}
	return cmp.Or(strings.Join(names, ", "), "-")
}

// reportUpgrades writes the table, the details and the totals. A refusal is a result; a wrong run or an untried flow is an error.
func reportUpgrades(w io.Writer, crossings []*crossing) error {
	rows, details := []string{"FLOW\tKIND\tOUTCOME\tMODEL CALLS\tTIME\tMENDS"}, ""
	count := map[fate]int{}
	for _, c := range crossings {
		count[c.fate]++
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%d\t%s\t%s", c.file, c.kind(), c.fate, c.score.modelCalls, seconds(c.took), kinds(c.mends)))
		if lines := c.details(); len(lines) > 0 {
			details += fmt.Sprintf("\n%s\n    %s", c.file, strings.Join(lines, "\n    "))
		}
	}
	totals := fmt.Sprintf("Of %d flows, %d passed unattended (%d of them with a repair), %d passed after one approval, %d were refused and %d wrong. Faults of the harness: %d.",
		len(crossings), count[unchanged]+count[repaired], count[repaired], count[approvedOnce], count[stopped], count[misled], count[untried])
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintf(table, "\n%s\n%s\n\n%s\n", strings.Join(rows, "\n"), details, totals); err != nil {
		return err
	}
	if err := table.Flush(); err != nil || count[misled]+count[untried] == 0 {
		return err
	}
	return fmt.Errorf("%d flows had a wrong run, and %d were not tried on the new release", count[misled], count[untried])
}
