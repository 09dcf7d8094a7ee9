package client

import (
	"context"

	"github.com/rote/rote/flow"
)

// EditContract makes a version in which the contract at a path has these rules as well. It waits for review.
// The rules have the keys of a flow file's contract, and nil removes one.
func (c *Client) EditContract(ctx context.Context, name, digest, path string, rules map[string]any) (flow.Review, error) {
	return call[flow.Review](ctx, c, at("POST", "/flows/%s/versions/%s/contracts", name, digest).with(map[string]any{"path": path, "rules": rules}))
}

// Withheld returns the data that a run withheld. Only an approver may see it.
func (c *Client) Withheld(ctx context.Context, runID string) (flow.Result, error) {
	return call[flow.Result](ctx, c, at("GET", "/runs/%s/withheld", runID))
}

// Release ends a flow's quarantine, if that is still the one which the run began.
func (c *Client) Release(ctx context.Context, name, runID string, verdict flow.Verdict) (flow.Detail, error) {
	return call[flow.Detail](ctx, c, at("POST", "/flows/%s/release", name).with(map[string]any{"run": runID, "verdict": verdict}))
}

// SetBaseline starts the history of a run's parameters again from the data that it delivered.
func (c *Client) SetBaseline(ctx context.Context, runID string) (flow.Run, error) {
	return call[flow.Run](ctx, c, at("POST", "/runs/%s/baseline", runID))
}
