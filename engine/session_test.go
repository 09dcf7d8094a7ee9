package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

const (
	readTotal = "extract: {n: {label: Total}}\n"
	three     = `{"n":"3"}`
)

func TestASessionIsKeptAsItRotatesAndRenewedOnce(t *testing.T) {
	p := newPortal(t)
	p.rotates.Store(true)
	// The page remembers a filter, which must not reach the next run.
	p.serve("/home", signOut+`<script>localStorage.view = 'all'; document.cookie = 'view=all'</script>`, "")
	p.serve("/", signOut+`<p id=n></p><script>n.textContent = 'Total: ' + (/open/.test(JSON.stringify(localStorage) + document.cookie) ? 1 : 3);
		localStorage.filter = localStorage.view = 'open'; document.cookie = 'filter=open'; document.cookie = 'view=open'</script>`, "")
	p.learn(login + readTotal)
	p.account = &memoryAccount{}
	for range 10 {
		p.reads(three, 3)
	}
	p.sessions.Clear()
	p.reads(three, 4)
	p.editVersion(`"name":"test"`, `"name":"another"`)
	p.reads(three, 4)

	// Three runs find that it has ended. One signs in, once all wait for the lock.
	p.rotates.Store(false)
	p.sessions.Clear()
	p.account.waiting.Store(0)
	p.account.signingIn.Lock()
	var runs sync.WaitGroup
	for range 3 {
		runs.Go(func() {
			if result, err := p.engine.Replay(t.Context(), p.version, engine.Input{Secrets: p.secrets, Account: p.account}); string(result.Data) != three {
				t.Errorf("got %s, %v", result.Data, err)
			}
		})
	}
	testkit.Eventually(t, "three runs to wait", func() bool { return p.account.waiting.Load() == 3 })
	p.account.signingIn.Unlock()
	runs.Wait()
	p.wantPasswords(5)

	// A run that another overtakes does not put its older session back.
	var overtaken atomic.Bool
	p.Handle("/", func(w http.ResponseWriter, req *http.Request) {
		if !p.signedIn(w, req) {
			testkit.HTML(w, loginForm)
			return
		}
		if !overtaken.Swap(true) {
			p.issue(w)
			p.sessions.Clear()
			if _, err := p.engine.Replay(t.Context(), p.version, engine.Input{Secrets: p.secrets, Account: p.account}); err != nil {
				t.Error(err)
			}
		}
		testkit.HTML(w, signOut+"<p>Total: 3</p>")
	})
	p.reads(three, 6)
	p.reads(three, 6)

	// The site answers a stale cookie with redirects that never end.
	p.sessions.Clear()
	circling := func(next http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, req *http.Request) {
			if len(req.Cookies()) > 0 && !p.signedIn(w, req) {
				http.Redirect(w, req, "/", http.StatusFound)
				return
			}
			next(w, req)
		}
	}
	p.Handle("/", circling(func(w http.ResponseWriter, _ *http.Request) { testkit.HTML(w, signOut+"<p>Total: 3</p>") }))
	p.Handle("/login", circling(p.signInThen(p.admit)))
	p.reads(three, 7)

	// Other secrets, another way of signing in and a flow that opts out each get no session.
	p.secrets["user"] = engine.Secret{Value: user, Origins: []string{p.URL, "https://other.example"}}
	p.reads(three, 8)
	p.editVersion(`/login","steps"`, `/login?company=2","steps"`)
	p.reads(three, 9)
	p.editVersion(`"check":`, `"no_reuse":true,"check":`)
	p.reads(three, 10)

	// Nor does one whose login sets a value, which the steps would go without.
	p.editVersion(`"no_reuse":true,`, ``)
	p.editVersion(`"steps":[`, `"steps":[{"verb":"read","subject":"url","value":"/*","name":"page"},`)
	p.reads(three, 11)
	p.reads(three, 12)
}

func TestTheShortListIsNeverReturned(t *testing.T) {
	const menu = `<div hidden>` + signOut + `</div>`
	for name, page := range map[string]struct{ member, stranger string }{
		"the pages show the check":     {signOut, ""},
		"only the landing page does":   {"", ""},
		"strangers have it hidden too": {menu, menu},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPortal(t)
			p.serve("/", page.member+`<a href=/list>List</a>`, page.stranger+`<a href=/list>List</a>`)
			var expiries atomic.Int32
			p.Handle("/list", func(w http.ResponseWriter, req *http.Request) {
				if expiries.Add(-1) >= 0 {
					p.sessions.Clear()
				}
				if p.signedIn(w, req) {
					testkit.HTML(w, page.member+`<p>Total: 3</p>`)
				} else {
					testkit.HTML(w, page.stranger+`<p>Total: 1</p>`)
				}
			})
			p.learn(login + "steps: [click \"List\"]\n" + readTotal)
			p.reads(three, 2)
			p.sessions.Clear()
			p.reads(three, 3)
			expiries.Store(1)
			p.reads(three, 4)
			if page.member == signOut {
				expiries.Store(2)
				p.fails(flow.CodeAuthFailed, "session has ended")(p.tryReplay(nil))
				p.wantPasswords(5)
			}
		})
	}
}

func TestACheckThatOutlivesTheSessionProvesNothing(t *testing.T) {
	const fetches = `<p id=n></p><button onclick="fetch('/total').then(r => r.text()).then(t => n.textContent = t)">Load</button>`
	start := func(t *testing.T, expiries *atomic.Int32) *portal {
		p := newPortal(t)
		p.Handle("/total", func(w http.ResponseWriter, req *http.Request) {
			if expiries.Add(-1) >= 0 {
				p.sessions.Clear()
			}
			_, _ = fmt.Fprint(w, map[bool]string{true: "Total: 3", false: "Total: 1"}[p.signedIn(w, req)])
		})
		return p
	}
	t.Parallel()
	t.Run("it was drawn before the data came", func(t *testing.T) {
		var expiries atomic.Int32
		p := start(t, &expiries)
		p.serve("/", signOut+fetches, fetches)
		p.learn(login + "steps: [click \"Load\"]\n" + readTotal)
		expiries.Store(1)
		p.reads(three, 3)
	})
	t.Run("it is drawn from local storage", func(t *testing.T) {
		p := start(t, new(atomic.Int32))
		p.serve("/home", signOut+`<script>localStorage.who = 'Ann'</script>`, "")
		p.Page("/", fetches+`<script>if (localStorage.who) document.write('`+signOut+`')</script>`)
		p.learn(login + "steps: [click \"Load\"]\n" + readTotal)
		p.sessions.Clear()
		p.reads(three, 3)
	})
}

func TestAnAddressThatChoosesTheCompanyGetsItsOwnSession(t *testing.T) {
	p := newPortal(t)
	var companies sync.Map
	p.Handle("/", func(w http.ResponseWriter, req *http.Request) {
		if cookie, _ := req.Cookie("sid"); p.signedIn(w, req) {
			company, _ := companies.LoadOrStore(cookie.Value, req.FormValue("company"))
			testkit.HTML(w, signOut+"<p>Total: "+company.(string))
			return
		}
		p.signInThen(func(w http.ResponseWriter, req *http.Request) {
			p.issue(w)
			http.Redirect(w, req, req.URL.String(), http.StatusSeeOther)
		})(w, req)
	})
	p.learn("url: " + p.URL + "/?company={{company}}\nparams: {company: {default: \"3\"}}\n" + strings.Replace(login, "  url: /login\n", "", 1) + readTotal)
	p.reads(three, 2)
	result, _ := p.tryReplay(flow.Params{"company": "4"})
	p.wantData(result, `{"n":"4"}`)
}

func TestNoRenewalFollowsAWrite(t *testing.T) {
	p := newPortal(t)
	p.serve("/", signOut+`<form method=post action=/save><label>Amount <input name=amount></label><button>Save</button></form>`, "")
	p.Handle("/save", func(w http.ResponseWriter, _ *http.Request) {
		p.sessions.Clear()
		testkit.HTML(w, `Invoice saved<p>Total: 1</p>`)
	})
	p.learn(login + saveFlow + "\n" + readTotal)
	p.fails(flow.CodeAuthFailed, "session has ended", "do not enter it again")(p.tryReplay(ten))
	p.wantReceived("/save", 1)
	p.wantPasswords(2)

	// The next run renews the session before its write.
	p.serve("/save", signOut+`<p>Invoice saved<p>Total: 3</p>`, "")
	result, _ := p.tryReplay(ten)
	p.wantData(result, three)
	p.wantReceived("/save", 2)
	p.wantPasswords(3)
}

func TestAWriteThatDependsOnTheSignInsAnswerSignsInEachTime(t *testing.T) {
	p := newPortal(t)
	p.Handle("/auth", p.signInThen(func(w http.ResponseWriter, _ *http.Request) {
		p.issue(w)
		_, _ = fmt.Fprintf(w, `{"desk": "D-%d"}`, 7000+len(p.Received("/auth")))
	}))
	p.Page("/login", loginForm+`<script>document.forms[0].onsubmit = async e => { e.preventDefault();
		localStorage.desk = (await (await fetch('/auth', {method: 'POST', body: new URLSearchParams(new FormData(e.target))})).json()).desk; location = '/home' }</script>`)
	p.serve("/", signOut+`<label>Amount <input id=amount></label><button onclick="fetch('/save', {method: 'POST',
		body: JSON.stringify({amount: amount.value, desk: localStorage.desk})}).then(() => document.body.append('Invoice saved'))">Save</button>`, "")
	p.Page("/save", "")
	p.learn(login + saveFlow)
	if _, err := p.tryReplay(ten); err != nil || !strings.Contains(p.wantReceived("/save", 1)[0].Body, "D-7003") {
		t.Errorf("got %v, and the site has %v", err, p.Received("/save"))
	}
}

func TestARefusedPasswordIsNotTriedAgain(t *testing.T) {
	p := newPortal(t)
	p.serve("/", signOut+`<p>Total: 3</p>`, "")
	p.learn(login + readTotal)
	p.sessions.Clear()
	answer := func(status int, body string) {
		p.Handle("/login", p.signInThen(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			w.WriteHeader(status)
			testkit.HTML(w, body)
		}))
	}
	answer(http.StatusServiceUnavailable, loginForm)
	p.fails(flow.CodeSiteUnavailable)(p.tryReplay(nil))
	answer(http.StatusForbidden, `<iframe title="widget containing a CAPTCHA"></iframe>`+loginForm)
	p.fails(flow.CodeChallenge)(p.tryReplay(nil))
	p.wantPasswords(4)

	// What else goes wrong on the page that refuses the password does not hide that.
	p.Handle("/widget", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	answer(http.StatusOK, loginForm+`<script>fetch('/widget'); fetch('/failed', {method: 'POST'})</script>`)
	p.fails(flow.CodeAuthFailed, "rote site-account clear test")(p.tryReplay(nil))
	p.account = &memoryAccount{}

	// The site's password has changed. Not even learning tries the old one again.
	answer(http.StatusOK, "Wrong password"+loginForm)
	p.fails(flow.CodeAuthFailed, "rote site-account clear test")(p.tryReplay(nil))
	requests := len(p.Received("/")) + len(p.Received("/login"))
	p.fails(flow.CodeAuthFailed, "nothing was tried")(p.tryReplay(nil))
	version := p.version
	p.fails(flow.CodeAuthFailed, "nothing was tried")(p.tryLearnFile("name: other\nurl: " + p.URL + "\n" + login + readTotal))
	if p.wantPasswords(6); len(p.Received("/"))+len(p.Received("/login")) != requests || p.account.saved.Refusal == "" {
		t.Errorf("a page was opened for a refused account, or it shows no refusal: %q", p.account.saved.Refusal)
	}

	p.version = version
	p.Handle("/login", p.signInThen(p.admit))
	p.setSecret("password", "still-wrong")
	p.fails(flow.CodeAuthFailed, "rote site-account clear")(p.tryReplay(nil))
	p.setSecret("password", password)
	p.reads(three, 8)
}

func TestAnImportedState(t *testing.T) {
	const home, elsewhere = "https://example.com", "https://mail.example.com"
	p := onHosts(t, testkit.NewTLSSite, "example.com", "mail.example.com")
	var leaked atomic.Bool
	p.Handle("/pixel", func(_ http.ResponseWriter, req *http.Request) { leaked.Store(leaked.Load() || len(req.Cookies()) > 0) })
	p.rotates.Store(true)
	p.serve("/", signOut+`<p id=n></p><img src="`+elsewhere+`/pixel"><script>n.textContent = 'Total: ' + localStorage.n</script>`, "Please sign in")
	importState := func(id string) {
		p.sessions.Store(id, true)
		p.secrets["state"] = engine.Secret{Origins: []string{home, elsewhere}, Value: fmt.Sprintf(`{"cookies": [
			{"name": "sid", "value": %q, "domain": "example.com", "path": "/", "expires": -1, "httpOnly": true, "secure": false, "sameSite": "Lax"},
			{"name": "mail", "value": "private", "domain": "mail.example.com", "path": "/", "expires": -1, "httpOnly": true, "secure": true, "sameSite": "None"}],
			"origins": [{"origin": %q, "localStorage": [{"name": "n", "value": "3"}]}]}`, id, home)}
	}
	importState("the-first-import")
	p.learn("url: " + home + "\nlogin: {state: {{secret.state}}, check: Sign out}\n" + readTotal)
	p.reads(three, 0)
	p.sessions.Clear()
	p.fails(flow.CodeAuthFailed, "rote secret set state")(p.tryReplay(nil))
	importState("the-second-import")
	p.reads(three, 0)
	p.reads(three, 0)
	if len(p.Received("/pixel")) == 0 || leaked.Load() {
		t.Error("the flow was given a cookie of another origin's, or never asked that origin")
	}
	p.setSecret("state", "sid=abc")
	p.fails(flow.CodeSecretUnavailable, "not a Playwright storage state")(p.tryReplay(nil))
}
