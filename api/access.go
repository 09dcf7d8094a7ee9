package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/auth"
	"github.com/rote/rote/internal/service"
)

type putSecret struct {
	Name string `path:"name"`
	Body struct {
		Value   string   `json:"value" writeOnly:"true"`
		Origins []string `json:"origins" doc:"The only origins that the secret is typed on or sent to. One may be a wildcard: https://*.example.com"`
		Flows   []string `json:"flows,omitempty" doc:"If given, the only flows that may use it"`
	}
}

type createToken struct {
	Body struct {
		Name string `json:"name"`
		Role string `json:"role,omitempty" doc:"admin (the default), or author, who saves, learns and runs flows but approves nothing"`
	}
}

type invite struct {
	Body *struct {
		Resets string `json:"resets,omitempty" doc:"The account whose password the link resets. Without it, the link creates an account."`
	} `required:"false"`
}

type invitation struct {
	URL string `json:"url" doc:"Works once, within 24 hours"`
}

func (s *server) accessRoutes() {
	route(s, "list-secrets", "GET /secrets", "List the secrets, without their values",
		func(ctx context.Context, _ *struct{}) (*body[list[flow.SecretInfo]], error) {
			return replyList(s.svc.Secrets(ctx))
		})
	route(s, "set-secret", "PUT /secrets/{name}", "Set a secret; its value cannot be read back",
		func(ctx context.Context, in *putSecret) (*body[flow.SecretInfo], error) {
			return reply(s.svc.PutSecret(ctx, auth.Actor(ctx), in.Name, in.Body.Value, in.Body.Origins, in.Body.Flows))
		},
		func(op *huma.Operation) { op.MaxBodyBytes = 3 * service.MaxSecretBytes })
	route(s, "delete-secret", "DELETE /secrets/{name}", "Delete a secret",
		func(ctx context.Context, in *byName) (*struct{}, error) {
			return nil, s.svc.DeleteSecret(ctx, auth.Actor(ctx), in.Name)
		})

	route(s, "list-tokens", "GET /tokens", "List the API tokens",
		func(ctx context.Context, _ *struct{}) (*body[list[flow.TokenInfo]], error) {
			return replyList(s.auth.Tokens(ctx))
		})
	route(s, "create-token", "POST /tokens", "Create an API token; it is shown only in this reply",
		func(ctx context.Context, in *createToken) (*body[flow.TokenInfo], error) {
			return reply(s.auth.CreateToken(ctx, auth.Actor(ctx), in.Body.Name, in.Body.Role))
		})
	route(s, "revoke-token", "DELETE /tokens/{name}", "Revoke an API token",
		func(ctx context.Context, in *byName) (*struct{}, error) {
			return nil, s.auth.RevokeToken(ctx, auth.Actor(ctx), in.Name)
		})
	route(s, "create-invitation", "POST /invitations", "Make a link that creates an account or resets a password",
		func(ctx context.Context, in *invite) (*body[invitation], error) {
			resets := ""
			if in.Body != nil {
				resets = in.Body.Resets
			}
			link, err := s.auth.Invite(ctx, auth.Actor(ctx), resets)
			return reply(invitation{link}, err)
		})
}
