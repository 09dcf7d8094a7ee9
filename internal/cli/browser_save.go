package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rote/rote/flow"
)

func (s *shell) saveCommands() []*cobra.Command {
	var req flow.SaveRequest
	var flags runFlags
	draft := command("draft FLOW", "Print the flow file that `save` would store", 1, 1, func(ctx context.Context, args []string) error {
		req.Name = args[0]
		source, err := s.browser().Draft(ctx, req.DraftRequest)
		if err != nil {
			return err
		}
		return s.result(map[string]string{"source": source}, func(p *printer) { p.line("%s", strings.TrimSuffix(source, "\n")) })
	})
	save := command("save FLOW", "Store the steps as a flow, and prove it by a learn run, which sends no write", 1, 1, func(ctx context.Context, args []string) error {
		req.Name = args[0]
		run, err := s.browser().Save(ctx, req)
		if err != nil {
			return s.failed(err)
		}
		if err = s.see(ctx, run, flags); err == nil && !flags.noWait {
			s.warnOfDifferences(ctx, run.ID)
		}
		return err
	})
	for _, cmd := range []*cobra.Command{draft, save} {
		cmd.Flags().StringVar(&req.Description, "description", "", "a `NOTE` on what the flow is for")
		cmd.Flags().StringVar(&req.Check, "check", "", "a `TEXT` that only a signed-in user sees, if the pages have no \"Sign out\"")
		cmd.Flags().BoolVar(&req.KeepSession, "keep-session", false, "start the flow from the browser's session, and not by signing in")
	}
	save.Flags().BoolVar(&req.Replace, "replace", false, "replace the file of a flow of that name; its approved version keeps running")
	save.Flags().BoolVar(&flags.noWait, "no-wait", false, "queue the learn run and return")
	return []*cobra.Command{s.stepsCommand(), draft, save}
}

// warnOfDifferences says where the write of the proof is not the recorded one. The flow is saved, so a failure to look is none of the command's.
func (s *shell) warnOfDifferences(ctx context.Context, id string) {
	b, err := s.browser().Info(ctx)
	proof, runErr := s.api.Run(ctx, id, 0)
	if err != nil || runErr != nil {
		return
	}
	for _, d := range b.Differences(proof) {
		s.progress("Check the steps: %s was %s in the recording, and they send %s.", oneLine(d.Field), d.Expected, d.Got)
	}
}

func (s *shell) stepsCommand() *cobra.Command {
	byID := func(change func(ctx context.Context, id int, text string) (flow.Recording, error)) func(context.Context, []string) error {
		return func(ctx context.Context, args []string) error {
			id, err := strconv.Atoi(args[0])
			if err != nil {
				return fmt.Errorf("%q is not a step's id. See: %s", args[0], s.verb("steps"))
			}
			return s.printSteps(change(ctx, id, strings.Join(args[1:], " ")))
		}
	}
	steps := command("steps", "List, edit or delete what has been recorded", 0, 0, func(ctx context.Context, _ []string) error {
		b, err := s.browser().Info(ctx)
		return s.printSteps(b.Recording, err)
	})
	steps.AddCommand(
		command("edit ID STEP", "Rewrite a step; nothing is done to the page", 2, many, byID(func(ctx context.Context, id int, text string) (flow.Recording, error) {
			return s.browser().EditStep(ctx, id, text)
		})),
		command("delete ID", "Delete a step", 1, 1, byID(func(ctx context.Context, id int, _ string) (flow.Recording, error) {
			return s.browser().DeleteStep(ctx, id)
		})),
		command("forget NAME", "Delete what `read --as NAME` recorded", 1, 1, func(ctx context.Context, args []string) error {
			return s.printSteps(s.browser().DeleteExtractor(ctx, args[0]))
		}),
	)
	return steps
}

func (s *shell) printSteps(r flow.Recording, err error) error {
	if err != nil {
		return err
	}
	return s.result(r, func(p *printer) {
		for _, step := range r.Steps {
			switch {
			case step.Login:
				step.Text += "  (signs in)"
			case step.Write:
				step.Text += "  (writes)"
			}
			p.row(fmt.Sprint(step.ID), step.Text)
		}
		for _, d := range r.Params {
			p.row("param", d.Name+": "+d.Keys)
		}
		for _, d := range r.Extract {
			p.row("read", d.Name+": "+d.Keys)
		}
		if len(r.Steps)+len(r.Extract) == 0 {
			p.line("Nothing has been recorded.")
		}
	})
}
