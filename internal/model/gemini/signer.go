package gemini

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"

	"github.com/rote/rote/internal/model"
)

// signer adds Google Cloud's access token to requests. It looks for credentials only when it needs them,
// since the search for default ones may wait for a metadata server.
type signer struct {
	options credentials.DetectOptions
	next    http.RoundTripper
	found   atomic.Pointer[auth.Credentials]
}

func newSigner(file string, transport http.RoundTripper) *signer {
	return &signer{next: model.Checked(transport), options: credentials.DetectOptions{
		Scopes: []string{"https://www.googleapis.com/auth/cloud-platform"}, CredentialsFile: file,
		Client: &http.Client{Transport: transport, Timeout: 30 * time.Second},
	}}
}

func (s *signer) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	found, err := s.credentials(ctx)
	if err != nil {
		return nil, &model.CredentialsError{Cause: err.Error()}
	}
	token, err := found.Token(ctx)
	if _, network := errors.AsType[*url.Error](err); network {
		return nil, err
	} else if refusal, ok := errors.AsType[*auth.Error](err); ok && refusal.Temporary() {
		return nil, errors.New("the service that issues its tokens is failing")
	} else if err != nil {
		return nil, &model.CredentialsError{Cause: err.Error()}
	}
	request = request.Clone(ctx)
	request.Header.Set("Authorization", "Bearer "+token.Value)
	if project, err := found.QuotaProjectID(ctx); err == nil && project != "" {
		request.Header.Set("X-Goog-User-Project", project)
	}
	return s.next.RoundTrip(request)
}

// credentials does not remember a failure, so a file that comes later is found.
func (s *signer) credentials(ctx context.Context) (*auth.Credentials, error) {
	if found := s.found.Load(); found != nil {
		return found, nil
	}
	done := make(chan error, 1)
	go func() { // the search takes no context
		options := s.options
		found, err := credentials.DetectDefault(&options)
		if err == nil {
			s.found.CompareAndSwap(nil, found)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return s.found.Load(), err
	case <-ctx.Done():
		return nil, errors.New("the search for them did not end in time")
	}
}
