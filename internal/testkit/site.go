// Package testkit has what tests of several packages need: sites that record
// what they receive, real databases and real servers.
package testkit

import (
	"bytes"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Site is a web site on loopback whose pages a test can change.
type Site struct {
	*httptest.Server

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	requests []Request
}

// Request is one that a Site received.
type Request struct {
	Method, Path, Query, Body string
}

// JSON makes a path answer any request with what body returns then.
func (s *Site) JSON(path string, body func() string) {
	s.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, body())
	})
}

// Form returns the fields of a form's body.
func (r Request) Form() url.Values {
	values, _ := url.ParseQuery(r.Body)
	return values
}

// NewSite serves plain HTTP until the test ends.
func NewSite(t testing.TB) *Site { return newSite(t, httptest.NewServer) }

// NewTLSSite serves HTTPS. All such sites have the same certificate.
func NewTLSSite(t testing.TB) *Site { return newSite(t, httptest.NewTLSServer) }

// NewMutualTLSSite is NewTLSSite, and asks each client for a certificate.
func NewMutualTLSSite(t testing.TB) *Site {
	return newSite(t, func(h http.Handler) *httptest.Server {
		s := httptest.NewUnstartedServer(h)
		s.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
		s.StartTLS()
		return s
	})
}

func newSite(t testing.TB, start func(http.Handler) *httptest.Server) *Site {
	s := &Site{handlers: map[string]http.HandlerFunc{}}
	s.Server = start(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

func (s *Site) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.mu.Lock()
	s.requests = append(s.requests, Request{r.Method, r.URL.Path, r.URL.RawQuery, string(body)})
	handler := s.handlers[r.URL.Path]
	s.mu.Unlock()
	if handler == nil {
		handler = http.NotFound
	}
	handler(w, r)
}

// Handle sets or replaces the handler of a path.
func (s *Site) Handle(path string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[path] = handler
}

// Page makes a path answer any request with the body.
func (s *Site) Page(path, body string) {
	s.Handle(path, func(w http.ResponseWriter, _ *http.Request) { HTML(w, body) })
}

// HTML answers with a page that has the body.
func HTML(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if !strings.HasPrefix(body, "<html") {
		body = `<html lang="en"><body>` + body
	}
	_, _ = io.WriteString(w, "<!doctype html>"+body)
}

// Received returns the requests for a path, oldest first.
func (s *Site) Received(path string) []Request {
	return s.where(func(r Request) bool { return r.Path == path })
}

// Unsafe returns the requests whose method is not GET or OPTIONS.
func (s *Site) Unsafe() []Request {
	return s.where(func(r Request) bool { return r.Method != http.MethodGet && r.Method != http.MethodOptions })
}

func (s *Site) where(keep func(Request) bool) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return !keep(r) })
}

// Eventually waits for something that gives no signal, and fails the test if it does not come.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	tick := time.NewTicker(25 * time.Millisecond)
	defer tick.Stop()
	for deadline := time.Now().Add(90 * time.Second); !done(); <-tick.C {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Must returns value, and panics with err if there is one. It is for set-up that is not under test.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
