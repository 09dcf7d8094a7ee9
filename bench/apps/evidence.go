package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rote/rote/flow"
)

// keepEvidence writes a run's events and result to APP-FLOW-STAGE.txt, and its last picture beside that.
func (t *trial) keepEvidence(ctx context.Context, run flow.Run, f fault) error {
	if t.keep == "" {
		return nil
	}
	events, eventsErr := t.rote.Events(ctx, run.ID, 0)
	result, resultErr := json.MarshalIndent(run, "", "  ")
	if err := errors.Join(eventsErr, resultErr, os.MkdirAll(t.keep, 0o755)); err != nil {
		return err
	}
	lines, picture := []string{f.String(), ""}, ""
	for _, e := range events {
		phase := string(e.Phase)
		if e.Trial {
			phase = "trial, " + phase
		}
		lines = append(lines, fmt.Sprintf("%6.2f s  %s %d  %s %s: %s", e.Time.Sub(run.CreatedAt).Seconds(), phase, e.Step, e.Type, e.Outcome, e.Message))
		for _, more := range []string{e.Detail, e.Why} {
			if more != "" {
				lines = append(lines, "            "+more)
			}
		}
		if e.Picture != "" {
			picture = e.Picture
		}
	}
	base := filepath.Join(t.keep, strings.NewReplacer("/", "-", " ", "-").Replace(strings.TrimSuffix(t.file, ".yaml")+" "+f.stage))
	if err := os.WriteFile(base+".txt", fmt.Appendf(nil, "%s\n\n%s\n", strings.Join(lines, "\n"), result), 0o644); err != nil || picture == "" {
		return err
	}
	jpeg, err := t.rote.Picture(ctx, run.ID, picture)
	if err != nil {
		return err
	}
	return os.WriteFile(base+".jpg", jpeg, 0o644)
}
