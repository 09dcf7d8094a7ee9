package api

import (
	"context"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/auth"
)

type putWebhook struct {
	Name string `path:"name"`
	Body flow.WebhookSpec
}

type listMessages struct {
	Name   string `path:"name"`
	Status string `query:"status" doc:"pending, sent or failed"`
	Cursor string `query:"cursor"`
	Limit  int    `query:"limit" default:"50" minimum:"1" maximum:"1000"`
}

type resendMessage struct {
	Name string `path:"name"`
	ID   string `path:"id"`
}

func (s *server) webhookRoutes() {
	type webhook = body[flow.Webhook]
	route(s, "list-webhooks", "GET /webhooks", "List the webhooks, and how their messages stand",
		func(ctx context.Context, _ *struct{}) (*body[list[flow.Webhook]], error) {
			return replyList(s.svc.Webhooks(ctx))
		})
	route(s, "set-webhook", "PUT /webhooks/{name}", "Create a webhook, which returns its secret, or change one",
		func(ctx context.Context, in *putWebhook) (*webhook, error) {
			return reply(s.svc.PutWebhook(ctx, auth.Actor(ctx), in.Name, in.Body))
		})
	route(s, "delete-webhook", "DELETE /webhooks/{name}", "Delete a webhook and its messages",
		func(ctx context.Context, in *byName) (*struct{}, error) {
			return nil, s.svc.DeleteWebhook(ctx, auth.Actor(ctx), in.Name)
		})
	route(s, "rotate-webhook-secret", "POST /webhooks/{name}/secret", "Make a new secret; the old one also signs for a day",
		func(ctx context.Context, in *byName) (*webhook, error) {
			return reply(s.svc.RotateWebhookSecret(ctx, auth.Actor(ctx), in.Name))
		})
	route(s, "test-webhook", "POST /webhooks/{name}/test", "Queue a test message",
		func(ctx context.Context, in *byName) (*body[flow.Message], error) {
			return reply(s.svc.TestWebhook(ctx, auth.Actor(ctx), in.Name))
		})
	route(s, "list-messages", "GET /webhooks/{name}/messages", "List a webhook's messages, newest first",
		func(ctx context.Context, in *listMessages) (*body[list[flow.Message]], error) {
			messages, next, err := s.svc.Messages(ctx, in.Name, flow.MessageStatus(in.Status), in.Cursor, in.Limit)
			return reply(list[flow.Message]{messages, next}, err)
		})
	route(s, "resend-messages", "POST /webhooks/{name}/resend", "Make all of a webhook's pending and failed messages due now",
		func(ctx context.Context, in *byName) (*webhook, error) {
			return reply(s.svc.Resend(ctx, auth.Actor(ctx), in.Name, ""))
		})
	route(s, "resend-message", "POST /webhooks/{name}/messages/{id}/resend", "Send one message again",
		func(ctx context.Context, in *resendMessage) (*webhook, error) {
			return reply(s.svc.Resend(ctx, auth.Actor(ctx), in.Name, in.ID))
		})
}
