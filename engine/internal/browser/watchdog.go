package browser

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/prometheus/procfs"
)

const (
	// looks is how often the watchdog looks within its patience.
	looks = 10
	// busyFactor is how many times its patience it has with processes that work, or wait for a core or a disk.
	busyFactor = 8
)

// watch returns why the browser is of no more use. A dead driver fires no event, and a frozen one or a frozen browser never answers.
func (in *instance) watch() error {
	for {
		select {
		case <-in.ended:
			return ErrGone
		case <-time.After(in.cfg.Patience / looks):
		}
		// A cleaner of old temporary files must not take the directory of a browser that is idle.
		if err := errors.Join(os.Chtimes(in.dir, time.Now(), time.Now()), in.probe()); err != nil {
			return err
		}
	}
}

// probe asks what takes the driver and the browser's own process, and no page.
func (in *instance) probe() error {
	return in.await(func() bool { return working(in.driver.Pid(), in.pid) }, func() error {
		_, err := in.session.Send("Browser.getVersion", nil)
		return err
	})
}

// anyWorks is for a call that the browser's other processes have a part in.
func (in *instance) anyWorks() bool {
	return working(append(members(in.group), in.driver.Pid())...)
}

// await returns the call's error, or ErrGone once that is not worth waiting for. It counts
// looks and not time, so that a pause of this process or of the machine is not held against the browser.
func (in *instance) await(works func() bool, call func() error) error {
	done := make(chan error, 1)
	go func() { done <- call() }()
	for idle, all := 0, 0; idle < looks && all < looks*busyFactor; all++ {
		select {
		case err := <-done:
			return cmp.Or(in.gone(), err)
		case <-in.ended:
			return ErrGone
		case <-time.After(in.cfg.Patience / looks):
		}
		if !works() {
			idle++
		}
	}
	return fmt.Errorf("%w: it does not answer", ErrGone)
}

// gone returns ErrGone once the browser has been given up. That outweighs the result of a call that ended at the same time.
func (in *instance) gone() error {
	select {
	case <-in.ended:
		return ErrGone
	default:
		return nil
	}
}

// working reports whether none of the processes has been stopped, and a thread of theirs runs, or waits for a core
// or a disk. That tells an overloaded machine from a frozen browser. Where there is no /proc, it is false.
func working(pids ...int) bool {
	var states []string
	for _, pid := range pids {
		threads, _ := procfs.AllThreads(pid) // it may have ended
		for _, thread := range threads {
			if stat, err := thread.Stat(); err == nil {
				states = append(states, stat.State)
			}
		}
	}
	return !slices.Contains(states, "T") && (slices.Contains(states, "R") || slices.Contains(states, "D"))
}

// members lists the processes of a group that have not ended.
func members(group int) (pids []int) {
	all, _ := procfs.AllProcs() // there may be no /proc
	for _, process := range all {
		if stat, err := process.Stat(); err == nil && group > 0 && stat.PGRP == group && stat.State != "Z" {
			pids = append(pids, process.PID)
		}
	}
	return pids
}
