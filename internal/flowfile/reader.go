package flowfile

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// reader turns nodes into a recipe and collects every problem on the way.
type reader struct {
	recipe   *recipe.Recipe
	problems []Problem
	// known are the types of the values that steps have set, as far as they reach.
	known map[string]string
	// extracts is true once the extractors have been read without a fault.
	extracts bool
}

func (r *reader) fail(n *node, suggestion, format string, args ...any) {
	if len(r.problems) < maxProblems {
		r.problems = append(r.problems, Problem{n.line, words.Clip(fmt.Sprintf(format, args...), 300), sentence(suggestion)})
	}
}

func sentence(s string) string {
	s = strings.ToUpper(s[:1]) + s[1:]
	if !strings.HasSuffix(s, "?") && !strings.HasSuffix(s, ".") {
		s += "."
	}
	return s
}

// entries yields a mapping's keys and values in order.
func (r *reader) entries(n *node, what string) iter.Seq2[*node, *node] {
	return func(yield func(key, value *node) bool) {
		if n == nil || n.kind == null {
			return
		}
		if n.kind != mapping {
			r.fail(n, "write it as `key: value` pairs", "%s must be a map", what)
			return
		}
		if len(n.keys) > MaxEntries {
			r.fail(n, "split the flow", "%s has %d entries, and the limit is %d", what, len(n.keys), MaxEntries)
			return
		}
		seen := map[string]int{}
		for i, key := range n.keys {
			if line, twice := seen[key.text]; twice {
				r.fail(key, fmt.Sprintf("remove this one or the one on line %d", line), "%q appears twice in %s", key.text, what)
				continue
			}
			seen[key.text] = key.line
			if !yield(key, n.items[i]) {
				return
			}
		}
	}
}

// fields returns the values of a mapping that may only have the known keys.
func (r *reader) fields(n *node, what string, known ...string) map[string]*node {
	found := map[string]*node{}
	for key, value := range r.entries(n, what) {
		switch {
		case !slices.Contains(known, key.text):
			r.fail(key, words.Suggest(key.text, known), "unknown key %q in %s", key.text, what)
		case value.kind != null:
			found[key.text] = value
		}
	}
	return found
}

// list returns a list's items. A single value stands for a list of one.
func (r *reader) list(n *node, what string, limit int) []*node {
	switch {
	case n == nil:
		return nil
	case n.kind == scalar:
		return []*node{n}
	case n.kind != list:
		r.fail(n, "start each item with `- `", "%s must be a list", what)
		return nil
	case len(n.items) > limit:
		r.fail(n.items[limit], "split the flow", "%s has %d items, and the limit is %d", what, len(n.items), limit)
		return nil
	}
	return n.items
}

func (r *reader) scalar(n *node, what string) string {
	switch {
	case n == nil:
		return ""
	case n.kind != scalar:
		r.fail(n, "put it in quotes if it holds a colon or brackets", "%s must be a single value", what)
	case len(n.text) > MaxText:
		r.fail(n, "shorten it, or pass long text as a parameter", "%s is longer than %d bytes", what, MaxText)
	case strings.ContainsRune(n.text, 0):
		r.fail(n, "remove it", "%s holds a NUL character", what)
	default:
		return n.text
	}
	return ""
}

// required returns fields[key], and reports its absence on the parent's line.
func (r *reader) required(parent *node, fields map[string]*node, key, what, example string) *node {
	n := fields[key]
	if n == nil || n.kind == scalar && strings.TrimSpace(n.text) == "" {
		r.fail(parent, fmt.Sprintf("add `%s: %s`", key, example), "%s has no %s", what, key)
		return nil
	}
	return n
}

func (r *reader) oneOf(n *node, what, fallback string, known ...string) string {
	s := strings.ToLower(r.scalar(n, what))
	if s == "" {
		return fallback
	}
	if !slices.Contains(known, s) {
		r.fail(n, words.Suggest(s, known), "%s cannot be %q", what, s)
		return fallback
	}
	return s
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)

// ValidField reports whether s can name a member of the data.
func ValidField(s string) bool { return identifier.MatchString(s) }

func (r *reader) identifier(key *node, what string) string {
	if !identifier.MatchString(key.text) {
		r.fail(key, "use up to 64 letters, digits, _ and -, starting with a letter", "%q cannot name %s", key.text, what)
	}
	return key.text
}
