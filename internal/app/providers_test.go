package app_test

import (
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

func TestFlowsReplayWithoutAModelsKeyAndNoChildProcessHasOne(t *testing.T) {
	t.Parallel()
	const key = "sk-for-the-strong-tier"
	s := launch(t, t.TempDir(), "ROTE_MODEL=anthropic/small", "ROTE_MODEL_STRONG=openai/large", "ROTE_MODEL_STRONG_BASE_URL=http://127.0.0.1:1/v1", "OPENAI_API_KEY="+key)
	site := testkit.NewSite(t)
	site.Page("/", "<dl><dt>Orders</dt><dd>12</dd></dl>")
	source := "{name: orders, url: '" + site.URL + "', steps: ['wait for \"Orders\"'], extract: {orders: {label: Orders}}}"
	if _, err := s.api.Approve(t.Context(), "orders", s.learn(source)); err != nil {
		t.Fatal(err)
	}
	s.finish("orders", flow.KindReplay)
	if log := s.String(); !strings.Contains(log, "Set ANTHROPIC_API_KEY") || strings.Contains(log, key) {
		t.Errorf("the log:\n%s", log)
	}
	if runtime.GOOS != "linux" {
		return // only Linux shows a process's environment
	}
	children := descendants(strconv.Itoa(s.Pid()))
	if len(children) < 3 {
		t.Errorf("found %v, and not Postgres, the driver and the browser", children)
	}
	for _, pid := range children {
		if env, _ := os.ReadFile("/proc/" + pid + "/environ"); strings.Contains(string(env), key) { // it may have ended
			name, _ := os.ReadFile("/proc/" + pid + "/comm")
			t.Errorf("the key reached %s", name)
		}
	}
}

func descendants(pid string) (all []string) {
	out, _ := exec.Command("pgrep", "-P", pid).Output() // it fails if there are none
	for child := range strings.FieldsSeq(string(out)) {
		all = append(append(all, child), descendants(child)...)
	}
	return all
}
