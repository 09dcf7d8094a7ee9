package config

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// Local is how the CLI reaches a server on the same machine. The server keeps
// it in its data directory while it runs, readable by its own user only.
type Local struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// LocalFile returns the path of a data directory's Local.
func LocalFile(dataDir string) string { return filepath.Join(dataDir, "cli.json") }

// Locals returns what servers on this machine have left for the CLI, the likeliest first.
func Locals(getenv func(string) string) []Local {
	dirs := []string{getenv("ROTE_DATA_DIR")}
	if dirs[0] == "" {
		plain, _ := DefaultDataDir(getenv, false) // with no home there is nothing to find
		demo, _ := DefaultDataDir(getenv, true)
		dirs = []string{plain, demo}
	}
	var found []Local
	for _, dir := range dirs {
		var l Local
		if data, err := os.ReadFile(LocalFile(dir)); dir != "" && err == nil && json.Unmarshal(data, &l) == nil {
			found = append(found, l)
		}
	}
	return found
}

// PostgresDir returns where a data directory's private Postgres lives.
func PostgresDir(dataDir string) string { return filepath.Join(dataDir, "postgres") }
