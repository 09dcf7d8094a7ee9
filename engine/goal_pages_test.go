package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func TestAModelIsShownThePageAsAPersonSeesIt(t *testing.T) {
	r := newRig(t)
	part := func(n int, cell string) string {
		return fmt.Sprintf(`<div role=row aria-rowindex=%d><div role=gridcell>%s</div></div>`, n, cell)
	}
	r.Page("/", `<div id=app hidden><label>Day <input placeholder=DD.MM.YYYY></label><label>PIN <input type=password value=4711></label>
		<div><div>No label</div><div role=combobox>Milestone</div></div><div style="cursor:pointer"><div role=tab>Files</div></div>
		<div role=grid><div>`+part(1, "deep")+part(2, "wide")+`</div><div>`+part(1, "0.7")+part(2, "0.9")+`</div></div>
		<dl><dt>Total<dd>41</dl></div><script>setTimeout(() => app.hidden = false, 1600)</script>`)
	m := script(t, `abstain`)
	r.fails(flow.CodeGoalNotReached)(r.learnAsking(engine.Models{Fast: m}, "goal: Get the total\nextract: {total: {ask: the grand total}}"))
	m.wantTold(`textbox "Day" hint "DD.MM.YYYY"]`, `password "PIN" = "•••"]`, `combobox "Milestone"]`, "deep | 0.7\nwide | 0.9\n", `tab "Files"`, "- the grand total\n")
	if m.told(`clickable "Files"`) || m.told("4711") {
		t.Errorf("the prompt is\n%s", m.prompts[0].Text)
	}
}

func TestAModelsPicksAreNamedSoThatTheyLast(t *testing.T) {
	r := shop(t)
	r.Page("/", `<a href=/help>Issues</a> <a href=/own/issues>Issues <span>2</span></a>`)
	r.Page("/own/issues", `<a href=/v/1>Version 1</a> <a href=/v/2>Version 2</a>`)
	r.Page("/v/2", `<a href=/p/3>Sheet 3</a> <a href=/p/4>Sheet 4</a>`)
	r.Page("/p/3", `<div><button>Projects</button> None</div><div><div role=combobox onclick="shown.hidden = false">Owners</div></div><dl id=shown hidden><dt>Total<dd>41</dl>`)
	r.pursue(script(t, `click "Issues 2"`, `click "Version 2"`, `click "Sheet 3" = Sheet {{n}}`, `click "Owners"`, `finish`),
		"params: {version: {example: 2}, n: {example: 3}}\ngoal: Get the owners' total of version {{version}}, part {{n}}\n"+totalOnPage,
		`click css=a[href$="/own/issues"]`, `click "version {{version}}"`, `click "Sheet {{n}}"`, `click "Owners"`)
}

func TestAPickIsNotTiedToTheNumberInItsRecordsHeading(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<a href=/i/1>First</a> <a href=/i/2>Second</a>`)
	for n, title := range []string{"First", "Second"} {
		r.Page(fmt.Sprint("/i/", n+1), fmt.Sprintf(`<h1>%s #%d</h1><button onclick="shown.hidden = false">Details</button><dl id=shown hidden><dt>Total<dd>4%[2]d</dl>`, title, n+1))
	}
	if _, err := r.learnAsking(engine.Models{Fast: script(t, `click "First"`, `click "Details"`, `finish`)}, "params: {title: {example: First}}\ngoal: Get the total of {{title}}\n"+totalOnPage); err != nil {
		t.Fatal(err)
	}
	r.wantData(r.replay(flow.Params{"title": "Second"}), `{"total":42}`)
}

func TestABoxThatIsNamedAfterItsRecordTiesTheWriteToIt(t *testing.T) {
	r := newRig(t)
	row := `<li><input type=checkbox data-id=%d aria-label='Mark "%s"'> <a href=/i/%[1]d>%[2]s</a>`
	r.Page("/", `<ul>`+fmt.Sprintf(row, 701, "First")+fmt.Sprintf(row, 702, "Second")+`</ul><p id=done></p>
		<button onclick="fetch('/close', {method: 'POST', body: new URLSearchParams({id: document.querySelector(':checked').dataset.id})}).then(() => done.append('Saved'))">Close</button>`)
	r.Page("/close", "")
	r.pursue(script(t, `check "Mark \"First\""`, `click "Close"`, ruled("goal", "appears", "Saved")), "params: {title: {example: First}}\ngoal: Close {{title}} for good",
		`check "Mark \"{{title}}\"" in the row {{title}}`, `click "Close"`, `confirm "Saved"`)
	r.replay(flow.Params{"title": "Second"})
	if got := r.wantReceived("/close", 1)[0].Body; got != "id=702" {
		t.Errorf("the site received %s", got)
	}
}

func TestAQuestionsListFollowsPagesThatCameLaterButNoOtherNext(t *testing.T) {
	r := newRig(t)
	serve := func(pager string) {
		r.Handle("/", func(w http.ResponseWriter, req *http.Request) {
			rows := map[bool]string{true: `<tr><td>A<td>1<tr><td>B<td>2</table>` + pager, false: `<tr><td>C<td>3</table>`}[req.URL.RawQuery == ""]
			testkit.HTML(w, `<table><tr><th>Invoice<th>Total`+rows)
		})
	}
	serve("")
	const head = "extract:\n"
	lines := r.compiled(head+`  invoices: {ask: the invoices}`, answerOf("list", "id:string total:integer", "A|1", "B|2"))
	if _, err := r.learnAsking(engine.Models{}, head+lines); err != nil || !strings.Contains(lines, "next: true") {
		t.Fatal(lines, err)
	}
	serve(`<a href=/>1</a> <a href=/?page=2>2</a> <a href=/?page=2>Next</a>`)
	r.wantData(r.replay(nil), `{"invoices":[{"id":"A","total":1},{"id":"B","total":2},{"id":"C","total":3}]}`)
	serve(`<a href=/?day=2>Next</a>`)
	r.fails(flow.CodeIncomplete, "`next:`")(r.replayAsking(nil, askDay, nil))
}

func TestQuestionsForTwoTablesAndACountBesideAMenu(t *testing.T) {
	r := newRig(t)
	serve := func(menu string, closed int) {
		r.Page("/", fmt.Sprintf(`<div><span>%s</span> <span>%d Closed</span></div>
			<table><tr><th>Metric<th>Value<tr><td>loss<td>1<tr><td>gain<td>2</table><table><tr><th>Setting<th>Value<tr><td>rate<td>3<tr><td>size<td>4</table>`, menu, closed))
	}
	serve("Milestones", 17)
	lines := r.compiled("extract:\n  metrics: {ask: the metrics}\n  settings: {ask: the settings}\n  closed: {ask: the number of closed issues}",
		answerOf("list", "name:string value:integer", "loss|1", "gain|2"), answerOf("list", "name:string value:integer", "rate|3", "size|4"), answerOf("value", "closed:integer", "17"))
	serve("Projects", 18)
	if _, err := r.tryLearn("extract:\n" + lines); err != nil {
		t.Fatal(err, lines)
	}
	r.wantData(r.replay(nil), `{"metrics":[{"name":"loss","value":1},{"name":"gain","value":2}],"settings":[{"name":"rate","value":3},{"name":"size","value":4}],"closed":18}`)
}

func TestAnAnswerMayBeTheUsersName(t *testing.T) {
	p := newPortal(t)
	p.serve("/", signOut+`<dl><dt>Assignee<dd>`+user+`<dt>State<dd>Open</dl><dl><dt>assignee<dd>`+user+`</dl>`, "")
	m := script(t, answerOf("value", "who:string", "{{secret.user}}"))
	result, err := p.learnAsking(engine.Models{Fast: m}, login+"extract: {who: {ask: the assignee}}")
	if err != nil || m.told(user) || len(m.prompts) != 1 {
		t.Fatalf("it ended with %v after %d prompts, or the model was told the name", err, len(m.prompts))
	}
	p.wantData(result, `{"who":"`+user+`"}`)
}
