package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/gate"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/cronspec"
	"github.com/rote/rote/internal/recipe"
)

// pass is one walk through a flow, in a browser context and behind a gate of
// its own. A learning pass writes what it finds into its recipe.
type pass struct {
	engine *Engine
	kind   flow.Kind
	recipe *recipe.Recipe
	in     Input
	// values are the parameters and secrets.
	values   recipe.Values
	files    map[string]shape.File
	redactor *redact.Redactor
	start    time.Time
	clock    clock
	log      *recorder

	page   *browser.Page
	gate   *gate.Gate
	policy *policy.Policy

	trail
	// latest is the picture of the step that was begun last, for an approver.
	latest atomic.Pointer[[]byte]
	// passwords are the secrets that went into password fields.
	passwords        map[string]string
	passwordRedactor *redact.Redactor
	// settled are the final states of released writes, by id.
	settled map[string]flow.WriteState

	data   json.RawMessage
	writes []flow.Write
}

func (p *pass) watched() bool { return p.in.Approver != nil }

// attended reports whether a person will look at each step of the run.
func (p *pass) attended() bool {
	return p.kind == flow.KindLearn || p.kind == flow.KindDryRun || p.watched()
}

func (e *Engine) newPass(kind flow.Kind, r *recipe.Recipe, in Input) (*pass, error) {
	values, err := recipe.Bind(r.Params, in.Params, false)
	if err != nil {
		return nil, flow.Errorf(flow.CodeInvalidParams, "%v", err)
	}
	secrets := map[string]string{}
	for _, name := range r.Secrets() {
		if secrets[name] = in.Secrets[name].Value; secrets[name] == "" {
			return nil, flow.Errorf(flow.CodeSecretUnavailable, "the flow types the secret %q, which is not set.", name)
		}
		values[recipe.SecretPrefix+name] = secrets[name]
	}
	files := map[string]shape.File{}
	for name, value := range in.Params {
		if u, ok := value.(flow.Upload); ok {
			if files[name] = (shape.File{Name: u.Name, SHA256: u.SHA256, Content: u.Content}); len(u.Content) == 0 {
				return nil, flow.Errorf(flow.CodeInvalidParams, "parameter %q: the file has no content.", name)
			}
		}
	}
	zone, err := cronspec.Zone(r.Browser.Timezone)
	if err != nil {
		return nil, flow.Errorf(flow.CodeInvalidFlow, "%v", err)
	}
	in.AsOf = cmp.Or(in.AsOf, time.Now())
	in.Logger = cmp.Or(in.Logger, e.opts.Logger)
	p := &pass{
		engine: e, kind: kind, recipe: r, in: in, values: values, files: files, redactor: redact.New(secrets), start: time.Now().In(zone),
		passwords: map[string]string{}, settled: map[string]flow.WriteState{},
	}
	p.setOut()
	p.log = &recorder{observe: in.Observe, redactor: p.redactor}
	return p, nil
}

// run walks the flow. Whatever happens, it leaves p.writes complete.
func (p *pass) run(ctx context.Context) error {
	cfg := policy.Config{
		Recipe: p.recipe, Kind: p.kind, Redactor: p.redactor, Note: p.log.queue, Operation: cmp.Or(p.in.Operation, rand.Text()),
		Journal: func(w flow.Write) error { return p.release(ctx, w) },
	}
	asking, stopAsking := context.WithCancel(ctx)
	defer stopAsking()
	if p.watched() {
		cfg.Ask = func(q flow.Question, withdrawn <-chan struct{}) (flow.Decision, error) {
			return p.ask(asking, q, withdrawn)
		}
	}
	p.policy = policy.New(cfg)
	err := p.open(ctx)
	if err == nil {
		err = p.walkUntilHeld(ctx)
		// Pages send requests as they unload, so the gate outlives the context.
		p.policy.Shut()
		for stopAsking(); p.policy.Asking(); {
			time.Sleep(pollEvery)
		}
		p.page.Close()
		p.gate.Close()
	}
	failure := p.closeWrites(ctx, p.asFailure(ctx, err))
	p.log.flush()
	if failure == nil {
		return nil
	}
	failure.Message = p.redactor.Text(failure.Message)
	return failure
}

func (p *pass) open(ctx context.Context) (err error) {
	opts := p.engine.opts
	p.gate, err = gate.Start(gate.Config{
		Judge: p.policy.Judge, Authority: p.engine.authority,
		Dialer: gate.Dialer{Origins: p.recipe.Origins, Forbidden: opts.Forbidden, Roots: opts.RootCAs, Proxy: opts.Proxy},
	})
	if err != nil {
		return err
	}
	b := p.recipe.Browser
	p.page, err = p.engine.pool.Open(ctx, browser.Options{
		Proxy: p.gate.URL(), Locale: b.Locale, Timezone: b.Timezone, Width: b.Width, Height: b.Height, Scripts: observe.Scripts(),
	})
	if err != nil {
		p.gate.Close()
	}
	return err
}

// pause waits for d, or returns the cause of ctx's end.
func pause(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// proofInput is the input of the pass that proves this one.
func (p *pass) proofInput(params flow.Params, observe func(flow.Event, []byte)) Input {
	return Input{Params: params, Secrets: p.in.Secrets, AsOf: p.in.AsOf, Observe: observe, Logger: p.in.Logger}
}
