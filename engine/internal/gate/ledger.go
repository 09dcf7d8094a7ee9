package gate

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/flow"
)

const (
	// MaxEntries bounds a ledger. Writes have as many places again, so that a busy page cannot crowd them out.
	MaxEntries = 2000
	// maxKept bounds a text. A longer one is left out whole, since half of a secret would not be recognised.
	maxKept = 2 << 10
)

// Ledger lists the requests of one or more gates. Its entries are not redacted. A nil one keeps nothing.
type Ledger struct {
	mu      sync.Mutex
	entries []*flow.Exchange
	dropped int
}

// Entries returns the requests as they stand now, and how many more there were.
func (l *Ledger) Entries() (entries []flow.Exchange, dropped int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.entries {
		entries = append(entries, *e)
	}
	slices.SortStableFunc(entries, func(a, b flow.Exchange) int { return a.Start.Compare(b.Start) })
	return entries, l.dropped
}

func kept(texts ...string) string {
	for _, text := range texts {
		if len(text) <= maxKept {
			return text
		}
	}
	return ""
}

// judge has a request judged, and enters it. The entry is nil if it is not kept.
func (g *Gate) judge(r *Request) (Verdict, *flow.Exchange) {
	start, verdict, l := time.Now(), g.cfg.Judge(r), g.cfg.Ledger
	if l == nil {
		return verdict, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if n := len(l.entries); n >= 2*MaxEntries || n >= MaxEntries && verdict.Commit == nil && verdict.Action != Hold {
		l.dropped++
		return verdict, nil
	}
	origin := r.URL.Scheme + "://" + r.URL.Host
	e := &flow.Exchange{
		Start: start, Method: kept(r.Method), URL: kept(origin+r.URL.RequestURI(), origin+r.URL.EscapedPath(), origin),
		Verdict: [...]string{Block: "blocked", Hold: "held", Pass: "passed"}[verdict.Action], Sent: int64(len(r.Body)), SentType: kept(r.Header.Get("Content-Type")),
	}
	l.entries = append(l.entries, e)
	if commit := verdict.Commit; commit != nil {
		e.Verdict = "blocked" // until the journal has it
		verdict.Commit = func() error {
			err := commit()
			if err == nil {
				l.update(func() { e.Verdict = "released" })
			}
			return err
		}
	}
	return verdict, e
}

func (l *Ledger) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// metered enters the site's answer as it goes to the page.
type metered struct {
	http.ResponseWriter
	ledger *Ledger
	entry  *flow.Exchange
}

func (g *Gate) meter(w http.ResponseWriter, e *flow.Exchange) http.ResponseWriter {
	if e == nil {
		return w
	}
	return metered{w, g.cfg.Ledger, e}
}

// Unwrap lets a ResponseController flush.
func (m metered) Unwrap() http.ResponseWriter { return m.ResponseWriter }

func (m metered) WriteHeader(status int) {
	e, h := m.entry, m.Header()
	m.ledger.update(func() {
		if e.Wait = time.Since(e.Start); h.Get(browser.GateHeader) == "" && status >= http.StatusOK {
			e.Status, e.ReceivedType, e.Location = status, kept(h.Get("Content-Type")), kept(h.Get("Location"))
		}
	})
	m.ResponseWriter.WriteHeader(status)
}

func (m metered) Write(p []byte) (int, error) {
	m.ledger.update(func() {
		if e := m.entry; e.Status != 0 {
			e.Received, e.Receive = e.Received+int64(len(p)), time.Since(e.Start)-e.Wait
		}
	})
	return m.ResponseWriter.Write(p)
}
