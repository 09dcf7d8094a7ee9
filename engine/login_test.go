package engine_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"image/jpeg"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

const (
	user     = "clerk-marguerite"
	password = `p&ss "wörd"/42`
	token    = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
)

const login = `login:
  url: /login
  steps:
    - type {{secret.user}} into "Username"
    - type {{secret.password}} into "Password"
    - click "Sign in"
  check: Sign out
`

const loginForm = `<a href=/login>Sign in</a><form method=post><label>Username <input name=u></label>
	<label>Password <input type=password name=p></label><button>Sign in</button></form>`

func withLogin(t *testing.T, home string) *rig {
	r := newRig(t)
	r.secrets["user"] = engine.Secret{Value: user, Origins: []string{r.URL}}
	r.secrets["password"] = engine.Secret{Value: password, Origins: []string{r.URL}}
	r.Handle("/login", func(w http.ResponseWriter, req *http.Request) {
		if req.PostFormValue("u") != user || req.PostFormValue("p") != password {
			testkit.HTML(w, loginForm)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "session", Value: token})
		http.Redirect(w, req, "/", http.StatusSeeOther)
	})
	r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
		if _, err := req.Cookie("session"); err != nil {
			http.Redirect(w, req, "/login", http.StatusSeeOther)
			return
		}
		testkit.HTML(w, `<div hidden><a href=/out>Sign out</a></div>`+home)
	})
	return r
}

func TestSigningIn(t *testing.T) {
	r := withLogin(t, `<p>Total: 3</p><script>fetch('/settings', {method: 'POST', body: 'theme=dark'})</script>`)
	r.learn(login + `extract: {n: {label: Total}}`)
	r.wantData(r.replay(nil), `{"n":"3"}`)
	r.wantReceived("/settings", 0)

	before := len(r.Unsafe())
	r.secrets["password"] = engine.Secret{Value: "wrong-one", Origins: []string{r.URL}}
	r.fails(flow.CodeAuthFailed)(r.tryReplay(nil))
	if attempts := len(r.Unsafe()) - before; attempts != 1 {
		t.Errorf("a wrong password was tried %d times", attempts)
	}

	r.secrets["password"] = engine.Secret{Value: password, Origins: []string{"https://elsewhere.example"}}
	r.fails(flow.CodeSecretUnavailable, "only on https://elsewhere.example")(r.tryReplay(nil))
	delete(r.secrets, "password")
	r.fails(flow.CodeSecretUnavailable, "not set")(r.tryReplay(nil))
	if len(r.Unsafe()) != before+1 {
		t.Error("a sign-in was sent without its secret")
	}
}

func TestASignInThatMovesIsBlocked(t *testing.T) {
	r := withLogin(t, `<p>Total: 3</p>`)
	r.learn(login + `extract: {n: {label: Total}}`)
	r.Page("/login", strings.Replace(loginForm, "method=post", "method=post action=/collect", 1))
	r.fails(flow.CodeUnapprovedWrite, "POST /collect")(r.tryReplay(nil))
	r.wantReceived("/collect", 0)
}

func TestASignInByTokenExchange(t *testing.T) {
	r := withLogin(t, "")
	r.Page("/", `<p>Total: 3</p>`)
	r.Page("/login", loginForm+`<script>document.forms[0].onsubmit = async e => { e.preventDefault();
		const code = await (await fetch('/auth', {method: 'POST', body: new FormData(e.target)})).text();
		if ((await fetch('/token', {method: 'POST', body: JSON.stringify({code})})).ok) document.body.append('Sign out') }</script>`)
	r.Handle("/auth", slowly(0, token))
	r.Page("/token", "")
	r.learn(login + `extract: {n: {label: Total}}`)
	r.replay(nil)
	r.wantReceived("/token", 3)
}

func TestACheckMustTellSignedInFromOut(t *testing.T) {
	r := withLogin(t, "")
	r.fails(flow.CodeAuthFailed, "before signing in")(r.tryLearn(strings.Replace(login, "Sign out", "Username", 1) + `extract: {n: {label: Total}}`))
}

func TestAnEndedSessionIsNotDrift(t *testing.T) {
	r := withLogin(t, `<a href=/report>Report</a>`)
	r.Page("/report", `<p>Total: 3</p>`)
	r.learn(login + "steps: [click \"Report\"]\nextract: {n: {label: Total}}")
	r.Page("/report", loginForm)
	r.fails(flow.CodeAuthFailed, "session has ended")(r.tryReplay(nil))
}

func TestSecretsAreNotRecorded(t *testing.T) {
	r := withLogin(t, `<h1 style="position:fixed;left:600px;top:300px;margin:0;font-size:40px">`+user+`</h1>
		<a href="/`+user+`/form?token=`+token+`">New</a>`)
	r.Page("/"+user+"/form", `<h1>Hello `+user+`</h1><form method=post action="/`+user+`/save?token=`+token+`">
		<input type=hidden name=_csrf value=`+token+`><input type=hidden name=who value="by `+user+`">
		<input type=hidden name=pw value="`+html.EscapeString(password)+`"><label>Amount <input name=amount></label><button>Save</button></form>`)
	r.Page("/"+user+"/save", `Invoice saved<dl><dt>Password<dd>`+html.EscapeString(password)+`<dt>By<dd>`+user+`</dl>`)
	learned := r.learn(login + strings.Replace(saveFlow, "steps:", "steps:\n  - click \"New\"", 1) + "extract: {pw: {label: Password}, by: {label: By}}")
	replayed := r.replay(ten)
	r.wantData(replayed, `{"pw":"{{secret.password}}","by":"`+user+`"}`)
	r.Page("/"+user+"/form", `<label>`+html.EscapeString(password)+` <input></label>`)
	_, err := r.tryReplay(ten)

	records := string(testkit.Must(json.Marshal([]any{r.events, r.journal, learned.Writes, replayed.Writes, r.version.Plan()})))
	records += string(r.version.Bytes()) + fmt.Sprint(err)
	for _, secret := range []string{user, token, "wörd", url.QueryEscape("wörd")} {
		if at := strings.Index(records, secret); at >= 0 {
			t.Errorf("%q is recorded: …%s…", secret, records[max(0, at-80):at+len(secret)])
		}
	}
	// The fifth picture is of the first signed-in page, where the name is in large type.
	picture := testkit.Must(jpeg.Decode(bytes.NewReader(r.pictures[4])))
	for x := 605; x < 800; x++ {
		if red, _, _, _ := picture.At(x, 322).RGBA(); red>>8 < 45 || red>>8 > 75 {
			t.Fatalf("the name is not painted over at x=%d", x)
		}
	}
}
