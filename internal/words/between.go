package words

import (
	"regexp"
	"strings"
)

// Between returns what each line of text has between two runs of whole words, as it is written.
// Where one of them is empty, it reaches to that end of the line.
func Between(text, before, after string) (found []string) {
	loose := func(s, edge string) string {
		if strings.TrimSpace(s) == "" {
			return edge
		}
		return regexp.MustCompile(`\s+`).ReplaceAllString(regexp.QuoteMeta(typography.Replace(s)), `\s+`)
	}
	re := regexp.MustCompile(`(?i)` + loose(before, "^") + `(.+?)` + loose(after, "$"))
	for line := range strings.Lines(text) {
		line = strings.Join(strings.Fields(typography.Replace(line)), " ")
		for _, m := range re.FindAllStringSubmatchIndex(line, -1) {
			if !SplitsWord(line, m[0]) && !SplitsWord(line, m[1]) {
				found = append(found, strings.TrimSpace(line[m[2]:m[3]]))
			}
		}
	}
	return found
}
