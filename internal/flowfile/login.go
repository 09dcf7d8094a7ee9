package flowfile

import (
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/rote/rote/internal/recipe"
)

func (r *reader) login(n *node) *recipe.Login {
	if n == nil {
		return nil
	}
	f := r.fields(n, "login", "url", "steps", "check", "state", "reuse", "refresh")
	login := &recipe.Login{URL: r.recipe.URL}
	if f["url"] != nil {
		login.URL = r.pageURL(f["url"])
	}
	r.recipe.Login = login // see inLogin
	login.Steps = r.steps(f["steps"], "login")
	login.State = r.secretName(f["state"], "state")
	if f["state"] == nil && (f["steps"] == nil || f["steps"].kind == list && len(f["steps"].items) == 0) {
		r.fail(n, "add `steps: [type {{secret.user}} into \"Username\", …]`, or `state: {{secret.name}}` for an imported session", "login has no steps")
	}
	login.Check = r.text(r.required(n, f, "check", "login", "<a text shown only when signed in>"), "check")
	login.NoReuse = r.oneOf(f["reuse"], "reuse", "true", "true", "false") == "false"
	login.Refresh = r.rules(f["refresh"], "refresh")
	for _, rule := range login.Refresh {
		if !rule.Exact() || rule.Origin != "" && !r.recipe.Allows(rule.Origin) {
			r.fail(f["refresh"], "name one request, such as `POST /oauth/token`, and list its origin under `allow:`", "a refresh rule has no * and is on one of the flow's origins")
		}
	}
	return login
}

// inLogin reports whether the login's steps are being read. Its check is read after them.
func (r *reader) inLogin() bool { return r.recipe.Login != nil && r.recipe.Login.Check == "" }

// secretRef checks a reference to a secret or a one-time code, and reports false if ref is neither. Typed is true where a step types it.
func (r *reader) secretRef(n *node, ref string, typed bool) bool {
	prefix, name, _ := strings.Cut(ref, ".")
	prefix += "."
	switch {
	case !slices.Contains([]string{recipe.SecretPrefix, recipe.TOTPPrefix, recipe.AskPrefix}, prefix) || prefix == ref+".":
		return false
	case !typed:
		r.fail(n, "use a parameter here", "{{%s}} is a secret, and a secret can only be typed", ref)
	case !ValidName(name):
		r.fail(n, NameRule, "%q cannot name a secret", name)
	case prefix != recipe.SecretPrefix && !r.inLogin():
		r.fail(n, "move the step under `login:`", "{{%s}} is a one-time code, which only login steps can type", ref)
	}
	return true
}

// secretName reads a value that is one secret and nothing else. It never quotes the value, which may be a pasted key.
func (r *reader) secretName(n *node, what string) string {
	t := recipe.Text(strings.TrimSpace(r.scalar(n, what)))
	if names := t.Secrets(); len(names) == 1 && ValidName(names[0]) && strings.ReplaceAll(string(t), " ", "") == string(recipe.Ref(recipe.SecretPrefix+names[0])) {
		return names[0]
	} else if n != nil && n.kind == scalar {
		r.fail(n, "store it with `rote secret set NAME`, and write `"+what+": {{secret.NAME}}`", "%s must be a secret: a flow holds no credentials and reads no files", what)
	}
	return ""
}

// withSecrets reads a text in which secrets, and nothing else, may stand.
func (r *reader) withSecrets(n *node, what string) recipe.Text {
	t := recipe.Text(strings.TrimSpace(r.scalar(n, what)))
	if t.Malformed() || len(t.Refs()) > len(t.Secrets()) || slices.ContainsFunc(t.Secrets(), func(name string) bool { return !ValidName(name) }) {
		r.fail(n, "write a secret as {{secret.name}}", "%s can hold only text and secrets", what)
	} else if !httpguts.ValidHeaderFieldValue(string(t)) {
		r.fail(n, "write it on one line", "%s holds a line break", what)
	}
	return t
}

// reservedHeaders frame a request, or say what it does. The gate adds headers after it has judged, so these would slip past it.
var reservedHeaders = []string{
	"host", "cookie", "connection", "upgrade", "te", "trailer", "transfer-encoding", "expect", "range", "accept-encoding", "idempotency-key",
	"soapaction", "x-amz-target", "x-original-url", "x-rewrite-url", "content-*", "proxy-*", "sec-*", "x-*method*",
}

func (r *reader) credentials(n *node) *recipe.Credentials {
	if n == nil {
		return nil
	}
	f := r.fields(n, "credentials", "basic", "headers", "certificate", "key")
	c := &recipe.Credentials{Certificate: r.secretName(f["certificate"], "certificate"), Key: r.secretName(f["key"], "key")}
	if f["key"] != nil {
		r.required(n, f, "certificate", "credentials", "{{secret.name}}")
	}
	var names []string
	if basic := f["basic"]; basic != nil {
		b := r.fields(basic, "basic", "user", "password")
		c.User = r.withSecrets(r.required(basic, b, "user", "basic", "{{secret.name}}"), "user")
		// Some sites take a key as the user, and no password.
		if b["password"] != nil || len(c.User.Secrets()) == 0 {
			c.Password = recipe.Ref(recipe.SecretPrefix + r.secretName(r.required(basic, b, "password", "basic", "{{secret.name}}"), "password"))
		}
		names = append(names, "authorization")
	}
	for key, value := range r.entries(f["headers"], "headers") {
		switch name := strings.ReplaceAll(strings.ToLower(key.text), "_", "-"); {
		case !httpguts.ValidHeaderFieldName(name):
			r.fail(key, "use letters, digits and -, as in X-Api-Key", "%q cannot name a header", key.text)
		case slices.ContainsFunc(reservedHeaders, func(pattern string) bool { return recipe.Glob(pattern, name) }):
			r.fail(key, "remove it; cookies come from `login:`", "the header %s is the browser's to set", key.text)
		case slices.Contains(names, name):
			r.fail(key, "keep one of them", "the header %s is set twice", key.text)
		default:
			names = append(names, name)
		}
		c.Headers = append(c.Headers, recipe.Header{Name: key.text, Value: r.withSecrets(value, "a header")})
	}
	if len(names) == 0 && c.Certificate == "" {
		return nil
	}
	return c
}
