package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mxschmitt/playwright-go"
)

// Scripts run in every document before the page's own.
type Scripts struct {
	// Isolated defines rote(name, args) in a world that the page cannot reach.
	Isolated string
	Main     string
}

// Page is a context of its own, seen through the tab that is in use. One goroutine drives it.
type Page struct {
	*tab
	dialogs
	logs

	pool    *Pool
	in      *instance
	context playwright.BrowserContext
	scripts Scripts
	// documents counts those of all tabs.
	documents atomic.Int64
	// offered counts the downloads that pages have begun, allowed or not, and promised the tabs that they have asked for.
	offered    atomic.Int64
	promised   atomic.Int64
	keepBodies bool
	// used are the tabs that have been in use, the latest last.
	used    []*tab
	saving  *downloads
	closing sync.Once
	lost    bool

	tabsMu sync.Mutex
	tabs   []*tab
}

func newPage(pool *Pool, in *instance, opts Options) (_ *Page, err error) {
	p := &Page{pool: pool, in: in, scripts: opts.Scripts, keepBodies: opts.KeepBodies, logs: logs{keepLogs: opts.KeepLogs}}
	if p.context, err = newContext(in, opts); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, p.context.Close())
		}
	}()
	// Only the driver can get a script into a popup before the popup's own.
	if err := p.context.AddInitScript(playwright.Script{Content: &opts.Scripts.Main}); err != nil {
		return nil, err
	}
	// Handlers run on the driver's one event loop: they only take notes.
	p.context.OnDialog(p.onDialog)
	first, err := p.context.NewPage()
	if err != nil {
		return nil, err
	}
	p.tab = p.tabOf(first)
	p.used = []*tab{p.tab}
	p.context.OnPage(func(opened playwright.Page) { p.tabOf(opened) })
	return p, p.attach()
}

func (p *Page) tabOf(page playwright.Page) *tab {
	p.tabsMu.Lock()
	defer p.tabsMu.Unlock()
	if i := slices.IndexFunc(p.tabs, func(t *tab) bool { return t.page == page }); i >= 0 {
		return p.tabs[i]
	}
	t := newTab(p, page)
	p.tabs = append(p.tabs, t)
	return t
}

func (p *Page) allTabs() []*tab {
	p.tabsMu.Lock()
	defer p.tabsMu.Unlock()
	return slices.Clone(p.tabs)
}

// Tab describes an open tab.
type Tab struct {
	// Number counts the tabs that have ever been opened, from 0.
	Number     int
	URL, Title string
	// Used is true if the run has been in it, and Current if it is now.
	Used, Current bool
}

// Tabs lists the open tabs, oldest first.
func (p *Page) Tabs(ctx context.Context) []Tab {
	var open []Tab
	for i, t := range p.allTabs() {
		// A tab that gives no title has just been closed, or is between documents.
		if title, err := until(ctx, t.page.Title); err == nil && !t.isClosed() {
			open = append(open, Tab{Number: i, URL: t.page.URL(), Title: title, Used: slices.Contains(p.used, t), Current: t == p.tab})
		}
	}
	return open
}

// Opened counts the tabs that have ever been opened.
func (p *Page) Opened() int { return len(p.allTabs()) }

// TextsOfTabs returns the visible text of each tab that can be read, from the one with the number on.
func (p *Page) TextsOfTabs(ctx context.Context, from int) (texts []string) {
	for _, t := range p.allTabs()[from:] {
		text, err := until(ctx, func() (string, error) {
			return t.page.Locator("body").InnerText(playwright.LocatorInnerTextOptions{Timeout: new(1000.0)})
		})
		if err == nil {
			texts = append(texts, text)
		}
	}
	return texts
}

// SwitchTo puts the tab with the number in use.
func (p *Page) SwitchTo(ctx context.Context, number int) error {
	return p.use(ctx, p.allTabs()[number])
}

func (p *Page) use(ctx context.Context, t *tab) error {
	_, err := t.run(ctx, func() (any, error) {
		if t.session == nil {
			if err := t.attach(); err != nil {
				return nil, err
			}
		}
		return nil, t.page.BringToFront()
	})
	if err == nil {
		p.tab, p.used = t, append(p.used, t)
	}
	return err
}

// OpenTab puts a new, empty tab in use.
func (p *Page) OpenTab(ctx context.Context) error {
	opened, err := p.run(ctx, func() (any, error) { return p.context.NewPage() })
	if err != nil {
		return err
	}
	return p.use(ctx, p.tabOf(opened.(playwright.Page)))
}

// ErrLastTab means that there is no other tab to go on in.
var ErrLastTab = errors.New("no other tab has been in use")

// CloseTab closes the tab in use, and goes back to the one before.
func (p *Page) CloseTab(ctx context.Context) error {
	closing := p.tab
	if !p.fallBack() {
		return ErrLastTab
	}
	_, err := until(ctx, func() (any, error) { return nil, closing.page.Close() })
	return errors.Join(err, p.use(ctx, p.tab))
}

// fallBack goes to the open tab that was in use last before this one.
func (p *Page) fallBack() bool {
	for _, t := range slices.Backward(p.used) {
		if t != p.tab && !t.isClosed() {
			p.tab = t
			return true
		}
	}
	return false
}

// Close ends the page's context. A browser that cannot do that is replaced.
func (p *Page) Close() {
	p.closing.Do(func() {
		if err := p.in.await(p.in.anyWorks, p.closeContext); err != nil {
			p.lost = true
			p.pool.discard(p.in, err)
		}
		p.saving.remove()
		p.pool.release(p.in)
	})
}

// closeContext fails if the browser has gone. The driver's Close does not, once it has had that news.
func (p *Page) closeContext() error {
	if p.context.IsClosed() {
		return fmt.Errorf("%w: it has closed a context by itself", ErrGone)
	}
	return errors.Join(p.context.Close(), p.saving.end())
}

// Gone is closed when the page's browser has ended.
func (p *Page) Gone() <-chan struct{} { return p.in.ended }

// Outdated reports whether new pages go to another browser than this one's.
func (p *Page) Outdated() bool { return p.pool.inUse() != p.in }

// Lost reports whether Close has found the browser dead or frozen.
func (p *Page) Lost() bool { return p.lost }
