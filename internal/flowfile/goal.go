package flowfile

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

// The ways in which a model looks for a goal's steps.
const (
	Direct       = "direct"
	DepthFirst   = "depth_first"
	BreadthFirst = "breadth_first"
)

// MaxGoal bounds a goal in bytes, so that a prompt has room for the page.
const MaxGoal = 4000

// Explore says how a model looks for the steps of a goal.
type Explore struct {
	Strategy string
	// Depth bounds the steps of one try, Breadth the plans of one attempt, and Attempts is how many are made.
	Depth, Breadth, Attempts int
	// SignsIn is true if the model is to write the login too.
	SignsIn bool
}

// DefaultExplore is what a file that has no `explore:` gets.
var DefaultExplore = Explore{Strategy: Direct, Depth: 25, Breadth: 3, Attempts: 1}

var signIn = regexp.MustCompile(`(?i)\b(sign(s|ed|ing)?|log(s|ged|ging)?)[ -]?(in|on)(to)?\b`)

// goal reads the goal, which may turn out to be the steps. It returns nil unless a model must write those.
func (r *reader) goal(f map[string]*node) *Explore {
	n, rec := f["goal"], r.recipe
	if steps := plainSteps(n); steps != nil && f["steps"] == nil {
		if f["steps"], n = steps, nil; f["extract"] == nil {
			f["extract"] = lastReads(steps)
		}
	}
	if n != nil {
		var lines []string
		for _, item := range r.list(n, "goal", MaxEntries) {
			lines = append(lines, strings.TrimSpace(r.scalar(item, "the goal")))
		}
		switch rec.Goal = recipe.Text(strings.Join(lines, "\n")); {
		case n.kind == mapping: // list has said so
		case len(rec.Goal) > MaxGoal:
			r.fail(n, "shorten it, or pass long text as a parameter", "the goal is longer than %d bytes", MaxGoal)
		case strings.TrimSpace(string(rec.Goal)) == "":
			r.fail(n, "say what to do, as in `goal: get yesterday's order count`", "the goal is empty")
		default:
			r.checkRefs(n, rec.Goal, true)
		}
	}
	if n == nil || f["steps"] != nil {
		if f["explore"] != nil && f["goal"] == nil {
			r.fail(f["explore"], "add `goal:`, or remove it", "only a goal is explored")
		}
		return nil
	}
	e := DefaultExplore
	e.SignsIn = rec.Login == nil && rec.Credentials == nil && (len(rec.Goal.Secrets()) > 0 || signIn.MatchString(string(rec.Goal)))
	if secrets := rec.Goal.Secrets(); len(secrets) > 0 && !e.SignsIn {
		r.fail(n, "write the steps that type it under `steps:`", "the goal names the secret %q, and a model may use secrets only to write a login", secrets[0])
	}
	given := r.fields(f["explore"], "explore", "strategy", "depth", "breadth", "attempts")
	e.Strategy = r.oneOf(given["strategy"], "the strategy", e.Strategy, Direct, DepthFirst, BreadthFirst)
	r.bound(given["depth"], "depth", &e.Depth, 100)
	r.bound(given["breadth"], "breadth", &e.Breadth, 5)
	r.bound(given["attempts"], "attempts", &e.Attempts, 5)
	return &e
}

func (r *reader) bound(n *node, what string, into *int, most int) {
	if n == nil {
		return
	}
	var err error
	if *into, err = strconv.Atoi(r.scalar(n, what)); err != nil || *into < 1 || *into > most {
		r.fail(n, "give a whole number from 1 to "+strconv.Itoa(most), "%s cannot be %q", what, n.text)
	}
}

var (
	// "Open the orders" is a sentence.
	oneAddress = regexp.MustCompile(`^(/|https?://)(\S|\{\{[^{}]*\}\})*$`)
	bullet     = regexp.MustCompile(`^\s*([-*•]|\d{1,3}[.)])\s+`)
	// A quoted text is matched so that what it holds divides nothing.
	divider = regexp.MustCompile(`(?i)"(\\.|[^"\\])*"|“[^”]*”|[;,.]?\s+(and\s+)?then\s+|;\s*|\.(\s+|$)`)
)

// plainSteps returns a goal as a list of steps, or nil if any part of it is not one.
func plainSteps(goal *node) *node {
	if goal == nil || goal.kind == mapping || len(goal.text) > MaxText {
		return nil
	}
	items := goal.items
	if goal.kind == scalar {
		for line := range strings.SplitSeq(goal.text, "\n") {
			for _, sentence := range sentences(bullet.ReplaceAllString(line, "")) {
				items = append(items, &node{kind: scalar, line: goal.line, text: sentence})
			}
		}
	}
	if len(items) == 0 || slices.ContainsFunc(items, func(item *node) bool {
		step, fault := parseStep(item.text)
		return item.kind == scalar && (fault != nil || step.Verb == recipe.Open && !oneAddress.MatchString(string(step.Value)))
	}) {
		return nil
	}
	return &node{kind: list, line: goal.line, items: items}
}

// lastReads takes the reads by a label or a text off the end of a goal's steps, and returns them as extractors, or nil. A goal has no other way to give data.
func lastReads(steps *node) (extract *node) {
	for n := len(steps.items) - 1; n >= 0; n-- {
		step, _ := parseStep(steps.items[n].text)
		if step.Verb != recipe.ReadValue || step.Target != nil || step.Subject != "" {
			break
		}
		keys, text := &node{kind: mapping, line: steps.line}, func(s string) *node { return &node{kind: scalar, line: steps.line, text: s} }
		keys.set(map[bool]string{true: "text", false: "label"}[strings.Contains(string(step.Value), "*")], text(string(step.Value)))
		keys.set("type", text(cmp.Or(step.Type, recipe.TypeString)))
		for _, section := range step.More {
			keys.set("in", text(string(section)))
		}
		extract = cmp.Or(extract, &node{kind: mapping, line: steps.line})
		extract.keys, extract.items, steps.items = slices.Insert(extract.keys, 0, text(step.Name)), slices.Insert(extract.items, 0, keys), steps.items[:n]
	}
	return extract
}

func sentences(line string) (all []string) {
	from := 0
	for _, at := range append(divider.FindAllStringIndex(line, -1), []int{len(line), len(line)}) {
		if strings.HasPrefix(line[at[0]:], `"`) || strings.HasPrefix(line[at[0]:], "“") {
			continue
		}
		if sentence := strings.TrimSpace(line[from:at[0]]); sentence != "" {
			all = append(all, sentence)
		}
		from = at[1]
	}
	return all
}
