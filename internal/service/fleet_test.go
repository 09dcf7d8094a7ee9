package service_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/access"
	"github.com/rote/rote/internal/testkit"
)

func namesOf(flows []flow.Summary) (names []string) {
	for _, f := range flows {
		names = append(names, f.Name)
	}
	return names
}

func TestTheFleetIsOrderedAndCountedByEachFlowsOwnHealth(t *testing.T) {
	f, ctx := newFleet(t), t.Context()
	f.sql(string(testkit.Must(os.ReadFile("testdata/fleet.sql"))))
	all, counts := testkit.Must(f.Flows(ctx)), map[flow.Health]int{}
	for _, one := range all {
		counts[one.Health]++
	}
	if got := testkit.Must(f.FindFlows(ctx, admin, flow.FlowFilter{}, "", 1)).Counts; !maps.Equal(got, counts) || len(counts) != len(flow.Healths()) {
		t.Errorf("the counts are %v, and the flows' own states come to %v", got, counts)
	}
	delete(counts, flow.HealthHealthy)
	f.want(testkit.Must(f.CountUnhealthy(ctx)), fmt.Sprint(counts))
	f.want(testkit.Must(f.FindFlows(ctx, admin, flow.FlowFilter{Search: "f1"}, "", 1)).Unhealthy, fmt.Sprint(counts))
	vitals := map[string]string{}
	for _, v := range testkit.Must(f.Vitals(ctx)) {
		vitals[v.Name] = fmt.Sprint(v.Health, v.Alerting, v.Quarantined, v.CanaryFailed)
	}
	for _, one := range all {
		if one.Health == flow.HealthArchived {
			f.want(vitals[one.Name], "")
		} else {
			f.want(vitals[one.Name], fmt.Sprint(one.Health, one.Alerting, one.Quarantine != nil, one.FailedCanary != nil))
		}
	}
	var paged []flow.Summary
	for cursor := new(""); cursor != nil; {
		page := testkit.Must(f.FindFlows(ctx, admin, flow.FlowFilter{}, *cursor, 40))
		paged, cursor = append(paged, page.Flows...), page.Next
	}
	if !slices.Equal(namesOf(paged), namesOf(all)) {
		t.Errorf("the pages have %d flows of %d, or have them in another order", len(paged), len(all))
	}
}

func TestFlowsAreFoundByWordsTagAndHealth(t *testing.T) {
	f, ctx := newFleet(t), t.Context()
	f.approved(reads + "description: Reads 100% of the Ledger, Übersicht\ntags: [Finance]\n")
	testkit.Must(f.SaveFlow(ctx, admin, "", []byte("name: g_h\nurl: https://x.example/\ntags: [finance, daily]\n"+reads)))
	found := func(actor access.Actor, filter flow.FlowFilter, cursor string) string {
		page, err := f.FindFlows(ctx, actor, filter, cursor, 0)
		return fmt.Sprint(namesOf(page.Flows), flow.CodeOf(err))
	}
	for filter, want := range map[flow.FlowFilter]string{
		{}: "[g_h f]", {Search: "ledger  READS"}: "[f]", {Search: "ledger daily"}: "[]", {Search: "dai"}: "[g_h]", {Search: "%"}: "[f]", {Search: "_"}: "[g_h]", {Search: `\`}: "[]",
		{Search: "Übersicht"}: "[f]", {Search: "über"}: "[f]", {Search: "öber"}: "[]",
		{Tag: "FINANCE"}: "[g_h f]", {Tag: "fin"}: "[]", {Tag: "finance", Health: flow.HealthNeverRun}: "[f]",
		{Health: "ill"}: "[]invalid_request", {Search: "\x00"}: "[]invalid_request", {Tag: "\xff"}: "[]invalid_request",
	} {
		if got := found(admin, filter, ""); got != want {
			t.Errorf("%+v finds %s, want %s", filter, got, want)
		}
	}
	f.want(found(admin, flow.FlowFilter{}, "failing.\x00"), "[]invalid_request")
	f.want(found(access.Actor{Role: access.Viewer, Flows: []string{"f"}}, flow.FlowFilter{}, ""), "[f]")
	f.want(testkit.Must(f.Tags(ctx)), "[daily finance]")
	testkit.Must(f.SaveFlow(ctx, admin, "", []byte("name: g_h\ndescription: Ledger\nurl: https://x.example/\ntags: [weekly]\n"+reads)))
	f.want(testkit.Must(f.Tags(ctx)), "[finance weekly]")
	f.want(found(admin, flow.FlowFilter{Search: "ledger"}, "")+found(admin, flow.FlowFilter{Tag: "finance"}, ""), "[g_h f][f]")
}

func TestAnAuthorsScheduleWaitsOnceItsFlowComesToWrite(t *testing.T) {
	f, ctx := newFleet(t), t.Context()
	testkit.Must(f.SaveFlow(ctx, author, "f", []byte("name: f\nurl: https://x.example/\n"+reads+hourly)))
	f.approved(reads + hourly)
	f.want(testkit.Must(f.CountInbox(ctx, admin)), "map[]")
	f.approved(writes + hourly)
	f.want(testkit.Must(f.CountInbox(ctx, admin)), fmt.Sprint(map[flow.InboxGroup]int{flow.InboxReview: 1}))
	f.want(testkit.Must(f.CountUnhealthy(ctx)), "map[needs_person:1]")
}
