package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rote/rote/client"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

// mostApprovals ends a task whose repairs lead nowhere. It is above the target, so that a miss shows its size.
const mostApprovals = 3

// rote is a real server, used through the public client.
type rote struct {
	server  *testkit.Process
	api     *client.Client
	dataDir string
}

func startRote(ctx context.Context, o options) (clerk, error) {
	binary, err := filepath.Abs(o.server)
	if err != nil {
		return nil, err
	}
	dataDir, err := os.MkdirTemp("", "rote-bench-")
	if err != nil {
		return nil, err
	}
	server, err := testkit.Launch(ctx, binary, dataDir, fmt.Sprint("ROTE_WORKERS=", o.parallel))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dataDir))
	}
	return rote{server, client.New(server.URL, testkit.Token), dataDir}, nil
}

func (r rote) stop() {
	r.server.Stop(syscall.SIGTERM)
	_ = os.RemoveAll(r.dataDir)
}

// prepare learns and approves the flow. Like the recording of the script, that is not counted.
func (r rote) prepare(ctx context.Context, s *site) (enter, error) {
	for name, value := range secretsOf(s) {
		if _, err := r.api.SetSecret(ctx, name, client.Secret{Value: value, Origins: []string{s.url}}); err != nil {
			return nil, err
		}
	}
	source, err := flowFile(s, flow.DriftRepair)
	if err != nil {
		return nil, err
	}
	name, before := s.level.String(), len(s.Invoices())
	if _, err := r.api.SaveFlow(ctx, name, source); err != nil {
		return nil, err
	}
	run, err := r.api.Start(ctx, name, flow.RunRequest{Kind: flow.KindLearn}, "")
	if err == nil {
		run, err = r.api.Wait(ctx, run.ID)
	}
	switch {
	case err != nil:
		return nil, err
	case run.Error != nil:
		return nil, run.Error
	case len(s.Invoices()) != before:
		return nil, errors.New("learning stored an invoice")
	}
	_, err = r.api.Approve(ctx, name, *run.Version)
	return func(ctx context.Context, t task) (claim, error) { return r.enter(ctx, s, t) }, err
}

// enter plays a person who looks only at failed runs: they approve what one proposes, and run its operation again.
func (r rote) enter(ctx context.Context, s *site, t task) (c claim, err error) {
	before := len(s.Invoices())
	run, err := r.api.Start(ctx, s.level.String(), flow.RunRequest{Params: t.params()}, "")
	for err == nil {
		if run, err = r.api.Wait(ctx, run.ID); err != nil || run.Error == nil {
			break
		}
		story, storyErr := r.story(ctx, run)
		c.log += story
		if err := errors.Join(storyErr, r.settle(ctx, run, len(s.Invoices()) > before)); err != nil {
			return c, err
		}
		if run.ProposedVersion == nil || c.approvals == mostApprovals {
			return c.ending(nil, run.Error)
		}
		c.approvals++
		if _, err = r.api.Approve(ctx, run.Flow, *run.ProposedVersion); err == nil {
			run, err = r.api.Retry(ctx, run.ID)
		}
	}
	return c.ending(run.Data, err)
}

// settle answers for the writes whose outcome is unknown, so that the next task is judged on its own.
func (r rote) settle(ctx context.Context, run flow.Run, landed bool) error {
	for _, w := range run.Writes {
		if w.State == flow.WriteUnknown {
			if _, err := r.api.Settle(ctx, w.ID, landed); err != nil {
				return err
			}
		}
	}
	return nil
}

// story is a failed run's error and events.
func (r rote) story(ctx context.Context, run flow.Run) (string, error) {
	events, err := r.api.Events(ctx, run.ID, 0)
	var b strings.Builder
	fmt.Fprintf(&b, "    A run failed with %s: %s\n", run.Error.Code, run.Error.Message)
	for _, e := range events {
		phase := string(e.Phase)
		if e.Trial {
			phase = "trial " + phase
		}
		line := fmt.Sprintf("%s %d %s %s: %s %s", phase, e.Step, e.Type, e.Outcome, e.Message, e.Detail)
		fmt.Fprintf(&b, "    %6.2f s  %s\n", e.Time.Sub(run.CreatedAt).Seconds(), strings.TrimSpace(line))
	}
	return b.String(), err
}
