package recipe

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// The prefixes of references to one-time codes, which only login steps type.
const (
	// TOTPPrefix is followed by the name of the secret that holds the seed.
	TOTPPrefix = "totp."
	// AskPrefix is followed by a name for the code that a person supplies.
	AskPrefix = "ask."
)

// Login signs in before the steps run.
type Login struct {
	URL   Text   `json:"url"`
	Steps []Step `json:"steps"`
	Check Text   `json:"check"`
	// State names the secret that holds a Playwright storage state to start from.
	State string `json:"state,omitempty"`
	// NoReuse keeps the flow from using or leaving a saved session.
	NoReuse bool `json:"no_reuse,omitempty"`
	// Refresh are the requests by which the site keeps a session alive. They pass at any time.
	Refresh []Rule `json:"refresh,omitempty"`
	// Requests are the sign-in requests seen while learning.
	Requests []Rule    `json:"requests,omitempty"`
	Seen     Sightings `json:"seen,omitzero"`
}

// Sight is how a page has the login's check.
type Sight int

// The sights, weakest first.
const (
	Absent Sight = iota
	// Hidden is in the page but not on show, as in a closed menu.
	Hidden
	Visible
)

// Sightings are where learning saw the check, in a way that a signed-out user does not.
type Sightings struct {
	// SignIn is the page that the login steps end on, and Landing that page when it is loaded again.
	SignIn      Sight `json:"sign_in,omitempty"`
	Landing     Sight `json:"landing,omitempty"`
	AlreadyDone Sight `json:"already_done,omitempty"`
	First       Sight `json:"first,omitempty"`
	Last        Sight `json:"last,omitempty"`
	// SignsOut is true if the flow's own steps end the session, or loading a page after them does.
	SignsOut bool `json:"signs_out,omitempty"`
	// Stale is true if the page showed the check although the site had been sent no cookie and no token, and refused nothing.
	Stale bool `json:"stale,omitempty"`
	// Outside is an origin, not one of the flow's, that its pages are signed in to as well.
	Outside string `json:"outside,omitempty"`
}

// Shared returns what two runs both saw.
func (s Sightings) Shared(o Sightings) Sightings {
	return Sightings{
		min(s.SignIn, o.SignIn), min(s.Landing, o.Landing), min(s.AlreadyDone, o.AlreadyDone), min(s.First, o.First), min(s.Last, o.Last),
		s.SignsOut || o.SignsOut, s.Stale || o.Stale, max(s.Outside, o.Outside),
	}
}

// Testable reports whether some page can be loaded to tell a live session from one that has ended.
func (s Sightings) Testable() bool { return s.First > Absent || s.Landing > Absent }

// NoReuse says why the runs of a flow with a login do not start from a saved session. It is empty if they do.
func (r *Recipe) NoReuse() string {
	switch l := r.Login; {
	case l.NoReuse:
		return "reuse is off"
	case l.Seen.SignsOut:
		return "it does not outlast the flow's steps"
	case l.Seen.Stale && len(l.Steps) > 0:
		return "the page shows the check from what the browser has stored, even when the site does not know the user"
	case l.Seen.Outside != "":
		return "the pages are also signed in to " + l.Seen.Outside + ", which `allow:` does not list"
	case !l.Seen.Testable():
		return "no page that can be loaded again tells by the check whether it has ended"
	case slices.ContainsFunc(l.Steps, func(s Step) bool { return s.Name != "" }):
		return "a login step sets a value"
	case slices.ContainsFunc(r.Shapes(), l.feeds):
		return "a write is checked against what the site answers to the sign-in"
	}
	return ""
}

// feeds reports whether a write takes something from the answer to a sign-in request.
func (l *Login) feeds(s Shape) bool {
	signsIn := func(from Rule) bool {
		return slices.ContainsFunc(l.Requests, func(rule Rule) bool {
			u, err := url.Parse(from.Origin + strings.ReplaceAll(from.Path, "#", "0"))
			return err == nil && rule.Matches(from.Method, u)
		})
	}
	for _, f := range s.Fields() {
		if f.Source == Read && signsIn(f.From) {
			return true
		}
	}
	return s.Fetched != nil && signsIn(s.Fetched.From)
}

// Named lists the names that follow the prefix in t's references.
func (t Text) Named(prefix string) []string {
	var names []string
	for _, ref := range t.Refs() {
		if name, ok := strings.CutPrefix(ref, prefix); ok {
			names = append(names, name)
		}
	}
	return names
}

// Confidential reports whether t holds a secret or a one-time code.
func (t Text) Confidential() bool {
	return len(t.Secrets())+len(t.Named(TOTPPrefix))+len(t.Named(AskPrefix)) > 0
}

func (r *Recipe) loginSteps() []Step {
	if r.Login == nil {
		return nil
	}
	return r.Login.Steps
}

func typedIn(steps []Step, prefix string) []string {
	var names []string
	for _, s := range steps {
		names = append(names, s.Value.Named(prefix)...)
	}
	return sortedSet(names)
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// Typed lists the names after the prefix in what the flow's steps type.
func (r *Recipe) Typed(prefix string) []string { return typedIn(r.allSteps(), prefix) }

// Secrets lists the names of all the secrets that a run needs.
func (r *Recipe) Secrets() []string {
	return sortedSet(slices.Concat(r.Typed(SecretPrefix), r.Account().Secrets))
}

// Account is who a flow signs in as. Flows that have the same one share its lock, its refusals and its sessions.
type Account struct {
	Origin  string
	Secrets []string
	// Flow is set if no secret signs in, since nothing else would then keep other flows from the session.
	Flow string
}

// Account returns the flow's account. Its Origin is empty if the flow does not sign in.
func (r *Recipe) Account() Account {
	if r.Login == nil && r.Credentials == nil {
		return Account{}
	}
	steps, start := r.loginSteps(), r.URL
	names := slices.Concat(typedIn(steps, SecretPrefix), typedIn(steps, TOTPPrefix), r.Credentials.Secrets())
	if r.Login != nil {
		names, start = append(names, r.Login.State), r.Login.URL
	}
	scheme, rest, _ := strings.Cut(string(start), "://")
	host, _, _ := strings.Cut(rest, "/")
	a := Account{Origin: scheme + "://" + host, Secrets: sortedSet(names)}
	if len(a.Secrets) == 0 {
		a.Flow = r.Name
	}
	return a
}

// LoginWay spells out how the flow signs in with these parameters. Logins that differ in it
// may choose another company or role, so one's session is never given to the other.
func (r *Recipe) LoginWay(params Values) string {
	var lines []string
	if c := r.Credentials; c != nil {
		lines = append(lines, fmt.Sprint(*c))
	}
	if l := r.Login; l != nil {
		lines = append(lines, l.URL.Expand(params))
	}
	for _, s := range r.loginSteps() {
		if s.Verb != WaitFor && s.Verb != FailOn {
			lines = append(lines, fmt.Sprint(s.Depth, Text(s.String()).Expand(params), s.Script))
		}
	}
	return strings.Join(lines, "\n")
}

// LoginOnlyIdentifies reports whether the login steps do nothing but give secrets and codes and
// submit them. A site that skips such steps has left out no choice of the author's.
func (r *Recipe) LoginOnlyIdentifies() bool {
	submits := 1 // a button may lead to the form
	for _, s := range r.loginSteps() {
		switch {
		case s.Verb == Expect, s.Name != "":
			return false
		case !s.Acts(), s.Verb == Switch, s.Verb == Check && !strings.Contains(s.String(), "{{"): // "Remember me"
		case s.Value.Confidential():
			submits = 1
		case s.Verb != Click && s.Verb != Press, submits == 0, strings.Contains(s.String(), "{{"):
			return false
		default:
			submits--
		}
	}
	return true
}

// Credentials are what the gate adds to a flow's requests. The page never has them.
type Credentials struct {
	// User and Password are for HTTP basic authentication.
	User     Text     `json:"user,omitempty"`
	Password Text     `json:"password,omitempty"`
	Headers  []Header `json:"headers,omitempty"`
	// Certificate and Key name the secrets that hold a client certificate and its key, as PEM. They may be the same.
	Certificate string `json:"certificate,omitempty"`
	Key         string `json:"key,omitempty"`
}

// Header is one that the gate sets.
type Header struct {
	Name  string `json:"name"`
	Value Text   `json:"value"`
}

// Secrets lists the names of the secrets in c, which may be nil.
func (c *Credentials) Secrets() []string {
	if c == nil {
		return nil
	}
	names := append((c.User + " " + c.Password).Secrets(), c.Certificate, cmp.Or(c.Key, c.Certificate))
	for _, h := range c.Headers {
		names = append(names, h.Value.Secrets()...)
	}
	return sortedSet(names)
}
