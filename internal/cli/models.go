package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rote/rote/flow"
)

func (c *cli) modelsCommand() *cobra.Command {
	return command("models [RUN]", "Show the models, their budgets and today's use; with RUN, list its calls", 0, 1, func(ctx context.Context, args []string) error {
		if len(args) == 1 {
			return c.modelCalls(ctx, args[0])
		}
		m, err := c.api.Models(ctx)
		if err != nil {
			return err
		}
		return c.result(m, func(p *printer) { p.modelSettings(m.ModelSettings); p.modelDay(m.Today) })
	})
}

func (p *printer) modelSettings(s flow.ModelSettings) {
	if s.Fast == nil {
		p.line("No model is configured. Flows of plain steps need none; goals and audits do.\n" +
			"Start the server with ROTE_MODEL set to provider/name, and the provider's key, such as ANTHROPIC_API_KEY.\n" +
			"For a local model, set ROTE_MODEL=openai/NAME and ROTE_MODEL_BASE_URL.")
		return
	}
	onOff := map[bool]string{true: "on", false: "off"}
	if p.row("Model", modelLine(*s.Fast)); s.Strong != nil {
		p.row("Strong model", modelLine(*s.Strong))
	}
	p.row("Budget of a run", s.RunBudget.String())
	p.row("Budget of a day", s.DayBudget.String())
	p.row("Prompts", fmt.Sprintf("up to %d tokens; pictures %s", s.PromptTokens, onOff[s.Pictures]))
	p.row("Repairs", onOff[s.Repairs])
	p.row("Audit", map[bool]string{true: "of suspicious results", false: "only when asked for"}[s.Audit])
}

func modelLine(m flow.ModelInfo) string {
	if m.Origin != nil {
		m.Name += " at " + *m.Origin
	}
	return m.Name + map[bool]string{false: " (price unknown)"}[m.Priced]
}

func (p *printer) modelDay(day flow.ModelDay) {
	if day.Calls == 0 {
		p.line("\nNo calls today (%s, UTC).", day.Date)
		return
	}
	p.line("\nToday (%s, UTC): %s.\n", day.Date, day.Describe(int(day.Calls)))
	p.row("MODEL", "PURPOSE", "CALLS", "IN", "CACHED", "OUT", "COST")
	for _, u := range day.Uses {
		p.row(append([]string{u.Model, string(u.Purpose), fmt.Sprint(u.Calls)}, usageCells(u.ModelUsage)...)...)
	}
	if day.Refusal != nil {
		p.warnings([]string{day.Refusal.Message})
	}
}

func usageCells(u flow.ModelUsage) []string {
	return []string{fmt.Sprint(u.InputTokens), fmt.Sprint(u.CachedTokens), fmt.Sprint(u.OutputTokens), flow.Dollars(u.Cost)}
}

func (c *cli) modelCalls(ctx context.Context, run string) error {
	calls, err := c.api.ModelCalls(ctx, run)
	if err != nil {
		return err
	}
	return c.result(calls, func(p *printer) {
		if len(calls) == 0 {
			p.line("The run has made no model calls.")
			return
		}
		p.row("TIME", "MODEL", "PURPOSE", "IN", "CACHED", "OUT", "COST", "MS", "OUTCOME")
		for _, call := range calls {
			cells := append([]string{when(&call.Time), call.Model, string(call.Purpose)}, usageCells(call.ModelUsage)...)
			p.row(append(cells, fmt.Sprint(call.Milliseconds), cmp.Or(call.Failure, "answered"))...)
		}
	})
}

// modelUse ends a run's output with what it and its audit asked of models, if anything.
func (p *printer) modelUse(r flow.Run) {
	if r.ModelUsage != nil {
		p.line("\nModels: %s.", r.ModelUsage.Describe(r.ModelCalls))
	}
	if r.Audit != nil {
		p.line("")
		p.audit(*r.Audit)
	}
}
