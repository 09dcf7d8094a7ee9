package client

import (
	"context"
	"strconv"

	"github.com/rote/rote/flow"
)

// ImportRecording makes a flow file of a Chrome DevTools recording, and saves nothing. Name may be empty.
func (c *Client) ImportRecording(ctx context.Context, recording []byte, name string) (flow.Conversion, error) {
	r := at("POST", "/imports/recording").with(recording)
	r.query.Set("name", name)
	return call[flow.Conversion](ctx, c, r)
}

// ImportBundle stores a flow with its version, which waits for review. Replace lets it take the place of another file of that name.
func (c *Client) ImportBundle(ctx context.Context, bundle []byte, replace bool) (flow.Arrival, error) {
	r := at("POST", "/imports/bundle").with(bundle)
	r.query.Set("replace", strconv.FormatBool(replace))
	return call[flow.Arrival](ctx, c, r)
}

// ExportBundle returns a flow with one of its versions, which ImportBundle takes.
func (c *Client) ExportBundle(ctx context.Context, name, digest string) ([]byte, error) {
	return c.send(ctx, at("GET", "/flows/%s/versions/%s/bundle", name, digest))
}

// ExportPlaywright returns a version as a Playwright script for Node.js.
func (c *Client) ExportPlaywright(ctx context.Context, name, digest string) ([]byte, error) {
	return c.send(ctx, at("GET", "/flows/%s/versions/%s/playwright", name, digest))
}

// ExportHAR returns a finished run's requests as a redacted HTTP Archive.
func (c *Client) ExportHAR(ctx context.Context, runID string) ([]byte, error) {
	return c.send(ctx, at("GET", "/runs/%s/har", runID))
}
