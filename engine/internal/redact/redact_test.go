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
