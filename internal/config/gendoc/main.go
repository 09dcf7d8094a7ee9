// Command gendoc writes the reference page of the settings to the path that it is given.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/rote/rote/internal/config"
)

const head = `<!-- Generated from internal/config by "make generate". -->
# Settings

Each setting of ~rote-server~ is an environment variable and a flag. The flag wins.

| Variable | Flag | Default | Meaning |
|---|---|---|---|
`

const foot = `
~ROTE_CACHE_DIR~ has no flag. It is where fetched programs are kept: by default ~rote~ in the user's
cache directory, and ~/var/cache/rote~ for root.
`

func main() {
	var rows strings.Builder
	for _, s := range config.Settings {
		help, fallback := s.Help, ""
		if s.Secret {
			help += fmt.Sprintf(" `%s_FILE` names a file that holds it.", s.Env())
		}
		if s.Default != "" {
			fallback = "`" + s.Default + "`"
		}
		fmt.Fprintf(&rows, "| `%s` | `--%s` | %s | %s |\n", s.Env(), s.Flag, fallback, help)
	}
	code := strings.NewReplacer("~", "`").Replace
	if err := os.WriteFile(os.Args[1], []byte(code(head)+rows.String()+code(foot)), 0o644); err != nil {
		log.Fatal(err)
	}
}
