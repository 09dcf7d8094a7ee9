package playwright

import (
	"embed"
	"regexp"
	"strings"
	"sync"
)

//go:embed helpers/*.js
var helperFiles embed.FS

type helper struct {
	source string
	use    *regexp.Regexp
}

var declaration = regexp.MustCompile(`(?ms)^((?:// [^\n]*\n)*)export ((?:async )?function (\w+)\(.*?^}\n)`)

var helpers = sync.OnceValue(func() (all []helper) {
	for _, name := range []string{"steps", "find", "read", "types", "main"} {
		file, _ := helperFiles.ReadFile("helpers/" + name + ".js") // it is embedded
		for _, m := range declaration.FindAllStringSubmatch(string(file), -1) {
			// A helper is called, or passed as an argument.
			all = append(all, helper{m[1] + m[2], regexp.MustCompile(`(^|[^.\w]|\.\.\.)` + m[3] + `\(|(map|All|switchTo)\(` + m[3] + `[,)]`)})
		}
	}
	return all
})

// helpersFor returns the helpers that the code uses, and those that they do.
func helpersFor(code string) string {
	used := make([]bool, len(helpers()))
	for grown := true; grown; {
		grown = false
		for i, h := range helpers() {
			if !used[i] && h.use.MatchString(code) {
				used[i], grown, code = true, true, code+h.source
			}
		}
	}
	var out strings.Builder
	for i, h := range helpers() {
		if used[i] {
			out.WriteString("\n" + h.source)
		}
	}
	return out.String()
}
