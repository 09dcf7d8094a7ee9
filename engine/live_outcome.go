package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/policy"
	"github.com/rote/rote/flow"
)

// Await knows so many of the latest questions, and each by so short a start of its digest.
const keptQuestions, shortestDigest = 32, 8

// Await waits until the question with the digest is closed, and returns what then came of the action which raised it.
// That may be another question. If ctx ends first, the effect's Held is this one for as long as it is open, and its Pending is set after that.
func (b *Browser) Await(ctx context.Context, digest string) (flow.Effect, error) {
	b.mu.Lock()
	i := slices.IndexFunc(b.questions, func(q *openQuestion) bool {
		return len(digest) >= shortestDigest && strings.HasPrefix(q.Digest, digest)
	})
	if i < 0 {
		b.mu.Unlock()
		return flow.Effect{}, flow.Errorf(flow.CodeNotFound, "the browser has held nothing with that digest of late.")
	}
	q := b.questions[i]
	b.mu.Unlock()
	select {
	case <-q.over:
	case <-ctx.Done():
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case isClosed(q.over):
		return q.effect, q.err
	case b.open == q:
		return b.heldEffect(), nil
	}
	return flow.Effect{Step: b.taking, Said: "It has been decided, and the page has not settled yet.", URL: b.address, Decision: q.decision, Pending: true}, nil
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// heldEffect needs the lock, and an open question.
func (b *Browser) heldEffect() flow.Effect {
	return flow.Effect{Step: b.taking, Said: b.open.Reason + " waits for an approver.", URL: b.address, Held: new(b.open.Question)}
}

// closeQuestion ends the open question under the lock: with a decision, or for a cause.
func (b *Browser) closeQuestion(decision flow.Decision, cause error) {
	q, j := b.open, b.current
	b.noteDecision(q.Question, cmp.Or(decision, flow.DecisionBlock))
	b.open, q.decision = nil, decision
	go func() {
		defer close(q.over)
		if q.effect, q.err = b.follow(j); cause != nil && !isClosed(b.ended) {
			q.err = cmp.Or(q.err, cause)
		}
		q.effect.Decision = decision
		if q.Kind == flow.QuestionRequest && decision != flow.DecisionRelease {
			q.effect.Said = strings.TrimSpace(saidOf[decision] + " " + q.effect.Said)
		}
	}()
}

var saidOf = map[flow.Decision]string{
	flow.DecisionBlock:  "The request was blocked, and not sent.",
	flow.DecisionIgnore: "The request was blocked, as all like it will be.",
	flow.DecisionRead:   "The request passed as a read, as all like it will.",
}

// follow sees a job to its end, and then the writes that it has not told of: a page may send one long after its step.
func (b *Browser) follow(j *job) (effect flow.Effect, err error) {
	ctx := context.Background() // the browser's own limits bound its jobs
	if j != nil {
		if effect, err = b.await(ctx, j); effect.Held != nil || err != nil {
			return effect, err
		}
	}
	late, err := b.do(ctx, b.lateWrites)
	if flow.CodeOf(err) == flow.CodeWriteHeld {
		if late.Held = b.held(); late.Held == nil {
			return b.follow(nil)
		}
		late.URL, err = effect.URL, nil
	}
	effect.Said, effect.URL, effect.Held = strings.TrimSpace(effect.Said+" "+late.Said), late.URL, late.Held
	return effect, err
}

func (b *Browser) lateWrites(ctx context.Context) (flow.Effect, error) {
	p := b.p
	waiting, cancel := p.stepTime(ctx)
	defer cancel()
	unanswered := func(r policy.Release) bool { return r.Answer == nil }
	for (p.policy.Asking() || slices.ContainsFunc(p.policy.Releases()[b.told:], unanswered)) && pause(waiting, pollEvery) == nil {
		continue
	}
	if len(p.policy.Releases()) > b.told {
		_, _ = b.look(ctx) // for the page's address; the next call meets any fault
	}
	said, err := b.tellWrites()
	return flow.Effect{Said: said}, cmp.Or(p.policy.Mishap(), err)
}

// tellWrites says what became of the writes that were released since it last did. One with no answer is an error.
func (b *Browser) tellWrites() (_ string, err error) {
	all := b.p.policy.Releases()
	var said []string
	for _, r := range all[b.told:] {
		switch line := r.Write.Method + " " + r.Write.URL; {
		case r.Answer != nil && !r.Sent:
			err = cmp.Or(err, error(flow.Errorf(flow.CodeSiteUnavailable, "%s was released, and could not be sent.", line)))
		case r.Answer == nil || r.Answer.Err != nil:
			err = flow.Errorf(flow.CodeWriteUnknown, "%s was released, and the site has not answered it. Check whether it arrived before you try again.", line)
		default:
			said = append(said, fmt.Sprintf("The site answered the write with status %d.", r.Answer.Status))
		}
	}
	// No confirm can speak for such a write, and it must not cast doubt on a later one.
	if slices.ContainsFunc(all[b.told:], func(r policy.Release) bool { return r.Answer != nil && b.doubtful(r) }) {
		b.p.settleWrites(context.Background(), flow.WriteUnknown)
	}
	b.told = len(all)
	b.noteReleases()
	return strings.Join(said, " "), err
}

// confirmWrites settles the released writes once the page has confirmed them, unless the site's answer to one says otherwise.
func (b *Browser) confirmWrites(ctx context.Context) {
	if slices.ContainsFunc(b.p.policy.Releases(), b.doubtful) {
		b.p.settleWrites(ctx, flow.WriteUnknown)
	} else {
		b.p.settleWrites(ctx, flow.WriteConfirmed)
	}
	b.noteReleases()
}

func (b *Browser) doubtful(r policy.Release) bool {
	return r.Sent && b.p.settled[r.Write.ID] == "" && (r.Answer == nil || r.Answer.Err != nil || r.Answer.Status >= 400)
}
