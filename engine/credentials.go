package engine

import (
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/net/http/httpguts"

	"github.com/rote/rote/engine/internal/gate"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// credentials are what the gate adds to the requests that pass.
type credentials struct {
	headers     []addedHeader
	basic       basicAuth
	certificate *tls.Certificate
	// certified reports whether the certificate is for an origin.
	certified func(origin string) bool
}

type addedHeader struct {
	name, value string
	goesTo      func(origin string) bool
}

type basicAuth struct {
	addedHeader
	// refusedBy is the origin that has answered the credentials with a demand for others.
	refusedBy atomic.Pointer[string]
}

func (b *basicAuth) refusal() error {
	if origin := b.refusedBy.Load(); origin != nil {
		return flow.Errorf(flow.CodeAuthFailed, "%s refused the user and password of basic authentication.", *origin)
	}
	return nil
}

// reach returns the test for the origins that all the secrets may go to. What holds no secret goes to the flow's.
func (p *pass) reach(names ...string) func(origin string) bool {
	if len(names) == 0 {
		origins := slices.Clone(p.recipe.Origins)
		return func(origin string) bool { return recipe.FitsAnyOrigin(origins, origin) }
	}
	return func(origin string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !recipe.FitsAnyOrigin(p.in.Secrets[name].Origins, origin) })
	}
}

// readCredentials prepares what the gate adds. Its errors never quote a secret.
func (p *pass) readCredentials() error {
	c := p.recipe.Credentials
	if c == nil {
		return nil
	}
	values := recipe.Values{}
	for _, name := range c.Secrets() {
		secret := p.in.Secrets[name]
		// A site that gets no credentials may well answer, with less.
		if !slices.ContainsFunc(secret.Origins, func(origin string) bool { return p.recipe.Allows(origin) || slices.Contains(p.recipe.Origins, origin) }) &&
			!slices.ContainsFunc(p.recipe.Origins, p.reach(name)) {
			return flow.Errorf(flow.CodeSecretUnavailable, "the secret %q may be sent only to %s, which is not one of the flow's origins.", name, strings.Join(secret.Origins, ", "))
		}
		values[recipe.SecretPrefix+name] = p.secrets[name]
	}
	sendable := func(t recipe.Text) error {
		for _, name := range t.Secrets() {
			if p.secrets[name] == "" || !httpguts.ValidHeaderFieldValue(p.secrets[name]) {
				return flow.Errorf(flow.CodeSecretUnavailable, "the secret %q cannot go into a header: it has several lines, or is a seed, a key or a browser's state.", name)
			}
		}
		return nil
	}
	for _, h := range c.Headers {
		if err := sendable(h.Value); err != nil {
			return err
		}
		p.headers = append(p.headers, addedHeader{h.Name, h.Value.Expand(values), p.reach(h.Value.Secrets()...)})
		p.hideAsPasswords(h.Value.Secrets()...)
	}
	if pair := c.User + ":" + c.Password; c.User != "" {
		if err := sendable(pair); err != nil {
			return err
		}
		encoded := base64.StdEncoding.EncodeToString([]byte(pair.Expand(values)))
		p.basic.addedHeader = addedHeader{"Authorization", "Basic " + encoded, p.reach(pair.Secrets()...)}
		p.redactor.Add(encoded)
		p.hideAsPasswords(cmp.Or(c.Password, c.User).Secrets()...)
	}
	if key := cmp.Or(c.Key, c.Certificate); key != "" {
		certificate, err := tls.X509KeyPair([]byte(p.in.Secrets[c.Certificate].Value), []byte(p.in.Secrets[key].Value))
		if err != nil {
			return flow.Errorf(flow.CodeSecretUnavailable, "the secret %q is not a PEM certificate whose key, with no passphrase, is in %q. "+
				"Convert a .p12 or .pfx file with `openssl pkcs12 -in FILE -noenc`.", c.Certificate, key)
		}
		p.certificate, p.certified = &certificate, p.reach(c.Certificate, key)
	}
	return nil
}

func (c *credentials) certificateFor(origin string) *tls.Certificate {
	if c.certificate == nil || !c.certified(origin) {
		return nil
	}
	return c.certificate
}

// addCredentials is called for each hop of a redirect, so they never follow one to another origin.
func (c *credentials) addCredentials(r *http.Request) {
	origin := recipe.Origin(r.URL)
	for _, h := range c.headers {
		if h.goesTo(origin) {
			r.Header.Set(h.name, h.value)
		}
	}
	// As in a browser, a page's own Authorization header wins.
	if b := &c.basic; b.value != "" && b.goesTo(origin) && b.refusal() == nil && r.Header.Get(b.name) == "" {
		r.Header.Set(b.name, b.value)
	}
}

// inspectResponse takes note of the cookies that a site issues, and of its refusing basic authentication.
func (p *pass) inspectResponse(res *http.Response) {
	for _, c := range res.Cookies() {
		p.redactor.AddCredentials(c.Name, c.Value, c.HttpOnly)
	}
	b, origin := &p.basic, recipe.Origin(res.Request.URL)
	if res.StatusCode != http.StatusUnauthorized || b.value == "" || !b.goesTo(origin) {
		return
	}
	// With a login, a bare 401 may only mean that its session has ended.
	demanded := p.recipe.Login == nil || strings.Contains(strings.ToLower(strings.Join(res.Header.Values("WWW-Authenticate"), " ")), "basic")
	if demanded && res.Request.Header.Get(b.name) == b.value && (&gate.Request{Header: res.Request.Header}).Navigation() {
		b.refusedBy.Store(&origin)
	}
	res.Header.Del("WWW-Authenticate") // or the browser would want a password too
}

// inspectRequest takes note of the tokens that a page sends, which a script may have been given in any way.
func (p *pass) inspectRequest(r *gate.Request) {
	for _, c := range (&http.Request{Header: r.Header}).Cookies() {
		p.redactor.AddCredentials(c.Name, c.Value, false)
	}
	if fields := strings.Fields(r.Header.Get("Authorization")); len(fields) > 0 {
		p.redactor.AddCredentials("token", fields[len(fields)-1], true)
	}
	if dest := r.Header.Get("Sec-Fetch-Dest"); p.kind == flow.KindLearn && r.Header.Get("Origin") != "" && (dest == "" || dest == "empty") {
		p.session.fetched.Store(recipe.Origin(r.URL), true)
	}
}
