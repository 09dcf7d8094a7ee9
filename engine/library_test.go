package engine_test

import (
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
)

// A program that tries again is likely to pass the same Input, and so the same journal.
func TestAFileJournalReleasesAWriteOnceHoweverItIsReused(t *testing.T) {
	t.Parallel()
	dir, ctx := t.TempDir(), t.Context()
	journal := engine.FileJournal(dir, "invoice-1042")
	first, second := flow.Write{ID: "a", Step: 2, Occurrence: 1}, flow.Write{ID: "b", Step: 2, Occurrence: 2}
	for _, err := range []error{journal.Release(ctx, first), journal.Release(ctx, second), journal.Settle(ctx, first)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for how, again := range map[string]engine.Journal{"the same journal": journal, "a new one": engine.FileJournal(dir, "invoice-1042")} {
		if err := again.Release(ctx, flow.Write{ID: "c", Step: 2, Occurrence: 1}); flow.CodeOf(err) != flow.CodeConflict {
			t.Errorf("with %s, a second run got %v", how, err)
		}
	}
}
