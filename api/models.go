package api

import (
	"context"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/auth"
)

type getAudit struct {
	ID   string  `path:"id"`
	Wait float64 `query:"wait" minimum:"0" doc:"Seconds to wait for the audit to end, up to 600"`
}

type listAudits struct {
	Flagged bool   `query:"flagged" doc:"Only those whose flag nobody has cleared"`
	Cursor  string `query:"cursor"`
	Limit   int    `query:"limit" default:"50" minimum:"1" maximum:"1000"`
}

func (s *server) modelRoutes() {
	route(s, "get-models", "GET /models", "Get the configured models, the budgets and today's use",
		func(ctx context.Context, _ *struct{}) (*body[flow.Models], error) { return reply(s.svc.Models(ctx)) })
	route(s, "list-model-calls", "GET /runs/{id}/model-calls", "List the model calls of a run and of its audits",
		func(ctx context.Context, in *byID) (*body[list[flow.ModelCall]], error) {
			return replyList(s.svc.ModelCalls(ctx, in.ID))
		})
	route(s, "start-audit", "POST /runs/{id}/audit", "Have a model look at a run's data",
		func(ctx context.Context, in *getAudit) (*body[flow.Audit], error) {
			if _, err := s.svc.AskAudit(ctx, auth.Actor(ctx), in.ID); err != nil {
				return nil, err
			}
			return reply(s.svc.Audit(ctx, in.ID, patience(in.Wait)))
		})
	route(s, "get-audit", "GET /runs/{id}/audit", "Get a run's audit",
		func(ctx context.Context, in *getAudit) (*body[flow.Audit], error) {
			return reply(s.svc.Audit(ctx, in.ID, patience(in.Wait)))
		})
	route(s, "clear-audit-flag", "DELETE /runs/{id}/audit/flag", "Take an audit's flag off a run's data; for approvers",
		func(ctx context.Context, in *byID) (*body[flow.Audit], error) {
			return reply(s.svc.ClearAudit(ctx, auth.Actor(ctx), in.ID))
		})
	route(s, "list-audits", "GET /audits", "List the audits of runs, that of the newest run first",
		func(ctx context.Context, in *listAudits) (*body[list[flow.Audit]], error) {
			audits, next, err := s.svc.Audits(ctx, in.Flagged, in.Cursor, in.Limit)
			return reply(list[flow.Audit]{audits, next}, err)
		})
}
