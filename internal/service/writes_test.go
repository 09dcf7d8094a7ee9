package service_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
	"github.com/rote/rote/internal/testkit"
)

func code[T any](_ T, err error) flow.Code { return flow.CodeOf(err) }

// next claims the oldest queued run.
func (f *fleet) next() *service.Claim {
	f.t.Helper()
	id := f.sql("SELECT id::text FROM runs WHERE status = 'queued' ORDER BY id LIMIT 1")
	if id == "" {
		f.t.Fatal("no run is queued")
	}
	return testkit.Must(f.Claim(f.t.Context(), id))
}

// send releases a run's write, and ends the run with the write in that state.
func (f *fleet) send(c *service.Claim, state flow.WriteState) flow.Write {
	f.t.Helper()
	w := newWrite()
	f.ok(c.Release(f.t.Context(), w))
	w.State = state
	failure := map[flow.WriteState]*flow.Error{flow.WriteUnknown: flow.Errorf(flow.CodeWriteUnknown, "lost"), flow.WriteRejected: flow.Errorf(flow.CodeWriteRejected, "no")}
	f.ok(c.Finish(f.t.Context(), service.Outcome{Writes: []flow.Write{w}, Failure: failure[state]}))
	return w
}

func TestTheSwitchStopsEveryWriteAndNoRead(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.approved(writes)
	underWay := f.claim(flow.KindReplay)
	testkit.Must(f.StopWrites(ctx, author, "month end"))
	f.want(flow.CodeOf(underWay.Release(ctx, newWrite())), "writes_stopped")
	f.refused(flow.CodeWritesStopped, flow.RunRequest{})
	f.refused(flow.CodeWritesStopped, flow.RunRequest{Watch: true})
	f.refused("", flow.RunRequest{Kind: flow.KindDryRun})
	f.want(code(f.ResumeWrites(ctx, author)), "forbidden")
	testkit.Must(f.ResumeWrites(ctx, admin))
	f.ok(underWay.Release(ctx, newWrite()))
	f.want(f.sql("SELECT count(*) FROM writes"), "1")
}

func TestTheDailyCapHoldsAcrossRunsUnderWay(t *testing.T) {
	f := newFleet(t)
	f.approved(writes + "max_writes_per_day: 2")
	a, b, c := f.claim(flow.KindReplay), f.claim(flow.KindReplay), f.claim(flow.KindReplay)
	f.send(a, flow.WriteRejected)
	f.ok(b.Release(t.Context(), newWrite()))
	f.want(flow.CodeOf(c.Release(t.Context(), newWrite())), "write_limit")
	f.refused(flow.CodeWriteLimit, flow.RunRequest{})
	f.sql("UPDATE writes SET created_at = now() - interval '25 hours' WHERE state = 'rejected'")
	f.refused("", flow.RunRequest{})
}

func TestAnOperationIsRetriedOnlyIfTheSiteHasNoneOfIt(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.approved(writes)
	first := f.claim(flow.KindReplay)
	w := f.send(first, flow.WriteUnknown)
	f.want(code(f.Retry(ctx, admin, first.Run.ID)), "write_unknown")
	f.want(code(f.SettleWrite(ctx, author, w.ID, false)), "forbidden")
	testkit.Must(f.SettleWrite(ctx, admin, w.ID, false))
	f.want(testkit.Must(f.Retry(ctx, admin, first.Run.ID)).Operation, first.Run.Operation)
	f.want(code(f.Retry(ctx, admin, first.Run.ID)), "conflict")
	second := f.next()
	testkit.Must(f.SettleWrite(ctx, admin, f.send(second, flow.WriteUnknown).ID, true))
	f.want(code(f.Retry(ctx, admin, second.Run.ID)), "conflict")
	f.want(code(f.Retry(ctx, admin, first.Run.ID)), "conflict")
}

const checked = "already_done: {done_if: Paid, not_done_if: Payments, lag: 1h}\n"

func (f *fleet) answerCheck(done bool) {
	f.t.Helper()
	check := f.next()
	f.want(check.Run.Kind, "check")
	f.ok(check.Finish(f.t.Context(), service.Outcome{AlreadyDone: &done}))
}

func (f *fleet) later() {
	f.sql("UPDATE runs SET finished_at = finished_at - interval '2 hours', check_at = check_at - interval '2 hours'")
	f.ok(f.Recover(f.t.Context()))
}

func TestTheCheckSettlesAnUnknownWrite(t *testing.T) {
	f := newFleet(t)
	f.approved(writes + checked)
	landed := f.claim(flow.KindReplay)
	f.ok(landed.Release(t.Context(), newWrite()))
	f.killWorkers()
	f.answerCheck(true)
	f.want(f.outcome(landed.Run.ID), "failed write_unknown confirmed")

	lost := f.claim(flow.KindReplay)
	f.send(lost, flow.WriteUnknown)
	f.ok(f.next().Finish(t.Context(), service.Outcome{Failure: flow.Errorf(flow.CodeSiteUnavailable, "down")}))
	f.sql("UPDATE runs SET check_at = now() WHERE check_at IS NOT NULL")
	f.ok(f.Recover(t.Context()))
	f.answerCheck(false) // too early to believe
	f.refused(flow.CodeWriteUnknown, flow.RunRequest{})
	f.later()
	f.answerCheck(false)
	f.want(f.outcome(lost.Run.ID), "failed write_unknown rejected")
	f.refused("", flow.RunRequest{})
}

func TestNotDoneSaysNothingOfTheFirstOfTwoWrites(t *testing.T) {
	f := newFleet(t)
	f.approved("steps: [click \"Save\", confirm \"Saved\", click \"Pay\", confirm \"Paid\"]\n" + strings.Replace(checked, "1h", "0s", 1))
	run := f.claim(flow.KindReplay)
	f.send(run, flow.WriteUnknown)
	f.answerCheck(false)
	f.want(f.outcome(run.Run.ID), "failed write_unknown unknown")
}

func TestTheCheckSettlesNoWriteThatItMayNotBeAbout(t *testing.T) {
	const three = `steps: [click "A", confirm "A", click "B", confirm "B", click "C", confirm "C"]` + "\n"
	for name, c := range map[string]struct {
		steps string
		sent  []int // the steps that wrote; the last write is lost
		done  bool
		want  flow.WriteState
	}{
		"done, in a later turn":          {writes, []int{1, 1}, true, flow.WriteUnknown},
		"not done, in a later turn":      {writes, []int{1, 1}, false, flow.WriteUnknown},
		"done, after some of the writes": {three, []int{1, 3}, true, flow.WriteUnknown},
		"not done, short of the bound":   {three, []int{5}, false, flow.WriteUnknown},
		"done, after the only write":     {three, []int{3}, true, flow.WriteConfirmed},
		"done, after all":                {three, []int{1, 3, 5}, true, flow.WriteConfirmed},
		"not done, after all":            {three, []int{1, 3, 5}, false, flow.WriteRejected},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t)
			f.approved(c.steps + strings.Replace(checked, "1h", "0s", 1))
			run := f.claim(flow.KindReplay)
			for i, step := range c.sent {
				w := newWrite()
				w.Step, w.Occurrence, w.State = step, i+1, flow.WriteConfirmed
				if f.ok(run.Release(t.Context(), w)); i < len(c.sent)-1 {
					f.ok(run.Settle(t.Context(), w))
				}
			}
			f.killWorkers()
			f.answerCheck(c.done)
			f.want(testkit.Must(f.Run(t.Context(), run.Run.ID)).Writes[len(c.sent)-1].State, string(c.want))
		})
	}
}

func TestAllRunsOfAnOperationHaveItsFirstMoment(t *testing.T) {
	f := newFleet(t)
	f.approved(writes + strings.Replace(checked, "1h", "0s", 1))
	id := testkit.Must(f.admit(flow.RunRequest{}, "")).ID
	f.sql("UPDATE runs SET created_at = '2020-03-04 23:59:00Z'")
	next := func() *service.Claim {
		t.Helper()
		c := f.next()
		f.want(c.AsOf.UTC().Format(time.DateTime), "2020-03-04 23:59:00")
		return c
	}
	next()
	f.killWorkers()
	f.send(next(), flow.WriteUnknown)
	f.ok(next().Finish(t.Context(), service.Outcome{AlreadyDone: new(false)}))
	testkit.Must(f.Retry(t.Context(), admin, id))
	next()
	other := f.claim(flow.KindReplay)
	f.want(other.AsOf.Equal(other.Run.CreatedAt), "true")
}

func TestAWatchedRunSendsOnlyWhatAnApproverReleased(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.learn(writes)
	f.refused(flow.CodeNotApproved, flow.RunRequest{})
	id := testkit.Must(f.admit(flow.RunRequest{Watch: true}, "")).ID
	c, w := f.next(), newWrite()
	f.want(flow.CodeOf(c.Release(ctx, w)), "not_approved")

	answer := make(chan flow.Decision)
	ask := func(ctx context.Context, w flow.Write) {
		go func() {
			d, _ := c.Decide(ctx, flow.Question{ID: w.ID, Choices: []flow.Decision{"release", "block"}, ExpiresAt: time.Now().Add(time.Hour)}, nil)
			answer <- d
		}()
		testkit.Eventually(t, "the question", func() bool { return f.outcome(id) == "waiting" })
	}
	withdrawn := newWrite()
	asking, withdraw := context.WithCancel(ctx)
	ask(asking, withdrawn)
	withdraw()
	f.want(<-answer, "")
	ask(ctx, w)
	f.want(f.health(), "needs_person true")
	f.ok(c.Renew(ctx))
	f.want(code(f.Decide(ctx, author, id, w.ID, "release")), "forbidden")
	f.want(code(f.Decide(ctx, admin, id, withdrawn.ID, "release")), "conflict")
	f.want(code(f.Decide(ctx, admin, id, w.ID, "read")), "invalid_request")
	testkit.Must(f.Decide(ctx, admin, id, w.ID, "release"))
	f.want(code(f.Decide(ctx, admin, id, w.ID, "block")), "conflict")
	f.want(<-answer, "release")
	f.want(flow.CodeOf(c.Release(ctx, withdrawn)), "not_approved")
	f.ok(c.Release(ctx, w))
}

func TestAThresholdCannotBeAvoided(t *testing.T) {
	f := newFleet(t)
	f.approved("params: {n: {type: number, example: 1}}\nwatch: n >= 100\n" + writes)
	for n, watched := range map[string]string{"99.99": "false", "1e2": "true"} {
		f.want(testkit.Must(f.admit(flow.RunRequest{Params: flow.Params{"n": n}}, "")).Watched, watched)
		f.want(f.next().Release(t.Context(), newWrite()) != nil, watched)
	}
}

func TestAnAuthorsScheduleAndReadsWaitForAnApprover(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	f.approved(writes + hourly)
	save := func(body string) flow.Detail {
		return testkit.Must(f.SaveFlow(ctx, author, "f", []byte("name: f\nurl: https://x.example/\n"+body)))
	}
	fires := func() bool {
		before := f.sql("SELECT count(*) FROM runs")
		f.ok(f.FireDue(ctx, *testkit.Must(f.Flow(ctx, "f")).Schedules[0].NextRun))
		return f.sql("SELECT count(*) FROM runs") != before
	}
	save("description: unchanged schedule\n" + writes + hourly)
	f.want(fires(), "true")
	seen := save(writes + strings.Replace(hourly, "'0 ", "'5 ", 1)).Schedules[0]
	f.want(fires(), "false")
	f.want(f.health(), "needs_person true")
	changed := save(writes + strings.Replace(hourly, "'0 ", "'* ", 1)).Schedules[0]
	f.want(code(f.ApproveSchedule(ctx, admin, "f", "hourly", seen.Digest)), "conflict")
	f.want(code(f.ApproveSchedule(ctx, author, "f", "hourly", changed.Digest)), "forbidden")
	testkit.Must(f.ApproveSchedule(ctx, admin, "f", "hourly", changed.Digest))
	f.want(fires(), "true")

	learn := func() flow.Code {
		return code(f.Admit(ctx, service.Request{RunRequest: flow.RunRequest{Kind: flow.KindLearn}, Flow: "f", Actor: author}))
	}
	f.want(learn(), "")
	source := save(writes + "reads: [POST /pay]").Source
	testkit.Must(f.SaveFlow(ctx, admin, "f", []byte(source+"\ndescription: the rule was not added by this approver")))
	f.want(learn(), "not_approved")
	f.refused("", flow.RunRequest{Kind: flow.KindLearn})
	f.want(learn(), "")
	f.want(code(f.Approve(ctx, author, "f", f.learn(reads))), "forbidden")
	f.want(code(f.PutSecret(ctx, author, "pin", "1234", []string{"https://x.example"}, nil)), "forbidden")
}

func TestAFileIsKeptForItsRunAndNotShown(t *testing.T) {
	f := newFleet(t)
	f.approved("params: {doc: {type: file, example: a.pdf}}\n" + writes)
	f.refused(flow.CodeInvalidParams, flow.RunRequest{Params: flow.Params{"doc": "/etc/hostname"}})
	f.refused(flow.CodeInvalidParams, flow.RunRequest{Params: flow.Params{"doc": map[string]any{"name": "a", "sha256": strings.Repeat("0", 64)}}})
	testkit.Must(f.admit(flow.RunRequest{Params: flow.Params{"doc": map[string]any{"name": "b.txt", "content": "aGVsbG8="}}}, ""))
	f.want(string(f.next().Params["doc"].(flow.Upload).Content), "hello")
	f.want(f.sql("SELECT count(*) FROM runs WHERE params::text LIKE '%content%'"), "0")
}
