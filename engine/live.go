package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// Browser is a live browser context behind a gate of its own, which takes one step at a time and records it. A write
// stops it until Decide is given that request's digest. It is safe for concurrent use, and its errors are of type *flow.Error.
type Browser struct {
	// p is driven by one goroutine, to which the methods hand jobs. Namer gives its controls their words.
	p     *pass
	namer *scout
	jobs  chan *job
	stop  context.CancelFunc
	// ended is closed once the context and its gate are, and cause says why.
	ended chan struct{}
	cause error
	// These belong to that goroutine. Unpublished are the steps under way until they get input, and told counts the releases that a caller has heard of.
	unpublished []recipe.Step
	snapshots   []snapshot
	declined    []recipe.Step
	signIn      liveSignIn
	told        int
	hand        hand
	// screen is the view that people watch.
	screen screen

	// deciding lets one question be open at a time.
	deciding sync.Mutex

	mu sync.Mutex
	// changed is closed, and replaced, whenever something under mu does.
	changed chan struct{}
	current *job
	open    *openQuestion
	// questions are the latest, the open one among them.
	questions []*openQuestion
	files     []liveFile
	record
	shown shown
}

// job is a call's work on the page.
type job struct {
	work func(context.Context) (flow.Effect, error)
	// done is closed once effect and err are set.
	done   chan struct{}
	effect flow.Effect
	err    error
}

// Open starts a live browser on a page. Of in, it uses Secrets, Journal, Observe and Logger. Without a journal, no write can be released.
func (e *Engine) Open(ctx context.Context, req flow.BrowserRequest, in Input) (*Browser, error) {
	b := &Browser{jobs: make(chan *job), ended: make(chan struct{}), changed: make(chan struct{}), record: record{request: req}}
	b.screen.wanted, b.shown.fields = make(chan chan struct{}), map[int]observe.Touched{}
	r, err := b.recipe()
	if err != nil {
		return nil, err
	}
	for _, name := range req.Secrets {
		if in.Secrets[name].Value == "" {
			return nil, flow.Errorf(flow.CodeSecretUnavailable, "the secret %q is not set.", name)
		}
		// The pass takes its secrets from its steps, and drops these before it starts.
		if ref := typedAs(name, in.Secrets[name]); ref != "" {
			r.Steps = append(r.Steps, recipe.Step{Verb: recipe.Type, Value: ref})
		}
	}
	in = Input{Secrets: maps.Clone(in.Secrets), Journal: in.Journal, Observe: in.Observe, Logger: in.Logger, Approver: liveApprover{b}, exploring: true}
	if in.Observe == nil {
		in.Observe = func(flow.Event, []byte) {} // the picture of a held write is taken for an observer
	}
	if b.p, err = e.newPass(flow.KindReplay, r, in); err != nil {
		return nil, err
	}
	if err := b.startFrom(req.State); err != nil {
		return nil, err
	}
	r.Steps, b.p.pilot, b.p.live = nil, b.serve, b
	b.namer = &scout{quest: &quest{base: r}, values: b.p.values}

	done, err := e.work.begin()
	if err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	b.stop = stop
	go func() {
		defer done()
		defer context.AfterFunc(e.work.closing, stop)()
		if err := b.p.run(life); life.Err() == nil {
			b.cause = err
		}
		// No confirm has spoken for these.
		b.p.settleWrites(life, flow.WriteUnknown)
		close(b.ended)
	}()
	_, err = b.do(ctx, func(ctx context.Context) (flow.Effect, error) { return flow.Effect{}, b.openFirst(ctx) })
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Browser) openFirst(ctx context.Context) error {
	p, byHand := b.p, b.byHand()
	if byHand {
		b.signIn.over = true
		p.policy.BeginByHand()
	}
	err := p.openFirst(ctx, flow.PhaseSteps, p.recipe.URL)
	switch origin := p.policy.TurnedAway(time.Time{}); {
	case byHand && flow.CodeOf(err) == flow.CodeChallenge:
		return nil // that is what the person is here for
	case err != nil && origin != "":
		return flow.Errorf(flow.CodeOriginNotAllowed, "the address leads to %s, which is not one of the browser's origins. If the site needs it, allow it.", origin)
	case err != nil || !b.fromState:
		return err
	}
	// A flow that only reads this page takes no step after which its "Sign out" would be noted.
	page, err := b.look(ctx)
	if err != nil {
		return err
	}
	return b.signIn.after(ctx, b, page)
}

// Close ends the context. A request that is held is blocked.
func (b *Browser) Close() {
	b.stop()
	<-b.ended
}

// Done is closed when the browser has been, or has failed.
func (b *Browser) Done() <-chan struct{} { return b.ended }

// Changed returns a channel that is closed when the Recording next changes.
func (b *Browser) Changed() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.changed
}

// change does something under the lock, and tells those who wait for it.
func (b *Browser) change(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
	close(b.changed)
	b.changed = make(chan struct{})
}

// serve is the pass's pilot.
func (b *Browser) serve(ctx context.Context) error {
	p := b.p
	p.session.codes = map[string]oneTimeCode{}
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-p.page.Gone():
			return browser.ErrGone
		case done := <-b.screen.wanted:
			b.capture(ctx, done)
		case j := <-b.jobs:
			b.change(func() { b.current = j })
			maps.Copy(p.values, recipe.AllDates(p.in.AsOf.In(p.start.Location())))
			maps.Copy(p.values, b.examples())
			j.effect, j.err = j.work(ctx)
			p.log.flush()
			if failure := p.asFailure(ctx, j.err); failure != nil {
				j.err = &flow.Error{Code: failure.Code, Message: p.redactor.Message(failure.Message), Retryable: failure.Retryable && len(p.policy.Releases()) == 0}
			}
			j.effect.URL = p.address(p.activity.URL)
			b.change(func() {
				b.current, b.address, b.title = nil, j.effect.URL, p.redactor.Message(p.activity.Title)
				b.blocked = p.strays(func(s policy.Stray) bool { return s.Ours })
			})
			close(j.done)
			if flow.CodeOf(j.err) == flow.CodeBrowserFailed {
				return j.err
			}
		}
	}
}

// do has work done on the page. It returns when that has ended, or has stopped for an approver. Work that has begun outlives ctx.
func (b *Browser) do(ctx context.Context, work func(context.Context) (flow.Effect, error)) (flow.Effect, error) {
	j := &job{work: work, done: make(chan struct{})}
	for {
		changed := b.Changed()
		if q := b.held(); q != nil {
			return flow.Effect{}, flow.Errorf(flow.CodeWriteHeld, "%s waits for an approver, and the browser with it. Its digest is %s.", q.Reason, q.Digest)
		}
		select {
		case b.jobs <- j:
			return b.await(ctx, j)
		case <-changed:
		case <-b.ended:
			return flow.Effect{}, b.gone()
		case <-ctx.Done():
			return flow.Effect{}, flow.Errorf(flow.CodeInterrupted, "the call was stopped before the browser got to it.")
		}
	}
}

func (b *Browser) await(ctx context.Context, j *job) (flow.Effect, error) {
	for {
		b.mu.Lock()
		changed, held := b.changed, flow.Effect{}
		if b.open != nil {
			held = b.heldEffect()
		}
		b.mu.Unlock()
		if isClosed(j.done) {
			effect := j.effect
			effect.Held = held.Held
			return effect, j.err
		} else if held.Held != nil {
			return held, nil
		}
		select {
		case <-j.done:
		case <-changed:
		case <-ctx.Done():
			return flow.Effect{}, &flow.Error{Code: flow.CodeInterrupted, Message: "the call was stopped, and the browser may still carry it out."}
		}
	}
}

// readLive is do for work that changes nothing. If a late request stops the browser meanwhile, it has no answer.
func readLive[T any](ctx context.Context, b *Browser, work func(context.Context) (T, error)) (none T, _ error) {
	answer := make(chan T, 1)
	effect, err := b.do(ctx, func(ctx context.Context) (flow.Effect, error) {
		value, err := work(ctx)
		if err == nil {
			answer <- value
		}
		return flow.Effect{}, err
	})
	if effect.Held != nil && len(answer) == 0 {
		return none, flow.Errorf(flow.CodeWriteHeld, "%s", effect.Said)
	} else if err != nil {
		return none, err
	}
	return <-answer, nil
}

func (b *Browser) gone() error {
	failure, _ := errors.AsType[*flow.Error](b.cause)
	return cmp.Or(failure, flow.Errorf(flow.CodeNotFound, "the browser has been closed."))
}
