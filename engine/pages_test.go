package engine_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func TestNoticesAreDismissedAndQuestionsAreNot(t *testing.T) {
	r := newRig(t)
	const page = `<form action=/done><label>Name <input name=n></label><button>Continue</button></form>`
	over := func(attributes, content string) {
		r.Page("/", page+`<div id=over style="position:fixed;inset:0;background:#0008"><div `+attributes+` style="background:white;margin:99px">`+content+`</div></div>`)
	}
	const away, wrong = `onclick="over.remove()"`, `onclick="fetch('/wrong'); over.remove()"`
	r.Page("/", page)
	r.Page("/done", "Done")
	r.learn(`steps: [type "x" into "Name", click "Continue"]`)

	over("", `We use cookies. <button `+wrong+`>Accept all</button> <button onclick="fetch('/consent', {method: 'POST'}); over.remove()">Reject all</button>`)
	r.replay(nil)
	r.wantNote(`Dismissed a notice with "Reject all"`)
	r.wantReceived("/consent", 0)
	over("role=dialog aria-modal=true", `Take the tour? <button `+wrong+`>Continue</button> <a href=# `+away+`>No thanks</a>`)
	r.replay(nil)
	r.Page("/", page+`<dialog id=over>Maintenance on Sunday. <button `+away+`><i class="icon-close" style="padding:9px"></i></button></dialog><script>over.showModal()</script>`)
	r.replay(nil)
	r.wantReceived("/done", 5)

	over("role=dialog aria-modal=true", `<h2>Remove Cookies Ltd?</h2><button `+wrong+`>OK</button> <button `+wrong+`>Close</button>`)
	r.fails(flow.CodeDrift, `behind the dialog "Remove Cookies Ltd?"`)(r.tryReplay(nil))
	r.Page("/", page+`<div id=over hidden role=dialog>Replace the record <button `+wrong+`>Continue</button></div>
		<script>oninput = () => { over.hidden = false; document.querySelector('form button').remove() }</script>`)
	r.fails(flow.CodeDrift, "button of a dialog")(r.tryReplay(nil))
	r.wantReceived("/wrong", 0)
	r.wantReceived("/done", 5)
}

func TestAKeyDoesNotAnswerAnUnknownDialog(t *testing.T) {
	r := newRig(t)
	const page = `<form action=/done><label>Name <input name=n></label></form><dialog id=d>Delete all? <button onclick="fetch('/wrong')">Yes</button></dialog>`
	r.Page("/", page)
	r.Page("/done", "Done")
	r.learn(`steps: [type "x" into "Name", press Enter]`)
	r.Page("/", page+`<script>oninput = () => d.showModal()</script>`)
	r.fails(flow.CodeDrift, "would take the key")(r.tryReplay(nil))
	r.wantReceived("/wrong", 0)
}

func TestAChallengeIsNeitherDriftNorData(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<p>Total: 3</p><p>`+strings.Repeat("About us. ", 70)+`<form><img alt=captcha width=99 height=30><input name=captcha></form>`)
	r.learn(`extract: {total: {label: Total}}`)
	r.Page("/", `<h1>Please verify that you are human</h1><p>Total: 0</p>`)
	r.fails(flow.CodeChallenge, "verify that you are human")(r.tryReplay(nil))
	r.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(http.StatusServiceUnavailable)
		testkit.HTML(w, `<iframe title="widget containing a CAPTCHA"></iframe>`)
	})
	r.fails(flow.CodeChallenge, "shows a CAPTCHA")(r.tryReplay(nil))
}

func TestDialogsTabsAndHistory(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<title>Home</title><a href="/list/17?tab=open">List</a> <a href=/report target=_blank>Report</a>
		<button onclick="open('/picker', '', 'width=300,height=200')">Pick</button><input id=picked aria-label=Picked>
		<button onclick="fetch('/asked?' + [confirm('Keep the draft?'), prompt('New name?', 'x')]); alert('Renamed')">Rename</button>
		<button onclick="confirm('Really delete ' + picked.value + '?') && fetch('/delete', {method: 'POST', body: 'who=' + picked.value}).then(() => document.body.append('Deleted'))">Delete</button>`)
	r.Page("/list/17", `<p>Order A-17 placed</p>`)
	r.Page("/report", `<title>Monthly report</title><p id=t></p><script>fetch('/total').then(r => r.text()).then(text => t.textContent = 'Total: ' + text)</script>`)
	r.Handle("/total", slowly(700*time.Millisecond, "1,200.50"))
	r.Page("/picker", `<button onclick="opener.picked.value = 'Birch'; window.close()">Birch</button>`)
	for _, path := range []string{"/asked", "/delete", "/seen"} {
		r.Page(path, "Page")
	}
	r.learn(`steps:
  - click "List"
  - wait until the URL is "/list/*?tab=open"
  - read the URL "/list/*" as id
  - go back
  - go forward
  - reload
  - read "Order * placed" as order
  - go back
  - click "Report"
  - switch to the new tab
  - read "Total" as total, a number
  - open /seen?id={{id}}&order={{order}}&total={{total}} in a new tab
  - close the tab
  - expect "Total"
  - switch to the tab "Home"
  - click "Pick"
  - switch to the new tab
  - click "Birch"
  - read the control "Picked" as who
  - click "Rename"
  - dismiss "Keep the draft?"
  - answer "New name?" with "of {{who}}"
  - click "Delete"
  - accept "Really delete {{who}}?"
  - confirm "Deleted"`)
	r.wantReceived("/delete", 0)
	r.replay(nil)
	r.wantLast("/seen", "id=17&order=A-17&total=1200.50")
	r.wantLast("/asked", "false,of%20Birch")
	r.wantNote(`the alert "Renamed"`)
	if got := r.wantReceived("/delete", 1)[0].Body; got != "who=Birch" {
		t.Errorf("the site got %s", got)
	}
}

func TestDownloadsAreStoredWhole(t *testing.T) {
	r := newRig(t)
	r.Page("/", `<p>Statement</p><a href=/redirect>Script</a> <a href=/a.pdf target=_blank>PDF</a> <a href=/stream>Stream</a>
		<button onclick="Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['made here'])), download: 'blob.txt'}).click()">Blob</button>`)
	r.Page("/redirect", `Preparing<script>setTimeout(() => location = '/rows.csv', 300)</script>`)
	serve := func(path, mediaType, disposition string, write func(http.ResponseWriter)) {
		r.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			w.Header().Set("Content-Disposition", disposition)
			write(w)
		})
	}
	text := func(s string) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) { _, _ = fmt.Fprint(w, s) }
	}
	chunk, gap := strings.Repeat("x", 4096), time.Millisecond
	stream := func(w http.ResponseWriter) {
		for range 10 {
			text(chunk)(w)
			w.(http.Flusher).Flush()
			<-time.After(gap)
		}
	}
	serve("/rows.csv", "text/plain", "inline", text("a,b"))
	serve("/a.pdf", "application/pdf", `inline; filename="Bill 7.pdf"`, text("%PDF-1.4 bill"))
	serve("/stream", "application/zip", `attachment; filename=big.zip`, stream)
	r.learn(`steps:
  - screenshot
  - save as PDF "statement"
  - download "PDF"
  - download "Blob" as "mine"
  - download "Script"
  - open /
  - download "Stream"`)
	gap = 500 * time.Millisecond
	files := r.replay(nil).Files
	want := []engine.File{
		{Kind: "screenshot", Step: 1, Name: "step-1.jpg", MediaType: "image/jpeg", Content: []byte("\xff\xd8")},
		{Kind: "pdf", Step: 2, Name: "statement.pdf", MediaType: "application/pdf", Content: []byte("%PDF")},
		{Kind: "download", Step: 3, Name: "Bill 7.pdf", MediaType: "application/pdf", Content: []byte("%PDF-1.4 bill")},
		{Kind: "download", Step: 4, Name: "mine.txt", MediaType: "text/plain", Content: []byte("made here")},
		{Kind: "download", Step: 5, Name: "rows.csv", MediaType: "text/csv", Content: []byte("a,b")},
		{Kind: "download", Step: 7, Name: "big.zip", Content: []byte(strings.Repeat(chunk, 10))},
	}
	if len(files) != len(want) {
		t.Fatalf("the run kept %d files", len(files))
	}
	for i, w := range want {
		if f := files[i]; f.Kind != w.Kind || f.Step != w.Step || f.Name != w.Name || !strings.HasPrefix(f.MediaType, w.MediaType) || !bytes.HasPrefix(f.Content, w.Content) {
			t.Errorf("file %d is %s of step %d, %q, %s, with %d bytes", i, f.Kind, f.Step, f.Name, f.MediaType, len(f.Content))
		}
	}

	for _, c := range []struct {
		code  flow.Code
		write func(http.ResponseWriter)
	}{
		{flow.CodeDrift, text("<!doctype html><p>Please sign in")},
		{flow.CodeTooLarge, func(w http.ResponseWriter) {
			for err := error(nil); err == nil; {
				_, err = fmt.Fprint(w, strings.Repeat(chunk, 64))
			}
		}},
		{flow.CodeIncomplete, func(w http.ResponseWriter) {
			w.Header().Set("Content-Length", "999999")
			gap = 30 * time.Millisecond
			stream(w)
		}},
	} {
		serve("/a.pdf", "application/pdf", "attachment; filename=a.pdf", c.write)
		result, err := r.tryReplay(nil)
		if r.fails(c.code)(result, err); len(result.Files) != 2 {
			t.Errorf("with %s, the run kept %d files", c.code, len(result.Files))
		}
	}
}

func TestReadinessComesFromWhatWasRecordedAndFromTheGate(t *testing.T) {
	r := newRig(t)
	page := func(ask string) {
		r.Page("/", `<button id=b>Filter</button><p id=t>Rows: old</p><script>const show = text => t.textContent = 'Rows: ' + text;
			const load = () => fetch('/rows').then(r => r.text()).then(show); b.onclick = () => {`+ask+`}</script>`)
	}
	r.Handle("/rows", slowly(600*time.Millisecond, "new"))
	page(`load()`)
	r.learn("steps: [click \"Filter\"]\nextract: {rows: {label: Rows}}")
	page(`AbortSignal.timeout(1200).onabort = load`) // a delay that no timer shows
	r.wantData(r.replay(nil), `{"rows":"new"}`)
	page(`new Worker(window.URL.createObjectURL(new Blob(["fetch('" + origin + "/rows').then(r => r.text()).then(postMessage)"]))).onmessage = e => show(e.data)`)
	r.wantData(r.replay(nil), `{"rows":"new"}`)
}

func TestAScriptStaysAwayFromSecretsAndBehindTheGate(t *testing.T) {
	r := withLogin(t, `<label>PIN <input type=password></label>`)
	r.fails(flow.CodeSecretUnavailable, "no script may run")(r.tryLearn(login + `steps: ['type {{secret.password}} into "PIN"', run script "fetch('/ran')"]`))
	r.wantReceived("/ran", 0)
	r.fails(flow.CodeSecretUnavailable, "no secret may be typed")(r.tryLearn(login + `steps: [run script "1", 'type {{secret.password}} into "PIN"']`))
	r.fails(flow.CodeUnclassifiedRequest, "POST /ran")(r.tryLearn(login + "steps:\n - run script \"await fetch('/ran', {method: 'POST'})\""))
	r.wantReceived("/ran", 0)
}
