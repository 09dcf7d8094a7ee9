// Command levels enters invoices in each design of the sample portal with a recorded Playwright script,
// with the built-in planner from scratch, and with Rote under `on_drift: repair`. The portal judges each task.
//
// Run it from the repository's root, with `make bench-drift`, or after
// `make setup` with `go run ./bench/drift/levels` and any of the flags that -help lists.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rote/rote/internal/demo"
)

type options struct {
	arms            []arm
	levels          []demo.Design
	tasks, parallel int
	seed            uint64
	server          string
	scriptTimeout   time.Duration
	prices          assumptions
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	o, err := parse(os.Args[1:])
	if err == nil {
		err = run(ctx, o, os.Stdout, os.Stderr)
	}
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench-drift:", err)
		os.Exit(1)
	}
}

func parse(args []string) (options, error) {
	o := options{arms: arms, levels: demo.Designs()}
	flags := flag.NewFlagSet("levels", flag.ContinueOnError)
	flags.Func("arms", fmt.Sprint("a comma-separated `list` out of ", o.arms), choose(&o.arms))
	flags.Func("levels", fmt.Sprint("a comma-separated `list` out of ", o.levels), choose(&o.levels))
	flags.IntVar(&o.tasks, "tasks", 50, "invoices to enter at each level")
	flags.IntVar(&o.parallel, "parallel", 2, "tasks at a time; the planner, which mostly waits, takes twice as many")
	flags.Uint64Var(&o.seed, "seed", 1, "chooses the vendors and amounts")
	flags.StringVar(&o.server, "server", "bin/rote-server", "the Rote server's `program`")
	flags.DurationVar(&o.scriptTimeout, "script-timeout", 2*time.Second, "how long the script waits for a control")
	o.prices.declare(flags)
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag; see -help", flags.Arg(0))
	case o.tasks < 1 || o.parallel < 1:
		return o, errors.New("-tasks and -parallel must be at least 1")
	case o.scriptTimeout < time.Millisecond:
		return o, errors.New("-script-timeout must be at least 1ms")
	}
	return o, o.prices.check()
}

// choose returns a flag's function that cuts a list down to the named members.
func choose[T fmt.Stringer](list *[]T) func(string) error {
	all := *list
	return func(text string) error {
		names := strings.Split(text, ",")
		for _, name := range names {
			if !slices.ContainsFunc(all, func(member T) bool { return member.String() == name }) {
				return fmt.Errorf("%q is not one of %v", name, all)
			}
		}
		*list = slices.DeleteFunc(slices.Clone(all), func(member T) bool { return !slices.Contains(names, member.String()) })
		return nil
	}
}

// run takes one arm at a time, so that none slows another.
func run(ctx context.Context, o options, out, progress io.Writer) error {
	var scores []score
	for _, a := range o.arms {
		measured, err := a.measure(ctx, o, progress)
		if err != nil {
			return fmt.Errorf("%s could not be run: %w", a, err)
		}
		scores = append(scores, measured...)
	}
	_, err := io.WriteString(out, report(scores, o))
	return errors.Join(err, shortfall(scores))
}
