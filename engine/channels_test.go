package engine_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

var schemes = map[string]func(testing.TB) *testkit.Site{"http": testkit.NewSite, "https": testkit.NewTLSSite}

// worker serves as a dedicated, shared or service worker. It sends what it is given, by fetch or over a socket.
const worker = `const send = text => text[0] != '!' ? fetch('/save', {method: 'POST', body: text}) : new Promise(done => {
		const s = new WebSocket(location.origin.replace('http', 'ws') + '/ws'); s.onopen = () => s.send(text.slice(1)); s.onmessage = done });
	onmessage = e => send(e.data).then(() => (e.source ?? self).postMessage(1));
	onconnect = c => c.ports[0].onmessage = e => send(e.data).then(() => c.ports[0].postMessage(1))`

// sockets makes the site answer each message at /ws, and returns what has arrived.
func (r *rig) sockets() chan string {
	messages := make(chan string, 100)
	r.Handle("/ws", func(w http.ResponseWriter, req *http.Request) {
		conn, _, _, err := ws.UpgradeHTTP(req, w)
		for err == nil {
			var message []byte
			if message, err = wsutil.ReadClientText(conn); err == nil {
				messages <- string(message)
				err = wsutil.WriteServerText(conn, []byte("ok"))
			}
		}
		_ = conn.Close()
	})
	return messages
}

const socket = `<script>const s = new WebSocket(location.origin.replace('http', 'ws') + '/ws')</script>`

func TestAWriteLeavesOnlyInAReplayAndOnlyOnce(t *testing.T) {
	t.Parallel()
	const post = `fetch('/save', {method: 'POST', body: body()})`
	link := func(attributes, onInput string) string {
		return `<label>Amount <input id=a oninput="` + onInput + `"></label><a id=b ` + attributes + `>Save</a>`
	}
	form := func(old, replacement string) string { return strings.Replace(saveForm, old, replacement, 1) }
	// Each of these is tried over HTTP and HTTPS. The other pages differ only in what the page does around the request.
	channels := map[string]string{
		"form":              saveForm,
		"fetch":             scripted(post + `.then(saved)`),
		"XHR":               scripted(`const x = new XMLHttpRequest(); x.open('PUT', '/save', false); x.send(body()); saved()`),
		"beacon":            scripted(`navigator.sendBeacon('/save', body()); saved()`),
		"ping":              link(`href=/after`, `b.ping = '/save?amount=' + a.value`),
		"keepalive, unload": scripted(`onpagehide = () => fetch('/save', {method: 'POST', body: body(), keepalive: true}); location = '/after'`),
		"fetchLater":        scripted(`fetchLater('/save', {method: 'POST', body: body()}); location = '/after'`),
		"frame":             form("method=post", "method=post target=f") + `<iframe name=f></iframe>`,
		"popup":             form("method=post", "method=post target=_blank"),
		"dedicated worker":  scripted(`const w = new Worker('/worker.js'); w.onmessage = saved; w.postMessage(body())`),
		"shared worker":     scripted(`const w = new SharedWorker('/worker.js'); w.port.onmessage = saved; w.port.postMessage(body())`),
		"service worker": scripted(`navigator.serviceWorker.onmessage = saved; navigator.serviceWorker.ready.then(w => w.active.postMessage(body()))`) +
			`<script>b.disabled = true; const starting = setTimeout(() => {}, 9000); navigator.serviceWorker.register('/worker.js');
			navigator.serviceWorker.ready.then(() => { b.disabled = false; clearTimeout(starting) })</script>`,
		"socket":           scripted(`s.onmessage = saved; s.send(body())`) + socket,
		"socket in worker": scripted(`const w = new Worker('/worker.js'); w.onmessage = saved; w.postMessage('!' + body())`),
		"GET link":         link(`href=/save`, `b.href = '/save?amount=' + a.value`),
	}
	variants := map[string]string{
		"multipart":      form("method=post", "method=post enctype=multipart/form-data"),
		"GET form":       form("method=post", ""),
		"late fetch":     scripted(`setTimeout(() => ` + post + `.then(saved), 450)`),
		"then blocks":    scripted(post + `.then(saved); for (const end = Date.now() + 1100; Date.now() < end;);`),
		"then navigates": scripted(`fetch('/save', {method: 'POST', body: body(), keepalive: true}); location = '/after'`),
		"brief message":  scripted(post + `.then(() => { saved(); setTimeout(() => m.textContent = '') })`),
		"alert":          scripted(post + `.then(() => alert('Invoice saved'))`),
	}
	for scheme, site := range schemes {
		for name, page := range channels {
			t.Run(name+" over "+scheme, func(t *testing.T) { rigOn(t, site).writesOnce(page) })
		}
	}
	for name, page := range variants {
		t.Run(name, func(t *testing.T) { newRig(t).writesOnce(page) })
	}
}

func (r *rig) writesOnce(page string) {
	r.Page("/", page)
	r.Page("/save", "Invoice saved")
	r.Page("/after", "Invoice saved")
	r.Handle("/worker.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = w.Write([]byte(worker))
	})
	messages := r.sockets()
	learned := r.learn(saveFlow)
	for _, result := range []engine.Result{learned, r.dryRun(ten)} {
		w := result.Writes[len(result.Writes)-1]
		if w.State != flow.WriteHeld || w.Step != 2 || w.Fields[0].Source != "parameter" || result.Coverage.Reached != result.Coverage.Planned {
			r.t.Fatalf("want a held write with a parameter, got %+v, %v", result.Writes, result.Coverage)
		}
	}
	if n := len(r.Received("/save")) + len(messages); n > 0 || r.states() != "" {
		r.t.Fatalf("%d writes arrived before approval, and the journal has %q", n, r.states())
	}

	writes := r.replay(ten).Writes
	for _, got := range r.Received("/save") {
		messages <- got.Body + got.Query
	}
	if len(messages) != 1 || !strings.Contains(<-messages, "10") || writes[len(writes)-1].State != flow.WriteConfirmed {
		r.t.Errorf("want one confirmed write at the site, got %+v", writes)
	}
}

func TestAWriteThatComesDuringTheNextStepIsMatchedByItsShape(t *testing.T) {
	r := newRig(t)
	page := func(when string) {
		r.Page("/", scripted(when)+`<label>Note <input id=n></label><button onclick="sent.then(() => fetch('/done', {method: 'POST'})).then(saved)">Done</button>
			<script>let sent; const post = () => sent = fetch('/save', {method: 'POST', body: body()})</script>`)
	}
	page(`setTimeout(post, 450)`)
	r.Page("/save", "")
	r.Page("/done", "")
	r.learn(`params: {amount: {type: number, example: 5}}
steps: ['type {{amount}} into "Amount"', click "Save", type "x" into "Note", click "Done", confirm "Invoice saved"]
writes: [POST /save]`)
	r.wantReceived("/save", 0)
	r.adopt(r.watch(ten, flow.DecisionRelease, flow.DecisionRelease))
	page(`n.oninput = post`)
	r.replay(flow.Params{"amount": 11})
	if got := fmt.Sprint(r.Unsafe()[2:]); got != `[{POST /save  {"amount":11}} {POST /done  }]` {
		t.Errorf("the site got %s", got)
	}
}

func TestAFileLeavesOnlyInAReplay(t *testing.T) {
	t.Parallel()
	const field = `<label for=f>Scan</label><input id=f name=scan type=file hidden>`
	send := func(script string) string { return field + scripted(`const file = f.files[0]; `+script+`.then(saved)`) }
	multipart := `<form method=post action=/save enctype=multipart/form-data>` + field + `<button>Save</button></form>`
	for name, c := range map[string]struct{ scheme, page, arrives string }{
		"multipart":       {"http", multipart, `{"total": 7}`},
		"multipart https": {"https", multipart, `filename="march.json"`},
		"whole body":      {"http", send(`fetch('/save?size=' + file.size + '&name=' + file.name, {method: 'PUT', body: file})`), `{"total": 7}`},
		"data URL": {"http", send(`new Promise(done => { const r = new FileReader(); r.onload = () => done(r.result); r.readAsDataURL(file) }).
			then(data => fetch('/save', {method: 'POST', body: JSON.stringify({data, type: file.type})}))`), "eyJ0b3RhbCI6IDd9"},
	} {
		t.Run(name, func(t *testing.T) {
			r := rigOn(t, schemes[c.scheme])
			r.Page("/", c.page)
			r.Page("/save", "Invoice saved")
			r.learn("params: {doc: {type: file, example: scan.pdf}}\n" + `steps: ['upload {{doc}} to "Scan"', click "Save", confirm "Invoice saved"]`)
			params := flow.Params{"doc": flow.Upload{Name: "march.json", Content: []byte(`{"total": 7}`)}}
			if w := r.dryRun(params).Writes[0]; len(w.Files) != 1 || w.Files[0].Name != "march.json" || w.Files[0].Size != 12 || len(w.Differences) > 0 {
				t.Errorf("the dry run shows %+v", w)
			}
			r.wantReceived("/save", 0)
			r.replay(params)
			if got := r.wantReceived("/save", 1)[0].Body; !strings.Contains(got, c.arrives) {
				t.Errorf("the site got %s", got)
			}

			r.Page("/", c.page+`<script>f.onchange = () => { const d = new DataTransfer(); d.items.add(new File(['{"total": 8}'], 'march.json')); f.files = d.files }</script>`)
			r.fails(flow.CodeUnapprovedWrite, "the file {{doc}}")(r.tryReplay(params))
			r.wantReceived("/save", 1)
		})
	}
}

func TestWhatTheGateCannotInspectDoesNotLeave(t *testing.T) {
	r := newRig(t)
	var arrived atomic.Int64
	udp := testkit.Must(new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0"))
	tcp := testkit.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	defer func() { _, _ = udp.Close(), tcp.Close() }()
	go func() {
		if _, _, err := udp.ReadFrom(make([]byte, 2000)); err == nil {
			arrived.Add(1)
		}
	}()
	go func() {
		if _, err := tcp.Accept(); err == nil {
			arrived.Add(1)
		}
	}()
	r.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Alt-Svc", fmt.Sprintf(`h3="%s"`, udp.LocalAddr()))
		testkit.HTML(w, fmt.Sprintf(`<p>Tried: <span id=n>nothing</span></p><script>(async () => {
			const urls = ['stun:%[1]s', 'turn:%[1]s', 'turn:%[2]s?transport=tcp'];
			const [a, b] = [0, 1].map(() => new RTCPeerConnection({iceServers: [{urls, username: 'u', credential: 'p'}]}));
			a.createDataChannel('out');
			await a.setLocalDescription(); await b.setRemoteDescription(a.localDescription);
			await b.setLocalDescription(); await a.setRemoteDescription(b.localDescription);
			for (const [kind, address] of [['udp', '%[1]s'], ['tcp', '%[2]s']])
				await a.addIceCandidate({sdpMLineIndex: 0, candidate: 'candidate:1 1 ' + kind + ' 1 ' + address.replace(':', ' ') + ' typ host' + (kind == 'tcp' ? ' tcptype passive' : '')});
			const transport = await new WebTransport('https://%[1]s/').ready.then(() => 'open', () => 'refused');
			await fetch('/again');
			setTimeout(() => n.textContent = 'all, ' + transport, 1400);
		})()</script>`, udp.LocalAddr(), tcp.Addr()))
	})
	r.wantData(r.learn(fmt.Sprintf("steps: [wait for \"all\"]\nextract: {n: {label: Tried}}\nallow: [https://%s, http://%s]", udp.LocalAddr(), tcp.Addr())), `{"n":"all, refused"}`)
	if arrived.Load() > 0 {
		t.Error("the page reached a socket around the gate")
	}
}

func TestARuleCanTellASocketsMessagesApart(t *testing.T) {
	r := newRig(t)
	messages := r.sockets()
	r.Page("/", scripted(`s.onmessage = saved; s.send('42' + JSON.stringify(['pay', {to: a.value}]))`)+socket+`<script>a.oninput = () => s.send('42["typing"]')</script>`)
	const file = "params: {to: {example: Acme}}\nsteps: ['type {{to}} into \"Amount\"', click \"Save\", confirm \"Invoice saved\"]\n"
	r.fails(flow.CodeUnclassifiedRequest, "`reads: [WS /ws where [0]=typing]`")(r.tryLearn(file))
	r.learn(file + `reads: ["WS /ws where [0]=typing"]`)
	r.replay(flow.Params{"to": `"B" & C`})
	var got []string
	for len(messages) > 0 {
		got = append(got, <-messages)
	}
	if want := `42["typing"] 42["typing"] 42["typing"] 42["pay",{"to":"\"B\" & C"}]`; strings.Join(got, " ") != want {
		t.Errorf("the site got %v", got)
	}
}
