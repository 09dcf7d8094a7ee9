package main

import (
	"context"
	"os"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
)

// planner learns the flow file's steps anew for each task, runs the result, and keeps nothing.
type planner struct{ engine *engine.Engine }

func startPlanner(ctx context.Context, _ options) (clerk, error) {
	e, err := engine.New(ctx, engine.Options{Browser: os.Getenv("ROTE_BROWSER")})
	return planner{e}, err
}

func (p planner) stop() { p.engine.Close() }

func (p planner) prepare(_ context.Context, s *site) (enter, error) {
	source, err := flowFile(s, flow.DriftRefuse)
	if err != nil {
		return nil, err
	}
	f, err := flow.Parse(source)
	secrets := map[string]engine.Secret{}
	for name, value := range secretsOf(s) {
		secrets[name] = engine.Secret{Value: value, Origins: []string{s.url}}
	}
	return func(ctx context.Context, t task) (claim, error) {
		in := engine.Input{Params: t.params(), Secrets: secrets, Journal: noJournal{}}
		learned, err := p.engine.Learn(ctx, f, in)
		if err != nil {
			return claim{}.ending(nil, err)
		}
		// Each version is new, so a person would have to approve it before it writes.
		ran, err := p.engine.Replay(ctx, learned.Version, in)
		return claim{approvals: 1}.ending(ran.Data, err)
	}, err
}

// noJournal releases every write. No task is run twice, and the judge would see a duplicate.
type noJournal struct{}

func (noJournal) Release(context.Context, flow.Write) error { return nil }
func (noJournal) Settle(context.Context, flow.Write) error  { return nil }
