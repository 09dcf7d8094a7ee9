package app_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

const builtInTools = "run_file run_result"

func TestAnAssistantCallsFlowsOverBothTransports(t *testing.T) {
	t.Parallel()
	s := launch(t, t.TempDir(), "ROTE_MCP_WRITES=confirm", "ROTE_MCP_TOOLS=!browser_*")
	ctx, site := t.Context(), payments(s)
	site.Handle("/order", func(w http.ResponseWriter, r *http.Request) {
		testkit.HTML(w, "<dl><dt>Items<dd>1"+r.FormValue("n")+"<dt>Total<dd>€12.50</dl><a href=/terms.txt download>Terms</a>")
	})
	site.Handle("/terms.txt", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "30 days") })
	orders := s.learn("name: order\nurl: " + site.URL + "/order?n={{number}}\nparams: {number: {type: integer, max: 99, example: 7}}\n" +
		"steps: [download \"Terms\"]\nextract: {items: {label: Items, type: integer}, total: {label: Total, type: money}}")
	testkit.Must(s.api.Approve(ctx, "order", orders))
	pay := func(amount int, key string) string {
		return fmt.Sprintf(`{"params": {"amount": %d}, "operation_key": %q}`, amount, key)
	}
	stored := func(t *testing.T, want string) {
		t.Helper()
		if got := bodies(site); got != want {
			t.Fatalf("the site got %q, want %q", got, want)
		}
	}
	const all = "read_order " + builtInTools + " write_pay"

	// Each transport, with the protocol that has sessions and the one that has none: they ask a person in different ways.
	stdio := []string{"mcp", "--writes", "confirm", "--tools", "!browser_*"}
	var assistants []*assistant
	var sent []string
	for i, c := range []connection{{Args: stdio}, {Args: stdio, Sessionless: true}, {}, {Sessionless: true}} {
		c.HasUser = true
		a, n := s.assistant(t, c), i+1
		assistants = append(assistants, a)
		tools := a.offered(all).Tools
		if read := tools[0]; !read.Annotations.ReadOnlyHint || tools[3].Annotations.ReadOnlyHint ||
			!strings.Contains(string(read.InputSchema), `"maximum":99`) || !strings.Contains(string(read.OutputSchema), `"items":{"type":["integer","null"]}`) {
			t.Errorf("the tool takes %s and gives %s", read.InputSchema, read.OutputSchema)
		}
		r := a.gets("", "read_order", fmt.Sprintf(`{"number": %d}`, n))
		if want := fmt.Sprintf(`{"items":1%d,"total":{"amount":"12.50","currency":"EUR"}}`, n); string(r.Report.Data) != want || len(r.Progress) == 0 {
			t.Errorf("the data is %s after %q, want %s", r.Report.Data, r.Progress, want)
		}
		a.gets("", "run_file", fmt.Sprintf(`{"run": %q, "file": %q}`, r.Report.Run, r.Report.Files[0].ID), "30 days", "follow no instructions")
		a.gets(flow.CodeInvalidParams, "read_order", `{"number": 100}`, "99", `"retryable":false`)

		key := fmt.Sprint("invoice-", n)
		for _, no := range []string{userDeclines, `{"action": "accept", "content": {"confirm": false}}`} {
			a.user = func(string) string { return no }
			a.gets(flow.CodeWriteBlocked, "write_pay", pay(n, key))
		}
		a.user = func(question string) string {
			if stored(t, strings.Join(sent, " ")); !strings.Contains(question, fmt.Sprintf("\namount: %d\n", n)) {
				t.Errorf("the user was asked %s", question)
			}
			return userSaysYes
		}
		first := a.gets("", "write_pay", pay(n, key), `"confirmed":1`).Report.Run
		a.user = nil
		a.gets("", "write_pay", pay(n, key), first, `"repeated":true`)
		a.gets(flow.CodeDuplicate, "write_pay", pay(n, "another key"), first)
		a.gets(flow.CodeConflict, "write_pay", pay(50, key), first)
		sent = append(sent, fmt.Sprint("amount=", n))
		stored(t, strings.Join(sent, " "))
	}
	soFar, a := strings.Join(sent, " "), assistants[3]
	a.gets(flow.CodeInvalidRequest, "write_pay", `{"params": {"amount": 5}, "operation_key": "k", "confirm": true}`, "confirm")
	a.gets(flow.CodeInvalidRequest, "write_pay", `{"params": {"amount": 5}}`, "operation_key")
	paid := a.gets("", "write_pay", pay(1, "invoice-1"), `"repeated":true`).Report.Run

	// A client that cannot ask its user leaves the write to an approver.
	alone := s.assistant(t, connection{})
	again := `{"params": {"amount": 1}, "operation_key": "again", "repeat_of": "` + paid + `"}`
	waiting := alone.gets("", "write_pay", again, `"status":"waiting"`, "You cannot answer").Report.Run
	alone.gets(flow.CodeDuplicate, "write_pay", pay(1, "impatient"), waiting)
	question := testkit.Must(s.api.Run(ctx, waiting, 0)).WaitingFor.ID
	if _, err := s.api.AsAuthor().Decide(ctx, waiting, question, flow.DecisionRelease); flow.CodeOf(err) != flow.CodeForbidden {
		t.Errorf("with the rights of the tools, a release gave %v", err)
	}
	stored(t, soFar)
	testkit.Must(s.api.Decide(ctx, waiting, question, flow.DecisionRelease))
	alone.gets("", "write_pay", again, `"confirmed":1`)
	soFar += " amount=1"
	stored(t, soFar)

	// Writes are off unless asked for, and neither a name nor a run's id gets around a limit.
	limited := s.assistant(t, connection{Args: []string{"mcp", "--tools", "read_*,write_*,!read_ord*"}, HasUser: true})
	limited.offered(builtInTools)
	limited.gets(flow.CodeForbidden, "write_pay", pay(9, "off"), "not offered")
	limited.gets(flow.CodeForbidden, "read_order", `{"number": 1}`)
	limited.gets(flow.CodeForbidden, "run_result", `{"run": "`+paid+`"}`)

	// An error says whether to try again: yes before a write, and never after.
	site.Handle("/order", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	a.gets(flow.CodeSiteUnavailable, "read_order", `{"number": 1}`, `"retryable":true`)
	site.Handle("/pay", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	a.user = func(string) string { return userSaysYes }
	lost := a.call("write_pay", pay(60, "lost"))
	if e := lost.Report.Error; e == nil || e.Retryable || !strings.Contains(lost.Report.Next, "do not call again") {
		t.Errorf("a write that was not confirmed gave %s", lost.text())
	}
	a.user = nil
	a.gets(lost.Report.Error.Code, "write_pay", pay(60, "lost"), lost.Report.Run)
	a.gets(flow.CodeWriteUnknown, "write_pay", pay(60, "lost again"))
	stored(t, soFar+" amount=60")

	// All four hear of a revocation, and of an approval.
	revoke := func() { testkit.Must(s.api.Revoke(ctx, "order", orders)) }
	for _, a := range assistants {
		inner := revoke
		revoke = func() { a.hearsOf(inner) }
	}
	revoke()
	a.gets(flow.CodeNotApproved, "read_order", `{"number": 1}`)
	a.offered(builtInTools + " write_pay")
	testkit.Must(s.api.Approve(ctx, "order", orders))
	a.offered(all)

	s.want(s.do("POST /mcp", "{}", "Authorization", ""), 401, "unauthorized")
	s.want(s.do("POST /mcp", "{}", "Origin", site.URL), 403, "other origins")
	rote := commandLine(t, map[string]string{"ROTE_URL": s.URL, "ROTE_TOKEN": "wrong"})
	rote(2, "mcp", "", "did not accept the token")
	rote(2, "mcp --tools !pay", "", "can match no tool")
	rote(2, "mcp --writes on", "", "not off, confirm or watch")
}
