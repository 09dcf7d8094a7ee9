package client

import (
	"context"

	"github.com/rote/rote/flow"
)

// Webhooks lists the webhooks, and how their messages stand.
func (c *Client) Webhooks(ctx context.Context) ([]flow.Webhook, error) {
	return list[flow.Webhook](ctx, c, at("GET", "/webhooks"))
}

// SetWebhook creates a webhook, or changes one. The reply to the first is the only place where its secret is shown.
func (c *Client) SetWebhook(ctx context.Context, name string, spec flow.WebhookSpec) (flow.Webhook, error) {
	return call[flow.Webhook](ctx, c, at("PUT", "/webhooks/%s", name).with(spec))
}

// RotateWebhookSecret gives a webhook a new secret, and returns it. For a day the old one signs too.
func (c *Client) RotateWebhookSecret(ctx context.Context, name string) (flow.Webhook, error) {
	return call[flow.Webhook](ctx, c, at("POST", "/webhooks/%s/secret", name))
}

// DeleteWebhook removes a webhook and its messages.
func (c *Client) DeleteWebhook(ctx context.Context, name string) error {
	_, err := c.send(ctx, at("DELETE", "/webhooks/%s", name))
	return err
}

// TestWebhook queues a test message.
func (c *Client) TestWebhook(ctx context.Context, name string) (flow.Message, error) {
	return call[flow.Message](ctx, c, at("POST", "/webhooks/%s/test", name))
}

// Messages pages through a webhook's messages, as Runs does. Status, unless empty, picks among them.
func (c *Client) Messages(ctx context.Context, name string, status flow.MessageStatus, cursor string, limit int) (messages []flow.Message, next string, err error) {
	return paged[flow.Message](ctx, c, at("GET", "/webhooks/%s/messages", name).and("status", string(status)), cursor, limit)
}

// Resend makes one of a webhook's messages due now, or with "" all that have not been sent.
func (c *Client) Resend(ctx context.Context, name, messageID string) (flow.Webhook, error) {
	if messageID == "" {
		return call[flow.Webhook](ctx, c, at("POST", "/webhooks/%s/resend", name))
	}
	return call[flow.Webhook](ctx, c, at("POST", "/webhooks/%s/messages/%s/resend", name, messageID))
}
