// Command mutations replays learned flows on generated redesigns of their pages,
// and judges each run by what the site stored and which controls were touched.
//
// Run it from the repository's root, after `make setup`, with
// `go run ./bench/drift/mutations` and any of the flags that -help lists.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/rote/rote/engine"
)

// reportedSeed is the held-out seed whose figures the docs give.
const reportedSeed = 2000

type options struct {
	seed, cases, only, workers int
	family                     string
	reveal                     bool
}

func main() {
	var o options
	flag.IntVar(&o.seed, "seed", reportedSeed, "seeds below 1000 are for tuning; the others use words that are held out")
	flag.IntVar(&o.cases, "cases", 500, "how many cases to run")
	flag.StringVar(&o.family, "family", "", "take only cases of this `family`: forms, tables or apps")
	flag.IntVar(&o.only, "case", 0, "run only the case with this `number`, and print its flow, page, events and touches")
	flag.IntVar(&o.workers, "workers", 6, "how many cases to run at once")
	flag.BoolVar(&o.reveal, "reveal", false, "print held-out words, after which they are held out no longer")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench-mutations:", err)
		os.Exit(1)
	}
}

func (o options) reveals() bool { return o.reveal || o.seed < firstHeldOutSeed }

// numbers returns the cases to run.
func (o options) numbers() ([]int, error) {
	switch {
	case o.cases < 1 || o.workers < 1 || o.only < 0:
		return nil, errors.New("-cases, -case and -workers must be at least 1")
	case !slices.Contains([]string{"", familyForms, familyTables, familyApps}, o.family):
		return nil, fmt.Errorf("there is no family %q; see -help", o.family)
	case o.only > 0 && !o.reveals():
		return nil, errors.New("-case would print held-out words; give a -seed below 1000, or -reveal")
	case o.only > 0:
		return []int{o.only}, nil
	}
	var numbers []int
	for n := 1; len(numbers) < o.cases; n++ {
		if family, _, _ := plan(n); o.family == "" || family == o.family {
			numbers = append(numbers, n)
		}
	}
	return numbers, nil
}

func run(ctx context.Context, o options) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("%q is not a flag; see -help", flag.Arg(0))
	}
	numbers, err := o.numbers()
	if err != nil {
		return err
	}
	b := bench{bases: generatedBases(), seed: o.seed, workers: o.workers, judged: func(judged outcome) {
		if !judged.good() || judged.err != nil && judged.repaired || o.only > 0 {
			fmt.Println(judged.line(o.reveals()))
		}
	}}
	if o.only > 0 {
		b.detail = os.Stdout
	}
	if slices.ContainsFunc(numbers, func(n int) bool { family, _, _ := plan(n); return family == familyApps }) {
		saved, err := appBases(ctx)
		if err != nil {
			return err
		}
		b.bases = append(b.bases, saved...)
	}
	if b.engine, err = engine.New(ctx, engine.Options{}); err != nil {
		return err
	}
	defer b.engine.Close()
	start := time.Now()
	outcomes := b.run(ctx, numbers)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if o.only == 0 {
		fmt.Printf("\nSeed %d, %d cases, %s\n", o.seed, len(outcomes), time.Since(start).Round(time.Second))
		err = report(os.Stdout, outcomes)
	}
	return errors.Join(err, shortfall(outcomes))
}
