package client

import (
	"context"

	"github.com/rote/rote/flow"
)

// Secret is a value that may go only to Origins, and, unless Flows is empty, be used only by those.
type Secret struct {
	Value   string   `json:"value"`
	Origins []string `json:"origins"`
	Flows   []string `json:"flows,omitempty"`
}

// SetSecret creates or replaces a secret.
func (c *Client) SetSecret(ctx context.Context, name string, secret Secret) (flow.SecretInfo, error) {
	return call[flow.SecretInfo](ctx, c, at("PUT", "/secrets/%s", name).with(secret))
}

// Secrets lists the secrets, without their values.
func (c *Client) Secrets(ctx context.Context) ([]flow.SecretInfo, error) {
	return list[flow.SecretInfo](ctx, c, at("GET", "/secrets"))
}

// DeleteSecret removes a secret.
func (c *Client) DeleteSecret(ctx context.Context, name string) error {
	_, err := c.send(ctx, at("DELETE", "/secrets/%s", name))
	return err
}

// CreateToken makes an API token for the role "admin" or "author". The reply is the only place where it is shown.
func (c *Client) CreateToken(ctx context.Context, name, role string) (flow.TokenInfo, error) {
	return call[flow.TokenInfo](ctx, c, at("POST", "/tokens").with(map[string]string{"name": name, "role": role}))
}

// Tokens lists the API tokens.
func (c *Client) Tokens(ctx context.Context) ([]flow.TokenInfo, error) {
	return list[flow.TokenInfo](ctx, c, at("GET", "/tokens"))
}

// RevokeToken ends an API token.
func (c *Client) RevokeToken(ctx context.Context, name string) error {
	_, err := c.send(ctx, at("DELETE", "/tokens/%s", name))
	return err
}

// Invite returns a one-time link that creates an account, or, given a name, resets that account's password.
func (c *Client) Invite(ctx context.Context, resets string) (string, error) {
	reply, err := call[struct{ URL string }](ctx, c, at("POST", "/invitations").with(map[string]string{"resets": resets}))
	return reply.URL, err
}
