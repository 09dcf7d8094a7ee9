package app_test

import (
	"encoding/hex"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func TestSigningInThroughEachDoor(t *testing.T) {
	t.Parallel()
	const user, password, code, cookie = "clerk-marguerite", "correct-horse-42", "k7-904117", "cookie-of-the-clerk-"
	site, database, file := testkit.NewSite(t), testkit.Database(t), filepath.Join(t.TempDir(), "password")
	write := func(text string) {
		if err := os.WriteFile(file, []byte(text+"\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var session atomic.Value
	session.Store(cookie + "1")
	const form = `<form method=post action=/login><label>User <input name=u></label><label>Password <input type=password name=p></label><button>Next</button></form>`
	site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		if c, err := r.Cookie("sid"); err == nil && c.Value == session.Load() {
			testkit.HTML(w, `Sign out <p>Total: 3</p><a href="/out/`+c.Value+`">`+c.Value+`</a>`)
		} else {
			testkit.HTML(w, form)
		}
	})
	site.Handle("/login", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("u") == user && r.PostFormValue("p") == password {
			testkit.HTML(w, `<p>We have sent you a text message.</p><form method=post action=/code><label>Code <input name=c></label><button>Verify</button></form>`)
		} else {
			testkit.HTML(w, "Wrong password"+form)
		}
	})
	site.Handle("/code", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("c") == code {
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: session.Load().(string), HttpOnly: true})
		}
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	write(password)
	s := launch(t, t.TempDir(), append(onDatabase(database), "ROTE_SECRET_MAP={password: {file: "+file+", origins: ['"+site.URL+"']}}")...)
	rote := commandLine(t, map[string]string{"ROTE_DATA_DIR": s.dir})
	rote(0, "secret set user --origin "+site.URL, user)
	rote(2, "secret set password --origin https://elsewhere.example", "x", "only its operator")
	for _, name := range []string{"total", "other"} {
		rote(0, "apply -", "name: "+name+"\nurl: "+site.URL+`
login:
  steps: ['type {{secret.user}} into "User"', 'type {{secret.password}} into "Password"', click "Next", 'type {{ask.sms}} into "Code"', click "Verify"]
  check: Sign out
extract: {n: {label: Total}}`)
	}
	asks := func(line string) flow.Run {
		t.Helper()
		run := testkit.Must(s.api.Run(t.Context(), strings.TrimSpace(rote(0, line+" --no-wait", "")), 10*time.Minute))
		if run.WaitingFor == nil || run.WaitingFor.Kind != flow.QuestionCode {
			t.Fatalf("it does not ask for a code: %+v", run)
		}
		return run
	}
	succeeds := func(id string) flow.Run {
		t.Helper()
		run := testkit.Must(s.api.Run(t.Context(), id, 10*time.Minute))
		if string(run.Data) != `{"n":"3"}` {
			t.Fatalf("got %+v", run)
		}
		return run
	}
	passwords := func(want int) {
		t.Helper()
		if got := len(site.Received("/login")); got != want {
			t.Fatalf("the site was sent %d passwords, want %d", got, want)
		}
	}

	learning := asks("learn total")
	rote(1, "logs "+learning.ID, "", "rote code "+learning.ID)
	rote(0, "code "+learning.ID, code+"\n")
	rote(0, "approve total "+*succeeds(learning.ID).Version, "")
	learning = asks("learn other")
	s.want(s.do("POST /api/v1/runs/"+learning.ID+"/code?wait=600", `{"question": "`+learning.WaitingFor.ID+`", "code": "`+code+`"}`), 200, `"succeeded"`)
	rote(0, "approve other "+*succeeds(learning.ID).Version, "")

	// The session ends. One flow asks for a code, and the other waits for it and uses its session.
	session.Store(cookie + "2")
	first := asks("run total")
	second := strings.TrimSpace(rote(0, "run other --no-wait", ""))
	testkit.Eventually(t, "the other flow to wait", func() bool { return strings.Contains(s.do("GET /runs/"+second, "").body, "Waiting for run "+first.ID) })
	s.want(s.do("GET /runs/"+first.ID, ""), 200, "Enter the code", first.WaitingFor.ID)
	s.want(s.do("POST /runs/"+first.ID+"/code", "question="+first.WaitingFor.ID+"&code="+code), 303)
	succeeds(first.ID)
	succeeds(second)
	passwords(3)
	rote(0, "site-account list", "", "total other", "signed in since")

	// The operator's file changes, to a wrong password.
	write("stale-horse-41")
	rote(1, "run total", "", "auth_failed")
	rote(1, "run other", "", "nothing was tried")
	passwords(4)
	s.want(s.do("GET /secrets", ""), 200, "mapped in the server", "Allow another try")
	rote(0, "site-account clear other", "")
	rote(1, "run other", "", "refused the sign-in")
	passwords(5)

	rows := s.String()
	for _, table := range []string{"runs", "events", "versions", "flows", "secrets", "site_accounts", "audit_log"} {
		rows += testkit.SQL(t.Context(), database, "SELECT string_agg(t::text, ' ') FROM "+table+" t")
	}
	for _, secret := range []string{user, password, "stale-horse", code, cookie} {
		if strings.Contains(rows, secret) || strings.Contains(rows, hex.EncodeToString([]byte(secret))) {
			t.Errorf("%q is in the database or the log", secret)
		}
	}
}
