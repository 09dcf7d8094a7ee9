package engine

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/flow"
)

// Account keeps what runs that sign in as one user have in common: their sessions, and whether the
// site has refused them. What was saved under other secrets is dropped.
type Account interface {
	// Load returns what was saved last, or the zero value.
	Load(ctx context.Context) (flow.SavedAccount, error)
	// Save stores saved under a new revision, and returns false in its place if the stored one is no longer saved.Revision.
	Save(ctx context.Context, saved flow.SavedAccount) (bool, error)
	// Lock waits until no other run is signing in to the account, and keeps them waiting until unlock is called or its holder dies.
	Lock(ctx context.Context) (unlock func(), err error)
}

// accountState is a SavedAccount's State. It is stored: add optional fields, change none.
type accountState struct {
	Secrets string `json:"secrets"`
	// Sessions has one for each way of signing in.
	Sessions map[string]*savedSession `json:"sessions"`
	// Refusals adds up the weights of the sign-ins that have failed since one worked.
	Refusals int `json:"refusals,omitempty"`
	// CodesSpent is when the last TOTP code that was typed expires.
	CodesSpent time.Time `json:"codes_spent,omitzero"`

	refusal  string
	revision int64
	// outdated is true if it stands in for what was saved under other secrets.
	outdated bool
}

// From likelyRefusal on, only learning tries to sign in, since the flow may be at fault. From sureRefusal on, nothing does.
const (
	likelyRefusal = 2
	sureRefusal   = 100
)

type savedSession struct {
	// Serial changes with each save, so that a run can tell whether another has saved since it began.
	Serial  string        `json:"serial"`
	Since   time.Time     `json:"since"`
	Browser browser.State `json:"browser"`
	Landing string        `json:"landing,omitempty"`
	// Passwords names the secrets that went into password fields.
	Passwords []string `json:"passwords,omitempty"`
}

func (s *savedSession) serial() string {
	if s == nil {
		return ""
	}
	return s.Serial
}

func digestOf(parts ...any) string {
	data, _ := json.Marshal(parts) // they are strings
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

const clearAdvice = "Rote will not sign in with these secrets again until one of them is set anew, or someone runs `rote site-account clear %s`."

func (a *accountState) refused(kind flow.Kind, name string) error {
	if a.Refusals < likelyRefusal || kind == flow.KindLearn && a.Refusals < sureRefusal {
		return nil
	}
	return flow.Errorf(flow.CodeAuthFailed, "nothing was tried, since that could lock the account: an earlier sign-in failed (%s) "+clearAdvice, a.refusal, name)
}

// consultAccount chooses the session that the browser starts with. With none, a refused account fails the run before a page is opened.
func (p *pass) consultAccount(ctx context.Context) error {
	s, login := &p.session, p.recipe.Login
	account, err := p.loadAccount(ctx)
	if err != nil {
		return err
	}
	if account.outdated {
		p.warnUnsaved(ctx, p.changeAccount(ctx, func(a *accountState) bool { return a.outdated }))
	}
	switch first := p.in.proves; {
	case login == nil, s.stranger:
	case first != nil && (first.session.asked || len(login.Steps) == 0):
		// Nobody is asked for a second code. The proof goes on in the first pass's session, with the login as that saw it.
		p.recipe.Login = first.recipe.Clone().Login
		s.current, s.resumed = first.session.current, true
		for _, step := range login.Steps {
			if value, set := first.values[step.Name]; set {
				p.values[step.Name] = value
			}
		}
	case p.kind != flow.KindLearn || len(login.Steps) == 0:
		if s.current = s.imported; !login.NoReuse && (p.recipe.NoReuse() == "" || p.kind == flow.KindLearn) && account.Sessions[s.way] != nil {
			s.current = account.Sessions[s.way]
		}
		s.resumed = s.current != nil && p.kind != flow.KindLearn && login.Seen.Testable()
	}
	if s.resumed && p.recipe.Credentials == nil {
		return nil
	}
	return account.refused(p.kind, p.recipe.Name)
}

// reusable returns the account's session for this pass, if it may use one.
func (p *pass) reusable(account *accountState) *savedSession {
	if p.kind == flow.KindLearn || p.recipe.NoReuse() != "" {
		return nil
	}
	return account.Sessions[p.session.way]
}

func (p *pass) keepsSession() bool {
	login := p.recipe.Login
	return p.in.Account != nil && !login.NoReuse && (p.kind == flow.KindLearn || p.recipe.NoReuse() == "")
}

func (p *pass) lockAccount(ctx context.Context) (unlock func(), err error) {
	if p.in.Account == nil {
		return func() {}, nil
	}
	p.log.flush()
	defer p.clock.stop()() // the run that has the lock may be waiting for a person
	return p.in.Account.Lock(ctx)
}

func (p *pass) loadAccount(ctx context.Context) (*accountState, error) {
	var saved flow.SavedAccount
	if p.in.Account != nil && p.session.secrets != "" {
		var err error
		if saved, err = p.in.Account.Load(ctx); err != nil {
			return nil, fmt.Errorf("load the account: %w", err)
		}
	}
	a := &accountState{refusal: saved.Refusal, revision: saved.Revision}
	if json.Unmarshal(saved.State, a) != nil || a.Secrets != p.session.secrets || a.Sessions == nil {
		a = &accountState{Secrets: p.session.secrets, Sessions: map[string]*savedSession{}, CodesSpent: a.CodesSpent, revision: saved.Revision}
		a.outdated = len(saved.State) > 0
	}
	return a, nil
}

const (
	accountTimeout = 10 * time.Second
	maxSessions    = 20
)

// changeAccount saves what change makes of the account, unless it returns false. It goes on after the run has been stopped.
func (p *pass) changeAccount(ctx context.Context, change func(*accountState) bool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), accountTimeout)
	defer cancel()
	for p.in.Account != nil {
		a, err := p.loadAccount(ctx)
		if err != nil || !change(a) {
			return err
		}
		saved := flow.SavedAccount{Revision: a.revision}
		if a.Refusals >= likelyRefusal {
			saved.Refusal = a.refusal
		}
		newestFirst := slices.SortedFunc(maps.Keys(a.Sessions), func(x, y string) int { return a.Sessions[y].Since.Compare(a.Sessions[x].Since) })
		for i, way := range newestFirst {
			if i == 0 {
				saved.SignedInAt = &a.Sessions[way].Since
			} else if i >= maxSessions {
				delete(a.Sessions, way)
			}
		}
		if saved.State, err = json.Marshal(a); err != nil {
			return err
		}
		if done, err := p.in.Account.Save(ctx, saved); done || err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
	}
	return nil
}

// warnUnsaved is for what the run itself can do without.
func (p *pass) warnUnsaved(ctx context.Context, err error) {
	if err != nil {
		p.in.Logger.WarnContext(ctx, "the account was not saved", "cause", p.redactor.Text(err.Error()))
	}
}

// recordRefusal notes a failed sign-in, and returns its error with what follows from that.
// The session that it started from is dropped, in case that was the cause.
func (p *pass) recordRefusal(ctx context.Context, err error, weight int, stale string) error {
	if weight == 0 {
		return err
	}
	failure, stopped := *p.asFailure(ctx, err), false
	p.warnUnsaved(ctx, p.changeAccount(ctx, func(a *accountState) bool {
		if a.Sessions[p.session.way].serial() == stale {
			delete(a.Sessions, p.session.way)
		}
		a.Refusals, a.refusal = a.Refusals+weight, p.recipe.Name+": "+p.redactor.Message(failure.Message)
		stopped = a.Refusals >= likelyRefusal
		return true
	}))
	if stopped {
		failure.Message, failure.Retryable = failure.Message+" "+fmt.Sprintf(clearAdvice, p.recipe.Name), false
	}
	return &failure
}

// keepNewSession saves the session that the pass has just begun, before the runs that wait for it go on.
func (p *pass) keepNewSession(ctx context.Context) {
	s := &p.session
	begun := &savedSession{Serial: rand.Text(), Since: time.Now(), Landing: p.landing(), Passwords: slices.Sorted(maps.Keys(p.passwords))}
	var before browser.State
	if s.current != nil {
		before = s.current.Browser
	}
	now, captured := p.captureState(ctx, before)
	begun.Browser, s.current = p.carryOver(before, now, true), begun
	p.warnUnsaved(ctx, p.changeAccount(ctx, func(a *accountState) bool {
		changed := a.Refusals > 0
		if a.Refusals = 0; captured && p.keepsSession() {
			a.Sessions[s.way], changed = begun, true
		}
		return changed
	}))
}

// keepSession saves the cookies and tokens that the site has rotated, unless another run has saved since this one's were.
func (p *pass) keepSession(ctx context.Context) {
	s := &p.session
	if s.current == nil || s.ended || s.stranger || p.kind != flow.KindLearn && !p.keepsSession() {
		return
	}
	now, captured := p.captureState(ctx, s.current.Browser)
	if !captured {
		return
	}
	if p.kind == flow.KindLearn {
		p.learnOutside(now)
	}
	next := *s.current
	if next.Browser = p.carryOver(s.current.Browser, now, false); next.Serial == "" {
		next.Since = time.Now() // it was imported
	} else if reflect.DeepEqual(next.Browser, s.current.Browser) {
		return
	}
	next.Serial = rand.Text()
	p.warnUnsaved(ctx, p.changeAccount(ctx, func(a *accountState) bool {
		current := p.keepsSession() && a.Sessions[s.way].serial() == s.current.Serial
		a.Sessions[s.way] = &next
		return current
	}))
	if s.current = &next; p.in.proves != nil && s.resumed {
		p.in.proves.session.current = &next // there may be a second proof
	}
}
