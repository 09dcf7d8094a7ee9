package engine

import (
	"mime"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/rote/rote/engine/internal/gate"
	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// Traffic collects the requests of one run, in all of its passes. The zero value works.
type Traffic struct {
	ledger gate.Ledger

	mu        sync.Mutex
	redactors []*redact.Redactor
}

// join returns the ledger for a pass's gate.
func (t *Traffic) join(r *redact.Redactor) *gate.Ledger {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.redactors = append(t.redactors, r)
	return &t.ledger
}

// Redacted returns the record. Call it once the run has ended, when all of the site's tokens are known.
func (t *Traffic) Redacted() flow.Traffic {
	t.mu.Lock()
	defer t.mu.Unlock()
	all, dropped := t.ledger.Entries()
	for i := range all {
		e := &all[i]
		if e.Location != "" {
			e.Location = t.address(e.URL, e.Location)
		}
		e.Method, e.URL, e.SentType, e.ReceivedType = t.plain(e.Method, methodForm), t.address(e.URL, ""), t.mediaType(e.SentType), t.mediaType(e.ReceivedType)
	}
	return flow.Traffic{Requests: all, Dropped: dropped}
}

const masked = "REDACTED"

// A page can encode a secret in ways that no search would find, so only what reads as words or a small number is kept.
var (
	methodForm = regexp.MustCompile(`^[A-Z]{2,10}$`)
	wordsForm  = regexp.MustCompile(`^[_.$@]?(?:(?:[A-Z]?[a-z]{1,20}(?:[A-Z][a-z]{2,20}){0,3}\d{0,2}|\d{1,6})(?:[-_.]|\[\]|$)){0,6}$`)
	typeForm   = regexp.MustCompile(`^(application|audio|font|image|multipart|text|video)/[a-z.+-]{1,70}\d?$`)
	hostForm   = regexp.MustCompile(`^[\w.:\[\]-]*$`)
)

func (t *Traffic) known(text string) bool {
	for _, r := range t.redactors {
		if r.Text(text) != text {
			return true
		}
	}
	return false
}

func (t *Traffic) plain(text string, form *regexp.Regexp) string {
	if !form.MatchString(text) || t.known(text) {
		return masked
	}
	return text
}

func (t *Traffic) mediaType(header string) string {
	if bare, _, _ := mime.ParseMediaType(header); bare != "" {
		return t.plain(bare, typeForm)
	}
	return ""
}

// address returns ref, resolved against base, with no value in its query.
func (t *Traffic) address(base, ref string) string {
	u, err := url.Parse(base)
	if err == nil && ref != "" {
		u, err = u.Parse(ref)
	}
	if err != nil || recipe.Origin(u) == "" {
		return "http://" + masked + "/"
	}
	// A secret that has a slash or an ampersand spans several parts.
	hide := func(text string) string {
		for _, r := range t.redactors {
			text = r.Text(text)
		}
		return text
	}
	segments := strings.Split(hide(u.EscapedPath()), "/")
	for i, segment := range segments {
		if segment, _, _ = strings.Cut(segment, ";"); redact.IsToken("", segment) || !wordsForm.MatchString(segment) {
			segment = masked
		}
		segments[i] = segment
	}
	scheme, host, _ := strings.Cut(recipe.Origin(u), "://")
	address := scheme + "://" + t.plain(host, hostForm) + strings.Join(segments, "/")
	if u.RawQuery == "" {
		return address
	}
	pairs := strings.Split(hide(u.RawQuery), "&")
	for i, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if pairs[i] = masked; strings.Trim(value, "=") != "" && wordsForm.MatchString(name) {
			pairs[i] = name + "=" + masked
		}
	}
	return address + "?" + strings.Join(pairs, "&")
}
