package service_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/service"
	"github.com/rote/rote/internal/testkit"
)

const (
	goalFile     = "name: f\nurl: https://x.example/\ngoal: sign in and pay the bill\n"
	writtenLogin = "login:\n  url: /login\n  steps: ['type {{secret.pin}} into \"PIN\"', click \"Go\"]\n  check: Sign out\n"
)

// write finishes a learn run as the engine does once a model has written the file.
func (f *fleet) write(claim *service.Claim, written string) string {
	file, _ := flowfile.Parse([]byte(written))
	for _, step := range file.Recipe.WriteSteps() {
		file.Recipe.Steps[step-1].Writes = []recipe.Shape{{Method: "POST", Origin: "https://x.example", Count: 1}}
	}
	v := testkit.Must(flow.OpenVersion(testkit.Must(file.Recipe.Encode())))
	f.ok(claim.Finish(f.t.Context(), service.Outcome{Version: v, Written: written}))
	return v.Digest()
}

func TestAModelIsOfferedOnlyTheSecretsOfItsSiteAndFlow(t *testing.T) {
	f := newFleet(t)
	ctx, here := t.Context(), []string{"https://x.example"}
	offered := func(source string) []string {
		testkit.Must(f.SaveFlow(ctx, admin, "f", []byte(source)))
		return slices.Sorted(maps.Keys(f.claim(flow.KindLearn).Secrets))
	}
	f.want(offered(goalFile), "[]")

	read := func() (string, error) { return "mapped", nil }
	f.MapSecrets(map[string]service.MappedSecret{
		"mapped": {Origins: here, Read: read}, "theirs": {Origins: here, Flows: []string{"g"}, Read: read},
		"broken": {Origins: here, Read: func() (string, error) { return "", errors.New("gone") }},
	})
	testkit.Must(f.PutSecret(ctx, admin, "pin", "1234", here, []string{"f"}))
	testkit.Must(f.PutSecret(ctx, admin, "other_flow", "1", here, []string{"g"}))
	testkit.Must(f.PutSecret(ctx, admin, "other_site", "1", []string{"https://y.example"}, nil))
	f.want(offered(strings.Replace(goalFile, "sign in and ", "", 1)), "[]")
	f.want(offered(strings.Replace(goalFile, "sign in", "sign in with {{secret.pin}}", 1)), "[pin]")
	f.want(offered(goalFile), "[mapped pin]")

	claim := f.claim(flow.KindLearn)
	f.want(claim.Secrets["mapped"].Value+claim.Secrets["pin"].Value, "mapped1234")
	testkit.Must(f.Approve(ctx, admin, "f", f.write(claim, goalFile+writtenLogin+reads)))
	replay := f.claim(flow.KindReplay)
	f.want(slices.Sorted(maps.Keys(replay.Secrets)), "[pin]")

	testkit.Must(replay.Account.Save(ctx, flow.SavedAccount{Refusal: "f: the PIN is wrong."}))
	again := testkit.Must(f.admit(flow.RunRequest{Kind: flow.KindLearn}, ""))
	testkit.Must(f.Claim(ctx, again.ID))
	f.want(f.outcome(again.ID), "failed auth_failed")
}

func TestAWrittenFileStaysWithItsVersion(t *testing.T) {
	f := newFleet(t)
	ctx := t.Context()
	save := func(source string) flow.Detail { return testkit.Must(f.SaveFlow(ctx, author, "f", []byte(source))) }
	writtenOf := func(digest string) *flow.Written { return testkit.Must(f.Review(ctx, "f", digest, "")).Written }
	testkit.Must(f.PutSecret(ctx, admin, "pin", "1234", []string{"https://x.example"}, nil))
	_, err := f.WrittenFile(ctx, "f", f.learn(reads))
	f.want(flow.CodeOf(err), "not_found")

	written := goalFile + hourly + writtenLogin + writes + "extract: {total: {label: Total, type: number}}\n"
	f.want(save(goalFile + hourly).Schedules[0].Unapproved, "false")
	digest := f.write(f.claim(flow.KindLearn), written+"# first\n")
	f.want(f.write(f.claim(flow.KindLearn), written), digest)
	f.want(string(testkit.Must(f.WrittenFile(ctx, "f", digest)).Content), written)
	f.want(writtenOf(digest).Parts, "[login steps extract]")

	// The goal turned out to write, and no approver made its schedule.
	d := testkit.Must(f.Approve(ctx, admin, "f", digest))
	f.want([]bool{d.Edited, d.Schedules[0].Unapproved}, "[false true]")
	f.want(save(written).Edited, "false")
	f.want(save(strings.Replace(written, "Paid", "Done", 1)).Edited, "true")

	f.want(f.learn(strings.SplitN(written, "\n", 3)[2]), digest)
	f.want(writtenOf(digest).Source, written)
	derived := testkit.Must(f.EditContract(ctx, admin, "f", digest, "total", flow.Params{"min": "0"}))
	f.want([]bool{derived.Digest == digest, derived.Written.Version == digest}, "[false true]")
}

func TestATaskReplacesNoFlowAndLeavesNoneThatCannotBeLearned(t *testing.T) {
	f := newFleet(t)
	learn := func(goal string) flow.Code {
		_, err := f.LearnTask(t.Context(), admin, flow.Task{Name: "f", URL: "https://x.example", Goal: goal}, "")
		return flow.CodeOf(err)
	}
	f.want(learn("find the report"), "model_failed")
	f.want(len(testkit.Must(f.Flows(t.Context()))), "0")
	f.want([]flow.Code{learn(`click "Report"`), learn(`click "Report"`), learn(`click "Other"`)}, "[  conflict]")
}
