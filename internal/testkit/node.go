package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rote/rote/internal/install"
)

// Node runs a module in dir, with the Node.js and the Playwright package of Rote's own driver.
func Node(t testing.TB, dir, source string, env []string, args ...string) (stdout, stderr string, exit int) {
	t.Helper()
	var found install.Installer
	driver, modules := Must(found.Driver(t.Context())), filepath.Join(dir, "node_modules")
	if os.Mkdir(modules, 0o700) == nil {
		Must(0, os.Symlink(filepath.Join(driver, "package"), filepath.Join(modules, "playwright")))
	}
	Must(0, os.WriteFile(filepath.Join(dir, "script.mjs"), []byte(source), 0o600))
	var out, log strings.Builder
	cmd := exec.CommandContext(t.Context(), filepath.Join(driver, "node"), append([]string{"script.mjs"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &log
	cmd.Env = append(append(os.Environ(), "BROWSER_PATH="+Must(found.Browser(t.Context(), "")), "STEP_TIMEOUT=120"), env...)
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), log.String(), cmd.ProcessState.ExitCode()
}
