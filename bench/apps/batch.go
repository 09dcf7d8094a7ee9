package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rote/rote/flow"
)

const batchRows = 50

// killedBatch enters a file of issues, and kills the server twice on the way: as soon as
// Gitea has the tenth, when its run is still unconfirmed, and a while after the thirtieth.
// Nobody settles or resumes anything.
func (b *benchmark) killedBatch(ctx context.Context, a app) error {
	t := &trial{task: task{file: "gitea/import-issue.yaml", stored: gitea{a.site}.issues}, site: a.site, rote: b.rote(), keep: b.keep}
	if approved, err := t.approve(ctx); err != nil {
		return err
	} else if !approved {
		return fmt.Errorf("the batch's flow could not be approved: %s", t.score.faults)
	}
	file, want := "Title;Body\r\n", expectation{}
	for i := range batchRows {
		title, body := fmt.Sprint("Delivery ", i+1), fmt.Sprintf("Größe %d, see the note", i)
		file, want.adds = file+title+";"+body+"\r\n", append(want.adds, "open "+title+": "+body)
	}
	before, err := t.stored(ctx)
	if err != nil {
		return err
	}
	batch, err := b.rote().PlanBatch(ctx, t.name, flow.BatchFile{Name: "deliveries.csv", Content: []byte(file)})
	if err == nil {
		batch, err = b.rote().CommitBatch(ctx, batch.ID, flow.BatchOptions{MaxRows: batchRows, Parallel: 3})
	}
	var after []string
	start := time.Now()
	for kills := []int{10, 30}; err == nil && (batch.Status == flow.BatchRunning || batch.Status == flow.BatchWaiting); time.Sleep(100 * time.Millisecond) {
		if after, err = t.stored(ctx); err == nil && len(kills) > 0 && len(after)-len(before) >= kills[0] {
			time.Sleep(time.Duration(2-len(kills)) * 3 * time.Second)
			kills = kills[1:]
			b.server.Stop(syscall.SIGKILL)
			err = b.launch(ctx)
		}
		if err == nil && time.Since(start) > 20*time.Minute {
			err = fmt.Errorf("the batch is still %s: %s", batch.Status, batch.Reason)
		} else if err == nil {
			batch, err = b.rote().Batch(ctx, batch.ID)
		}
	}
	if err != nil {
		return err
	}
	after, storedErr := t.stored(ctx)
	results, resultsErr := b.rote().BatchResults(ctx, batch.ID)
	if err = errors.Join(storedErr, resultsErr); err == nil && (!slices.Equal(after, want.applied(before)) || batch.Counts[flow.RowSucceeded] != batchRows) {
		err = fmt.Errorf("the batch is %s (%s), and Gitea has %q:\n%s", batch.Status, batch.Reason, after, results)
	}
	b.notes = append(b.notes, fmt.Sprintf("A batch of %d issues, killed twice: %d succeeded, %d of them settled by the check; Gitea gained %d; %.0f s.", batchRows,
		batch.Counts[flow.RowSucceeded], strings.Count(string(results), "found to have landed"), len(after)-len(before), time.Since(start).Seconds()))
	return err
}
