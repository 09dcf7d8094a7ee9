// Command scale measures Rote with no browser, on a fleet of 10,000 flows and 1,000,000 runs:
// its queue, its scheduler and its pages. docs/scale-benchmarks.md describes the three parts.
//
// Run it from the repository's root, with `make bench-scale`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

func main() {
	only := flag.String("part", "", "run only this part: queue, schedules or pages")
	keep := flag.String("keep", "", "keep the seeded databases in this directory, whose path must be short, and use them again")
	runs := flag.Int("runs", large.flows, "how many runs the queue part goes through")
	flag.Parse()
	switch {
	case !slices.Contains([]string{"", "queue", "schedules", "pages"}, *only):
		misused("-part is queue, schedules or pages, and not %q", *only)
	case *runs < 1 || *runs > large.flows:
		misused("-runs is from 1 to %d", large.flows)
	case flag.NArg() > 0:
		misused("%q is not a flag", flag.Arg(0))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := withRig(ctx, *keep, func(r *rig) (failures error) {
		for _, part := range []struct {
			name  string
			bench func(context.Context, *rig) error
		}{
			{"pages", benchPages}, {"schedules", benchSchedules},
			{"queue", func(ctx context.Context, r *rig) error { return benchQueue(ctx, r, *runs) }},
		} {
			if *only != "" && *only != part.name || ctx.Err() != nil {
				continue
			}
			fmt.Printf("\n== %s ==\n", part.name)
			limited, cancel := context.WithTimeout(ctx, 10*time.Minute)
			if err := part.bench(limited, r); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", part.name, err))
			}
			cancel()
		}
		return failures
	})
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench-scale:", err)
		os.Exit(1)
	}
}

func misused(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "bench-scale: "+format+"\n", args...)
	os.Exit(2)
}

// target returns an error if one is missed.
func target(met bool, format string, args ...any) error {
	if met {
		return nil
	}
	return fmt.Errorf("missed: "+format, args...)
}

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

// row prints one of a Markdown table, and heading its first two.
func row(cells ...any) {
	for _, cell := range cells {
		fmt.Print("| ", cell, " ")
	}
	fmt.Println("|")
}

func heading(cells ...any) {
	fmt.Println()
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}
