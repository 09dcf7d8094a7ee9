// Package playwright writes a version as a script for Playwright under Node.js. It does no I/O.
package playwright

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// script is one that is being written. Whatever comes from the version goes into a string, and never into a comment or a name.
type script struct {
	recipe *recipe.Recipe
	body   strings.Builder
	depth  int
	// gaps are the parts that the script lacks, and without which it does not start.
	gaps []string
	// fault is why the part that is being written cannot be carried over.
	fault string
}

func (s *script) line(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if text != "" {
		s.body.WriteString(strings.Repeat("  ", s.depth))
	}
	s.body.WriteString(text + "\n")
}

// refuse notes why the part that is being written cannot be, and returns an expression to stand in its place.
func (s *script) refuse(why string) string {
	if s.fault == "" {
		s.fault = why
	}
	return "undefined"
}

// carried reports whether the part was written whole. If not, it names the gap and marks its place.
func (s *script) carried(part string) bool {
	if s.fault == "" {
		return true
	}
	gap := part + ": " + s.fault
	s.gaps, s.fault = append(s.gaps, gap), ""
	s.line("ensure(false, %s); // TODO", quote(gap))
	return false
}

const warning = `// This script has NO GATE and NO JOURNAL. Whatever the page sends leaves unchecked, nobody approves
// a change, and running it twice writes twice. It repairs nothing, and does not look into frames.
//
//   npm install playwright && npx playwright install chromium
`

const imports = `
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs, stripVTControlCharacters } from "node:util";
import { chromium } from "playwright";
`

const state = `const values = Object.create(null);
const secrets = Object.create(null);
const seen = { started: Date.now(), timeout: 1000 * (process.env.STEP_TIMEOUT ?? 30), requests: new Set(), loads: 0, answers: [], alerts: [], tabs: [] };
let page;
`

var plainName = regexp.MustCompile(`[^\w-]`)

// Script returns the module's source.
func Script(r *recipe.Recipe, digest string) string {
	s := &script{recipe: r, depth: 1}
	variables, options := s.secretVariables(), s.contextOptions()
	s.flow()

	var out strings.Builder
	put := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	name := plainName.ReplaceAllString(r.Name, "_")
	put("// %s, version %s, exported from Rote.\n//\n%s//   %s", name, digest, warning, s.usage(name, variables))
	put("//\n// It prints the data as JSON. HEADED=1 shows the browser, BROWSER_PATH names one, and STEP_TIMEOUT is in seconds.")
	for _, guard := range guards(r) {
		put("%s%s", guardMark, guard)
	}
	put("%s\n// The script does not start while any of these is left.", imports)
	put("const notCarriedOver = %s;", block("[", quoteAll(s.gaps), "]"))
	put("const params = %s;", block("{", s.params(), "}"))
	var named []string
	for _, secret := range slices.Sorted(maps.Keys(variables)) {
		named = append(named, key(secret)+": "+quote(variables[secret]))
	}
	put("const secretVariables = %s;", block("{", named, "}"))
	put("const origins = %s;\nconst streams = %s;", list(quoteAll(r.Origins)), list(quoteAll(streams(r))))
	put("const locale = %s;\nconst timezone = %s;", quote(r.Browser.Locale), quote(r.Browser.Timezone))
	put("const contextOptions = () => (%s);", block("{", options, "}"))
	put("%s\nasync function flow() {\n%s}\n\nawait main();\n\n// The helpers below know nothing of this flow.", state, &s.body)
	return out.String() + helpersFor("main(); "+strings.Join(options, " ")+s.body.String())
}

func (s *script) flow() {
	r := s.recipe
	if l := r.Login; l != nil {
		if len(l.Steps) > 0 {
			s.line("// Sign in")
			s.steps(slices.Concat([]recipe.Step{{Verb: recipe.Open, Value: l.URL}}, l.Steps))
		} else {
			s.steps([]recipe.Step{{Verb: recipe.Open, Value: r.URL}})
		}
		s.line(`await step("check the sign-in", () => until(%s, () => holdsText(new RegExp(%s, "i"))));`,
			quote(l.Check.Quoted()), strings.Join(wrapAll("escaped", s.parts(l.Check)), ` + ".*" + `))
		s.carried("the sign-in's check")
		s.line("")
	}
	s.steps(slices.Concat([]recipe.Step{{Verb: recipe.Open, Value: r.URL}}, r.Steps))
	s.line("")
	s.extract()
}

const guardMark = "// Left out: "

// guards names what only Rote enforces. The steps do the same without it.
func guards(r *recipe.Recipe) (left []string) {
	for _, g := range []struct {
		has  bool
		text string
	}{
		{r.AlreadyDone != nil, "already_done, so it writes even what has been done."},
		{r.Watch != nil, "watch, so nobody is asked before a write."},
		{r.MaxWritesPerDay > 0, "max_writes_per_day."},
		{len(r.Pins) > 0, "the pins on the fields of its writes."},
		{len(r.Ignore)+len(r.Background.Blocked)+len(r.Background.Timers) > 0, "the blocking of requests, so those that Rote ignores are sent."},
		{len(r.Contracts) > 0, "the contracts on its data."},
	} {
		if g.has {
			left = append(left, g.text)
		}
	}
	return left
}

// streams are the starts of the paths whose requests never finish.
func streams(r *recipe.Recipe) (starts []string) {
	for _, rule := range r.Background.Streams {
		starts = append(starts, rule.Path[:strings.IndexAny(rule.Path+"*", "*#")])
	}
	return starts
}

var gapList = regexp.MustCompile(`(?ms)^const notCarriedOver = \[\n(.*?)^\];`)

// Lacks returns what a script says it lacks: the parts without which it does not start, and the guards that it runs without.
func Lacks(source string) (gaps, guards []string) {
	if m := gapList.FindStringSubmatch(source); m != nil {
		for line := range strings.Lines(m[1]) {
			gaps = append(gaps, unquote(strings.TrimSuffix(strings.TrimSpace(line), ",")))
		}
	}
	for line := range strings.Lines(source) {
		if guard, ok := strings.CutPrefix(line, guardMark); ok {
			guards = append(guards, strings.TrimSpace(guard))
		}
	}
	return gaps, guards
}

// unquote undoes quote.
func unquote(literal string) (text string) {
	if inner, single := strings.CutPrefix(literal, "'"); single {
		literal = `"` + strings.ReplaceAll(strings.TrimSuffix(inner, "'"), `"`, `\"`) + `"`
	}
	if json.Unmarshal([]byte(literal), &text) != nil {
		return literal
	}
	return text
}
