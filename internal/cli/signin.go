package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rote/rote/flow"
)

// signInCommands are those by which people help runs to sign in to sites.
func (c *cli) signInCommands() []*cobra.Command {
	list := command("list", "List the accounts that have a saved session or a refused sign-in", 0, 0, func(ctx context.Context, _ []string) error {
		accounts, err := c.api.SiteAccounts(ctx)
		if err != nil {
			return err
		}
		return c.result(accounts, func(p *printer) {
			p.row("ID", "ORIGIN", "SECRETS", "FLOWS", "STATE")
			for _, a := range accounts {
				p.row(short(&a.ID), a.Origin, strings.Join(a.Secrets, " "), strings.Join(a.Flows, " "), accountState(a))
			}
		})
	})
	return []*cobra.Command{
		command("code RUN", "Supply the one-time code that a run waits for, from standard input or a prompt", 1, 1, c.supplyCode),
		group("site-account", "Manage the accounts that flows sign in to", list,
			command("clear FLOW|ID", "Drop an account's saved sessions and its refusal, so that the next run signs in", 1, 1, c.clearSiteAccount)),
	}
}

func accountState(a flow.SiteAccount) string {
	switch {
	case a.SigningIn != nil:
		return "run " + *a.SigningIn + " is signing in"
	case a.Refusal != nil:
		return "refused: " + *a.Refusal
	}
	return "signed in since " + when(a.SignedInAt)
}

func (c *cli) clearSiteAccount(ctx context.Context, args []string) error {
	accounts, err := c.api.SiteAccounts(ctx)
	if err != nil {
		return err
	}
	accounts = slices.DeleteFunc(accounts, func(a flow.SiteAccount) bool {
		return !slices.Contains(a.Flows, args[0]) && (len(args[0]) < minDigestPrefix || !strings.HasPrefix(a.ID, args[0]))
	})
	if len(accounts) == 0 {
		return flow.Errorf(flow.CodeNotFound, "nothing is saved for %q. See: rote site-account list", args[0])
	}
	for _, a := range accounts {
		if err := c.api.ClearSiteAccount(ctx, a.ID); err != nil {
			return err
		}
	}
	return c.result(accounts, func(p *printer) {
		for _, a := range accounts {
			p.line("Cleared the account on %s. The next run of %s signs in.", a.Origin, strings.Join(a.Flows, " or "))
		}
	})
}

func (c *cli) supplyCode(ctx context.Context, args []string) error {
	run, err := c.api.Run(ctx, args[0], 0)
	if err != nil {
		return err
	}
	q := run.WaitingFor
	if q == nil || q.Kind != flow.QuestionCode {
		return fmt.Errorf("the run is %s, and not waiting for a code", run.Status)
	}
	c.progress("%s", q.Reason)
	code, err := c.readSecret()
	if err != nil {
		return err
	}
	if run, err = c.api.SupplyCode(ctx, run.ID, q.ID, code); err != nil {
		return err
	}
	return c.result(run, func(p *printer) { p.line("Supplied. Follow the run with: rote logs %s", run.ID) })
}

// promptForCode is consult for a run that waits for a code.
func (c *cli) promptForCode(ctx context.Context, runID string, q flow.Question, isNew bool) {
	if isNew {
		c.progress("%s It waits until %s.", q.Reason, when(&q.ExpiresAt))
		if c.answers != nil {
			c.progress("Type the code:")
		} else {
			c.progress("Supply it at %s/runs/%s, or with: rote code %s", c.url, runID, runID)
		}
	}
	select {
	case code := <-c.answers:
		if _, err := c.api.SupplyCode(ctx, runID, q.ID, code); err != nil {
			c.progress("%s", c.explain(err))
		}
	case <-time.After(300 * time.Millisecond):
	}
}
