package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rote/rote/flow"
)

// writeCommands are those by which people govern what is written.
func (c *cli) writeCommands() []*cobra.Command {
	show := func(stop flow.WriteStop, err error) error {
		if err != nil {
			return err
		}
		return c.result(stop, func(p *printer) { p.line("%s", stopLine(stop)) })
	}
	writes := command("writes", "Show, throw or put back the switch that stops all writes", 0, 0,
		func(ctx context.Context, _ []string) error { return show(c.api.WriteStop(ctx)) })
	writes.AddCommand(
		command("stop [REASON]", "Stop all writes in the fleet, those of runs under way too", 0, many,
			func(ctx context.Context, args []string) error {
				return show(c.api.StopWrites(ctx, strings.Join(args, " ")))
			}),
		command("resume", "Let the fleet write again", 0, 0, func(ctx context.Context, _ []string) error { return show(c.api.ResumeWrites(ctx)) }),
	)
	return []*cobra.Command{
		writes,
		command("settle WRITE landed|not-landed", "Record what became of a write whose outcome is unknown", 2, 2, c.settle),
		command("decide RUN QUESTION release|block|read", "Answer the question at which a watched run waits", 3, 3, c.decide),
		command("approve-schedule FLOW SCHEDULE DIGEST", "Approve a schedule of a flow that writes; `rote status FLOW` gives the digest", 3, 3, c.approveSchedule),
	}
}

func stopLine(stop flow.WriteStop) string {
	if !stop.Stopped {
		return "Writes are allowed."
	}
	return strings.TrimSpace(fmt.Sprintf("All writes are stopped, by %s since %s. %s", stop.By, when(stop.Since), stop.Reason))
}

func (c *cli) settle(ctx context.Context, args []string) error {
	if args[1] != "landed" && args[1] != "not-landed" {
		return errors.New("say landed or not-landed, after looking on the site")
	}
	w, err := c.api.Settle(ctx, args[0], args[1] == "landed")
	if err != nil {
		return err
	}
	return c.result(w, func(p *printer) { p.line("The write is now %s.", w.State) })
}

func (c *cli) decide(ctx context.Context, args []string) error {
	run, err := c.api.Decide(ctx, args[0], args[1], flow.Decision(args[2]))
	if err != nil {
		return err
	}
	return c.result(run, func(p *printer) { p.line("Decided. Follow the run with: rote logs %s", run.ID) })
}

func (c *cli) approveSchedule(ctx context.Context, args []string) error {
	f, err := c.api.Flow(ctx, args[0])
	if err != nil {
		return err
	}
	digest := args[2]
	for _, s := range f.Schedules {
		if s.Name == args[1] && len(digest) >= minDigestPrefix && strings.HasPrefix(s.Digest, digest) {
			digest = s.Digest
		}
	}
	if f, err = c.api.ApproveSchedule(ctx, f.Name, args[1], digest); err != nil {
		return err
	}
	return c.result(f, func(p *printer) { p.line("Approved the schedule %s of %s.", args[1], f.Name) })
}

// consult shows a question when it is new, and passes on the answer if a person
// types one. It returns soon either way: the answer may also come from elsewhere.
func (c *cli) consult(ctx context.Context, runID string, q flow.Question, isNew bool) {
	choices := strings.ReplaceAll(strings.Trim(fmt.Sprint(q.Choices), "[]"), " ", "|")
	if isNew {
		c.typedFromNow()
	}
	if q.Kind == flow.QuestionCode {
		c.promptForCode(ctx, runID, q, isNew)
		return
	}
	if isNew {
		p := newPrinter(c.Err)
		p.writes([]flow.Write{q.Request})
		p.line("%s It waits until %s.", q.Reason, when(&q.ExpiresAt))
		if q.Rule != "" {
			p.line("Unless you release it, the next version gets a rule for: %s", q.Rule)
		}
		if c.answers != nil {
			p.line("Type %s:", choices)
		} else {
			p.line("Answer at %s/runs/%s, or with: rote decide %s %s %s", c.url, runID, runID, q.ID, choices)
		}
		_ = p.flush() // progress is best effort
	}
	select {
	case answer := <-c.answers:
		if decision := flow.Decision(strings.ToLower(strings.TrimSpace(answer))); !slices.Contains(q.Choices, decision) {
			c.progress("Type %s:", choices)
		} else if _, err := c.api.Decide(ctx, runID, q.ID, decision); err != nil {
			c.progress("%s", c.explain(err))
		}
	case <-time.After(300 * time.Millisecond):
	}
}

// typedFromNow returns the lines that a person types, or nil if standard input is no terminal. Its end counts as an empty line.
func (c *cli) typedFromNow() <-chan string {
	if _, ok := c.terminal(); ok && c.answers == nil {
		lines := make(chan string, 100)
		c.answers = lines
		go func() {
			for in := bufio.NewScanner(c.In); in.Scan(); {
				lines <- in.Text()
			}
			lines <- ""
		}()
		time.Sleep(50 * time.Millisecond) // for what is already in the terminal's buffer
	}
	// What was typed before a question was shown is no answer to it.
	for len(c.answers) > 0 {
		<-c.answers
	}
	return c.answers
}
