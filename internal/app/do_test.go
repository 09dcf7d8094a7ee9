package app_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func runIn(t *testing.T, output string) (run flow.Run) {
	t.Helper()
	if err := json.Unmarshal([]byte(output), &run); err != nil {
		t.Fatal(err)
	}
	return run
}

func TestDoLearnsPlainStepsOnceAndReplacesOnlyItsOwnFile(t *testing.T) {
	t.Parallel()
	s := launch(t, t.TempDir())
	rote, site := commandLine(t, map[string]string{"ROTE_DATA_DIR": s.dir}), testkit.NewSite(t)
	site.Page("/", `<a href=/7>Shop 7</a> <a href=/8>Shop 8</a>`)
	site.Page("/7", "Open")
	site.Page("/8", "Open")
	do := "do --url " + site.URL + " "
	const goal = ` -- click "Shop {{n}}", then wait for "Open"`

	rote(2, "do -- count the orders", "", `"url" not set`)
	rote(2, do+"-- count the orders", "", "ROTE_MODEL")
	s.want(s.do("GET /describe", ""), 200, "No model is configured", "ROTE_MODEL")
	s.want(s.do("POST /describe", "url="+site.URL+"&goal=count+the+orders"), 422, "ROTE_MODEL", "count the orders")
	if flows := testkit.Must(s.api.Flows(t.Context())); len(flows) > 0 {
		t.Errorf("a goal that cannot be learned left %s", flows[0].Name)
	}

	first := runIn(t, rote(0, do+"--json -p n=7"+goal, "", `step 1    click "Shop`, "Learned version", "enables schedules and repairs"))
	second := runIn(t, rote(0, do+"--json -p n=8"+goal, "", "enables schedules and repairs"))
	if first.Kind != flow.KindLearn || second.Kind != flow.KindDryRun || second.Flow != first.Flow || len(site.Received("/8")) != 1 {
		t.Errorf("the calls gave %+v and %+v", first, second)
	}
	rote(2, do+"-p n=007"+goal, "", "would be typed as 7")
	rote(2, do+"-p n=x"+goal, "", "--relearn")
	rote(2, "inspect --written "+first.Flow, "", "no model wrote")

	saved := testkit.Must(s.api.Flow(t.Context(), first.Flow))
	if saved.Version != nil {
		t.Error("the flow approved itself")
	}
	rote(0, "approve "+first.Flow+" "+*first.Version, "")
	rote(2, do+"--name "+first.Flow+` -- click "Shop 8"`, "", "approved for another")

	edited := saved.Source + "on_drift: refuse\n"
	rote(0, "apply -", edited)
	rote(2, do+"--name "+first.Flow+` -- click "Shop 8"`, "", "did not write its file")
	rote(2, do+"-p n=8 --allow https://sso.example"+goal, "", "leaves that as it is")
	rote(0, do+"-p n=8"+goal, "", "replay succeeded")
	if got := testkit.Must(s.api.Flow(t.Context(), first.Flow)).Source; got != edited {
		t.Errorf("the file became:\n%s", got)
	}
	rote(0, "apply -", strings.Replace(edited, `goal: "click \"Shop`, `goal: "click \"Store`, 1))
	rote(2, do+"-p n=8 --name "+first.Flow+strings.Replace(goal, "Shop", "Store", 1), "", "learned for another goal")
}
