package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rote/rote/flow"
)

// ApproverFunc is an Approver.
type ApproverFunc func(ctx context.Context, question flow.Question, picture []byte) (flow.Decision, error)

// Decide calls f.
func (f ApproverFunc) Decide(ctx context.Context, question flow.Question, picture []byte) (flow.Decision, error) {
	return f(ctx, question, picture)
}

// FileJournal returns the journal of an operation, for a program that has no database. It keeps a file for each operation in
// dir, with a line of JSON for each state of each write. Once a run has released a write, no other run of the operation can, in any
// process, until someone who has checked the site deletes that file.
func FileJournal(dir, operation string) Journal {
	return &fileJournal{path: filepath.Join(dir, digestOf(operation)[:32]+".jsonl"), operation: operation}
}

type fileJournal struct {
	path, operation string
	mu              sync.Mutex
	// released has the step and occurrence of each write that this journal has let go.
	released [][2]int
}

func (j *fileJournal) Release(_ context.Context, w flow.Write) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	// A write that comes again is another run's, which was given the same journal.
	which := [2]int{w.Step, w.Occurrence}
	if slices.Contains(j.released, which) {
		j.released = nil
	}
	err := j.append(w, j.released == nil)
	if err == nil {
		j.released = append(j.released, which)
	}
	return err
}

func (j *fileJournal) Settle(_ context.Context, w flow.Write) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.append(w, false)
}

// append adds a line. A run's first makes the file, and is refused if that is there.
func (j *fileJournal) append(w flow.Write, first bool) error {
	flags := os.O_WRONLY | os.O_APPEND
	if j.operation == "" {
		return flow.Errorf(flow.CodeInvalidRequest, "the journal was given no operation, so the write was not sent.")
	} else if first {
		flags |= os.O_CREATE | os.O_EXCL
	}
	err := os.MkdirAll(filepath.Dir(j.path), 0o700)
	var f *os.File
	if err == nil {
		f, err = os.OpenFile(j.path, flags, 0o600)
	}
	if errors.Is(err, fs.ErrExist) {
		return flow.Errorf(flow.CodeConflict, "an earlier run of the operation %q has released a write, so this one sends none. %s says what became of it.", j.operation, j.path)
	} else if err == nil {
		line := struct {
			Operation string `json:"operation"`
			flow.Write
		}{j.operation, w}
		err = cmp.Or(json.NewEncoder(f).Encode(line), f.Sync(), f.Close(), syncDir(filepath.Dir(j.path)))
	}
	if err != nil {
		return flow.Errorf(flow.CodeInternal, "the journal could not be written: %v.", err)
	}
	return nil
}

// syncDir makes a new file's name outlast a crash.
func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(dir.Sync(), dir.Close())
}
