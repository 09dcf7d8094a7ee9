package policy

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/engine/internal/gate"
	"github.com/rote/rote/internal/recipe"
)

// Passed is a request for data that the gate let through.
type Passed struct {
	Method string
	URL    *url.URL
	At     time.Time
}

// traffic is what the gate knows of a run's reads, whichever tab or worker made them.
type traffic struct {
	passed     []Passed
	turnedAway Passed
	// unsent is the latest form that a notice tried to send as it was dismissed.
	unsent *recipe.Rule

	dismissing, downloading, wary bool
}

const maxPassed = 500

func asksForData(r request) bool {
	// Plain HTTP has no Sec-Fetch headers, and then only Accept tells data from the rest.
	dest, accept := r.Header.Get("Sec-Fetch-Dest"), r.Header.Get("Accept")
	return dest == "empty" || dest == "" && !strings.HasPrefix(accept, "image/") && !strings.HasPrefix(accept, "text/css") && !strings.HasSuffix(r.URL.Path, ".js")
}

func (p *Policy) notePassed(r request, verdict gate.Verdict) {
	if asksForData(r) && r.ours && verdict.Commit == nil && r.method != recipe.Socket && r.Header.Get("Upgrade") == "" && !strings.Contains(r.Header.Get("Accept"), "event-stream") {
		p.passed = append(p.passed[max(0, len(p.passed)-maxPassed):], Passed{r.method, r.URL, time.Now()})
	}
}

// Passed returns the latest requests for data to the flow's origins, oldest first.
func (p *Policy) Passed() (passed []Passed) {
	p.locked(func() { passed = slices.Clone(p.passed) })
	return passed
}

// TurnedAway returns the origin of a page that was not opened since a moment because it is not one of the flow's, or "".
func (p *Policy) TurnedAway(since time.Time) (origin string) {
	p.locked(func() {
		if p.turnedAway.At.After(since) {
			origin = recipe.Origin(p.turnedAway.URL)
		}
	})
	return origin
}

// SetDismissing marks the time in which a notice is being sent away. What that sends is blocked, and is no step's.
func (p *Policy) SetDismissing(on bool) { p.locked(func() { p.dismissing = on }) }

// Unsent returns the address of the form that a notice has tried to send since the last call, or nil.
func (p *Policy) Unsent() (rule *recipe.Rule) {
	p.locked(func() { rule, p.unsent = p.unsent, nil })
	return rule
}

// SetDownloading marks the time in which a file that the browser would show is to be saved.
func (p *Policy) SetDownloading(on bool) { p.locked(func() { p.downloading = on }) }
