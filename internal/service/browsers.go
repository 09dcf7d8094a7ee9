package service

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/access"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
)

// BrowserHost starts live browsers in this process.
type BrowserHost struct {
	Open func(ctx context.Context, req flow.BrowserRequest, secrets map[string]Secret, journal *BrowserJournal) (LiveBrowser, error)
	// Limit is how many may be open, and Idle how long one stays so unused.
	Limit int
	Idle  time.Duration
}

// browsers are this process's, by name. One that is still opening has its name and its place.
type browsers struct {
	host    BrowserHost
	mu      sync.Mutex
	named   map[string]*browser
	stopped bool
}

type browser struct {
	name, owner string
	opened      time.Time
	journal     *BrowserJournal
	// deciding keeps the audit log to the one decision that is taken.
	deciding sync.Mutex
	renewal  atomic.Pointer[Renewal]

	// The rest is under the lock of all browsers. Live is nil until the browser has opened.
	live  LiveBrowser
	users int
	used  time.Time
}

// HostBrowsers lets this process have live browsers. Call it before serving, and CloseBrowsers after.
func (s *Service) HostBrowsers(host BrowserHost) {
	s.browsers.host, s.browsers.named = host, map[string]*browser{}
}

// OpenBrowser starts a live browser that belongs to the actor.
func (s *Service) OpenBrowser(ctx context.Context, actor access.Actor, name string, req flow.BrowserRequest) (flow.BrowserInfo, error) {
	if !flowfile.ValidName(name) {
		return flow.BrowserInfo{}, flow.Errorf(flow.CodeInvalidRequest, "%q is not a name: %s.", words.Clip(name, 80), flowfile.NameRule)
	}
	if len(req.Reads) > 0 {
		if err := actor.MustApprove(letRead); err != nil {
			return flow.BrowserInfo{}, err
		}
	}
	secrets, err := s.browserSecrets(ctx, req.Secrets)
	if err != nil {
		return flow.BrowserInfo{}, err
	}
	b := &browser{name: name, owner: actor.Name, opened: time.Now()}
	b.journal = &BrowserJournal{svc: s, browser: b}
	if err := s.browsers.reserve(b); err != nil {
		return flow.BrowserInfo{}, err
	}
	var live LiveBrowser
	if err = s.store.Audit(ctx, actor.Name, "browser.open", name, openDetail(req)); err == nil {
		live, err = s.browsers.host.Open(ctx, req, secrets, b.journal)
	}
	if err == nil {
		if err = s.browsers.admit(b, live); err != nil {
			live.Close()
		}
	}
	if err != nil {
		s.browsers.drop(b)
		return flow.BrowserInfo{}, err
	}
	go s.browsers.closeWhenIdle(b)
	return b.info(), nil
}

// openDetail has no path or query, which may hold a token.
func openDetail(req flow.BrowserRequest) string {
	site, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(req.URL, "https://"), "http://"), "/")
	site, _, _ = strings.Cut(site[strings.LastIndex(site, "@")+1:], "?")
	return plainReason(strings.Join(slices.Concat([]string{site}, req.Secrets, req.Reads), ", "))
}

// browserSecrets opens the named secrets. A browser is no flow, so it gets none that is kept for certain flows.
func (s *Service) browserSecrets(ctx context.Context, names []string) (map[string]Secret, error) {
	infos, err := s.Secrets(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if i := slices.IndexFunc(infos, func(info flow.SecretInfo) bool { return info.Name == name }); i < 0 {
			return nil, flow.Errorf(flow.CodeSecretUnavailable, "there is no secret %q. Set it on the Secrets page, or with `rote secret set`.", words.Clip(name, 80))
		} else if flows := infos[i].Flows; len(flows) > 0 {
			return nil, flow.Errorf(flow.CodeSecretUnavailable, "the secret %q is only for %s, so no live browser may type it.", name, strings.Join(flows, ", "))
		}
	}
	secrets, err := s.openSecrets(ctx, s.store, "", names)
	if err != nil {
		return nil, err
	}
	return secrets, cmp.Or(s.readMapped(ctx, secrets), checkRefusals(ctx, s.store, secrets))
}

func (all *browsers) reserve(b *browser) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	switch {
	case all.host.Limit == 0:
		return flow.Errorf(flow.CodeForbidden, "this server has no live browsers: its ROTE_BROWSERS is 0.")
	case all.named[b.name] != nil:
		return flow.Errorf(flow.CodeConflict, "a browser named %q is open. Close it, or take another name.", b.name)
	case len(all.named) >= all.host.Limit:
		return flow.Errorf(flow.CodeBrowserLimit, "this server has %s open, which is its ROTE_BROWSERS. Close one, or wait until one is idle.", words.Count(len(all.named), "browser"))
	}
	all.named[b.name] = b
	return nil
}

func (all *browsers) admit(b *browser, live LiveBrowser) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.stopped {
		return flow.Errorf(flow.CodeInterrupted, "the server is shutting down.")
	}
	b.live, b.used = live, time.Now()
	return nil
}

func (all *browsers) drop(b *browser) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.named[b.name] == b {
		delete(all.named, b.name)
	}
}

func (all *browsers) close(b *browser) {
	b.live.Close()
	all.drop(b)
}

// closeWhenIdle also frees the place of a browser that has failed.
func (all *browsers) closeWhenIdle(b *browser) {
	defer all.close(b)
	for left := all.host.Idle; left > 0; {
		changed := b.live.Changed()
		busy := b.live.Recording().Held != nil
		select {
		case <-b.live.Done():
			return
		case <-changed:
		case <-time.After(left):
		}
		busy = busy || b.live.Recording().Held != nil
		all.mu.Lock()
		if busy || b.users > 0 {
			b.used = time.Now()
		}
		left = all.host.Idle - time.Since(b.used)
		all.mu.Unlock()
	}
}

func (all *browsers) open() []*browser {
	all.mu.Lock()
	defer all.mu.Unlock()
	open := slices.SortedFunc(maps.Values(all.named), func(a, b *browser) int { return cmp.Compare(a.name, b.name) })
	return slices.DeleteFunc(open, func(b *browser) bool { return b.live == nil })
}

func (b *browser) info() flow.BrowserInfo {
	return flow.BrowserInfo{Name: b.name, Owner: b.owner, OpenedAt: b.opened, Recording: b.live.Recording()}
}

func (b *browser) visibleTo(actor access.Actor) bool {
	return actor.Name == b.owner || actor.Approves()
}

// use returns a browser that the actor may see. It is not idle until done has been called.
func (all *browsers) use(actor access.Actor, name string) (b *browser, done func(), err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	switch b = all.named[name]; {
	case b == nil || b.live == nil:
		return nil, nil, flow.Errorf(flow.CodeNotFound, "%s Open it first: one closes when it is idle, and when the server stops.", orNotFound(store.ErrNotFound, "browser", name))
	case !b.visibleTo(actor):
		return nil, nil, flow.Errorf(flow.CodeForbidden, "the browser %q is someone else's.", name)
	}
	b.users++
	return b, sync.OnceFunc(func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		b.users, b.used = b.users-1, time.Now()
	}), nil
}

// Browsers lists the actor's live browsers, or for an approver all.
func (s *Service) Browsers(actor access.Actor) []flow.BrowserInfo {
	infos := []flow.BrowserInfo{}
	for _, b := range s.browsers.open() {
		if b.visibleTo(actor) {
			infos = append(infos, b.info())
		}
	}
	return infos
}

// BrowserCount returns how many live browsers this process has open, and how many of them wait for an approver.
func (s *Service) BrowserCount() (open, held int) {
	for _, b := range s.browsers.open() {
		if open++; b.live.Recording().Held != nil {
			held++
		}
	}
	return open, held
}

// Browser returns where a live browser stands.
func (s *Service) Browser(actor access.Actor, name string) (flow.BrowserInfo, error) {
	b, done, err := s.browsers.use(actor, name)
	if err != nil {
		return flow.BrowserInfo{}, err
	}
	defer done()
	return b.info(), nil
}

// CloseBrowser closes a live browser, for its owner or an approver. A request that it holds is not sent.
func (s *Service) CloseBrowser(ctx context.Context, actor access.Actor, name string) error {
	b, done, err := s.browsers.use(actor, name)
	if err != nil {
		return err
	}
	defer done()
	s.browsers.close(b)
	return s.store.Audit(ctx, actor.Name, "browser.close", name, "")
}

// CloseBrowsers closes all live browsers, and lets no more open.
func (s *Service) CloseBrowsers() {
	s.browsers.mu.Lock()
	s.browsers.stopped = true
	s.browsers.mu.Unlock()
	var closing sync.WaitGroup
	for _, b := range s.browsers.open() {
		closing.Go(func() { s.browsers.close(b) })
	}
	closing.Wait()
}
