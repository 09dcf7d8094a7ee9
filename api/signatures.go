package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/auth"
	"github.com/rote/rote/internal/service"
)

type previewRun struct {
	Name string `path:"name"`
	Key  string `header:"Idempotency-Key" doc:"If a replay has this key and these parameters, it is returned as run"`
	Body flow.RunRequest
}

// signatureRoutes are for programs that offer flows to others.
func (s *server) signatureRoutes() {
	route(s, "list-signatures", "GET /signatures", "List the approved flows, with JSON Schemas of their parameters and data",
		func(ctx context.Context, _ *struct{}) (*body[list[flow.Signature]], error) {
			return replyList(s.svc.Signatures(ctx))
		})
	route(s, "preview-run", "POST /flows/{name}/admission", "Ask what would come of starting a replay, and start none",
		func(ctx context.Context, in *previewRun) (*body[flow.Admission], error) {
			return reply(s.svc.Preview(ctx, service.Request{RunRequest: in.Body, Flow: in.Name, Actor: auth.Actor(ctx), IdempotencyKey: in.Key}))
		},
		func(op *huma.Operation) { op.MaxBodyBytes, op.BodyReadTimeout = maxRunBody, time.Minute })
}
