package app_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func TestAnAuditAndItsUsageAtEveryDoor(t *testing.T) {
	t.Parallel()
	ctx, database, delivered := t.Context(), testkit.Database(t), make(chan struct{})
	model := testkit.NewModelServer(t, func(string) string {
		select {
		case <-delivered:
		case <-ctx.Done():
		}
		return `{"reason": "It is <b>the list price</b>.", "path": "price", "flag": true}`
	})
	s := launch(t, t.TempDir(), append(onDatabase(database), append(model.Env(), "ROTE_MODEL_AUDIT=true", "ROTE_MODEL_KEY=s3cret", "ROTE_MODEL_DAY_BUDGET=2 calls")...)...)
	rote := commandLine(t, map[string]string{"ROTE_DATA_DIR": s.dir})
	site := testkit.NewSite(t)
	site.Page("/", "<dl><dt>Price<dd>129.00 EUR</dl>")
	rote(0, "approve price "+s.learn("name: price\nurl: "+site.URL+"\nextract: {price: {label: Price, type: money}}"), "")

	// The model has not answered yet, and neither the run nor its data waits for it.
	id := s.finish("price", flow.KindReplay).ID
	rote(0, "data price --strict", "", "129.00")
	close(delivered)
	if a := testkit.Must(s.api.Audit(ctx, id, time.Minute)); a.Status != flow.AuditFlagged {
		t.Fatalf("the audit is %+v", a)
	}
	const usage, escaped = "1 call, 1000 tokens in (400 cached), 50 out, cost unknown", "It is &lt;b&gt;the list price"
	s.want(s.do("GET /api/v1/runs/"+id, ""), 200, `"model_calls":0,"model_usage":null`, `"output_tokens":50,"cost_usd":null`, `"check":"audit"`)
	s.want(s.do("GET /runs/"+id, ""), 200, escaped, "The run made none", "Its audit: "+usage, "clear the flag")
	s.want(s.do("GET /models", ""), 200, escaped, usage, "ROTE_MODEL_PRICES")
	s.want(s.do("GET /flows/price/data", ""), 200, escaped)
	if got := s.do("GET /api/v1/runs/"+id+"/data?format=csv", "").header.Get("Rote-Flagged"); got != "price:audit" {
		t.Errorf("the export is flagged %q", got)
	}
	metrics := s.do("GET /metrics", "")
	s.want(metrics, 200, `rote_model_calls_total{model="openai/scripted",outcome="succeeded",purpose="audit"} 1`, `rote_audit_flags{flow="price"} 1`,
		`rote_model_tokens_total{kind="uncached_input",model="openai/scripted"} 600`, `rote_model_unpriced_calls_total{model="openai/scripted"} 1`)
	if models := s.do("GET /api/v1/models", "").body; strings.Contains(metrics.body, "rote_model_cost") || strings.Contains(models, "s3cret") || strings.Contains(models, "/v1") {
		t.Errorf("an unknown cost has a metric, or the models say too much: %s", models)
	}
	rote(0, "logs "+id, "", "the list price", "Audit: "+usage)
	rote(0, "models "+id, "", "audit", "unknown")
	rote(0, "audits --flagged", "", id)
	rote(1, "data price --strict", "", "is flagged")
	rote(2, "audit "+id, "", "no other can undo")

	s.want(s.do("POST /runs/"+id+"/audit/clear", ""), 303)
	rote(1, "audit "+id, "", "The audit flagged the data")
	rote(0, "audit "+id+" --clear", "", "cleared by local CLI")
	s.want(s.do("POST /runs/"+id+"/audit", ""), 303)
	s.want(s.do("GET /api/v1/runs/"+id+"/audit?wait=60", ""), 200, `"code":"model_budget"`, "ROTE_MODEL_DAY_BUDGET allows 2 calls")
	rote(0, "models", "", "openai/scripted at "+model.URL, "wait until 00:00 UTC")
	s.want(s.do("GET /metrics", ""), 200, "rote_model_day_budget_spent 1", `rote_audit_flags{flow="price"} 0`)
	s.finish("price", flow.KindReplay)

	none := launch(t, t.TempDir(), append(onDatabase(database), "ROTE_WORKERS=0")...)
	none.want(none.do("GET /models", ""), 200, "No model is configured", "ANTHROPIC_API_KEY", "2 calls")
	none.want(none.do("POST /api/v1/runs/"+id+"/audit", ""), 409, "ROTE_MODEL")
}
