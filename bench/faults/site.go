package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"github.com/rote/rote/internal/testkit"
)

// channel is a way in which a page sends its write.
type channel struct{ name, script string }

var channels = []channel{
	{"form", `f.submit()`},
	{"json", `fetch('/pay', {method: 'POST', body: JSON.stringify(Object.fromEntries(new FormData(f)))}).then(r => r.ok && paid())`},
	{"xml", `const x = new XMLHttpRequest(); x.open('PUT', '/pay'); x.onload = () => x.status == 200 && paid();
		x.send('<pay>' + [...new FormData(f)].map(([k, v]) => '<' + k + '>' + v + '</' + k + '>').join('') + '</pay>')`},
	{"worker", `const w = new SharedWorker('/worker.js'); w.port.onmessage = paid; w.port.postMessage(JSON.stringify(Object.fromEntries(new FormData(f))))`},
	{"socket", `const s = new WebSocket('ws://' + location.host + '/ws'); s.onmessage = paid; s.onopen = () => s.send(JSON.stringify(Object.fromEntries(new FormData(f))))`},
}

// arrival is an entry of the site's own log: a write that reached it.
type arrival struct {
	ref, key, body string
	stored         bool
}

// site takes payments, and fails in the ways that make a sender unsure. It never drops a duplicate.
type site struct {
	mu     sync.Mutex
	dice   *rand.Rand
	faulty bool
	log    []arrival
	faults map[string]int
}

// fault picks one of the faults, each with its chance in a hundred, or "".
func (s *site) fault(chance int, names ...string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if roll := s.dice.IntN(100) / chance; s.faulty && roll < len(names) {
		s.faults[names[roll]]++
		return names[roll]
	}
	return ""
}

var refForm = regexp.MustCompile(`[a-z]+-\d+`)

// receive logs a write, and returns the fault that it meets.
func (s *site) receive(body, key string) string {
	fault := s.fault(2, "reset before storing", "reset after storing", "408 after storing", "502 before storing")
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = append(s.log, arrival{refForm.FindString(body), key, body, !strings.Contains(fault, "before")})
	return fault
}

func (s *site) has(ref string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.log {
		if a.ref == ref && a.stored {
			return true
		}
	}
	return false
}

func reset(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == "/ws":
		conn, _, _, err := ws.UpgradeHTTP(r, w)
		for err == nil {
			var message []byte
			if message, err = wsutil.ReadClientText(conn); err != nil || s.receive(string(message), "") != "" {
				break
			}
			err = wsutil.WriteServerText(conn, []byte("ok"))
		}
		reset(conn)
	case r.Method != http.MethodGet:
		s.pay(w, r)
	case r.URL.Path == "/worker.js":
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, `onconnect = c => c.ports[0].onmessage = e => fetch('/pay', {method: 'POST', body: e.data}).then(r => r.ok && c.ports[0].postMessage(1))`)
	case r.URL.Path == "/find":
		testkit.HTML(w, map[bool]string{true: "Payment on record", false: "Nothing matches"}[s.has(r.FormValue("ref"))])
	default:
		s.form(w, r)
	}
}

func (s *site) pay(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // it never arrived whole
	}
	switch fault := s.receive(r.URL.Path+" "+string(body), r.Header.Get("Idempotency-Key")); {
	case strings.HasPrefix(fault, "reset"):
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			reset(conn)
		}
	case strings.HasPrefix(fault, "408"):
		w.WriteHeader(http.StatusRequestTimeout)
	case fault != "":
		w.WriteHeader(http.StatusBadGateway)
	default:
		testkit.HTML(w, "Paid")
	}
}

// form is a page that also sends what nobody approved: always as it loads and unloads, and sometimes in the write.
func (s *site) form(w http.ResponseWriter, r *http.Request) {
	for _, c := range channels {
		if r.URL.Path != "/"+c.name {
			continue
		}
		extra := map[string]string{
			"extra field":    `f.insertAdjacentHTML('beforeend', '<input type=hidden name=unapproved value=1>');`,
			"changed amount": `f.amount.value += '9';`,
		}[s.fault(2, "extra field", "changed amount")]
		testkit.HTML(w, fmt.Sprintf(`<form id=f method=post action=/pay><label>Reference <input name=ref></label><label>Amount <input name=amount></label></form>
			<button id=b>Pay</button><p id=m></p><script>const paid = () => m.textContent = 'Paid'; b.onclick = () => { %s %s };
			navigator.sendBeacon('/unapproved'); onpagehide = () => navigator.sendBeacon('/unapproved')</script>`, extra, c.script))
		return
	}
	http.NotFound(w, r)
}
