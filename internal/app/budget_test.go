package app_test

import (
	"testing"

	"github.com/rote/rote/internal/testkit"
)

func TestLearningStopsAtItsBudgetAndShowsWhatItCost(t *testing.T) {
	t.Parallel()
	model := testkit.NewModelServer(t, func(string) string { return "Let me think." })
	env := append(model.Env(), "ROTE_MODEL_RUN_BUDGET=$0.02", "ROTE_MODEL_PRICES=openai/scripted: input 10, output 100")
	s := launch(t, t.TempDir(), append(onDatabase(testkit.Database(t)), env...)...)
	site := testkit.NewSite(t)
	site.Page("/", "<a href=/report>Report</a>")
	commandLine(t, map[string]string{"ROTE_DATA_DIR": s.dir})(1, "learn -", "name: report\nurl: "+site.URL+"\ngoal: find out how we did last year",
		"(model_budget)", "used $0.03 on models, and ROTE_MODEL_RUN_BUDGET allows $0.02", "Models: 2 calls, 2000 tokens in (800 cached), 100 out, cost $0.03.")
	if calls := len(model.Prompts()); calls != 2 {
		t.Errorf("the provider got %d calls", calls)
	}
	s.want(s.do("GET /metrics", ""), 200, `rote_model_cost_usd_total{model="openai/scripted"} 0.03`, `rote_model_unpriced_calls_total{model="openai/scripted"} 0`)
}
