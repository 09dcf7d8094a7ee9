package flowfile

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/rote/rote/internal/recipe"
)

var authority = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://[^/?#]*`)

// SplitOrigin returns the origin that an absolute URL starts with, and the rest.
func SplitOrigin(s string) (origin, rest string, err error) {
	head := authority.FindString(s)
	u, parseErr := url.Parse(head)
	switch {
	case strings.Contains(head, "{{"):
		return "", "", fmt.Errorf("%q has a parameter in its host", s)
	case strings.Contains(head, "@"):
		return "", "", errors.New("the URL holds a user name or password")
	case strings.Contains(head, "*"):
		return "", "", fmt.Errorf("%q has a wildcard in its host", s)
	case parseErr != nil || recipe.Origin(u) == "":
		return "", "", fmt.Errorf("%q is not an http or https URL", s)
	}
	return recipe.Origin(u), s[len(head):], nil
}

// ParseOrigin reads a URL that is nothing but an origin.
func ParseOrigin(s string) (string, error) {
	origin, rest, err := SplitOrigin(strings.TrimSpace(s))
	if err == nil && rest != "" && rest != "/" {
		return "", fmt.Errorf("%q has a path; its origin is %s", s, origin)
	}
	return origin, err
}

// ParseOriginPattern is ParseOrigin, but the host may start with `*.` to stand for a domain's subdomains. With no scheme, that means https.
func ParseOriginPattern(s string) (string, error) {
	s = strings.TrimSpace(s)
	if strings.HasPrefix(s, "*.") {
		s = "https://" + s
	}
	scheme, rest, wild := strings.Cut(s, recipe.Wildcard)
	if !wild {
		return ParseOrigin(s)
	}
	origin, err := ParseOrigin(scheme + "://" + rest)
	if err != nil {
		return "", err
	}
	u, _ := url.Parse(origin) // it has just been parsed
	host := u.Hostname()
	if _, err := publicsuffix.EffectiveTLDPlusOne(host); err != nil || strings.Trim(host[strings.LastIndex(host, ".")+1:], "0123456789") == "" || strings.Contains(host, ":") {
		return "", fmt.Errorf("%q is too wide: a wildcard must stay within a domain that has one owner", s)
	}
	return strings.Replace(origin, "://", recipe.Wildcard, 1), nil
}

// absolute resolves a path against the flow's first origin.
func (r *reader) absolute(n *node, s string) (origin, rest string, ok bool) {
	if strings.HasPrefix(s, "/") && !strings.HasPrefix(s, "//") {
		if len(r.recipe.Origins) > 0 {
			return r.recipe.Origins[0], s, true
		}
		if len(r.problems) > 0 {
			return "", "", false // the flow's own URL is at fault
		}
	}
	origin, rest, err := SplitOrigin(s)
	if err != nil {
		r.fail(n, "write it as https://portal.example.com/path, and sign in under `login:`", "%v", err)
		return "", "", false
	}
	if !strings.HasPrefix(rest, "/") {
		rest = "/" + rest
	}
	return origin, rest, true
}

// pageURL reads the URL of the flow or its login, whose origin is thereby allowed.
func (r *reader) pageURL(n *node) recipe.Text {
	t := r.text(n, "url")
	if t == "" {
		return ""
	}
	origin, rest, ok := r.absolute(n, string(t))
	if ok {
		r.addOrigin(origin)
	}
	return recipe.Text(origin + rest)
}

func (r *reader) allow(n *node) {
	origin, err := ParseOriginPattern(r.scalar(n, "an origin"))
	if err != nil {
		r.fail(n, "write an origin as https://sso.example.com or https://*.example.com", "%v", err)
		return
	}
	r.addOrigin(origin)
}

func (r *reader) addOrigin(origin string) {
	if !slices.Contains(r.recipe.Origins, origin) {
		r.recipe.Origins = append(r.recipe.Origins, origin)
	}
}

// openURL resolves the URL of an open step, which must be on an allowed origin.
func (r *reader) openURL(n *node, t recipe.Text) recipe.Text {
	origin, rest, ok := r.absolute(n, string(t))
	if ok && len(r.recipe.Origins) > 0 && !r.recipe.Allows(origin) {
		r.fail(n, fmt.Sprintf("add `allow: [%s]`", origin), "%s is not one of the flow's origins", origin)
	}
	return recipe.Text(origin + rest)
}
