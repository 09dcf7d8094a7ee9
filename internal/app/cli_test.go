package app_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/cli"
	"github.com/rote/rote/internal/testkit"
)

// commandLine returns a function that runs rote, checks its exit code and what it says, and returns its result.
func commandLine(t *testing.T, env map[string]string) func(exit int, line, stdin string, says ...string) string {
	return func(exit int, line, stdin string, says ...string) string {
		t.Helper()
		var out, progress strings.Builder
		// What follows " -- " is one argument.
		flags, last, hasLast := strings.Cut(line, " -- ")
		args := strings.Fields(flags)
		if hasLast {
			args = append(args, "--", last)
		}
		code := cli.Main(t.Context(), args, cli.Env{
			In: strings.NewReader(stdin), Out: &out, Err: &progress, Getenv: func(name string) string { return env[name] },
		})
		for _, text := range append(says, "") {
			if code != exit || !strings.Contains(out.String()+progress.String(), text) {
				t.Fatalf("rote %s: exit %d, want %d with %q:\n%s%s", line, code, exit, text, &out, &progress)
			}
		}
		return out.String()
	}
}

func TestTheLoopFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := launch(t, t.TempDir())
	env := map[string]string{"ROTE_DATA_DIR": s.dir}
	rote := commandLine(t, env)
	site := testkit.NewSite(t)
	const form = `<form method=post action=/pay><label>PIN <input type=password name=pin></label><label>Amount <input name=amount></label><button>Pay</button></form>`
	site.Page("/", form)
	site.Page("/pay", "Paid")
	source := "name: pay\nurl: " + site.URL + "\nparams: {amount: {type: number, example: 5}}\n" +
		`steps: ['type {{secret.pin}} into "PIN"', 'type {{amount}} into "Amount"', click "Pay", confirm "Paid", fail on "Refused"]`

	rote(2, "frobnicate", "")
	rote(2, "run", "", "usage: rote run FLOW")
	rote(2, "apply -", source+"\nurll: x", `line 5: unknown key "urll"`)
	rote(0, "apply -", source, "rote learn pay")
	rote(2, "learn pay", "", "rote secret set pin")
	rote(0, "secret set pin --origin "+site.URL, "8642-9753\r\n")
	var learned flow.Run
	if err := json.Unmarshal([]byte(rote(0, "learn pay --json", "")), &learned); err != nil {
		t.Fatal(err)
	}
	rote(0, "inspect pay", "", "held: POST", "{{secret.pin}}")
	rote(0, "dry-run pay -p amount=7", "", "held: POST")
	rote(2, "run pay -p amount=7 --json", "", `"not_approved"`)
	rote(2, "approve pay", "y\n", "name the version")
	rote(0, "approve pay "+(*learned.Version)[:8], "")
	rote(2, "run pay -p amount=seven", "", "not a number")
	for range 2 {
		rote(0, "run pay -p amount=7.50 --idempotency-key k", "", "confirmed")
	}
	if got := site.Unsafe(); len(got) != 1 || got[0].Body != "pin=8642-9753&amount=7.50" {
		t.Errorf("the site got %v", got)
	}
	rote(0, "status", "", "healthy")

	site.Page("/", form+`<script>onsubmit = async e => { e.preventDefault();
		await fetch('/pay', {method: 'POST', body: new URLSearchParams(new FormData(e.target))}); await fetch('/lines', {method: 'POST'}); document.body.append('Paid') }</script>`)
	if out := rote(0, "run pay -p amount=2", ""); !strings.Contains(out, "Warning: POST "+site.URL+"/lines") {
		t.Errorf("a request that followed the write gave no warning: %s", out)
	}
	site.Page("/", form)

	site.Page("/pay", "Refused \x1b[2J")
	if out := rote(1, "run pay -p amount=1", "", "write_rejected"); strings.Contains(out, "\x1b") {
		t.Error("the site's text reached the terminal as a command")
	}
	rote(1, "status pay", "", "failing")
	rote(0, "learn -", strings.Replace(source, "Refused", "Declined", 1))
	rote(0, "diff pay", "", `-   fail on "Refused"`, `+   fail on "Declined"`)
	rote(0, "revoke pay", "")
	rote(0, "archive pay", "")
	rote(2, "dry-run pay", "", "archived")

	rote(0, "doctor", "", "driver", "browser", "postgres", s.URL)
	env["ROTE_BROWSER"] = "/no/such/browser"
	rote(1, "doctor", "", "Correct ROTE_BROWSER")
	env["ROTE_URL"] = site.URL
	rote(2, "status", "", "404")
}
