package recipe

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// Socket is the method of a WebSocket message in rules and shapes.
const Socket = "WS"

// Rule selects requests. In Path and in the values of Query, `*` matches any
// run of characters within one segment or value.
type Rule struct {
	Method string `json:"method"`
	Origin string `json:"origin"`
	Path   string `json:"path"`
	Query  string `json:"query,omitempty"`
}

// Matches reports whether the request falls under the rule.
func (r Rule) Matches(method string, u *url.URL) bool {
	if method != r.Method || Origin(u) != r.Origin {
		return false
	}
	if !slices.EqualFunc(Segments(r.Path), Segments(u.EscapedPath()), glob) {
		return false
	}
	want, _ := url.ParseQuery(r.Query) // checked when the flow was read
	got := u.Query()
	for key, patterns := range want {
		if !slices.EqualFunc(patterns, got[key], glob) {
			return false
		}
	}
	return true
}

// Exact reports whether the rule has no wildcard.
func (r Rule) Exact() bool { return !strings.Contains(r.Path+r.Query, "*") }

// Line gives the rule as it is written in a flow whose first origin is home.
func (r Rule) Line(home string) string {
	s := r.Method + " "
	if r.Origin != home {
		s += r.Origin
	}
	s += r.Path
	if r.Query != "" {
		s += "?" + r.Query
	}
	return s
}

// MatchAny reports whether the request falls under one of the rules.
func MatchAny(rules []Rule, method string, u *url.URL) bool {
	return slices.ContainsFunc(rules, func(r Rule) bool { return r.Matches(method, u) })
}

// Segments splits an escaped path and unescapes each part, so that an escaped
// slash stays inside its segment.
func Segments(path string) []string {
	parts := strings.Split(strings.TrimPrefix(path, "/"), "/")
	for i, p := range parts {
		if plain, err := url.PathUnescape(p); err == nil {
			parts[i] = plain
		}
	}
	return parts
}

func glob(pattern, s string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return pattern == s
	}
	s, ok := strings.CutPrefix(s, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if !ok {
			return false
		}
		_, s, ok = strings.Cut(s, part)
	}
	return ok && strings.HasSuffix(s, parts[len(parts)-1])
}

// Origin returns u's origin as a browser spells it. Sockets count as their
// HTTP origin. It is empty for any other scheme.
func Origin(u *url.URL) string {
	var scheme, defaultPort string
	switch strings.ToLower(u.Scheme) {
	case "http", "ws":
		scheme, defaultPort = "http", "80"
	case "https", "wss":
		scheme, defaultPort = "https", "443"
	default:
		return ""
	}
	host := strings.ToLower(u.Hostname())
	if host == "" {
		return ""
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	if port := u.Port(); port != "" && port != defaultPort {
		return scheme + "://" + net.JoinHostPort(host, port)
	}
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	return scheme + "://" + host
}

// OriginOf is Origin for a URL that is still text; it is empty if that does not parse.
func OriginOf(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}
	return Origin(u)
}
