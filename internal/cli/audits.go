package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rote/rote/flow"
)

func (c *cli) auditCommands() []*cobra.Command {
	var clearFlag, noWait bool
	audit := command("audit RUN", "Have a model look at a run's data, which it can only flag", 1, 1, func(ctx context.Context, args []string) error {
		if !clearFlag {
			return c.audit(ctx, args[0], noWait)
		}
		a, err := c.api.ClearAuditFlag(ctx, args[0])
		if err != nil {
			return err
		}
		return c.result(a, func(p *printer) { p.audit(a) })
	})
	audit.Flags().BoolVar(&clearFlag, "clear", false, "the data is right: take the audit's flag off it")
	audit.Flags().BoolVar(&noWait, "no-wait", false, "queue the audit and return")
	audit.MarkFlagsMutuallyExclusive("clear", "no-wait")

	var flagged bool
	var limit int
	audits := command("audits", "List the audits of runs", 0, 0, func(ctx context.Context, _ []string) error { return c.audits(ctx, flagged, limit) })
	audits.Flags().BoolVar(&flagged, "flagged", false, "only those whose flag nobody has cleared")
	audits.Flags().IntVar(&limit, "limit", 20, "how many to list")
	return []*cobra.Command{audit, audits}
}

func (c *cli) audit(ctx context.Context, run string, noWait bool) error {
	a, err := c.api.StartAudit(ctx, run)
	if c.ran = err == nil; c.ran && !noWait {
		c.progress("The audit is queued, for a worker that has a model.")
	}
	for err == nil && !noWait && a.FinishedAt == nil {
		a, err = c.api.Audit(ctx, run, 30*time.Second)
	}
	if err == nil {
		err = c.result(a, func(p *printer) { p.audit(a) })
	}
	if err == nil && (a.Status == flow.AuditFlagged || a.Status == flow.AuditFailed) {
		return errFailed
	}
	return err
}

func (p *printer) audit(a flow.Audit) {
	switch a.Status {
	case flow.AuditFlagged:
		p.line("The audit flagged the data. The model says: %s\nIf the data is right: rote audit %s --clear", a.Reason, a.Run)
	case flow.AuditCleared:
		p.line("The audit's flag was cleared by %s. The model had said: %s", *a.ClearedBy, a.Reason)
	case flow.AuditNothingFound:
		p.line("The audit found nothing, which clears no flag.")
	case flow.AuditFailed:
		p.line("The audit failed (%s), and flagged nothing: %s", a.Error.Code, a.Error.Message)
	default:
		p.line("An audit is %s, since %s.", a.Status, a.Why())
	}
	if a.ModelUsage != nil {
		p.line("Audit: %s.", a.ModelUsage.Describe(a.ModelCalls))
	}
}

func (c *cli) audits(ctx context.Context, onlyFlagged bool, limit int) error {
	audits, _, err := c.api.Audits(ctx, onlyFlagged, "", limit)
	if err != nil {
		return err
	}
	return c.result(audits, func(p *printer) {
		p.row("RUN", "FLOW", "STATUS", "CREATED", "REASON")
		for _, a := range audits {
			if a.Error != nil {
				a.Reason = a.Error.Message
			}
			p.row(a.Run, a.Flow, strings.ReplaceAll(string(a.Status), "_", " "), when(&a.CreatedAt), a.Reason)
		}
	})
}
