package api

import (
	"context"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/auth"
)

type editContract struct {
	Name   string `path:"name"`
	Digest string `path:"digest"`
	Body   struct {
		Path  string      `json:"path" doc:"A member of the data, such as balance or unpaid.total"`
		Rules flow.Params `json:"rules" doc:"The keys of a contract in a flow file. Null removes a rule; those not given stay."`
	}
}

type release struct {
	Name string `path:"name"`
	Body struct {
		Run     string       `json:"run" doc:"The run that quarantined the flow"`
		Verdict flow.Verdict `json:"verdict,omitempty" doc:"discard (the default), accept or baseline"`
	}
}

func (s *server) contractRoutes() {
	route(s, "edit-contract", "POST /flows/{name}/versions/{digest}/contracts", "Make a version in which a contract has other rules",
		func(ctx context.Context, in *editContract) (*body[flow.Review], error) {
			return reply(s.svc.EditContract(ctx, auth.Actor(ctx), in.Name, in.Digest, in.Body.Path, in.Body.Rules))
		})
	route(s, "get-withheld", "GET /runs/{id}/withheld", "Get the data that a run withheld; for approvers",
		func(ctx context.Context, in *byID) (*body[flow.Result], error) {
			return reply(s.svc.Withheld(ctx, auth.Actor(ctx), in.ID))
		})
	route(s, "release-flow", "POST /flows/{name}/release", "End a flow's quarantine",
		func(ctx context.Context, in *release) (*body[flow.Detail], error) {
			return reply(s.svc.Release(ctx, auth.Actor(ctx), in.Name, in.Body.Run, in.Body.Verdict))
		})
	route(s, "set-baseline", "POST /runs/{id}/baseline", "Start the history of a run's parameters again from its data",
		func(ctx context.Context, in *byID) (*body[flow.Run], error) {
			return reply(s.svc.SetBaseline(ctx, auth.Actor(ctx), in.ID))
		})
}
