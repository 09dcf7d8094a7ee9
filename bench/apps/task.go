package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/rote/rote/client"
	"github.com/rote/rote/flow"
)

const replays = 3

// task is a flow, and the means to judge it that do not go through Rote.
type task struct {
	// file is the flow's, in which placeholder stands for url.
	file, placeholder, url string
	// stored returns the records that the flow could change, in order.
	stored func(context.Context) ([]string, error)
	// round changes the application's data, and says what replay n should then do.
	round func(ctx context.Context, n int) (expectation, error)
}

type expectation struct {
	params flow.Params
	// data is what the run must return. It must add and remove exactly these records.
	data          any
	adds, removes []string
}

// applied returns the records that there should be after the run, in order.
func (e expectation) applied(before []string) []string {
	kept := slices.DeleteFunc(slices.Clone(before), func(record string) bool { return slices.Contains(e.removes, record) })
	return slices.Sorted(slices.Values(append(kept, e.adds...)))
}

// score keeps loud failures apart from silent ones.
type score struct {
	right, refused, wrong, modelCalls int
	learn                             time.Duration
	times                             []time.Duration
	faults                            []error
}

func (s *score) median() time.Duration {
	if len(s.times) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(s.times))[len(s.times)/2]
}

// run returns an error only for a fault of the benchmark itself.
func (t task) run(ctx context.Context, rote *client.Client) (*score, error) {
	s := &score{}
	name, err := t.approve(ctx, rote, s)
	if err != nil || name == "" {
		return s, err
	}
	for n := range replays {
		want, err := t.round(ctx, n)
		if err != nil {
			return nil, err
		}
		run, right, err := t.judge(ctx, rote, s, name, flow.KindReplay, want)
		if err != nil {
			return nil, err
		}
		if right {
			s.right++
			s.times = append(s.times, run.FinishedAt.Sub(run.CreatedAt))
		}
	}
	return s, nil
}

// approve learns, dry-runs and approves the flow. It returns the name, or "" if a run was not right.
func (t task) approve(ctx context.Context, rote *client.Client, s *score) (string, error) {
	source, err := os.ReadFile(filepath.Join("bench/apps", t.file))
	if err != nil {
		return "", err
	}
	source = bytes.ReplaceAll(source, []byte(t.placeholder), []byte(t.url))
	f, err := flow.Parse(source)
	if err != nil {
		return "", err
	}
	if _, err := rote.SaveFlow(ctx, f.Name(), source); err != nil {
		return "", err
	}
	var run flow.Run
	for _, kind := range []flow.Kind{flow.KindLearn, flow.KindDryRun} {
		var right bool
		if run, right, err = t.judge(ctx, rote, s, f.Name(), kind, expectation{}); err != nil || !right {
			return "", err
		}
		if kind == flow.KindLearn {
			s.learn = run.FinishedAt.Sub(run.CreatedAt)
		}
	}
	_, err = rote.Approve(ctx, f.Name(), *run.Version)
	return f.Name(), err
}

// judge makes one run, and compares its data and the application's records with what was expected.
func (t task) judge(ctx context.Context, rote *client.Client, s *score, name string, kind flow.Kind, want expectation) (run flow.Run, right bool, err error) {
	before, err := t.stored(ctx)
	if err == nil {
		run, err = rote.Start(ctx, name, flow.RunRequest{Kind: kind, Params: want.params}, "")
	}
	if err == nil {
		run, err = rote.Wait(ctx, run.ID)
	}
	if err != nil {
		return run, false, err
	}
	after, err := t.stored(ctx)
	if err != nil {
		return run, false, err
	}
	s.modelCalls += run.ModelCalls
	asExpected := slices.Equal(after, want.applied(before))
	var fault string
	switch {
	case !asExpected && (run.Error == nil || !slices.Equal(after, before)):
		s.wrong++
		fault = fmt.Sprintf("the records went from %q to %q, and should have gained %q", before, after, want.adds)
	case run.Error != nil:
		s.refused++
		fault = fmt.Sprintf("%s: %s", run.Error.Code, run.Error.Message)
	case want.data != nil && !sameJSON(run.Data, want.data):
		s.wrong++
		fault = fmt.Sprintf("it read %s, and the application has %v", run.Data, want.data)
	default:
		return run, true, nil
	}
	s.faults = append(s.faults, fmt.Errorf("%s, %s: %s", t.file, kind, fault))
	return run, false, nil
}

func sameJSON(data json.RawMessage, value any) bool {
	var got, want any
	encoded, err := json.Marshal(value)
	return err == nil && json.Unmarshal(data, &got) == nil && json.Unmarshal(encoded, &want) == nil && reflect.DeepEqual(got, want)
}
