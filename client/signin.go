package client

import (
	"context"

	"github.com/rote/rote/flow"
)

// SupplyCode gives a run the one-time code that it waits for.
func (c *Client) SupplyCode(ctx context.Context, runID, questionID, code string) (flow.Run, error) {
	return call[flow.Run](ctx, c, at("POST", "/runs/%s/code", runID).with(map[string]string{"question": questionID, "code": code}))
}

// SiteAccounts lists the accounts on sites that have a saved session or a refused sign-in, or are being signed in to.
func (c *Client) SiteAccounts(ctx context.Context) ([]flow.SiteAccount, error) {
	return list[flow.SiteAccount](ctx, c, at("GET", "/site-accounts"))
}

// ClearSiteAccount drops an account's saved sessions and its refusal, so that the next run signs in.
func (c *Client) ClearSiteAccount(ctx context.Context, id string) error {
	_, err := c.send(ctx, at("DELETE", "/site-accounts/%s", id))
	return err
}
