package client

import (
	"context"

	"github.com/rote/rote/flow"
)

// Settle records whether a write whose outcome is unknown landed.
func (c *Client) Settle(ctx context.Context, writeID string, landed bool) (flow.Write, error) {
	return call[flow.Write](ctx, c, at("POST", "/writes/%s/settlement", writeID).with(map[string]bool{"landed": landed}))
}

// Decide answers the question at which a watched run waits.
func (c *Client) Decide(ctx context.Context, runID, questionID string, decision flow.Decision) (flow.Run, error) {
	return call[flow.Run](ctx, c, at("POST", "/runs/%s/decisions", runID).with(map[string]any{"question": questionID, "decision": decision}))
}

// Pin makes a version in which a field of the writes must also fit a pattern. It waits for review.
func (c *Client) Pin(ctx context.Context, name, digest, field, pattern string) (flow.Review, error) {
	return call[flow.Review](ctx, c, at("POST", "/flows/%s/versions/%s/pins", name, digest).with(map[string]string{"field": field, "pattern": pattern}))
}

// ApproveSchedule lets a schedule of a flow that writes fire, if it still has the digest.
func (c *Client) ApproveSchedule(ctx context.Context, name, schedule, digest string) (flow.Detail, error) {
	return call[flow.Detail](ctx, c, at("POST", "/flows/%s/schedules/%s/approval", name, schedule).with(map[string]string{"digest": digest}))
}

// WriteStop returns the state of the switch that stops all writes.
func (c *Client) WriteStop(ctx context.Context) (flow.WriteStop, error) {
	return call[flow.WriteStop](ctx, c, at("GET", "/write-stop"))
}

// StopWrites keeps every run in the fleet from releasing a write.
func (c *Client) StopWrites(ctx context.Context, reason string) (flow.WriteStop, error) {
	return call[flow.WriteStop](ctx, c, at("PUT", "/write-stop").with(map[string]string{"reason": reason}))
}

// ResumeWrites undoes StopWrites.
func (c *Client) ResumeWrites(ctx context.Context) (flow.WriteStop, error) {
	return call[flow.WriteStop](ctx, c, at("DELETE", "/write-stop"))
}
