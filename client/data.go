package client

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	"github.com/rote/rote/flow"
)

// Result returns a run's data.
func (c *Client) Result(ctx context.Context, runID string) (flow.Result, error) {
	return call[flow.Result](ctx, c, at("GET", "/runs/%s/data", runID))
}

// ExportRun returns a run's data as a file.
func (c *Client) ExportRun(ctx context.Context, runID string, e flow.Export) ([]byte, error) {
	return c.send(ctx, at("GET", "/runs/%s/data", runID).as(e))
}

// Latest returns the latest good data for a set of parameters. Look at its Stale, Violations and Cut, or ask for strictness.
func (c *Client) Latest(ctx context.Context, name string, sel flow.Selection, fresh flow.Freshness) (flow.Latest, error) {
	return call[flow.Latest](ctx, c, latest(name, sel, fresh))
}

// ExportLatest returns what Latest does, as a file.
func (c *Client) ExportLatest(ctx context.Context, name string, sel flow.Selection, fresh flow.Freshness, e flow.Export) ([]byte, error) {
	return c.send(ctx, latest(name, sel, fresh).as(e))
}

// Changes compares a run's data with the result before it that has the same parameters.
func (c *Client) Changes(ctx context.Context, runID string) (flow.Changes, error) {
	return call[flow.Changes](ctx, c, at("GET", "/runs/%s/changes", runID))
}

// Series pages through the sets of parameters for which a flow has data, as Runs does.
func (c *Client) Series(ctx context.Context, name, cursor string, limit int) (series []flow.Series, next string, err error) {
	return paged[flow.Series](ctx, c, at("GET", "/flows/%s/series", name), cursor, limit)
}

// History pages through a series' results, as Runs does. Field, unless empty, is the only path that they have.
func (c *Client) History(ctx context.Context, name string, sel flow.Selection, field, cursor string, limit int) (points []flow.Point, next string, err error) {
	return paged[flow.Point](ctx, c, at("GET", "/flows/%s/history", name).of(sel).and("field", field), cursor, limit)
}

func latest(name string, sel flow.Selection, fresh flow.Freshness) request {
	return at("GET", "/flows/%s/data", name).of(sel).and("max_age", fmt.Sprint(int64(math.Ceil(fresh.MaxAge.Seconds())))).and("strict", fmt.Sprint(fresh.Strict))
}

func (r request) and(key, value string) request {
	if value != "" {
		r.query.Add(key, value)
	}
	return r
}

func (r request) as(e flow.Export) request { return r.and("format", e.Format).and("table", e.Table) }

func (r request) of(sel flow.Selection) request {
	for name, value := range sel.Params {
		// A list goes as a JSON array, which a server reads as it would in a batch's cell.
		text, isText := value.(string)
		if encoded, err := json.Marshal(value); !isText && err == nil {
			text = string(encoded)
		}
		r = r.and("param", name+"="+text)
	}
	return r.and("series", sel.Series).and("schedule", sel.Schedule)
}
