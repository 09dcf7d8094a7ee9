package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rote/rote/internal/testkit"
)

// fleet is servers over one Postgres.
type fleet struct {
	binary, dir, database string
	workers               [2]*testkit.Process
}

func (f *fleet) launch(ctx context.Context, name, roles string) (*testkit.Process, error) {
	return testkit.Launch(ctx, f.binary, filepath.Join(f.dir, name), "ROTE_DATABASE_URL="+f.database,
		"ROTE_SECRET_KEY="+strings.Repeat("A", 43)+"=", "ROTE_ROLES="+roles, "ROTE_WORKERS=3", "ROTE_STEP_TIMEOUT=15s")
}

func (f *fleet) startWorker(ctx context.Context, i int) error {
	worker, err := f.launch(ctx, fmt.Sprint("worker", i), "web,worker")
	if err == nil {
		f.workers[i] = worker
	}
	return err
}

// harass harms a worker every few seconds until ctx ends, and counts what it did.
func (f *fleet) harass(ctx context.Context, dice *rand.Rand) (map[string]int, error) {
	done := map[string]int{}
	wait := func(d time.Duration) bool {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
		return ctx.Err() == nil
	}
	for turn := 0; wait(4*time.Second + time.Duration(dice.IntN(6000))*time.Millisecond); turn++ {
		i := dice.IntN(len(f.workers))
		switch worker := f.workers[i]; turn % 5 {
		case 0, 2:
			done["worker killed"]++
			worker.Stop(syscall.SIGKILL)
			if err := f.startWorker(context.WithoutCancel(ctx), i); err != nil {
				return done, err
			}
		case 1, 3:
			// The worker's child is the driver, and the driver's is the browser.
			for _, driver := range children(ctx, worker.Pid()) {
				for _, pid := range children(ctx, driver) {
					if browser, err := os.FindProcess(pid); err == nil && browser.Kill() == nil {
						done["browser killed"]++
					}
				}
			}
		default:
			done["worker frozen past its lease"]++
			worker.Signal(syscall.SIGSTOP)
			wait(20 * time.Second)
			worker.Signal(syscall.SIGCONT)
		}
	}
	return done, nil
}

func children(ctx context.Context, parent int) (pids []int) {
	out, _ := exec.CommandContext(ctx, "pgrep", "-P", strconv.Itoa(parent)).Output() // it fails if there are none
	for field := range strings.FieldsSeq(string(out)) {
		if pid, err := strconv.Atoi(field); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}
