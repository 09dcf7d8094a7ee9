package mcp

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
)

// inProcess takes a client's requests to a handler, with no socket.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	// The context's values are those of the MCP request, such as its route, and would mislead the handler.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(r.Context(), cancel)()
	w := &recorder{header: http.Header{}}
	p.ServeHTTP(w, r.Clone(ctx))
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	status := cmp.Or(w.status, http.StatusOK)
	return &http.Response{StatusCode: status, Status: http.StatusText(status), Header: w.header, Body: io.NopCloser(&w.Buffer), Request: r}, nil
}

type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = cmp.Or(r.status, status) }
