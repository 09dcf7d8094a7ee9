package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// issued holds the tokens and codes that a run comes to know as it goes.
type issued struct {
	mu sync.RWMutex
	// byStart finds the values that may begin at a place in a text, longest first. A site may rotate its cookie thousands of times.
	byStart map[string][]string
	order   []string
}

const (
	startLength = 4
	maxIssued   = 20_000
)

// Add masks a token or code from now on. One of under four bytes could not be told from other text.
func (i *issued) Add(value string) {
	plain, _ := url.PathUnescape(value)
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, text := range []string{value, plain, url.QueryEscape(value)} {
		if len(text) < startLength || len(i.order) >= maxIssued || slices.Contains(i.byStart[text[:startLength]], text) {
			continue
		}
		if i.byStart == nil {
			i.byStart = map[string][]string{}
		}
		same := i.byStart[text[:startLength]]
		at, _ := slices.BinarySearchFunc(same, text, func(a, b string) int { return len(b) - len(a) })
		i.byStart[text[:startLength]], i.order = slices.Insert(same, at, text), append(i.order, text)
	}
}

// Latest returns the n values that were added last.
func (i *issued) Latest(n int) []string {
	i.mu.RLock()
	defer i.mu.RUnlock()
	return slices.Clone(i.order[max(0, len(i.order)-n):])
}

func (i *issued) mask(s string, shortest int) string {
	i.mu.RLock()
	defer i.mu.RUnlock()
	if len(i.order) == 0 {
		return s
	}
	inWord := func(at int) bool { return at >= 0 && at < len(s) && edge(s[at]) != "" }
	var out strings.Builder
	copied := 0
	for at := 0; at+startLength <= len(s); at++ {
		for _, value := range i.byStart[s[at:at+startLength]] {
			if len(value) >= shortest && strings.HasPrefix(s[at:], value) && (len(value) >= wholeWordBelow || !inWord(at-1) && !inWord(at+len(value))) {
				out.WriteString(s[copied:at] + Mask)
				copied = at + len(value)
				at = copied - 1
				break
			}
		}
	}
	return out.String() + s[copied:]
}

var (
	sessionName = regexp.MustCompile(`(?i)sess|sid$|auth($|[^o])|authoriz|token|jwt|[cx]srf|remember|saml|oidc|bearer|credential`)
	jsonMember  = regexp.MustCompile(`"([^"\\]*)"\s*:\s*"([^"\\]+)"`)
	// notGenerated matches words, an address, a URL or a date.
	notGenerated = regexp.MustCompile(`[\s@]|^(https?:)?/|^\d{4}-\d\d-\d\d|^\d{1,15}$`)
)

// shortestToken is a length at which a value does not turn up in other text by chance.
const shortestToken = 12

// AddCredentials masks the parts of a cookie or a stored item that may stand for the user. Guarded is true if no script can read it.
// Settings and ids do not count: masking those would change what a run reads and learns.
func (i *issued) AddCredentials(name, value string, guarded bool) {
	add := func(named bool, value string) {
		if len(value) >= shortestToken && !notGenerated.MatchString(value) && (named || strings.HasPrefix(value, "eyJ") || guarded && IsToken("", value)) {
			i.Add(value)
		}
	}
	if !strings.HasPrefix(value, "{") && !strings.HasPrefix(value, "[") {
		add(NamesSession(name), strings.Trim(value, `"`))
		return
	}
	for _, m := range jsonMember.FindAllStringSubmatch(value, -1) {
		add(NamesToken(m[1], m[2]), m[2])
	}
}

// NamesSession reports whether a cookie or a stored item is, by its name, a part of signing in.
func NamesSession(name string) bool { return sessionName.MatchString(name) }
