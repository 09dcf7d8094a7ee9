package model

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// maxResponse is far more than any reply needs.
const maxResponse = 8 << 20

// Transport returns the plain transport of the settings, which has their CAs and proxy.
func (s Settings) Transport() http.RoundTripper {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.TLSClientConfig = &tls.Config{RootCAs: s.RootCAs}
	if s.Proxy != nil {
		t.Proxy = func(r *http.Request) (*url.URL, error) {
			port := cmp.Or(r.URL.Port(), map[string]string{"http": "80", "https": "443"}[r.URL.Scheme])
			return s.Proxy(net.JoinHostPort(r.URL.Hostname(), port)), nil
		}
	}
	return t
}

// Checked returns the transport that adapters must use. It lets an SDK see only replies, because the SDKs' errors
// lose headers and bodies, each in its own way. So no redirect is followed either, which would take the key along.
func Checked(next http.RoundTripper) http.RoundTripper { return checked{next} }

type checked struct{ next http.RoundTripper }

func (c checked) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }() // only a copy is returned
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	if err != nil {
		return nil, err
	}
	// Some gateways send an error with the status 200.
	var top map[string]any
	if response.StatusCode != http.StatusOK || json.Unmarshal(body, &top) != nil || top == nil || top["error"] != nil {
		return nil, newRejection(request, response, body)
	}
	reply := *response
	reply.Header.Set("Content-Type", "application/json")
	reply.Body = io.NopCloser(bytes.NewReader(body))
	return &reply, nil
}

// rejection is a response that is not a reply.
type rejection struct {
	status int
	header http.Header
	// said is the error's message, if the body is JSON. It holds no credentials, which body may.
	said, body string
	isJSON     bool
}

func (r *rejection) Error() string { return fmt.Sprintf("status %d", r.status) }

func newRejection(request *http.Request, response *http.Response, body []byte) *rejection {
	r := &rejection{status: response.StatusCode, header: response.Header, body: string(body)}
	var parsed any
	if r.isJSON = json.Unmarshal(body, &parsed) == nil; r.isJSON {
		r.said = complaint(parsed)
	}
	if top, ok := parsed.(map[string]any); ok && r.status == http.StatusOK {
		inner, _ := top["error"].(map[string]any)
		if code, _ := inner["code"].(float64); code >= 400 && code < 600 {
			r.status = int(code)
		}
	}
	for _, name := range []string{"Authorization", "X-Api-Key", "X-Goog-Api-Key"} {
		r.said = without(r.said, strings.TrimPrefix(request.Header.Get(name), "Bearer "))
	}
	return r
}

// complaint finds the message in the many forms that an error's body has.
func complaint(body any) string {
	switch v := body.(type) {
	case string:
		return v
	case []any:
		if len(v) > 0 {
			return complaint(v[0])
		}
	case map[string]any:
		for _, key := range []string{"error", "message", "detail", "msg"} {
			if said := complaint(v[key]); said != "" && v["loc"] != nil {
				return fmt.Sprint(v["loc"], " ", said)
			} else if said != "" {
				return said
			}
		}
	}
	return ""
}

// without leaves alone a key so short that it is a placeholder, and may be part of any word.
func without(text, key string) string {
	if len(key) < 6 {
		return text
	}
	return strings.ReplaceAll(text, key, "[key]")
}
