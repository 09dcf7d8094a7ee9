// Package redact keeps secrets, and the tokens that sites issue, out of what a run records.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Mask stands for a value that is not shown.
const Mask = "••••"

// Redactor replaces secrets with their names.
type Redactor struct {
	re    *regexp.Regexp
	names []string // of each group of re
	*issued
	// shortest is the length below which what was issued is left.
	shortest int
}

// A secret shorter than this is replaced only as a whole word: "admin" is
// not a leak inside "administrator".
const wholeWordBelow = 8

// New returns a Redactor for the secrets, by name.
func New(secrets map[string]string) *Redactor {
	type spelling struct{ name, text, pattern string }
	var all []spelling
	for name, value := range secrets {
		for _, text := range Spellings(value) {
			pattern := regexp.QuoteMeta(text)
			if len(value) < wholeWordBelow {
				pattern = edge(text[0]) + pattern + edge(text[len(text)-1])
			}
			all = append(all, spelling{name, text, "(" + pattern + ")"})
		}
	}
	slices.SortFunc(all, func(a, b spelling) int { return cmp.Or(len(b.text)-len(a.text), cmp.Compare(a.name, b.name)) })
	r := &Redactor{issued: &issued{}}
	var patterns []string
	for _, s := range all {
		r.names, patterns = append(r.names, s.name), append(patterns, s.pattern)
	}
	if len(patterns) > 0 {
		r.re = regexp.MustCompile(`(?i)\{\{secret\.[\w-]+\}\}|` + strings.Join(patterns, "|"))
	}
	return r
}

func edge(b byte) string {
	if b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z' {
		return `\b`
	}
	return ""
}

// Spellings lists the ways in which a value commonly appears in pages, requests and messages.
func Spellings(value string) []string {
	value = strings.ToValidUTF8(value, "")
	inJSON, _ := json.Marshal(value)
	quoted := recipe.Quote(value)
	all := []string{
		value, words.Fold(value), html.EscapeString(value), url.QueryEscape(value), url.PathEscape(value),
		strings.ReplaceAll(url.QueryEscape(value), "+", "%20"), string(inJSON[1 : len(inJSON)-1]), quoted[1 : len(quoted)-1],
		base64.RawStdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)),
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(s string) bool { return s == "" })
}

// ForData returns a Redactor for other secrets, which also masks the tokens that r has been and will be given.
// It leaves codes alone: among many figures, one may have a code's digits.
func (r *Redactor) ForData(secrets map[string]string) *Redactor {
	data := New(secrets)
	data.issued, data.shortest = r.issued, shortestToken
	return data
}

// Text returns s with each secret replaced by {{secret.name}}, and each known token and code by Mask.
func (r *Redactor) Text(s string) string { return r.named(r.mask(s, r.shortest)) }

var link = regexp.MustCompile(`https?://[^\s"'<>]+|[?&#;][\w.-]+=[^\s&#;"'<>]+`)

var linkPart = regexp.MustCompile(`([\w.-]+=)?[^/?&#;]+`)

// Message is Text for words that may quote a link, whose tokens it masks too.
func (r *Redactor) Message(s string) string {
	return link.ReplaceAllStringFunc(r.Text(s), func(address string) string {
		origin := authority.FindString(address)
		return origin + linkPart.ReplaceAllStringFunc(address[len(origin):], func(part string) string {
			name, value, named := strings.Cut(part, "=")
			switch {
			case strings.Contains(part, "{{"):
			case named && IsToken(name, value):
				return name + "=" + Mask
			case !named && IsToken("", part):
				return Mask
			}
			return part
		})
	})
}

var authority = regexp.MustCompile(`^https?://[^/?#]*`)

func (r *Redactor) named(s string) string {
	if r.re == nil {
		return s
	}
	var out strings.Builder
	at := 0
	for _, m := range r.re.FindAllStringSubmatchIndex(s, -1) {
		group := slices.IndexFunc(m[2:], func(at int) bool { return at >= 0 })
		if group < 0 {
			continue // a name that stands for a secret already
		}
		out.WriteString(s[at:m[0]])
		out.WriteString(string(recipe.Ref(recipe.SecretPrefix + r.names[group/2])))
		at = m[1]
	}
	return out.String() + s[at:]
}

// Field returns a field's value as it may be shown.
func (r *Redactor) Field(name, value string) string {
	if shown := r.Text(value); shown != value || !IsToken(name, value) {
		return shown
	}
	return Mask
}

// URL returns u without its secrets, tokens, credentials or fragment.
func (r *Redactor) URL(u *url.URL) string {
	segments := strings.Split(u.EscapedPath(), "/")
	for i, segment := range segments {
		segment, _, _ = strings.Cut(segment, ";") // a session id may follow
		segments[i] = r.Field("", segment)
	}
	s := recipe.Origin(u) + strings.Join(segments, "/")
	if u.RawQuery == "" {
		return s
	}
	pairs := strings.Split(u.RawQuery, "&")
	for i, pair := range pairs {
		if name, value, ok := strings.Cut(pair, "="); ok {
			pairs[i] = r.Text(name) + "=" + r.Field(name, value)
		} else {
			pairs[i] = r.Field("", pair)
		}
	}
	return s + "?" + strings.Join(pairs, "&")
}

var (
	alwaysToken = regexp.MustCompile(`(?i)csrf|xsrf|passw|viewstate|eventvalidation`)
	tokenName   = regexp.MustCompile(`(?i)token|nonce|secret|signature|api.?key|sess(ion)?.?(id|key)|authorization|^_?(auth|sid|sig|session)$`)
	unbroken    = regexp.MustCompile(`[A-Za-z0-9]{16}|^[\w+/=%:.-]{40,}$`)
	hasDigit    = regexp.MustCompile(`\d.*[A-Za-z].*\d|[A-Za-z]\d+[A-Za-z]`)
)

// NamesToken reports whether a field's name says that it holds a token.
func NamesToken(name, value string) bool {
	return value != "" && alwaysToken.MatchString(name) || tokenName.MatchString(name) && len(value) >= 4
}

// IsToken reports whether a value is, by its name or its look, one that a site issued.
func IsToken(name, value string) bool {
	return NamesToken(name, value) ||
		len(value) >= 20 && !strings.ContainsAny(value, " \n@") && unbroken.MatchString(value) && hasDigit.MatchString(value)
}
