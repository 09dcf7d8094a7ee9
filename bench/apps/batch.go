package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/client"
	"github.com/rote/rote/flow"
)

const batchRows = 50

// killedBatch enters a file of issues, and kills the server twice on the way: as soon as
// Gitea has the tenth, when its run is still unconfirmed, and a while after the thirtieth.
// Restart does the killing. Nobody settles or resumes anything.
func killedBatch(ctx context.Context, t task, rote *client.Client, restart func() (*client.Client, error)) (string, error) {
	s := &score{}
	name, err := t.approve(ctx, rote, s)
	if err != nil || name == "" {
		return "", errors.Join(append(s.faults, err)...)
	}
	file, want := "Title;Body\r\n", expectation{}
	for i := range batchRows {
		title, body := fmt.Sprint("Delivery ", i+1), fmt.Sprintf("Größe %d, see the note", i)
		file, want.adds = file+title+";"+body+"\r\n", append(want.adds, "open "+title+": "+body)
	}
	before, err := t.stored(ctx)
	if err != nil {
		return "", err
	}
	b, err := rote.PlanBatch(ctx, name, flow.BatchFile{Name: "deliveries.csv", Content: []byte(file)})
	if err == nil {
		b, err = rote.CommitBatch(ctx, b.ID, flow.BatchOptions{MaxRows: batchRows, Parallel: 3})
	}
	var after []string
	start := time.Now()
	for kills := []int{10, 30}; err == nil && (b.Status == flow.BatchRunning || b.Status == flow.BatchWaiting); time.Sleep(100 * time.Millisecond) {
		if after, err = t.stored(ctx); err == nil && len(kills) > 0 && len(after)-len(before) >= kills[0] {
			time.Sleep(time.Duration(2-len(kills)) * 3 * time.Second)
			kills = kills[1:]
			rote, err = restart()
		}
		if err == nil && time.Since(start) > 20*time.Minute {
			err = fmt.Errorf("the batch is still %s: %s", b.Status, b.Reason)
		} else if err == nil {
			b, err = rote.Batch(ctx, b.ID)
		}
	}
	if err != nil {
		return "", err
	}
	after, storedErr := t.stored(ctx)
	results, resultsErr := rote.BatchResults(ctx, b.ID)
	if err = errors.Join(storedErr, resultsErr); err == nil && (!slices.Equal(after, want.applied(before)) || b.Counts[flow.RowSucceeded] != batchRows) {
		err = fmt.Errorf("the batch is %s (%s), and Gitea has %q:\n%s", b.Status, b.Reason, after, results)
	}
	return fmt.Sprintf("A batch of %d issues, killed twice: %d succeeded, %d of them settled by the check; Gitea gained %d; %.0f s.", batchRows,
		b.Counts[flow.RowSucceeded], strings.Count(string(results), "found to have landed"), len(after)-len(before), time.Since(start).Seconds()), err
}
