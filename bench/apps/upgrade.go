package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
)

// benchUpgrades takes the chosen tasks through their application's upgrade, one application at a time.
func benchUpgrades(ctx context.Context, o options) error {
	chosen := o.choose(oldApps())
	if len(chosen) == 0 {
		return fmt.Errorf("no flow file matches %q", o.only)
	}
	b, err := newBenchmark(ctx, o)
	if err != nil {
		return err
	}
	defer b.close()

	var all []*crossing
	for _, a := range chosen {
		var crossings []*crossing
		for _, task := range a.tasks {
			crossings = append(crossings, &crossing{trial: trial{task: task, site: a.site, rote: b.rote(), keep: b.keep, skipDryRun: true}, fate: untried})
		}
		all = append(all, crossings...)
		if ctx.Err() == nil {
			err = errors.Join(err, b.on(ctx, a, func(ctx context.Context, a app) error { return cross(ctx, a, crossings) }))
		}
	}
	return errors.Join(err, reportUpgrades(os.Stdout, all))
}

// cross establishes each flow on the old release, upgrades that, and replays those that were established.
func cross(ctx context.Context, a app, crossings []*crossing) error {
	var established []*crossing
	for _, c := range crossings {
		ok, err := c.establish(ctx)
		if err != nil {
			return fmt.Errorf("%s could not be run: %w", c.file, err)
		}
		fmt.Fprintln(os.Stderr, c.progress())
		if ok {
			established = append(established, c)
		}
	}
	if len(established) == 0 {
		return nil
	}
	if err := a.upgrade(ctx, established[0].stored); err != nil {
		return err
	}
	for _, c := range established {
		if err := c.replay(ctx); err != nil {
			return fmt.Errorf("%s could not be run on %s: %w", c.file, a.version, err)
		}
		fmt.Fprintln(os.Stderr, c.line())
	}
	return nil
}

// upgrade replaces the application by its successor, which must have the same records.
func (a app) upgrade(ctx context.Context, stored func(context.Context) ([]string, error)) error {
	before, err := stored(ctx)
	if err == nil {
		err = a.launch(ctx, a.successor)
	}
	if err == nil && a.resume != nil {
		err = a.resume(ctx)
	}
	if err != nil {
		return err
	}
	after, err := stored(ctx)
	if err == nil && !slices.Equal(before, after) {
		err = fmt.Errorf("by its upgrade, %s gained %q and lost %q", a.name, without(after, before), without(before, after))
	}
	return err
}
