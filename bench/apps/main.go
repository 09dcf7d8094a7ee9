// Command apps learns, approves and replays flows on real applications through
// Rote's public API, and judges each run by the application's own API.
//
// Run it from the repository's root, with `make bench-apps`.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/rote/rote/client"
	"github.com/rote/rote/internal/testkit"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := bench(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench-apps:", err)
		os.Exit(1)
	}
}

func bench(ctx context.Context) error {
	binary, err := filepath.Abs("bin/rote-server")
	if err != nil {
		return err
	}
	dataDir, err := os.MkdirTemp("", "rote-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dataDir) }()
	server, err := testkit.Launch(ctx, binary, dataDir)
	if err != nil {
		return err
	}
	defer func() { server.Stop(syscall.SIGTERM) }()
	rote := client.New(server.URL, testkit.Token)

	fmt.Fprintln(os.Stderr, "Starting Gitea (the first time, it is installed)")
	app, err := startGitea(ctx)
	if err != nil {
		return err
	}
	defer app.stop()
	tasks, err := app.tasks(ctx, rote)
	if err != nil {
		return err
	}

	rows := []string{"TASK\tRIGHT\tREFUSED\tWRONG\tMODEL CALLS\tLEARN\tREPLAY (MEDIAN)"}
	var faults error
	for _, t := range tasks {
		fmt.Fprintln(os.Stderr, "Running", t.file)
		s, err := t.run(ctx, rote)
		if err != nil {
			return fmt.Errorf("%s could not be run: %w", t.file, err)
		}
		rows = append(rows, fmt.Sprintf("%s\t%d/%d\t%d\t%d\t%d\t%.1f s\t%.1f s", t.file, s.right, replays, s.refused, s.wrong, s.modelCalls, s.learn.Seconds(), s.median().Seconds()))
		faults = errors.Join(faults, errors.Join(s.faults...))
	}
	fmt.Fprintln(os.Stderr, "Running a batch")
	line, err := killedBatch(ctx, app.own(task{file: "gitea/import-issue.yaml"}), rote, func() (*client.Client, error) {
		server.Stop(syscall.SIGKILL)
		again, err := testkit.Launch(ctx, binary, dataDir)
		if err == nil {
			server = again
		}
		return client.New(server.URL, testkit.Token), err
	})
	rows, faults = append(rows, "", line), errors.Join(faults, err)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, err = fmt.Fprintln(table, strings.Join(rows, "\n"))
	return errors.Join(err, table.Flush(), faults)
}
