package model

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/rote/rote/flow"
)

// maxCalls bounds the calls of one prompt, whatever mix of faults it meets.
const maxCalls = 8

// Client asks one model through its adapter.
type Client struct {
	// Pause waits between calls. A test may replace it before the first prompt.
	Pause func(ctx context.Context, d time.Duration) error

	endpoint Endpoint
	adapter  Adapter
	timeout  time.Duration

	mu    sync.Mutex
	known fit
}

// NewClient gives each call the timeout, or two minutes if that is 0.
func NewClient(endpoint Endpoint, adapter Adapter, timeout time.Duration) *Client {
	return &Client{Pause: sleep, endpoint: endpoint, adapter: adapter, timeout: cmp.Or(timeout, 2*time.Minute), known: fit{level: 1}}
}

// For implements Source.
func (c *Client) For(meter Meter) flow.Model { return metered{c, meter} }

type metered struct {
	*Client
	meter Meter
}

func (m metered) Ask(ctx context.Context, prompt flow.Prompt) (string, error) {
	prompt.MaxTokens = cmp.Or(prompt.MaxTokens, 1024)
	m.mu.Lock()
	cut := m.known
	m.mu.Unlock()
	seen := map[kind]int{}
	for calls := 1; ; calls++ {
		if err := ctx.Err(); err != nil {
			return "", err
		} else if err := m.meter.Allow(ctx); err != nil {
			return "", err
		}
		request := cut.request(prompt)
		text, f := m.call(ctx, request)
		switch {
		case f == nil:
			m.mu.Lock()
			m.known.learn(cut)
			m.mu.Unlock()
			return text, nil
		case f.kind == cancelled:
			return "", ctx.Err()
		case calls == maxCalls:
			return "", m.explain(f, calls)
		case cut.yield(f, request, m.adapter.Options()):
			continue
		}
		seen[f.kind]++
		if seen[f.kind] > retries[f.kind] || f.wait > maxWait || f.kind == truncated && !cut.grow(f) {
			return "", m.explain(f, calls)
		} else if f.kind == truncated {
			continue
		}
		if err := m.Pause(ctx, backoff(seen[f.kind], f.wait)); err != nil {
			return "", err
		}
	}
}

// call makes one request, and records it.
func (m metered) call(ctx context.Context, request Request) (string, *fault) {
	limited, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()
	start := time.Now()
	reply, err := m.adapter.Send(limited, request)
	f := faultOf(reply, err, request, m.endpoint.Name)
	if err != nil && ctx.Err() != nil {
		f = &fault{kind: cancelled}
	} else if err != nil && limited.Err() != nil && f.kind != noCredentials {
		f = &fault{kind: timeout}
	}
	if reply.Usage == (Usage{}) && reply.Text != "" {
		// A server that counts no tokens must not escape the budgets.
		reply.Usage = Usage{Input: int64(len(request.Instructions)+len(request.Task)+len(request.Text))/3 + 1, Output: int64(len(reply.Text))/3 + 1}
	}
	call := flow.ModelCall{
		Time: start, Model: m.endpoint.String(), Purpose: request.Purpose,
		Milliseconds: time.Since(start).Milliseconds(), ModelUsage: reply.Usage.at(m.endpoint.Price),
	}
	if f != nil {
		call.Failure = string(f.kind)
	}
	m.meter.Record(context.WithoutCancel(ctx), call)
	return reply.Text, f
}
