package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// repairer takes a replay or a canary through its version's drift policy. docs/drift.md has the whole of it.
type repairer struct {
	first *pass
	base  *flow.Version
	// draft is what the latest pass began with.
	draft draft
	cause error
	// found is the repair that the run has come to.
	found *flow.Repair
	// replans counts the rungs on which a model has planned steps anew.
	replans int
}

// maxTrials bounds the passes that one search for a repair makes, besides one for each known repair.
const maxTrials = 5

func (r *repairer) run(ctx context.Context) (Result, error) {
	p := r.first
	if r.base.OnDrift() == flow.DriftRefuse {
		return p.result(p.run(ctx))
	}
	result, err := r.attempt(ctx, p)
	if err == nil || ctx.Err() != nil || len(p.policy.Releases()) > 0 || !p.mender.wanted && flow.CodeOf(err) != flow.CodeUnapprovedWrite {
		return result, err
	}
	r.cause = err
	steady, alarm := r.search(ctx)
	version := r.base
	switch {
	case alarm != nil:
		return result, alarm
	case steady && flow.CodeOf(err) != flow.CodeUnapprovedWrite:
		p.log.warn("The drift did not come again in a fresh browser", "the run starts over with the same version")
	case r.found == nil:
		return result, err
	default:
		if refusal := r.adopt(ctx, err); refusal != nil {
			result.Repair = r.found
			return result, refusal
		}
		version = r.found.Version
	}
	again, err := p.engine.passOf(p.kind, version, p.in)
	if err != nil {
		return result, err
	}
	return r.attempt(ctx, again)
}

// attempt makes a pass that counts. It mends only what drifts after a write.
func (r *repairer) attempt(ctx context.Context, p *pass) (Result, error) {
	p.mender = &mender{use: r.useInPlace}
	result, err := p.result(p.run(ctx))
	result.Repair = r.found
	return result, err
}

// adopt returns nil if the run may go on with the repair that it has found, and else cause, with the reason.
func (r *repairer) adopt(ctx context.Context, cause error) error {
	failure := *r.first.asFailure(ctx, cause)
	switch {
	case r.first.kind == flow.KindCanary || r.base.OnDrift() != flow.DriftRepair:
		failure.Message += " A repair was found."
	case r.found.Waits != "":
		failure.Message += " A repair was found. It needs an approval, since " + r.found.Waits + "."
	default:
		var err error
		if adopt := r.first.in.Adopt; adopt != nil {
			err = adopt(ctx, *r.found)
		}
		if err == nil {
			r.first.log.note("Going on with the repair " + flow.ShortDigest(r.found.Version.Digest()) + ".")
			return nil
		}
		failure.Message += " A repair was found, and may not be used: " + r.first.asFailure(ctx, err).Message
	}
	return &failure
}

// useInPlace makes a repair of what a replay has mended since a write, which no trial may send again.
func (r *repairer) useInPlace(ctx context.Context, p *pass, beforeWrite bool) error {
	r.cause = cmp.Or(r.cause, p.mender.cause)
	if !passesContracts(r.base, p) {
		return p.mender.cause
	}
	for i, m := range p.mender.mends {
		if beforeWrite && shapeProves(p.recipe) && m.confidence == match.Probable {
			p.mender.mends[i].confidence = match.Sure
		}
	}
	d := r.draft.with(p)
	repair, err := r.repairOf(d, "It was made as the run went on after a write, since no trial may send that again.")
	if err != nil {
		return err
	}
	if r.found != nil && len(r.found.Writes) > 0 {
		repair.Writes = r.found.Writes
	}
	repair.Data = p.data
	r.found = cmp.Or(r.knownLike(d.recipe), repair)
	return r.adopt(ctx, p.mender.cause)
}

// shapeProves reports whether a write of the approved shape shows the steps before it to be right. It does
// not if they read or decide something, since the shape takes whatever they found.
func shapeProves(r *recipe.Recipe) bool {
	return !slices.ContainsFunc(r.Steps, func(s recipe.Step) bool {
		return slices.Contains([]recipe.Verb{recipe.ReadValue, recipe.If, recipe.ForEach, recipe.RunScript}, s.Verb) && s.Subject != recipe.OfValue
	})
}

func passesContracts(v *flow.Version, p *pass) bool {
	_, _, err := Enforce(v, Result{Data: p.data})
	return err == nil
}

// knownLike returns the known repair that differs from rec only in its evidence, which may vary from one sighting to the next.
func (r *repairer) knownLike(rec *recipe.Recipe) *flow.Repair {
	for _, known := range r.first.in.Known {
		if other, err := recipe.Decode(known.Version.Bytes()); err == nil && reflect.DeepEqual(other.WithoutEvidence(), rec.WithoutEvidence()) {
			return &known
		}
	}
	return nil
}

// trial is a pass that held its writes, with the events that it would show.
type trial struct {
	*pass
	err    error
	events []func()
}

func (t *trial) show() {
	for _, deliver := range t.events {
		deliver()
	}
}

func (r *repairer) try(ctx context.Context, rec *recipe.Recipe, params flow.Params, mends bool) *trial {
	t, in := &trial{}, r.first.in
	if in.Params, in.Journal = params, nil; in.Observe != nil {
		in.Observe = func(event flow.Event, picture []byte) {
			event.Trial = true
			t.events = append(t.events, func() { r.first.in.Observe(event, picture) })
		}
	}
	// The input was accepted for the first pass.
	t.pass, t.err = r.first.engine.newPass(flow.KindCanary, rec.Clone(), in)
	if t.err != nil {
		t.pass = &pass{mender: &mender{}}
		return t
	}
	t.mender = &mender{trial: mends}
	if t.err = t.run(ctx); t.err == nil && !passesContracts(r.base, t.pass) {
		t.err = errors.New("the data that it read violates a contract")
	}
	return t
}

// search sets r.found if it can. It reports whether the version works as it is.
func (r *repairer) search(ctx context.Context) (steady bool, alarm error) {
	params := r.first.in.Params
	for _, known := range r.first.in.Known {
		rec, err := recipe.Decode(known.Version.Bytes())
		if err != nil || known.Version.Digest() == r.base.Digest() || !slices.Equal(rec.Reads, r.first.recipe.Reads) || !reflect.DeepEqual(rec.Origins, r.first.recipe.Origins) {
			continue // no trial lets pass what nobody has approved
		}
		if t := r.try(ctx, rec, params, false); t.err == nil && t.misfit() == nil {
			r.found = &known
			for _, m := range known.Mends {
				r.draft.mends = append(r.draft.mends, mend{Mend: m, confidence: match.Sure})
			}
			return false, nil
		}
	}
	d := draft{}
	d.recipe, _ = recipe.Decode(r.base.Bytes()) // it was decoded for the first pass
	for trials := 0; trials < maxTrials*(1+r.replans); trials++ {
		t := r.try(ctx, d.recipe, params, true)
		m := t.mender
		switch {
		case m.alarm != nil:
			return false, m.alarm
		case t.err != nil && !m.again && !m.unproved && (t.policy == nil || !t.moveRules()):
			t.show()
			if next, ok := r.replan(ctx, d, t); ok {
				d = next
				continue
			}
			r.giveUp("The trial failed at " + t.err.Error() + " " + m.why)
			return false, nil
		case t.err == nil && len(m.mends) == 0 && t.misfit() == nil:
			if len(d.mends) > 0 {
				r.conclude(d, t, "")
			}
			return len(d.mends) == 0, nil
		case t.err == nil && len(m.mends) == 0:
			if err := r.reshape(ctx, t); err != nil {
				r.giveUp("The write has changed in a way that must be learned again: " + err.Error() + ".")
				return false, nil //nolint:nilerr // the run's own failure stands
			}
			if !m.unproved {
				r.conclude(d.with(t.pass), t, "The write's new shape is what two trials, with writes held, agreed on.")
				return false, nil
			}
		}
		if d = d.with(t.pass); m.unproved {
			r.conclude(d, t, "It has not been tried, since the request may leave only once that is approved. What follows the request may need another repair.")
			return false, nil
		}
	}
	r.giveUp(fmt.Sprintf("After %d trials the flow still needed mending.", maxTrials))
	return false, nil
}

func (r *repairer) giveUp(why string) {
	r.first.log.emit(flow.Event{Type: flow.EventNote, Message: "No repair was found.", Why: why}, nil)
}

// conclude makes r.found of a draft and its last trial. With no other proof given, that trial went as recorded.
func (r *repairer) conclude(d draft, t *trial, proof string) {
	held := len(t.policy.Held()) > 0
	for i, m := range d.mends {
		// A sign-in is proved by its check, and the flow's own steps only by their write.
		if m.confidence == match.Probable && proof == "" && (m.Phase == flow.PhaseLogin || m.Phase == flow.PhaseSteps && held && shapeProves(d.recipe)) {
			d.mends[i].confidence = match.Sure
		}
	}
	switch {
	case proof != "":
	case held:
		proof = "In a fresh browser, with writes held, it took each step up to the write, and that had the approved shape."
	default:
		proof = "In a fresh browser it took each step, and read data that passes the contracts."
	}
	repair, err := r.repairOf(d, proof)
	if err != nil {
		r.giveUp(err.Error())
		return
	}
	repair.Writes, repair.Data = append(repair.Writes, t.writes...), t.data
	if r.draft, r.found = d, r.knownLike(d.recipe); r.found != nil && t.mender.unproved {
		return
	}
	r.found = repair
	t.show()
}

func (r *repairer) repairOf(d draft, proof string) (*flow.Repair, error) {
	data, err := d.recipe.Encode()
	if err != nil {
		return nil, err
	}
	version, err := flow.OpenVersion(data)
	if err != nil {
		return nil, err
	}
	repair := &flow.Repair{Version: version, Cause: r.first.redactor.Message(r.cause.Error()), Proof: proof, Writes: []flow.Write{}, Waits: version.Exceeds(r.base)}
	for _, m := range d.mends {
		if repair.Mends = append(repair.Mends, m.Mend); m.Kind == flow.MendReplan {
			repair.Waits = "a model has planned a part of it anew"
		} else if m.confidence < match.Sure && repair.Waits == "" {
			repair.Waits = "the evidence for `" + m.After + "` is not enough to act on"
		}
	}
	return repair, nil
}
