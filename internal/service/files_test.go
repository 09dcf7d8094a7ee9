package service_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
	"github.com/rote/rote/internal/testkit"
)

func made(failure *flow.Error, names ...string) service.Outcome {
	o := service.Outcome{Failure: failure}
	for _, name := range names {
		o.Files = append(o.Files, service.File{Kind: "download", Step: 1, Name: name, MediaType: "\x00", Content: []byte(name)})
	}
	return o
}

func (f *fleet) files(id string) (names []string) {
	for _, file := range testkit.Must(f.Run(f.t.Context(), id)).Files {
		names = append(names, file.Name)
	}
	return names
}

func TestARunKeepsOnlyTheFilesOfItsLastTry(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.approved(reads)
	first := f.claim(flow.KindReplay)
	f.ok(first.Finish(ctx, made(flow.Errorf(flow.CodeInterrupted, "stopped"), "first")))
	f.want(f.outcome(first.Run.ID)+f.sql("SELECT count(*) FROM files"), "queued0")
	second := f.next()
	f.killWorkers()
	third := f.next()
	f.want(errors.Is(second.Finish(ctx, made(nil, "second")), service.ErrClaimLost), "true")
	last := made(flow.Errorf(flow.CodeDrift, "no"), "b", "a")
	f.ok(third.Finish(ctx, last))
	// A worker that did not hear of its commit tries again.
	f.want(errors.Is(third.Finish(ctx, last), service.ErrClaimLost), "true")
	f.want(f.files(first.Run.ID), "[b a]")
	f.want(f.sql("SELECT count(*) FROM files"), "2")
}

func TestFilesAreStoredWithoutTheFlowsLock(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.approved(reads)
	c := f.claim(flow.KindReplay)
	other := testkit.Must(pgx.Connect(ctx, f.url))
	testkit.Must(other.Exec(ctx, "BEGIN; SELECT FROM flows FOR NO KEY UPDATE"))
	finished := make(chan error, 1)
	go func() { finished <- c.Finish(ctx, made(nil, "a")) }()
	testkit.Eventually(t, "the file to be staged", func() bool { return f.sql("SELECT count(*) FROM files") == "1" })
	f.want(f.files(c.Run.ID), "[]")
	f.ok(other.Close(ctx))
	f.ok(<-finished)
	f.want(f.files(c.Run.ID), "[a]")
}

func TestAnyNameFromASiteCanBeStoredAndSaved(t *testing.T) {
	f := newFleet(t)
	f.approved(reads)
	c := f.claim(flow.KindReplay)
	f.ok(c.Finish(t.Context(), made(nil, `..\..\a.txt`, "..", "", ".envrc", "a\x00\xff\r\n\u202efdp.exe", "x"+strings.Repeat("é", 300)+".pdf")))
	f.want(f.files(c.Run.ID), "[a.txt file file envrc a_\ufffd___fdp.exe x"+strings.Repeat("é", 97)+".pdf]")
}
