package engine_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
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

// memoryAccount is an engine.Account.
type memoryAccount struct {
	signingIn, mu sync.Mutex
	// waiting counts the runs that have asked for the lock.
	waiting atomic.Int32
	saved   flow.SavedAccount
}

func (a *memoryAccount) Load(context.Context) (flow.SavedAccount, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.saved, nil
}

func (a *memoryAccount) Save(_ context.Context, saved flow.SavedAccount) (bool, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if saved.Revision != a.saved.Revision {
		return false, nil
	}
	saved.Revision++
	a.saved = saved
	return true, nil
}

func (a *memoryAccount) Lock(context.Context) (func(), error) {
	a.waiting.Add(1)
	a.signingIn.Lock()
	return a.signingIn.Unlock, nil
}

// portal is a site with sessions, and the runs of one account on it.
type portal struct {
	*rig
	account *memoryAccount
	askCode func(context.Context, flow.Question, []byte) (string, error)
	// rotates makes each cookie good for one page.
	rotates atomic.Bool
	// sessions has the cookies that are good, and issued all that there have been.
	sessions, issued sync.Map
}

// newPortal serves the sign-in form, which leads to /home.
func newPortal(t *testing.T) *portal {
	p := &portal{rig: newRig(t), account: &memoryAccount{}}
	p.setSecret("user", user)
	p.setSecret("password", password)
	p.Handle("/login", p.signInThen(p.admit))
	p.serve("/home", signOut+"Welcome", "")
	return p
}

const signOut = `<a href=/out>Sign out</a>`

func (p *portal) setSecret(name, value string) {
	p.secrets[name] = engine.Secret{Value: value, Origins: []string{p.URL}}
}

func (p *portal) signInThen(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		if req.PostFormValue("u") != user || req.PostFormValue("p") != password {
			testkit.HTML(w, loginForm)
			return
		}
		next(w, req)
	}
}

func (p *portal) admit(w http.ResponseWriter, req *http.Request) {
	p.issue(w)
	http.Redirect(w, req, "/home", http.StatusSeeOther)
}

func (p *portal) issue(w http.ResponseWriter) {
	id := rand.Text()
	p.sessions.Store(id, true)
	p.issued.Store(id, true)
	http.SetCookie(w, &http.Cookie{Name: "sid", Value: id, Path: "/", HttpOnly: true})
}

func (p *portal) signedIn(w http.ResponseWriter, req *http.Request) bool {
	cookie, err := req.Cookie("sid")
	if err != nil {
		return false
	}
	_, good := p.sessions.Load(cookie.Value)
	if good && p.rotates.Load() {
		p.sessions.Delete(cookie.Value)
		p.issue(w)
	}
	return good
}

// serve gives a path one body for members and another for strangers, who with none are sent to sign in.
func (p *portal) serve(path, member, stranger string) {
	p.Handle(path, func(w http.ResponseWriter, req *http.Request) {
		switch {
		case p.signedIn(w, req):
			testkit.HTML(w, member)
		case stranger != "":
			testkit.HTML(w, stranger)
		default:
			http.Redirect(w, req, "/login", http.StatusSeeOther)
		}
	})
}

func (p *portal) in(params flow.Params) engine.Input {
	in := p.input(params)
	in.Account, in.AskCode = p.account, p.askCode
	return in
}

func (p *portal) tryLearnFile(file string) (engine.Result, error) {
	result, err := p.engine.Learn(p.t.Context(), testkit.Must(flow.Parse([]byte(file))), p.in(nil))
	p.version = result.Version
	return result, err
}

func (p *portal) learn(body string) engine.Result {
	p.t.Helper()
	if !strings.HasPrefix(body, "url:") {
		body = "url: " + p.URL + "/\n" + body
	}
	result, err := p.tryLearnFile("name: test\n" + withPolicy(body))
	if err != nil {
		p.t.Fatalf("learn: %s: %v", flow.CodeOf(err), err)
	}
	return result
}

func (p *portal) tryReplay(params flow.Params) (engine.Result, error) {
	return p.engine.Replay(p.t.Context(), p.version, p.in(params))
}

// reads replays, and checks the data and how often the site has by then been sent a password.
func (p *portal) reads(data string, passwords int) {
	p.t.Helper()
	p.events = nil
	result, err := p.tryReplay(nil)
	if err != nil || string(result.Data) != data {
		p.t.Fatalf("got %s and %s: %v, want %s", result.Data, flow.CodeOf(err), err, data)
	}
	for _, e := range p.events {
		if e.Outcome == "failed" {
			p.t.Errorf("a run that succeeded shows a failure: %+v", e)
		}
	}
	p.wantPasswords(passwords)
}

func (p *portal) wantPasswords(want int) {
	p.t.Helper()
	got := 0
	for _, req := range p.Unsafe() {
		if req.Form().Has("p") {
			got++
		}
	}
	if got != want {
		p.t.Fatalf("the site was sent %d passwords, want %d", got, want)
	}
}

// editVersion changes the version's text, which spares a test the learning of a like flow.
func (p *portal) editVersion(old, changed string) {
	p.t.Helper()
	if !strings.Contains(string(p.version.Bytes()), old) {
		p.t.Fatalf("the version lacks %s: %s", old, p.version.Bytes())
	}
	p.version = testkit.Must(flow.OpenVersion([]byte(strings.Replace(string(p.version.Bytes()), old, changed, 1))))
}

// wantUnrecorded checks that no cookie and none of the texts is in what the runs recorded, or in more.
func (p *portal) wantUnrecorded(more []any, texts ...string) {
	p.t.Helper()
	records := string(testkit.Must(json.Marshal([]any{p.events, p.journal, p.version.Plan(), more}))) + string(p.version.Bytes()) + fmt.Sprint(more...)
	for id := range p.issued.Range {
		texts = append(texts, id.(string))
	}
	for _, text := range texts {
		if at := strings.Index(records, text); at >= 0 {
			p.t.Errorf("%q is recorded: …%s…", text, records[max(0, at-80):at+len(text)])
		}
	}
}
