// Package client is a typed client of a Rote server's API.
//
// A request that the server refuses returns a *flow.Error. A run that fails is
// not an error: look at its Status and Error.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/rote/rote/flow"
)

// Client talks to one server.
type Client struct {
	// HTTP, if set, replaces http.DefaultClient. Its CheckRedirect is not used.
	HTTP *http.Client

	baseURL, token, role string
}

// New returns a client of the server at baseURL, such as "http://127.0.0.1:8080".
func New(baseURL, token string) *Client {
	return &Client{baseURL: strings.TrimRight(baseURL, "/"), token: token}
}

type request struct {
	method, path string
	query        url.Values
	// body is sent as it is if it is a []byte, and else as JSON.
	body           any
	idempotencyKey string
}

// at fills a path's %s with escaped segments.
func at(method, format string, segments ...string) request {
	args := make([]any, len(segments))
	for i, s := range segments {
		args[i] = url.PathEscape(s)
	}
	return request{method: method, path: fmt.Sprintf(format, args...), query: url.Values{}}
}

func (r request) with(body any) request {
	r.body = body
	return r
}

func (c *Client) send(ctx context.Context, r request) ([]byte, error) {
	data, isFile := r.body.([]byte)
	contentType := "application/octet-stream"
	if !isFile && r.body != nil {
		var err error
		if data, err = json.Marshal(r.body); err != nil {
			return nil, err
		}
		contentType = "application/json"
	}
	address := strings.TrimSuffix(c.baseURL+"/api/v1"+r.path+"?"+r.query.Encode(), "?")
	req, err := http.NewRequestWithContext(ctx, r.method, address, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	if c.role != "" {
		req.Header.Set("Rote-Role", c.role)
	}
	if r.body != nil {
		req.Header.Set("Content-Type", contentType)
	}
	if r.idempotencyKey != "" {
		req.Header.Set("Idempotency-Key", r.idempotencyKey)
	}
	sender := *cmp.Or(c.HTTP, http.DefaultClient)
	sender.CheckRedirect = sameRequest
	res, err := sender.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = res.Body.Close() }()
	if data, err = io.ReadAll(res.Body); err != nil || res.StatusCode < http.StatusMultipleChoices {
		return data, err
	}
	var problem struct {
		flow.Error
		Detail string `json:"detail"`
	}
	if json.Unmarshal(data, &problem) != nil || problem.Code == "" {
		return nil, fmt.Errorf("%s answered %s: %s", c.baseURL, res.Status, bytes.TrimSpace(data[:min(200, len(data))]))
	}
	problem.Message = problem.Detail
	return nil, &problem.Error
}

// sameRequest follows a redirect only if it changes the scheme or the port. Any other makes a GET of
// the request, or leads to a proxy's sign-in page, and the 200 of either would pass for success.
func sameRequest(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) == 1 && next.Method == first.Method && next.URL.Hostname() == first.URL.Hostname() && next.URL.Path == first.URL.Path {
		return nil
	}
	return fmt.Errorf("the address redirects to %s://%s, so nothing was done. Use the one at which the API itself answers", next.URL.Scheme, next.URL.Host)
}

func call[T any](ctx context.Context, c *Client, r request) (T, error) {
	var value T
	data, err := c.send(ctx, r)
	if err == nil && len(data) > 0 {
		if err = json.Unmarshal(data, &value); err != nil {
			err = fmt.Errorf("%s does not answer as a Rote server does: %w", c.baseURL, err)
		}
	}
	return value, err
}

type page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next"`
}

func list[T any](ctx context.Context, c *Client, r request) ([]T, error) {
	p, err := call[page[T]](ctx, c, r)
	return p.Items, err
}

func paged[T any](ctx context.Context, c *Client, r request, cursor string, limit int) (items []T, next string, err error) {
	r.query.Set("cursor", cursor)
	r.query.Set("limit", strconv.Itoa(limit))
	p, err := call[page[T]](ctx, c, r)
	return p.Items, p.Next, err
}
