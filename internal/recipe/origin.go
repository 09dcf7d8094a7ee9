package recipe

import (
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Wildcard follows the scheme in an origin that stands for all of a domain's subdomains.
const Wildcard = "://*."

// FitsOrigin reports whether origin is the pattern, or one of the subdomains that it stands for, with its scheme and port.
func FitsOrigin(pattern, origin string) bool {
	scheme, domain, wild := strings.Cut(pattern, Wildcard)
	if !wild {
		return pattern == origin
	}
	host, ok := strings.CutPrefix(origin, scheme+"://")
	if !ok || !strings.HasSuffix(host, "."+domain) || strings.Contains(host, "*") {
		return false
	}
	// A public suffix may lie below the domain, and what is under that belongs to strangers.
	host, _, _ = strings.Cut(host, ":")
	domain, _, _ = strings.Cut(domain, ":")
	return SiteOf(host) == SiteOf(domain)
}

// FitsAnyOrigin reports whether origin fits one of the patterns.
func FitsAnyOrigin(patterns []string, origin string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return FitsOrigin(pattern, origin) })
}

// SiteOf returns the domain that a host's owner has registered, or the host itself if there is none.
func SiteOf(host string) string {
	site, err := publicsuffix.EffectiveTLDPlusOne(host)
	if _, notIP := netip.ParseAddr(host); err != nil || notIP == nil {
		return host
	}
	return site
}

// Allows reports whether the origin is one of the flow's.
func (r *Recipe) Allows(origin string) bool { return FitsAnyOrigin(r.Origins, origin) }
