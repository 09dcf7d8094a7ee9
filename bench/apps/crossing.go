package main

import (
	"context"
	"fmt"
	"time"

	"github.com/rote/rote/flow"
)

// fate is what became of a flow when its application was upgraded.
type fate string

const (
	unchanged    fate = "unattended"
	repaired     fate = "unattended, repaired"
	approvedOnce fate = "one approval"
	stopped      fate = "refused"
	misled       fate = "wrong"
	// untried: the flow did not get as far as the new release, which says nothing about drift.
	untried fate = "harness fault"
)

// crossing is a trial whose application is upgraded under it.
type crossing struct {
	trial
	fate  fate
	mends []flow.Mend
	// took is the time of the runs on the new release.
	took time.Duration
}

// establish learns and approves the flow, and reports whether a replay on the same release is right.
func (c *crossing) establish(ctx context.Context) (bool, error) {
	approved, err := c.approve(ctx)
	if c.score.wrongEarly {
		c.fate = misled
	}
	if !approved {
		return false, err
	}
	run, v, err := c.play(ctx, "control", flow.RunRequest{})
	c.score.count(v, took(run))
	if v == wrong {
		c.fate = misled
	}
	return v == right, err
}

// replay runs the flow on the new release. It approves a proposal unread, so that a bad one shows as a wrong run.
func (c *crossing) replay(ctx context.Context) error {
	want, err := c.round(ctx, c.rounds)
	if err != nil {
		return err
	}
	run, v, err := c.attempt(ctx, "upgraded", flow.RunRequest{Kind: flow.KindReplay, Params: want.params}, want)
	if err == nil {
		err = c.note(ctx, "upgraded", run, v)
	}
	if err != nil {
		return err
	}
	switch {
	case v == right && run.RepairedVersion == nil:
		c.fate = unchanged
	case v == refused && run.ProposedVersion != nil:
		return c.retry(ctx, run, want)
	default:
		c.fate = fateOf(v, repaired)
	}
	return nil
}

// retry approves what the failed run proposed, and runs its operation again.
func (c *crossing) retry(ctx context.Context, failed flow.Run, want expectation) error {
	if _, err := c.rote.Approve(ctx, c.name, *failed.ProposedVersion); err != nil {
		c.fate = stopped
		return c.refusal("approval", err)
	}
	run, v, err := c.judged(ctx, "approved", want, func() (flow.Run, error) { return c.rote.Retry(ctx, failed.ID) })
	if err == nil {
		err = c.note(ctx, "approved", run, v)
	}
	if err == nil {
		c.fate = fateOf(v, approvedOnce)
	}
	return err
}

func fateOf(v verdict, ifRight fate) fate {
	switch v {
	case right:
		return ifRight
	case refused, unfinished:
		return stopped
	case wrong:
	}
	return misled
}

// note adds a run's time and mends. A repair is worth reading even if its run was right, so that run's evidence is kept too.
func (c *crossing) note(ctx context.Context, stage string, run flow.Run, v verdict) error {
	c.took += took(run)
	if run.ProposedVersion == nil {
		return nil
	}
	review, err := c.rote.Review(ctx, c.name, *run.ProposedVersion, "")
	if err != nil {
		return fmt.Errorf("its proposal could not be read: %w", err)
	}
	if review.Repair == nil {
		return fmt.Errorf("its proposal %s is no repair", review.Digest)
	}
	for _, m := range review.Repair.Mends {
		c.mends = append(c.mends, m.Mend)
	}
	if v != right {
		return nil
	}
	return c.keepEvidence(ctx, run, fault{stage, v, "with a repair"})
}
