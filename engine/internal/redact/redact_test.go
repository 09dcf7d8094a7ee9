package redact

import (
	"net/url"
	"testing"
)

func TestText(t *testing.T) {
	r := New(map[string]string{"user": "user", "password": `p@ss "word"`})
	for text, want := range map[string]string{
		`User sent p%40ss+%22word%22`:    "{{secret.user}} sent {{secret.password}}",
		`p@ss \"word\" cEBzcyAid29yZCI=`: "{{secret.password}} {{secret.password}}=",
		"users":                          "users",
		"type {{secret.user}}":           "type {{secret.user}}",
	} {
		if got := r.Text(text); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestURL(t *testing.T) {
	u, _ := url.Parse("https://a:b@x.example/reset/9f8e7d6c5b4a39281706f5e4/form;jsessionid=1?page=2&access_token=abcd#frag")
	if got, want := New(nil).URL(u), "https://x.example/reset/••••/form?page=2&access_token=••••"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatASiteIssues(t *testing.T) {
	r := New(nil)
	r.Add("481516")
	r.AddCredentials("sid", "s%3Aplain-words.abc", false)
	r.AddCredentials("oidc.user", `{"access_token":"tok-of-the-page","ticket":"TCK-2026-00123"}`, false)
	r.AddCredentials("project", "5f8d0d55b54764421b7156c3", false)
	r.AddCredentials("session_start", "2026-03-04T10:00:00Z", true)
	kept := "TCK-2026-00123 5f8d0d55b54764421b7156c3 2026-03-04T10:00:00Z 1481516"
	for text, want := range map[string]string{
		"s:plain-words.abc, tok-of-the-page and 481516": "••••, •••• and ••••", kept: kept,
		"see https://x.example/reset/9f8e7d6c5b4a39281706f5e4?page=2&token=abcd.": "see https://x.example/reset/••••?page=2&token=••••",
		"open /a?token={{key}}": "open /a?token={{key}}",
	} {
		if got := r.Message(text); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
	if got := r.ForData(nil).Text("481516 tok-of-the-page"); got != "481516 ••••" {
		t.Errorf("data reads %s", got)
	}
}
