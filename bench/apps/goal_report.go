package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/rote/rote/flow"
)

// reportGoals writes the table, what was left out, and the totals. A refusal is the model's result, so only a wrong run or a call after learning is an error.
func reportGoals(w io.Writer, trials []*trial, leftOut []string) error {
	rows := []string{"TASK\tKIND\tLEARNED\tRIGHT\tREFUSED\tWRONG\tCALLS\tTOKENS IN\tOUT\tLARGEST PROMPT\tCOST\tLEARN\tCAUSE"}
	var sum score
	var learned, wrongEarly, laterCalls int
	for _, t := range trials {
		s := &t.score
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%.200s", t.file, t.kind(), map[bool]string{true: "yes", false: "no"}[s.approved], s.goalCells(), s.cause()))
		sum.right, sum.refused, sum.wrong = sum.right+s.right, sum.refused+s.refused, sum.wrong+s.wrong
		sum.calls, sum.learn, laterCalls = append(sum.calls, s.calls...), sum.learn+s.learn, laterCalls+s.laterCalls
		if s.approved {
			learned++
		}
		if s.wrongEarly {
			wrongEarly++
		}
	}
	rows = append(rows, fmt.Sprintf("All\t\t%d/%d\t%s\t", learned, len(trials), sum.goalCells()), "")
	rows = append(append(rows, leftOut...), fmt.Sprintf("Model calls after learning: %d.", laterCalls))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, "\n"+strings.Join(rows, "\n")); err != nil {
		return err
	}
	switch err := table.Flush(); {
	case err != nil:
		return err
	case sum.wrong+wrongEarly > 0:
		return fmt.Errorf("wrong: %d replays, and %d runs before approval", sum.wrong, wrongEarly)
	case laterCalls > 0:
		return fmt.Errorf("runs after learning made %d model calls", laterCalls)
	}
	return nil
}

// goalCells has the tokens as the provider counted them.
func (s *score) goalCells() string {
	var in, out, largest int64
	cost := new(float64)
	for _, c := range s.calls {
		in, out, largest = in+c.InputTokens, out+c.OutputTokens, max(largest, c.InputTokens)
		if c.Cost == nil || cost == nil {
			cost = nil
		} else {
			*cost += *c.Cost
		}
	}
	return fmt.Sprintf("%d/%d\t%d\t%d\t%d\t%d\t%d\t%d\t%s\t%s", s.right, s.replays(), s.refused, s.wrong, len(s.calls), in, out, largest, flow.Dollars(cost), seconds(s.learn))
}
