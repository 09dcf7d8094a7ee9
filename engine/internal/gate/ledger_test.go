package gate

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func TestALedgerIsBoundedAndKeepsRoomForWrites(t *testing.T) {
	var ledger Ledger
	verdict := Verdict{Action: Pass}
	g := &Gate{cfg: Config{Ledger: &ledger, Judge: func(*Request) Verdict { return verdict }}}
	send := func(method string) {
		for range MaxEntries + 5 {
			g.judge(&Request{Method: method, URL: &url.URL{Scheme: "https", Host: "a.example", Path: "/a", RawQuery: strings.Repeat("q", maxKept)}})
		}
	}
	send(http.MethodGet)
	verdict.Commit = func() error { return nil }
	send(http.MethodPost)
	entries, dropped := ledger.Entries()
	if last := entries[len(entries)-1]; len(entries) != 2*MaxEntries || dropped != 10 || last.Method != http.MethodPost || last.URL != "https://a.example/a" {
		t.Errorf("it has %d entries and dropped %d; the last is %s %.40s", len(entries), dropped, last.Method, last.URL)
	}
}
