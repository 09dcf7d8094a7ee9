package policy

import (
	"net/url"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/gate"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// Stray is an unsafe request that no rule or shape covers. It was blocked.
type Stray struct {
	Rule recipe.Rule
	// ByStep is true if a step set it off, and OnTimer if it came while nothing was being done.
	ByStep, OnTimer bool
	// Ours is true if it was for one of the flow's origins.
	Ours bool
}

// Strays returns the run's stray requests, one for each address.
func (p *Policy) Strays() (strays []Stray) {
	p.locked(func() { strays = slices.Clone(p.strays) })
	return strays
}

func (p *Policy) stray(r request, byStep bool) gate.Verdict {
	rule := p.RuleFor(r.method, r.URL)
	i := slices.IndexFunc(p.strays, func(s Stray) bool { return s.Rule == rule })
	if i < 0 && (r.ours || len(p.strays) < maxNotes) {
		i, p.strays = len(p.strays), append(p.strays, Stray{Rule: rule, Ours: r.ours})
	}
	if i >= 0 {
		s := &p.strays[i]
		s.OnTimer = s.OnTimer || p.idle
		s.ByStep = (s.ByStep || byStep) && !s.OnTimer
	}
	if w := p.window; w != nil && w.Write && !w.navigated && r.ours && p.sentAll(w) && !p.onTimer(r) {
		p.note(r, flow.OutcomeWarning, "it followed the write, and was blocked. If it is a part of the write, the site has only the rest")
		return gate.Verdict{}
	}
	if !byStep {
		p.note(r, "blocked", "no step set it off")
		return gate.Verdict{}
	}
	p.note(r, "blocked", "a step set it off, and no rule covers it")
	if p.cfg.Kind != flow.KindLearn {
		p.violate(flow.Errorf(flow.CodeUnapprovedWrite, "the page sent %s, which the version does not allow. It was blocked. "+
			"If the site has changed, learn the flow again.", p.cfg.Recipe.Line(rule)))
	}
	return gate.Verdict{}
}

func (p *Policy) onTimer(r request) bool {
	return recipe.MatchAny(p.cfg.Recipe.Background.Timers, r.method, r.URL) ||
		slices.ContainsFunc(p.strays, func(s Stray) bool { return s.OnTimer && s.Rule.Matches(r.method, r.URL) })
}

// Unclassified returns the error that asks an author to say what the rules' requests are.
func (p *Policy) Unclassified(lead string, rules []recipe.Rule) *flow.Error {
	var lines []string
	for _, rule := range rules {
		lines = append(lines, p.cfg.Recipe.Line(rule))
	}
	list := strings.Join(lines, ", ")
	return flow.Errorf(flow.CodeUnclassifiedRequest, "%s: %s. Rote cannot tell whether such a request changes something, so it was blocked. "+
		"If it only reads, add `reads: [%s]`. If the flow can do without it, add `ignore: [%s]`. "+
		"If it is the flow's write, put a `confirm` after its step.", lead, list, list, list)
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
