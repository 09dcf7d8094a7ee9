package app_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rote/rote/internal/testkit"
)

func TestTheClientHasEveryRouteAndItsExampleRuns(t *testing.T) {
	t.Parallel()
	s := launch(t, t.TempDir())
	var source strings.Builder
	for _, path := range testkit.Must(filepath.Glob("../../client/*.go")) {
		source.Write(testkit.Must(os.ReadFile(path)))
	}
	var api struct{ Paths map[string]map[string]any }
	if err := json.Unmarshal([]byte(s.do("GET /api/v1/openapi.json", "").body), &api); err != nil || len(api.Paths) == 0 {
		t.Fatalf("the API lists no routes: %v", err)
	}
	for path, methods := range api.Paths {
		for method := range methods {
			if call := `at("` + strings.ToUpper(method) + `", "` + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "%s") + `"`; !strings.Contains(source.String(), call) {
				t.Errorf("the client has no %s %s", method, path)
			}
		}
	}

	site := testkit.NewSite(t)
	site.Page("/", `<dl><dt>Open orders<dd>1,204</dl>`)
	testkit.Must(s.api.Approve(t.Context(), "orders", s.learn("name: orders\nurl: "+site.URL+"\nextract: {open: {label: Open orders, type: integer}}")))
	example := exec.CommandContext(t.Context(), "go", "run", "../../examples/client", "orders", "once")
	example.Env = append(os.Environ(), "ROTE_URL="+s.URL, "ROTE_TOKEN="+testkit.Token)
	if out, err := example.CombinedOutput(); err != nil || string(out) != "{\"open\":1204}\n" {
		t.Errorf("the example gave %v: %s", err, out)
	}
}
