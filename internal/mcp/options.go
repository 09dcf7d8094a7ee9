package mcp

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// Writes says whether flows that write are offered, and who confirms a call. The zero value offers none.
type Writes string

// The ways to treat flows that write.
const (
	WritesOff Writes = "off"
	// WritesConfirm asks the client's user, or if the client cannot ask, an approver.
	WritesConfirm Writes = "confirm"
	// WritesWatch always asks an approver.
	WritesWatch Writes = "watch"
)

// ParseWrites reads the setting or the flag.
func ParseWrites(s string) (Writes, error) {
	if w := Writes(s); w == WritesOff || w.on() {
		return w, nil
	}
	return "", fmt.Errorf("%q is not off, confirm or watch", s)
}

func (w Writes) on() bool { return w == WritesConfirm || w == WritesWatch }

// Each tool's name starts with one of these, so that no flow can take the name of another tool.
const (
	readPrefix    = "read_"
	writePrefix   = "write_"
	runPrefix     = "run_"
	browserPrefix = "browser_"
)

// Filter limits the tools. The zero value lets all through.
type Filter struct{ only, except []string }

var patternForm = regexp.MustCompile(`^[\w*-]+$`)

// ParseFilter reads patterns that are separated by commas. `*` matches anything, and a leading `!` leaves out.
func ParseFilter(s string) (f Filter, err error) {
	for item := range strings.SplitSeq(s, ",") {
		pattern, except := strings.CutPrefix(strings.TrimSpace(item), "!")
		start, _, wild := strings.Cut(pattern, "*")
		// A flow's bare name after ! would leave nothing out, and nobody would notice.
		possible := slices.ContainsFunc([]string{readPrefix, writePrefix, runPrefix, browserPrefix}, func(prefix string) bool {
			return strings.HasPrefix(start, prefix) || wild && strings.HasPrefix(prefix, start)
		})
		switch {
		case !possible || !patternForm.MatchString(pattern):
			return Filter{}, fmt.Errorf("%q can match no tool; write patterns such as read_*, write_enter-invoice or !browser_*", strings.TrimSpace(item))
		case except:
			f.except = append(f.except, pattern)
		default:
			f.only = append(f.only, pattern)
		}
	}
	return f, nil
}

// idle returns the patterns that are meant to leave a flow out, and match none.
func (f Filter) idle(flows []flow.Signature) []string {
	return slices.DeleteFunc(slices.Clone(f.except), func(pattern string) bool {
		return !strings.HasPrefix(pattern, readPrefix) && !strings.HasPrefix(pattern, writePrefix) ||
			slices.ContainsFunc(flows, func(sig flow.Signature) bool {
				return !Filter{except: []string{pattern}}.allows(toolNames(sig.Flow, sig.Writes))
			})
	})
}

// allows reports whether a tool, which may go by several names, is offered. The run tools need not be
// named, since they only fetch what the others have started.
func (f Filter) allows(names ...string) bool {
	matches := func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return recipe.Glob(pattern, name) })
	}
	return !slices.ContainsFunc(f.except, matches) && (len(f.only) == 0 || strings.HasPrefix(names[0], runPrefix) || slices.ContainsFunc(f.only, matches))
}
