package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/mxschmitt/playwright-go"
)

// ErrNavigated means that a call was lost because the page left its document.
var ErrNavigated = errors.New("the page navigated")

// ScriptError is an exception thrown by the page script, such as for a bad selector.
type ScriptError string

func (e ScriptError) Error() string { return string(e) }

const (
	world   = "rote"
	binding = "roteReport"
)

// Scripts run in every document before the page's own.
type Scripts struct {
	// Isolated defines rote(name, args) in a world that the page cannot reach.
	Isolated string
	Main     string
}

// Page is one tab in a context of its own.
type Page struct {
	*Network

	pool    *Pool
	in      *instance
	context playwright.BrowserContext
	page    playwright.Page
	session playwright.CDPSession
	crashed chan struct{}

	mu        sync.Mutex
	mainFrame string
	contextID string // of the isolated world; empty between documents
	document  int
	reports   []Report
	dialogs   []Dialog
	popups    []playwright.Page
}

// Report is the page's text at one moment.
type Report struct {
	// Document counts the documents that the page has shown.
	Document int
	Text     string
	// At is when it arrived, which is no earlier than when it was shown.
	At time.Time
}

// Dialog is an alert, which was accepted, or a question, which was declined.
type Dialog struct {
	Question bool
	Message  string
}

func newPage(pool *Pool, in *instance, opts Options) (_ *Page, err error) {
	p := &Page{Network: newNetwork(), pool: pool, in: in, crashed: make(chan struct{})}
	p.context, err = newContext(in, opts)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, p.context.Close())
		}
	}()
	if p.page, err = p.context.NewPage(); err != nil {
		return nil, err
	}
	if p.session, err = p.context.NewCDPSession(p.page); err != nil {
		return nil, err
	}
	tree, err := p.session.Send("Page.getFrameTree", nil)
	if err != nil {
		return nil, err
	}
	p.mainFrame = get[string](tree, "frameTree", "frame", "id")
	// Handlers run on the driver's one event loop: they only take notes.
	p.session.On("event", p.onEvent)
	p.page.OnDialog(p.onDialog)
	crash := sync.OnceFunc(func() { close(p.crashed) })
	p.page.OnCrash(func(playwright.Page) { crash() })
	p.page.OnClose(func(playwright.Page) { crash() })
	p.page.OnPopup(func(popup playwright.Page) { p.locked(func() { p.popups = append(p.popups, popup) }) })
	for _, command := range []struct {
		method string
		params map[string]any
	}{
		{"Page.enable", nil},
		{"Runtime.enable", nil},
		{"Network.enable", map[string]any{"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1}},
		{"Page.addScriptToEvaluateOnNewDocument", map[string]any{"source": opts.Scripts.Main}},
		{"Page.addScriptToEvaluateOnNewDocument", map[string]any{"source": opts.Scripts.Isolated, "worldName": world, "runImmediately": true}},
	} {
		if _, err = p.session.Send(command.method, command.params); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Page) locked(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func (p *Page) onEvent(event map[string]any) {
	params := event["params"]
	p.mu.Lock()
	defer p.mu.Unlock()
	switch method := get[string](event, "method"); method {
	case "Runtime.executionContextCreated":
		if get[string](params, "context", "name") == world && get[string](params, "context", "auxData", "frameId") == p.mainFrame {
			p.contextID = get[string](params, "context", "uniqueId")
			p.document++
		}
	case "Runtime.executionContextsCleared":
		p.contextID = ""
	case "Runtime.bindingCalled":
		if len(p.reports) < 1000 {
			p.reports = append(p.reports, Report{p.document, get[string](params, "payload"), time.Now()})
		}
	default:
		p.record(method, params, p.mainFrame)
	}
}

func (p *Page) onDialog(d playwright.Dialog) {
	question := d.Type() == "confirm" || d.Type() == "prompt"
	if d.Type() != "beforeunload" {
		p.locked(func() { p.dialogs = append(p.dialogs, Dialog{question, d.Message()}) })
	}
	// An error here means that the page has gone, which its next call reports.
	go func() {
		if question {
			_ = d.Dismiss()
		} else {
			_ = d.Accept()
		}
	}()
}

// Dialogs returns the dialogs that the page has opened, in order.
func (p *Page) Dialogs() (dialogs []Dialog) {
	p.locked(func() { dialogs = p.dialogs })
	return dialogs
}

// Popups counts the tabs that the page has opened.
func (p *Page) Popups() (n int) {
	p.locked(func() { n = len(p.popups) })
	return n
}

// PopupTexts returns the visible text of each tab that can be read, after the first few.
func (p *Page) PopupTexts(ctx context.Context, after int) (texts []string) {
	var popups []playwright.Page
	p.locked(func() { popups = p.popups[after:] })
	for _, popup := range popups {
		text, err := until(ctx, func() (string, error) {
			return popup.Locator("body").InnerText(playwright.LocatorInnerTextOptions{Timeout: new(1000.0)})
		})
		if err == nil {
			texts = append(texts, text)
		}
	}
	return texts
}

// Document counts the documents that the page has shown.
func (p *Page) Document() (n int) {
	p.locked(func() { n = p.document })
	return n
}

// Listen makes the page script report the page's text whenever it changes.
func (p *Page) Listen(ctx context.Context) error {
	_, err := p.send(ctx, "Runtime.addBinding", map[string]any{"name": binding, "executionContextName": world})
	return err
}

// Reports returns what has been reported since it was last called.
func (p *Page) Reports() (reports []Report) {
	p.locked(func() { reports, p.reports = p.reports, nil })
	return reports
}

// run makes a call of the driver's, and gives up when ctx ends or the page dies.
func (p *Page) run(ctx context.Context, call func() (any, error)) (any, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-p.crashed:
			cancel(ErrGone)
		case <-ctx.Done():
		}
	}()
	result, err := until(ctx, call)
	if err == nil || ctx.Err() != nil {
		return result, err
	}
	for _, sign := range []string{"context", "navigated", "uniqueContextId", "Not attached to an active page"} {
		if strings.Contains(err.Error(), sign) && !errors.Is(err, playwright.ErrTargetClosed) {
			return nil, ErrNavigated
		}
	}
	return nil, fmt.Errorf("%w: %w", ErrGone, err)
}

func (p *Page) send(ctx context.Context, method string, params map[string]any) (any, error) {
	return p.run(ctx, func() (any, error) { return p.session.Send(method, params) })
}

// Call runs a function of the page script and decodes its result.
func (p *Page) Call(ctx context.Context, result any, name string, args ...any) error {
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return err
	}
	var id string
	if p.locked(func() { id = p.contextID }); id == "" {
		select {
		case <-p.crashed:
			return ErrGone
		default:
			return ErrNavigated
		}
	}
	reply, err := p.send(ctx, "Runtime.evaluate", map[string]any{
		"expression": fmt.Sprintf("rote(%q, %s)", name, encoded), "uniqueContextId": id, "returnByValue": true,
	})
	if err != nil {
		return err
	}
	if thrown := get[string](reply, "exceptionDetails", "exception", "description"); thrown != "" {
		first, _, _ := strings.Cut(thrown, "\n")
		return ScriptError(first)
	}
	value := get[string](reply, "result", "value")
	if value == "" {
		return ErrNavigated
	}
	return json.Unmarshal([]byte(value), result)
}

// Close ends the page's context. A browser that cannot do that is replaced.
func (p *Page) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), patience/2)
	defer cancel()
	if _, err := until(ctx, func() (any, error) { return nil, p.context.Close() }); err != nil {
		p.pool.discard(p.in, err)
	}
}
