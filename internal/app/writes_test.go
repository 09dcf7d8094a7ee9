package app_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func save(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func bodies(site *testkit.Site) string {
	var all []string
	for _, r := range site.Unsafe() {
		all = append(all, r.Body)
	}
	return strings.Join(all, " ")
}

func TestABatchSurvivesAKillThroughItsCheck(t *testing.T) {
	t.Parallel()
	site := testkit.NewTLSSite(t)
	ca := "ROTE_CA_FILE=" + save(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw})))
	s := launch(t, t.TempDir(), ca, patient)
	rote := commandLine(t, map[string]string{"ROTE_DATA_DIR": s.dir})
	site.Page("/", payForm)
	site.Handle("/pay", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("amount") == "20" {
			hang(w, r)
		}
		testkit.HTML(w, "Paid")
	})
	site.Handle("/list", func(w http.ResponseWriter, _ *http.Request) { testkit.HTML(w, "Payments: "+bodies(site)) })
	digest := s.learn("name: pay\nurl: " + site.URL + "\nparams: {amount: {type: integer, example: 500}}\n" +
		`steps: ['type {{amount}} into "Amount"', click "Pay", confirm "Paid"]` + "\nalready_done: {url: /list, done_if: 'amount={{amount}}', not_done_if: Payments}")
	rote(0, "approve pay "+digest, "")
	// Someone pays 40 without Rote, which only the flow's check can find.
	byHand, err := site.Client().PostForm(site.URL+"/pay", url.Values{"amount": {"40"}})
	testkit.Must(0, err)
	_ = byHand.Body.Close()
	rote(0, "already-done pay -p amount=41", "", "not done")

	file := save(t, "rows.csv", "Amount\r\n10\r\n20\r\n30\r\n40\r\n10\r\n")
	rote(2, "batch pay - --commit --max-rows 9", "amount\n1\nx\n", "line 3")
	rote(0, "batch pay "+file, "", "5 rows", "line 6 repeats line 2", "--commit --max-rows 5 --duplicates")
	rote(2, "batch pay "+file+" --commit --duplicates skip", "", "row limit")
	commit := "batch pay " + file + " --commit --max-rows 4 --duplicates skip"
	rote(0, commit+" --no-wait", "")
	testkit.Eventually(t, "the second row's write", func() bool { return len(site.Unsafe()) == 3 })
	s.Stop(syscall.SIGKILL)
	testkit.Eventually(t, "Postgres to stop with its server", func() bool { return !s.postgresRunning() })

	launch(t, s.dir, ca)
	results := filepath.Join(t.TempDir(), "out.csv")
	rote(0, commit+" --results "+results, "", "no second one", "finished: 3 succeeded, 2 skipped")
	if got := bodies(site); got != "amount=40 amount=10 amount=20 amount=30" {
		t.Errorf("the site got %s", got)
	}
	rote(0, "writes stop", "")
	rote(1, "batch pay - --commit --max-rows 1", "amount\n50\n", "waiting: 1 pending", "goes on by itself")
	if got := string(testkit.Must(os.ReadFile(results))); !strings.Contains(got, "20,3,succeeded,,Its write was found to have landed") || !strings.Contains(got, "40,5,skipped,,It was already done") {
		t.Errorf("the result file is %s", got)
	}
}

func TestAFrozenWorkerIsTakenOverAndReleasesNothingWhenItWakes(t *testing.T) {
	t.Parallel()
	shared := onDatabase(testkit.EmptyDatabase(t))
	web := launch(t, t.TempDir(), append(shared, "ROTE_ROLES=web")...)
	worker := launch(t, t.TempDir(), append(shared, "ROTE_ROLES=web,worker", patient)...)
	site := payments(web)
	// One run is frozen just after its release, and one just before.
	site.Handle("/pay", hang)
	sent := web.pay(1)
	testkit.Eventually(t, "the write", func() bool { return len(site.Unsafe()) == 1 })
	opened, thaw := len(site.Received("/")), make(chan struct{})
	site.Handle("/", func(w http.ResponseWriter, _ *http.Request) { <-thaw; testkit.HTML(w, payForm) })
	unsent := web.pay(2)
	testkit.Eventually(t, "the second run's page", func() bool { return len(site.Received("/")) > opened })
	testkit.Freeze(t, worker.Pid())
	close(thaw)
	sent = testkit.Must(web.api.Wait(t.Context(), sent.ID))
	testkit.Eventually(t, "the second run to be taken back", func() bool {
		return testkit.Must(web.api.Run(t.Context(), unsent.ID, 0)).Status == flow.StatusQueued
	})
	worker.Signal(syscall.SIGCONT)
	unsent = testkit.Must(web.api.Wait(t.Context(), unsent.ID))
	worker.Stop(syscall.SIGTERM)
	if flow.CodeOf(sent.Error) != flow.CodeWriteUnknown || flow.CodeOf(unsent.Error) != flow.CodeWriteUnknown || bodies(site) != "amount=1" {
		t.Errorf("the runs ended with %v and %v, and the site got %s", sent.Error, unsent.Error, bodies(site))
	}
}

func TestGoverningWritesFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := launch(t, t.TempDir())
	rote := commandLine(t, map[string]string{"ROTE_DATA_DIR": s.dir})
	site := testkit.NewSite(t)
	site.Page("/", `<form method=post action=/file enctype=multipart/form-data><label>Scan <input type=file name=scan></label>
		<input type=hidden name=ref><button onclick="form.ref.value = 'W' + Math.random()">Send</button></form>`)
	site.Page("/file", "Filed")
	author := commandLine(t, map[string]string{"ROTE_URL": s.URL, "ROTE_TOKEN": strings.TrimSpace(rote(0, "token create ci --role author", ""))})
	author(2, "token create more", "", "only an admin")
	author(0, "learn -", "name: file\nurl: "+site.URL+"\nparams: {doc: {type: file, example: a.pdf}}\n"+`steps: ['upload {{doc}} to "Scan"', click "Send", confirm "Filed"]`,
		"1 planned, 1 reached, 1 held", "File a.pdf", "(unverified)")
	rote(2, "pin file reff W*", "", `did you mean "ref"`)
	rote(0, "pin file ref W*", "")

	id := strings.TrimSpace(author(0, "watch file --no-wait -p doc=@"+save(t, "march.txt", "the real thing"), ""))
	question := testkit.Must(s.api.Run(t.Context(), id, 10*time.Minute)).WaitingFor
	rote(1, "status", "", "waits for a decision")
	rote(1, "logs "+id, "", "rote decide "+id+" "+question.ID, "march.txt")
	author(2, fmt.Sprint("decide ", id, " ", question.ID, " release"), "", "only an approver")
	author(0, "writes stop month end", "")
	rote(0, fmt.Sprint("decide ", id, " ", question.ID, " release"), "")
	rote(1, "logs "+id, "", "writes_stopped", "month end")
	s.want(s.do("GET /metrics", ""), 200, "rote_writes_stopped 1")
	if len(site.Unsafe()) > 0 {
		t.Fatal("a write left while all were stopped")
	}

	rote(0, "writes resume", "")
	var retry flow.Run
	if err := json.Unmarshal([]byte(s.do("POST /api/v1/runs/"+id+"/retry?wait=600", "").body), &retry); err != nil {
		t.Fatal(err)
	}
	s.want(s.do("POST /api/v1/runs/"+retry.ID+"/decisions?wait=600", `{"question": "`+retry.WaitingFor.ID+`", "decision": "release"}`), 200, `"succeeded"`, `"proposed_version":"`)
	if got := bodies(site); strings.Count(got, "the real thing") != 1 || !strings.Contains(got, "march.txt") {
		t.Errorf("the site got %s", got)
	}
}

func TestAPersonWatchesTwoWritesAndRunsABatch(t *testing.T) {
	t.Parallel()
	s := launch(t, t.TempDir())
	site := testkit.NewSite(t)
	site.Page("/", payForm)
	site.Page("/pay", `Paid<form method=post action=/mail><button>Send receipt</button></form>`)
	site.Page("/mail", "Sent")
	s.learn("name: pay\nurl: " + site.URL + "\nparams: {amount: {type: number, example: 500}}\n" +
		`steps: ['type {{amount}} into "Amount"', click "Pay", confirm "Paid", click "Send receipt", confirm "Sent"]`)
	p := newPerson(t)
	p.setsUp(s, "admin")

	p.press("Review")
	p.inspect("review-needs-watching")
	p.fill("amount", "7")
	p.press("Start a watched run")
	p.sees(".question", "/pay", "7", "parameter amount")
	if len(site.Unsafe()) > 0 {
		t.Fatal("a write left before its release")
	}
	p.press("Release as a write")
	p.sees(".question", "/mail", "has not been seen before")
	p.press("Release as a write")
	p.sees(".notice", "new version")
	p.press("Review")
	p.sees(".write", "Step 4", "/mail")
	p.press("Approve")

	p.press("Batches")
	give := func(content string) {
		p.ok(p.GetByLabel("CSV, XLSX or JSON").SetInputFiles(playwright.InputFile{Name: "april.csv", MimeType: "text/csv", Buffer: []byte(content)}))
		p.press("Show the plan")
	}
	give("amount\n<b>ten</b>\n")
	p.sees("[role=alert]", "line 2", "<b>ten</b>")
	give("amount;note\n1,50;a\n2,25;b\n")
	p.sees(".facts", "4 writes", "3.75")
	p.fill("The most rows that you expect", "2")
	p.press("Run the rows")
	p.sees("#batch h2", "Finished")
	s.want(s.do("GET "+strings.TrimPrefix(p.URL(), s.URL)+"/results", ""), 200, "2.25,3,succeeded")
	if got := bodies(site); got != "amount=7  amount=1.50  amount=2.25 " {
		t.Errorf("the site got %q", got)
	}

	p.press("Flows")
	p.press("Stop all writes")
	p.sees("[role=alert]", "All writes are stopped")
	s.want(s.do("POST /api/v1/flows/pay/runs", `{"params": {"amount": 2}}`), 409, `"writes_stopped"`)
}
