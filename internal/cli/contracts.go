package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rote/rote/flow"
)

func (c *cli) contractCommands() []*cobra.Command {
	var version string
	edit := command("contract FLOW PATH KEY=VALUE...", "Make a version in which a contract has other rules, such as max=500 or warn=band; KEY= removes one", 3, many,
		func(ctx context.Context, args []string) error { return c.editContract(ctx, version, args) })
	edit.Flags().StringVar(&version, "version", "", "the `DIGEST` to start from (default: the newest)")

	var accept, baseline bool
	release := command("release FLOW [RUN]", "End a flow's quarantine; with RUN, only if that run began it", 1, 2, func(ctx context.Context, args []string) error {
		verdict := flow.VerdictDiscard
		if accept {
			verdict = flow.VerdictAccept
		} else if baseline {
			verdict = flow.VerdictBaseline
		}
		return c.release(ctx, args, verdict)
	})
	release.Flags().BoolVar(&accept, "accept", false, "the data was right: let such figures pass, as well as the usual ones")
	release.Flags().BoolVar(&baseline, "baseline", false, "the data is the new normal: start the history again from it")
	release.MarkFlagsMutuallyExclusive("accept", "baseline")

	return []*cobra.Command{
		edit, release,
		command("withheld RUN", "Show the data that a run withheld", 1, 1, func(ctx context.Context, args []string) error {
			r, err := c.api.Withheld(ctx, args[0])
			if err != nil {
				return err
			}
			return c.result(r, func(p *printer) { p.violations(r.Violations); p.data(r.Data) })
		}),
		command("baseline RUN", "Start the history of a run's parameters again from the data that it delivered", 1, 1, func(ctx context.Context, args []string) error {
			r, err := c.api.SetBaseline(ctx, args[0])
			if err != nil {
				return err
			}
			return c.result(r, func(p *printer) { p.line("Later runs of %s with these parameters are judged from this one.", r.Flow) })
		}),
	}
}

func (c *cli) editContract(ctx context.Context, version string, args []string) error {
	rules := map[string]any{}
	for _, pair := range args[2:] {
		key, value, ok := strings.Cut(pair, "=")
		if _, twice := rules[key]; !ok || twice {
			return fmt.Errorf("%q: give each rule once, as KEY=VALUE, with commas between checks", pair)
		}
		rules[key] = value
	}
	digest, err := c.digest(ctx, args[0], version)
	if err != nil {
		return err
	}
	r, err := c.api.EditContract(ctx, args[0], digest, args[1], rules)
	if err != nil {
		return err
	}
	return c.result(r, func(p *printer) { p.line("Made version %s. Next: rote inspect %s", short(&r.Digest), r.Flow) })
}

func (c *cli) release(ctx context.Context, args []string, verdict flow.Verdict) error {
	before, err := c.api.Flow(ctx, args[0])
	if err != nil {
		return err
	}
	q := before.Quarantine
	if q == nil {
		return flow.Errorf(flow.CodeConflict, "the flow %q is not quarantined.", before.Name)
	}
	f, err := c.api.Release(ctx, before.Name, append(args, q.Run)[1], verdict)
	if err != nil {
		return err
	}
	return c.result(f, func(p *printer) {
		p.line("Released %s, which run %s had quarantined:", f.Name, q.Run)
		p.violations(q.Violations)
		if i := slices.IndexFunc(q.Violations, func(v flow.Violation) bool { return !v.Warns && !v.ByHistory() }); i >= 0 && verdict != flow.VerdictDiscard {
			p.line("The %s check is a rule of the version, so the same data would be withheld again. To change it: rote contract %s %s KEY=VALUE",
				q.Violations[i].Check, f.Name, q.Violations[i].Path)
		}
	})
}

func (p *printer) violations(violations []flow.Violation) {
	for _, v := range violations {
		p.row("", v.Check+map[bool]string{true: " (warns only)"}[v.Warns], v.Message)
	}
}
