package api

import (
	"context"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/auth"
)

type supplyCode struct {
	ID   string  `path:"id"`
	Wait float64 `query:"wait" minimum:"0" doc:"Seconds to wait for the run to finish or to ask again, up to 600"`
	Body struct {
		Question string `json:"question" doc:"The id of the run's waiting_for"`
		Code     string `json:"code" writeOnly:"true"`
	}
}

type bySiteAccount struct {
	ID string `path:"id"`
}

// signInRoutes are those by which people help runs to sign in to sites.
func (s *server) signInRoutes() {
	route(s, "supply-code", "POST /runs/{id}/code", "Supply the one-time code that a run waits for",
		func(ctx context.Context, in *supplyCode) (*body[flow.Run], error) {
			run, err := s.svc.SupplyCode(ctx, auth.Actor(ctx), in.ID, in.Body.Question, in.Body.Code)
			out, err := s.started(ctx, run, in.Wait, err)
			if err != nil {
				return nil, err
			}
			return reply(out.Body, nil)
		})
	route(s, "list-site-accounts", "GET /site-accounts", "List the accounts on sites that have a saved session or a refused sign-in",
		func(ctx context.Context, _ *struct{}) (*body[list[flow.SiteAccount]], error) {
			return replyList(s.svc.SiteAccounts(ctx))
		})
	route(s, "clear-site-account", "DELETE /site-accounts/{id}", "Drop an account's saved sessions and its refusal, so that the next run signs in",
		func(ctx context.Context, in *bySiteAccount) (*struct{}, error) {
			return nil, s.svc.ClearSiteAccount(ctx, auth.Actor(ctx), in.ID)
		})
}
