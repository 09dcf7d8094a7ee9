package flowfile

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

var (
	ruleForm  = regexp.MustCompile(`^(\S+)\s+(\S+)(?:\s+(?i:where)\s+(.+))?$`)
	fieldTest = regexp.MustCompile(`^([^\s=]+)\s*=\s*`)
)

var methods = []string{"GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE", "MERGE", recipe.Socket}

func (r *reader) rules(n *node, what string) []recipe.Rule {
	var rules []recipe.Rule
	for _, item := range r.list(n, what, MaxEntries) {
		parts := ruleForm.FindStringSubmatch(strings.TrimSpace(r.scalar(item, "a rule")))
		if parts == nil {
			r.fail(item, "write it as `POST /api/search` or `POST /api where action=search`", "a rule is a method and a path, not %q", item.text)
			continue
		}
		method := strings.ToUpper(parts[1])
		if !slices.Contains(methods, method) {
			r.fail(item, words.Suggest(method, methods), "%q is not a method", parts[1])
		}
		origin, rest, ok := r.absolute(item, parts[2])
		path, query, _ := strings.Cut(rest, "?")
		if _, err := url.ParseQuery(query); ok && (err != nil || strings.Contains(rest, "{{") || strings.Contains(rest, "**")) {
			r.fail(item, "use one * for each part that changes", "%q is not a path that a rule can match", rest)
		}
		rules = append(rules, recipe.Rule{Method: method, Origin: origin, Path: path, Query: query, Where: r.where(item, parts[3])})
	}
	return rules
}

// where reads `action=list and kind="open items"`.
func (r *reader) where(n *node, text string) string {
	want := url.Values{}
	for s := (&scanner{rest: text}); s.rest != ""; {
		var m []string
		if len(want) == 0 || s.keyword("and") {
			m = fieldTest.FindStringSubmatch(s.rest)
		}
		if m == nil || want.Has(m[1]) || len(m[0]) == len(s.rest) || strings.Contains(text, "{{") {
			r.fail(n, "write it as `where action=list and kind=open`, naming each field once", "%q is not a test of the body's fields", text)
			return ""
		}
		value, rest, quoted := cutQuoted(s.rest[len(m[0]):])
		if !quoted {
			value, rest, _ = strings.Cut(rest, " ")
		}
		want.Set(m[1], value)
		s.advance(rest)
	}
	return want.Encode()
}
