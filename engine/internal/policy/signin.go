package policy

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/gate"
	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

type signIn struct {
	active bool
	typed  []string
	// issued is what the site answered to sign-in requests, and where it redirected.
	issued   []string
	requests []recipe.Rule
	// attempt is nil until a password or a code has been typed.
	attempt *Attempt
}

// Attempt is what became of the requests that followed the typing of a password or a code.
type Attempt struct {
	Sent bool
	// Open counts those that have not been answered.
	Open int
	// Denied is true if one was answered with 401 or 403.
	Denied bool
	// Down, unless empty, says how one failed for a reason of the site's own.
	Down string
}

// SetSigningIn marks the start and end of the login steps.
func (p *Policy) SetSigningIn(active bool) {
	p.locked(func() {
		if p.signIn.active = active; active {
			p.signIn.attempt = nil
		}
	})
}

// Attempting says that a password or a code is being typed, so that what is sent next may count towards a lock-out.
func (p *Policy) Attempting() {
	p.locked(func() { p.signIn.attempt = cmp.Or(p.signIn.attempt, &Attempt{}) })
}

// Attempt returns what has become of the latest sign-in.
func (p *Policy) Attempt() (a Attempt) {
	p.locked(func() { a = *cmp.Or(p.signIn.attempt, &a) })
	return a
}

// Retreat ends the steps' windows, so that nothing more can be released. It reports whether
// the run may set out again, which it may not once a write has been let go, held or refused.
func (p *Policy) Retreat() (clean bool) {
	p.locked(func() {
		p.window, p.windows = nil, nil
		clean = len(p.releases)+len(p.held)+len(p.refused)+p.asking == 0 && p.violation == nil
	})
	return clean
}

// ForgetPages drops what the pages of a browser context that has been closed sent and loaded.
func (p *Policy) ForgetPages() {
	p.locked(func() { p.strays, p.responses, p.readsInWrite, p.getsInWrite = nil, nil, nil, nil })
}

// Typed notes a text that a login step typed.
func (p *Policy) Typed(text string) {
	p.locked(func() { p.signIn.typed = append(p.signIn.typed, text) })
}

// SignInRequests returns the requests that passed as part of signing in.
func (p *Policy) SignInRequests() (rules []recipe.Rule) {
	p.locked(func() { rules = slices.Clone(p.signIn.requests) })
	return rules
}

// signsIn reports whether r is part of signing in. Learning judges by what r
// carries; later runs go by what learning saw.
func (p *Policy) signsIn(r request) bool {
	s := &p.signIn
	if p.refreshes(r) {
		return true
	}
	if !s.active || !r.ours {
		return false
	}
	// The password may also leave in a form that is a GET, or under a reads rule.
	if s.attempt != nil && (safe(r.method) && r.Navigation() || r.coveredBy(p.cfg.Recipe.Reads)) {
		s.attempt.Sent = true
	}
	if safe(r.method) {
		return false
	}
	if !p.learnsSignIn() {
		return recipe.MatchAny(p.cfg.Recipe.Login.Requests, r.method, r.URL)
	}
	if r.Navigation() && (len(s.requests) > 0 || p.handsOver(r)) {
		return true
	}
	m := r.parsed()
	values := slices.Concat(m.Query, m.Body)
	if user, password, ok := r.BasicAuth(); ok {
		values = append(values, shape.Value{Text: user}, shape.Value{Text: password})
	}
	return slices.ContainsFunc(values, func(v shape.Value) bool { return s.wasTyped(v.Text) || s.wasIssued(v.Text) })
}

func (p *Policy) learnsSignIn() bool { return p.cfg.Kind == flow.KindLearn || p.cfg.Live }

// handsOver reports whether r is a form that one of the flow's origins posts to another, as single sign-on does before anything is typed.
func (p *Policy) handsOver(r request) bool {
	from := r.Header.Get("Origin")
	return from != recipe.Origin(r.URL) && p.cfg.Recipe.Allows(from) || slices.ContainsFunc(r.parsed().Body, func(v shape.Value) bool {
		return slices.Contains([]string{"SAMLRequest", "SAMLResponse", "id_token", "wresult"}, v.Name)
	})
}

// refreshes reports whether the flow declares r to be a refresh of its session. A mutation must be named: its address says nothing.
func (p *Policy) refreshes(r request) bool {
	login := p.cfg.Recipe.Login
	return login != nil && slices.ContainsFunc(login.Refresh, func(rule recipe.Rule) bool {
		return r.coveredBy([]recipe.Rule{rule}) && (r.graphQL != mutation || rule.Where != "") && p.tellsFromWrites(rule, r)
	})
}

func (s *signIn) wasTyped(value string) bool {
	value = strings.ToLower(value)
	for _, typed := range s.typed {
		for _, spelling := range redact.Spellings(typed) {
			if spelling = strings.ToLower(spelling); value == spelling || len(spelling) >= 4 && strings.Contains(value, spelling) {
				return true
			}
		}
	}
	return false
}

func (s *signIn) wasIssued(value string) bool {
	return len(value) >= 12 && !strings.ContainsAny(value, " \n") && slices.ContainsFunc(s.issued, func(answer string) bool {
		return strings.Contains(answer, value) || strings.Contains(answer, url.QueryEscape(value))
	})
}

func (p *Policy) passSignIn(r request) gate.Verdict {
	if !p.signIn.active {
		if w := p.window; w != nil && w.Write && !p.sentAll(w) {
			p.readsInWrite = append(p.readsInWrite, p.ruleOf(r))
		}
		p.note(r, "passed", "it refreshes the session")
		return pass
	}
	if rule := p.signInRule(r); !slices.Contains(p.signIn.requests, rule) && !p.refreshes(r) {
		p.signIn.requests = append(p.signIn.requests, rule)
	}
	p.note(r, "passed", "it signs in")
	learning, attempt := p.learnsSignIn(), cmp.Or(p.signIn.attempt, &Attempt{})
	attempt.Sent, attempt.Open = true, attempt.Open+1
	// A page's tokens are not kept: the page that follows a sign-in may use them for a write.
	return gate.Verdict{Action: gate.Pass, Keep: learning && !r.Navigation(), Done: func(a gate.Answer) {
		if learning {
			p.noteIssued(a)
		}
		p.locked(func() { attempt.answered(p.Line(r.method, r.URL), a) })
	}}
}

func (a *Attempt) answered(line string, answer gate.Answer) {
	switch a.Open--; {
	case answer.Err != nil:
		a.Down = fmt.Sprintf("%s failed: %v", line, answer.Err)
	case answer.Status >= http.StatusInternalServerError || answer.Status == http.StatusTooManyRequests:
		a.Down = fmt.Sprintf("the site answered %s with %d", line, answer.Status)
	case answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden:
		a.Denied = true
	}
}

// signInRule keeps the wildcard that allowed r's origin, since the next sign-in may be sent to another of its hosts.
func (p *Policy) signInRule(r request) recipe.Rule {
	rule, origins := p.RuleFor(r.method, r.URL), p.cfg.Recipe.Origins
	if i := slices.IndexFunc(origins, func(o string) bool { return recipe.FitsOrigin(o, rule.Origin) }); i >= 0 && !slices.Contains(origins, rule.Origin) {
		rule.Origin = origins[i]
	}
	return rule
}

// passRead follows the redirects of a sign-in, which may hand the page a code to exchange.
func (p *Policy) passRead() gate.Verdict {
	if p.learnsSignIn() && p.signIn.active && len(p.signIn.requests) > 0 {
		return gate.Verdict{Action: gate.Pass, Done: p.noteIssued}
	}
	return pass
}

func (p *Policy) noteIssued(a gate.Answer) {
	if answer := a.Location + string(a.Body); answer != "" {
		p.locked(func() { p.signIn.issued = append(p.signIn.issued, answer) })
	}
}

// SigningIn reports whether the login steps are being taken.
func (p *Policy) SigningIn() (active bool) {
	p.locked(func() { active = p.signIn.active })
	return active
}
