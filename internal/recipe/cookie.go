package recipe

import (
	"net/url"
	"slices"
	"strings"
)

// CookieGoesTo reports whether a browser sends a cookie of the domain to one of the origins, or to one that a wildcard stands for.
func CookieGoesTo(domain string, origins []string) bool {
	domain, wide := strings.CutPrefix(strings.ToLower(domain), ".")
	return slices.ContainsFunc(origins, func(origin string) bool {
		host := HostOf(origin)
		parent, wild := strings.CutPrefix(host, "*")
		return strings.Trim(domain, "[]") == host || wide && strings.HasSuffix(host, "."+domain) || wild && strings.HasSuffix(domain, parent)
	})
}

// HostOf returns an origin's host without its port, or "".
func HostOf(origin string) string {
	u, err := url.Parse(origin)
	if err != nil {
		return ""
	}
	return u.Hostname()
}
