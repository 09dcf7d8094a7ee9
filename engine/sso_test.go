package engine_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

// onHosts serves a portal over HTTPS under each of the names, which only the fake resolver knows.
func onHosts(t *testing.T, newSite func(testing.TB) *testkit.Site, names ...string) *portal {
	p := &portal{rig: rigOn(t, newSite), account: &memoryAccount{}}
	hosts := map[string]net.Addr{}
	for _, name := range names {
		hosts[name] = p.Listener.Addr()
	}
	p.engine = shared.WithHosts(hosts)
	return p
}

func TestSingleSignOnAcrossWildcardOrigins(t *testing.T) {
	p := onHosts(t, testkit.NewTLSSite, "example.com", "eu.example.com", "us.example.com")
	p.secrets["user"] = engine.Secret{Value: user, Origins: []string{"https://*.example.com"}}
	p.secrets["password"] = engine.Secret{Value: password, Origins: []string{"https://*.example.com"}}
	post := func(w http.ResponseWriter, to, field string) {
		testkit.HTML(w, `<form method=post action="`+to+`"><input type=hidden name=`+field+` value=`+rand.Text()+`></form><script>document.forms[0].submit()</script>`)
	}
	var provider atomic.Value
	provider.Store("https://eu.example.com")
	var remembers atomic.Bool
	p.Handle("/login", func(w http.ResponseWriter, _ *http.Request) { post(w, provider.Load().(string)+"/sso", "request") })
	p.Handle("/sso", func(w http.ResponseWriter, req *http.Request) {
		if _, err := req.Cookie("idp"); err == nil && remembers.Load() {
			post(w, "https://example.com/acs", "SAMLResponse")
			return
		}
		p.signInThen(func(w http.ResponseWriter, _ *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "idp", Value: "known", Secure: true, SameSite: http.SameSiteNoneMode})
			post(w, "https://example.com/acs", "SAMLResponse")
		})(w, req)
	})
	p.Handle("/acs", p.admit)

	// Each page swaps the token in its storage for the next, and only then has its data.
	var latest atomic.Int32
	p.Handle("/home", func(w http.ResponseWriter, _ *http.Request) {
		testkit.HTML(w, fmt.Sprintf(`%s<script>localStorage.refresh = 'r%d'</script>`, signOut, latest.Add(1)))
	})
	p.Handle("/token", func(w http.ResponseWriter, req *http.Request) {
		if req.PostFormValue("refresh") == fmt.Sprint("r", latest.Load()) {
			_, _ = fmt.Fprint(w, "r", latest.Add(1))
		}
	})
	p.serve("/", signOut+`<p id=n></p><script>fetch('/token', {method: 'POST', body: new URLSearchParams({refresh: localStorage.refresh})})
		.then(r => r.text()).then(next => { localStorage.refresh = next; n.textContent = 'Total: ' + (next ? 3 : 0) })</script>`, "")

	p.learn("url: https://example.com/\nallow: ['*.example.com']\n" + login + "  refresh: [POST /token]\n" + readTotal)
	p.reads(three, 2)
	p.reads(three, 2)
	remembers.Store(true)
	p.sessions.Clear()
	p.reads(three, 2)
	p.wantReceived("/acs", 3)

	// A login that also chooses something is never taken as done by a site that skips it.
	p.editVersion(`"steps":[`, `"steps":[{"verb":"press","value":"Tab"},{"verb":"press","value":"Tab"},`)
	provider.Store("https://us.example.com")
	p.reads(three, 3)
	p.sessions.Clear()
	p.reads(three, 4)
}

func TestASessionThatWouldNotBeWholeIsNotSaved(t *testing.T) {
	p := onHosts(t, testkit.NewTLSSite, "example.com", "api.example.com")
	p.secrets["user"] = engine.Secret{Value: user, Origins: []string{"https://example.com"}}
	p.secrets["password"] = engine.Secret{Value: password, Origins: []string{"https://example.com"}}
	p.Handle("/login", p.signInThen(p.admit))
	p.serve("/home", signOut+`<script>fetch('https://api.example.com/join', {credentials: 'include'})</script>`, "")
	p.serve("/", signOut+`<p id=n></p><script>fetch('https://api.example.com/total', {credentials: 'include'}).then(r => r.text()).then(t => n.textContent = t)</script>`, "")
	api := func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "https://example.com")
		w.Header().Set("Access-Control-Allow-Credentials", "true")
		switch {
		case req.URL.Path == "/join":
			p.issue(w)
		case p.signedIn(w, req):
			_, _ = fmt.Fprint(w, "Total: 3")
		default:
			_, _ = fmt.Fprint(w, "Total: 1")
		}
	}
	p.Handle("/join", api)
	p.Handle("/total", api)
	p.learn("url: https://example.com/\n" + login + readTotal)
	p.reads(three, 3)
	if settings := strings.Join(p.version.Plan().Settings, "\n"); !strings.Contains(settings, "also signed in to https://api.example.com") {
		t.Errorf("review does not say why: %s", settings)
	}
}

func TestTheGateAddsCredentialsOnlyForTheirOrigins(t *testing.T) {
	p := onHosts(t, testkit.NewMutualTLSSite, "example.com", "cdn.example.com")
	key := testkit.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	keyPEM := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: testkit.Must(x509.MarshalPKCS8PrivateKey(key))}))
	certificate := pem.EncodeToMemory(&pem.Block{
		Type: "CERTIFICATE", Bytes: testkit.Must(x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, &key.PublicKey, key)),
	})
	const apiKey = "key-of-the-portal"
	set := func(name, value string) {
		p.secrets[name] = engine.Secret{Value: value, Origins: []string{"https://example.com"}}
	}
	for name, value := range map[string]string{"user": user, "password": password, "key": apiKey, "cert": string(certificate) + keyPEM} {
		set(name, value)
	}
	var seen sync.Map
	var refused atomic.Int32
	guarded := func(next http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, req *http.Request) {
			u, pw, given := req.BasicAuth()
			seen.Store(fmt.Sprintln(req.Host, u == user, req.Header.Get("X-Key") == "Key "+apiKey, len(req.TLS.PeerCertificates), req.Header.Get("X-Tenant")), true)
			if req.Host == "example.com" && (u != user || pw != password) {
				if given {
					refused.Add(1)
				}
				w.Header().Set("WWW-Authenticate", `Basic realm="portal"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			next(w, req)
		}
	}
	p.Handle("/", guarded(func(w http.ResponseWriter, _ *http.Request) {
		testkit.HTML(w, `<script src=/moved></script><form method=post action=/save><label>Amount <input name=amount></label><button>Save</button></form>`)
	}))
	p.Handle("/moved", guarded(http.RedirectHandler("https://cdn.example.com/script", http.StatusFound).ServeHTTP))
	p.Handle("/script", guarded(func(http.ResponseWriter, *http.Request) {}))
	p.Handle("/save", guarded(func(w http.ResponseWriter, req *http.Request) {
		testkit.HTML(w, "Invoice saved<p>Total: "+req.Header.Get("X-Key")+" "+req.Header.Get("Authorization"))
	}))
	learned := p.learn(`url: https://example.com/
allow: [https://cdn.example.com]
credentials:
  basic: {user: {{secret.user}}, password: {{secret.password}}}
  headers: {X-Key: "Key {{secret.key}}", X-Tenant: acme}
  certificate: {{secret.cert}}
` + saveFlow + "\n" + readTotal)
	result, err := p.tryReplay(ten)
	p.wantReceived("/save", 1)
	p.wantData(result, `{"n":"Key {{secret.key}} Basic ••••"}`)
	p.wantUnrecorded([]any{learned.Writes, result.Writes, err}, apiKey, user, base64.StdEncoding.EncodeToString([]byte(user))[:16], keyPEM[30:60])
	for _, want := range []string{"example.com true true 1 acme\n", "cdn.example.com false false 0 acme\n"} {
		if _, ok := seen.LoadAndDelete(want); !ok {
			t.Errorf("the site never saw %s", want)
		}
	}
	for other := range seen.Range {
		t.Errorf("the site saw %s", other)
	}

	set("password", "wrong-one")
	p.fails(flow.CodeAuthFailed, "basic authentication")(p.tryReplay(ten))
	p.fails(flow.CodeAuthFailed, "nothing was tried")(p.tryReplay(ten))
	if refused.Load() != 1 {
		t.Errorf("a wrong password was sent %d times", refused.Load())
	}
	p.secrets["key"] = engine.Secret{Value: apiKey, Origins: []string{"https://elsewhere.example"}}
	p.fails(flow.CodeSecretUnavailable, "only to https://elsewhere.example")(p.tryReplay(ten))
	set("key", keyPEM)
	p.fails(flow.CodeSecretUnavailable, "cannot go into a header")(p.tryReplay(ten))
}
