package client

import (
	"context"
	"strconv"
	"time"

	"github.com/rote/rote/flow"
)

// Models returns the server's models and budgets, and today's use.
func (c *Client) Models(ctx context.Context) (flow.Models, error) {
	return call[flow.Models](ctx, c, at("GET", "/models"))
}

// ModelCalls returns the calls of a run, and then those of its audits.
func (c *Client) ModelCalls(ctx context.Context, runID string) ([]flow.ModelCall, error) {
	return list[flow.ModelCall](ctx, c, at("GET", "/runs/%s/model-calls", runID))
}

// StartAudit asks for a model to look at a run's data. While an audit is under way, it returns that.
func (c *Client) StartAudit(ctx context.Context, runID string) (flow.Audit, error) {
	return call[flow.Audit](ctx, c, at("POST", "/runs/%s/audit", runID))
}

// Audit returns a run's audit once it has ended, or as it stands after wait.
func (c *Client) Audit(ctx context.Context, runID string, wait time.Duration) (flow.Audit, error) {
	r := at("GET", "/runs/%s/audit", runID)
	r.query.Set("wait", strconv.FormatFloat(wait.Seconds(), 'f', -1, 64))
	return call[flow.Audit](ctx, c, r)
}

// ClearAuditFlag takes an audit's flag off a run's data. Only an approver may.
func (c *Client) ClearAuditFlag(ctx context.Context, runID string) (flow.Audit, error) {
	return call[flow.Audit](ctx, c, at("DELETE", "/runs/%s/audit/flag", runID))
}

// Audits returns up to limit audits, that of the newest run first. Pass next as cursor for more; it is "" after the last.
func (c *Client) Audits(ctx context.Context, onlyFlagged bool, cursor string, limit int) (audits []flow.Audit, next string, err error) {
	r := at("GET", "/audits")
	r.query.Set("flagged", strconv.FormatBool(onlyFlagged))
	return paged[flow.Audit](ctx, c, r, cursor, limit)
}
