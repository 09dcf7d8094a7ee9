package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rote/rote/internal/testkit"
)

func TestAProgramInAnotherModuleUsesTheEngine(t *testing.T) {
	const rote = "github.com/rote/rote"
	dir, root := t.TempDir(), testkit.Must(filepath.Abs("../.."))
	// With Rote's own requirements, the module needs nothing that has not been downloaded.
	mod := strings.Replace(string(testkit.Must(os.ReadFile("../../go.mod"))), "module "+rote, "module example.com/outside", 1)
	for name, content := range map[string]string{
		"go.mod":  mod + "\nrequire " + rote + " v0.0.0\nreplace " + rote + " => \"" + root + "\"\n",
		"go.sum":  string(testkit.Must(os.ReadFile("../../go.sum"))),
		"main.go": string(testkit.Must(os.ReadFile("main.go"))),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", "run", ".")
	cmd.Dir, cmd.Stderr = dir, &log
	out, err := cmd.Output()
	got := strings.ReplaceAll(string(out), "the write is sent\n", "") // it is told before or after the site has stored it
	want := "learned, with the write held\nthe site stored 99.90\nthe write is confirmed\nthe run ended with \"\"\nthe run ended with \"conflict\"\n"
	if err != nil || got != want || !regexp.MustCompile(`digest [0-9a-f]{64}\n`).MatchString(log.String()) {
		t.Errorf("%v\n%s\n%s", err, out, &log)
	}
}
