package browser

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// Logged is something that a page wrote to its console, or threw.
type Logged struct {
	At          time.Time
	Level, Text string
}

const (
	maxLogged     = 300
	maxLoggedText = 64 << 10
)

// logs has the latest of what all of a context's tabs have logged and asked for, if its options say so.
type logs struct {
	keepLogs  bool
	logsMu    sync.Mutex
	console   []Logged
	exchanges []loggedExchange
}

// loggedExchange changes as its answer comes, under its tab's lock.
type loggedExchange struct {
	*Exchange
	of *Network
}

func (l *logs) noteLogged(method string, params any) {
	line := Logged{At: time.Now(), Level: get[string](params, "type")}
	if method == "Runtime.exceptionThrown" {
		line.Level, line.Text = "exception", cmp.Or(get[string](params, "exceptionDetails", "exception", "description"), get[string](params, "exceptionDetails", "text"))
	}
	for _, arg := range list(params, "args") {
		if value := get[any](arg, "value"); value != nil {
			line.Text += " " + fmt.Sprint(value)
		} else {
			line.Text += " " + cmp.Or(get[string](arg, "description"), get[string](arg, "type"))
		}
	}
	line.Text = strings.TrimSpace(line.Text[:min(len(line.Text), maxLoggedText)])
	l.logsMu.Lock()
	defer l.logsMu.Unlock()
	l.console = append(l.console[max(0, len(l.console)-maxLogged+1):], line)
}

func (l *logs) noteExchange(n *Network, id string) {
	n.mu.Lock()
	e := n.pending[id]
	n.mu.Unlock()
	l.logsMu.Lock()
	defer l.logsMu.Unlock()
	if e != nil {
		l.exchanges = append(l.exchanges[max(0, len(l.exchanges)-maxLogged+1):], loggedExchange{e, n})
	}
}

// Console returns the latest lines, oldest first. Any goroutine may ask.
func (l *logs) Console() []Logged {
	l.logsMu.Lock()
	defer l.logsMu.Unlock()
	return slices.Clone(l.console)
}

// Exchanges returns the latest requests, oldest first. Any goroutine may ask.
func (l *logs) Exchanges() (all []Exchange) {
	l.logsMu.Lock()
	defer l.logsMu.Unlock()
	for _, e := range l.exchanges {
		e.of.mu.Lock()
		all = append(all, *e.Exchange)
		e.of.mu.Unlock()
	}
	return all
}
