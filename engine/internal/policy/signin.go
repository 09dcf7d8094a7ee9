package policy

import (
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
}

// SetSigningIn marks the start and end of the login steps.
func (p *Policy) SetSigningIn(active bool) { p.locked(func() { p.signIn.active = active }) }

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
	if !s.active || !r.ours || safe(r.method) {
		return false
	}
	if p.cfg.Kind != flow.KindLearn {
		return recipe.MatchAny(p.cfg.Recipe.Login.Requests, r.method, r.URL)
	}
	if len(s.requests) > 0 && r.Navigation() {
		return true
	}
	m := r.parsed()
	values := slices.Concat(m.Query, m.Body)
	if user, password, ok := r.BasicAuth(); ok {
		values = append(values, shape.Value{Text: user}, shape.Value{Text: password})
	}
	return slices.ContainsFunc(values, func(v shape.Value) bool { return s.wasTyped(v.Text) || s.wasIssued(v.Text) })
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
	if rule := p.RuleFor(r.method, r.URL); !slices.Contains(p.signIn.requests, rule) {
		p.signIn.requests = append(p.signIn.requests, rule)
	}
	p.note(r, "passed", "it signs in")
	if p.cfg.Kind != flow.KindLearn {
		return pass
	}
	// A page's tokens are not kept: the page that follows a sign-in may use them for a write.
	return gate.Verdict{Action: gate.Pass, Done: p.noteIssued, Keep: !r.Navigation()}
}

// passRead follows the redirects of a sign-in, which may hand the page a code to exchange.
func (p *Policy) passRead() gate.Verdict {
	if p.cfg.Kind == flow.KindLearn && p.signIn.active && len(p.signIn.requests) > 0 {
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
