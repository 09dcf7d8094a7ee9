package flow_test

import (
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

func TestFaultsOfSigningIn(t *testing.T) {
	for part, want := range map[string]string{
		"allow: ['*.com']":                                                        "too wide",
		"allow: ['https://*.co.uk']":                                              "too wide",
		"allow: ['https://*.github.io']":                                          "too wide",
		"allow: ['http://*.0.0.1']":                                               "too wide",
		"allow: ['https://a*.example.com']":                                       "wildcard",
		"login: {check: Out}":                                                     "no steps",
		"login: {check: Out, state: state.json}":                                  "reads no files",
		"login: {check: Out, state: {{secret.s}}, refresh: [POST /*]}":            "has no *",
		"credentials: {certificate: certs/client.pem}":                            "reads no files",
		"credentials: {basic: {user: bob, password: hunter2}}":                    "must be a secret",
		"credentials: {headers: {X-HTTP-Method-Override: DELETE}}":                "the browser's to set",
		"credentials: {headers: {X-Day: '{{day}}'}}":                              "only text and secrets",
		"login: {check: Out, state: {{secret.s}}}\nsteps:\n  - type {{totp.key}}": "only login steps",
		"steps:\n  - type {{ask.code}}":                                           "only login steps",
	} {
		_, err := flow.Parse([]byte("name: a\nurl: https://a.example/\nextract: {n: {label: N}}\n" + part))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", part, err, want)
		}
	}
}

func TestWhatAWildcardStandsFor(t *testing.T) {
	patterns := []string{"https://*.example.com", "https://*.amazonaws.com"}
	for origin, want := range map[string]bool{
		"https://a.example.com": true, "https://a.b.example.com": true, "https://signin.amazonaws.com": true,
		"https://example.com": false, "https://badexample.com": false, "http://a.example.com": false, "https://a.example.com:8443": false,
		"https://a.example.com.other.example": false, "https://stranger.s3.amazonaws.com": false,
	} {
		if got := recipe.FitsAnyOrigin(patterns, origin); got != want {
			t.Errorf("%s: got %v", origin, got)
		}
	}
}

func TestARefreshRuleNeedsAnApprover(t *testing.T) {
	f, err := flow.Parse([]byte("name: a\nurl: https://a.example/\nextract: {n: {label: N}}\nlogin: {check: Out, state: {{secret.s}}, refresh: [POST /token]}"))
	if err != nil || strings.Join(f.Unchecked(), ", ") != "POST https://a.example/token" {
		t.Errorf("got %v, %v", f, err)
	}
}
