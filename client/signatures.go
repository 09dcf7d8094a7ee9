package client

import (
	"context"

	"github.com/rote/rote/flow"
)

// Signatures lists the approved flows, with JSON Schemas of their parameters and data.
func (c *Client) Signatures(ctx context.Context) ([]flow.Signature, error) {
	return list[flow.Signature](ctx, c, at("GET", "/signatures"))
}

// Preview refuses a replay as Start would, or says what it would be given. It starts nothing.
func (c *Client) Preview(ctx context.Context, name string, req flow.RunRequest, idempotencyKey string) (flow.Admission, error) {
	r := at("POST", "/flows/%s/admission", name).with(req)
	r.idempotencyKey = idempotencyKey
	return call[flow.Admission](ctx, c, r)
}

// AsAuthor returns a client that has no more than an author's rights, whatever its token's role.
func (c *Client) AsAuthor() *Client {
	narrowed := *c
	narrowed.role = "author"
	return &narrowed
}
