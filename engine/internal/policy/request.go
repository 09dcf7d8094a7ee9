package policy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rote/rote/engine/internal/gate"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/internal/recipe"
)

// request is a gate.Request under judgement.
type request struct {
	*gate.Request
	// method is the one that the site will act on.
	method  string
	ours    bool
	graphQL operation
	parsed  func() shape.Message
}

func (p *Policy) inspect(r *gate.Request) request {
	method := r.Method
	override := cmp.Or(r.Header.Get("X-HTTP-Method-Override"), r.Header.Get("X-HTTP-Method"), r.Header.Get("X-Method-Override"), r.URL.Query().Get("_method"))
	if override = strings.ToUpper(override); slices.Contains([]string{"POST", "PUT", "PATCH", "DELETE", "MERGE"}, override) {
		method = override
	}
	return request{
		Request: r, method: method, ours: p.cfg.Recipe.Allows(recipe.Origin(r.URL)),
		graphQL: graphQL(method, r),
		parsed: sync.OnceValue(func() shape.Message {
			m := shape.Parse(method, r.URL, r.Header.Get("Content-Type"), r.Body)
			for _, name := range actionHeaders {
				if action := r.Header.Get(name); action != "" {
					m.Query = append(m.Query, shape.Value{Name: "(" + name + ")", Text: action})
				}
			}
			return m
		}),
	}
}

// actionHeaders say what a request does, as its address otherwise would. They are checked along with the query.
var actionHeaders = []string{"SOAPAction", "X-Amz-Target"}

func safe(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

func (r request) unsafe() bool { return !safe(r.method) || r.graphQL == mutation }

func (r request) coveredBy(rules []recipe.Rule) bool {
	body := func(yield func(name, text string) bool) { r.parsed().Fields(yield) }
	return slices.ContainsFunc(rules, func(rule recipe.Rule) bool { return rule.Covers(r.method, r.URL, body) })
}

// digest names this very request. The question's id keeps it from naming a later one that is alike, or giving away a short secret.
func (r request) digest(id string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s\n%s", id, r.Method, r.URL, r.Body)))
}

func (r request) sameAddress(other request) bool {
	return r.method == other.method && r.URL.String() == other.URL.String()
}

// targets reports whether r goes where one of the shapes does.
func (r request) targets(shapes []recipe.Shape) bool {
	return slices.ContainsFunc(shapes, func(s recipe.Shape) bool { return s.Method == r.method && shape.Targets(s, r.parsed()) })
}

// RuleFor returns the rule that covers a request, with * for a part of its path that is a secret or a token.
func (p *Policy) RuleFor(method string, u *url.URL) recipe.Rule {
	segments := strings.Split(u.EscapedPath(), "/")
	for i, segment := range segments {
		name, session, _ := strings.Cut(segment, ";")
		if p.cfg.Redactor.Field("", name) != name {
			segments[i] = "*"
		} else if session != "" {
			segments[i] = name + "*"
		}
	}
	return recipe.Rule{Method: method, Origin: recipe.Origin(u), Path: "/" + strings.Join(segments[1:], "/")}
}

var (
	actionWord = regexp.MustCompile(`^[A-Za-z_][\w./:$-]{0,60}$`)
	soapCall   = regexp.MustCompile(`^([\w-]+:)?Envelope\.([\w-]+:)?Body\.[\w:-]+`)
)

// ruleOf is RuleFor, narrowed to the action that the request names, if it names one.
func (p *Policy) ruleOf(r request) recipe.Rule {
	rule, m := p.RuleFor(r.method, r.URL), r.parsed()
	actions := func(values []shape.Value) string {
		found := url.Values{}
		for _, v := range values {
			// A socket's messages have a type, or are a bare word or digit.
			inSocket := r.method == recipe.Socket && (v.Name == "type" || v.Name == "body" || v.Name == "[0]")
			isWord := actionWord.MatchString(v.Text) || inSocket && len(v.Text) == 1
			if call := soapCall.FindString(v.Name); call != "" && m.Encoding == "xml" {
				found.Set(call+"*", "*")
			} else if (inSocket || shape.NamesAction(v.Name)) && isWord && !strings.HasPrefix(v.Name, "(") && p.cfg.Redactor.Field(v.Name, v.Text) == v.Text {
				found.Set(v.Name, v.Text)
			}
		}
		return found.Encode()
	}
	rule.Query, rule.Where = actions(m.Query), actions(m.Body)
	return rule
}
