// Package auth says who is asking. Passwords are kept as bcrypt hashes, and
// sessions, invitations and tokens as the SHA-256 of their random secrets.
package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/access"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

// Auth is safe for concurrent use.
type Auth struct {
	store *store.Store
	// BaseURL is where people reach the server, without a trailing slash.
	BaseURL string
	// fixed are the names of the tokens that last as long as the process, by hash.
	fixed map[string]string
}

// New returns an Auth that also accepts the fixed tokens, given by name. An empty one is left out.
func New(s *store.Store, baseURL string, fixed map[string]string) *Auth {
	a := &Auth{store: s, BaseURL: baseURL, fixed: map[string]string{}}
	for name, token := range fixed {
		if token != "" {
			a.fixed[string(hash(token))] = name
		}
	}
	return a
}

func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// NewToken returns a random API token.
func NewToken() string { return "rote_" + rand.Text() }

// Bearer returns who the request's token stands for. With `Rote-Role: author`, an admin lays its other rights aside.
func (a *Auth) Bearer(r *http.Request) (access.Actor, error) {
	actor, err := a.tokenHolder(r)
	switch role := access.Role(r.Header.Get("Rote-Role")); {
	case err != nil || role == "":
	case role != access.Author:
		return access.Actor{}, flow.Errorf(flow.CodeInvalidRequest, "the header Rote-Role can only be author.")
	case actor.Role == access.Admin:
		actor.Role = role
	}
	return actor, err
}

func (a *Auth) tokenHolder(r *http.Request) (access.Actor, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" {
		return access.Actor{}, flow.Errorf(flow.CodeUnauthorized, "send an API token, as `Authorization: Bearer TOKEN`.")
	}
	if name, ok := a.fixed[string(hash(token))]; ok {
		return access.Actor{Name: name, Role: access.Admin}, nil
	}
	info, err := a.store.Token(r.Context(), hash(token))
	if errors.Is(err, store.ErrNotFound) {
		return access.Actor{}, flow.Errorf(flow.CodeUnauthorized, "the API token is wrong, or has been revoked.")
	}
	return access.Actor{Name: "token " + info.Name, Role: access.Role(info.Role)}, err
}

// CreateToken makes an API token, by default an admin's. This is the only time that its secret is known.
func (a *Auth) CreateToken(ctx context.Context, actor access.Actor, name, role string) (flow.TokenInfo, error) {
	if err := actor.MustAdminister(); err != nil {
		return flow.TokenInfo{}, err
	}
	if !flowfile.ValidName(name) {
		return flow.TokenInfo{}, flow.Errorf(flow.CodeInvalidRequest, "%q cannot name a token: %s.", words.Clip(name, 80), flowfile.NameRule)
	}
	if role = cmp.Or(role, string(access.Admin)); role != string(access.Admin) && role != string(access.Author) {
		return flow.TokenInfo{}, flow.Errorf(flow.CodeInvalidRequest, "%q is not a role: use author or admin.", words.Clip(role, 40))
	}
	info := flow.TokenInfo{Name: name, Token: NewToken(), Role: role, CreatedBy: actor.Name, CreatedAt: time.Now()}
	return info, a.store.Tx(ctx, func(tx *store.Store) error {
		if err := tx.InsertToken(ctx, info, hash(info.Token)); errors.Is(err, store.ErrDuplicate) {
			return flow.Errorf(flow.CodeConflict, "there is already a token named %q.", name)
		} else if err != nil {
			return err
		}
		return tx.Audit(ctx, actor.Name, "token.create", name, "")
	})
}

// Tokens lists the API tokens.
func (a *Auth) Tokens(ctx context.Context) ([]flow.TokenInfo, error) { return a.store.Tokens(ctx) }

// RevokeToken ends an API token.
func (a *Auth) RevokeToken(ctx context.Context, actor access.Actor, name string) error {
	if err := actor.MustAdminister(); err != nil {
		return err
	}
	return a.store.Tx(ctx, func(tx *store.Store) error {
		err := store.ErrNotFound
		if flowfile.ValidName(name) {
			err = tx.DeleteToken(ctx, name)
		}
		if errors.Is(err, store.ErrNotFound) {
			return flow.Errorf(flow.CodeNotFound, "there is no token %q.", words.Clip(name, 80))
		} else if err != nil {
			return err
		}
		return tx.Audit(ctx, actor.Name, "token.revoke", name, "")
	})
}

type actorKey struct{}

// WithActor returns a context that carries who is asking.
func WithActor(ctx context.Context, actor access.Actor) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// Actor returns who is asking. Its name is empty if nobody is known to be.
func Actor(ctx context.Context) access.Actor {
	actor, _ := ctx.Value(actorKey{}).(access.Actor)
	return actor
}
