package api

import (
	"context"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/auth"
)

type settleWrite struct {
	ID   string `path:"id"`
	Body struct {
		Landed bool `json:"landed" doc:"Whether the site has the write"`
	}
}

type decide struct {
	ID   string  `path:"id"`
	Wait float64 `query:"wait" minimum:"0" doc:"Seconds to wait for the run to finish or to ask again, up to 600"`
	Body struct {
		Question string        `json:"question" doc:"The id of the run's waiting_for"`
		Decision flow.Decision `json:"decision" doc:"One of its choices: release, block or read"`
	}
}

type stopWrites struct {
	Body *struct {
		Reason string `json:"reason,omitempty"`
	} `required:"false"`
}

type pinField struct {
	Name   string `path:"name"`
	Digest string `path:"digest"`
	Body   struct {
		Field   string `json:"field"`
		Pattern string `json:"pattern" doc:"A text in which * matches anything and {{name}} is a parameter"`
	}
}

type approveSchedule struct {
	Name     string `path:"name"`
	Schedule string `path:"schedule"`
	Body     struct {
		Digest string `json:"digest" doc:"The schedule's digest, as the flow lists it"`
	}
}

// writeRoutes are those by which people govern what is written.
func (s *server) writeRoutes() {
	route(s, "settle-write", "POST /writes/{id}/settlement", "Record whether a write whose outcome is unknown landed",
		func(ctx context.Context, in *settleWrite) (*body[flow.Write], error) {
			return reply(s.svc.SettleWrite(ctx, auth.Actor(ctx), in.ID, in.Body.Landed))
		})
	route(s, "decide", "POST /runs/{id}/decisions", "Answer the question at which a watched run waits",
		func(ctx context.Context, in *decide) (*body[flow.Run], error) {
			run, err := s.svc.Decide(ctx, auth.Actor(ctx), in.ID, in.Body.Question, in.Body.Decision)
			out, err := s.started(ctx, run, in.Wait, err)
			if err != nil {
				return nil, err
			}
			return reply(out.Body, nil)
		})
	route(s, "pin-field", "POST /flows/{name}/versions/{digest}/pins", "Make a version in which a field must also fit a pattern",
		func(ctx context.Context, in *pinField) (*body[flow.Review], error) {
			return reply(s.svc.Pin(ctx, auth.Actor(ctx), in.Name, in.Digest, in.Body.Field, in.Body.Pattern))
		})
	route(s, "approve-schedule", "POST /flows/{name}/schedules/{schedule}/approval", "Approve a schedule of a flow that writes",
		func(ctx context.Context, in *approveSchedule) (*body[flow.Detail], error) {
			return reply(s.svc.ApproveSchedule(ctx, auth.Actor(ctx), in.Name, in.Schedule, in.Body.Digest))
		})

	type state = body[flow.WriteStop]
	route(s, "get-write-stop", "GET /write-stop", "Get the switch that stops all writes",
		func(ctx context.Context, _ *struct{}) (*state, error) { return reply(s.svc.WriteStop(ctx)) })
	route(s, "stop-writes", "PUT /write-stop", "Stop all writes in the fleet, those of runs under way too",
		func(ctx context.Context, in *stopWrites) (*state, error) {
			reason := ""
			if in.Body != nil {
				reason = in.Body.Reason
			}
			return reply(s.svc.StopWrites(ctx, auth.Actor(ctx), reason))
		})
	route(s, "resume-writes", "DELETE /write-stop", "Let the fleet write again",
		func(ctx context.Context, _ *struct{}) (*state, error) {
			return reply(s.svc.ResumeWrites(ctx, auth.Actor(ctx)))
		})
}
