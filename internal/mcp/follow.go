package mcp

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rote/rote/flow"
)

// patience is how long a call waits for its run. Clients commonly give up after a minute.
const patience = 45 * time.Second

// follow returns a run once it has finished or has a new question for a person, or as it stands after wait.
// It never fails: the run exists, and an error in its place would invite a second one.
func (s *server) follow(ctx context.Context, req *sdk.CallToolRequest, run flow.Run, wait time.Duration) flow.Run {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	known, seen := run.WaitingFor, 0
	for !run.Status.Finished() && (run.WaitingFor == nil || known != nil && run.WaitingFor.ID == known.ID) && ctx.Err() == nil {
		pace := time.After(time.Second)
		later, err := s.api.Run(ctx, run.ID, time.Second)
		if err == nil {
			run, seen = later, s.progress(ctx, req, later, seen)
		}
		// The server answers at once for a run that waits.
		if err != nil || known != nil && run.WaitingFor != nil {
			select {
			case <-pace:
			case <-ctx.Done():
			}
		}
	}
	return run
}

// progress tells a client that has asked for it of the events after seen, and returns the last one's number.
// It passes on none of their words, which may quote data that ends up withheld.
func (s *server) progress(ctx context.Context, req *sdk.CallToolRequest, run flow.Run, seen int) int {
	token := req.Params.GetProgressToken()
	if token == nil {
		return seen
	}
	events, _ := s.api.Events(ctx, run.ID, seen) // progress is best effort
	for _, e := range events {
		var said string
		switch seen = e.Seq; e.Type {
		case flow.EventStatus:
			said = e.Outcome
		case flow.EventStep:
			said = fmt.Sprintf("%s, step %d: %s", e.Phase, e.Step, e.Outcome)
		case flow.EventWrite:
			said = "write " + e.Outcome
		default:
			continue
		}
		_ = req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: float64(e.Seq), Message: "Run " + run.ID + ": " + said})
	}
	return seen
}
