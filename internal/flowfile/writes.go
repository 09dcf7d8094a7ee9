package flowfile

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rote/rote/internal/recipe"
)

// writeSettings reads the keys that only a flow with a write can have. Open is true if a model has yet to write the steps.
func (r *reader) writeSettings(f map[string]*node, open bool) {
	rec := r.recipe
	for _, key := range []string{"pins", "watch", "already_done", "max_writes_per_day"} {
		if f[key] != nil && !open && !rec.HasWrites() && len(r.problems) == 0 {
			r.fail(f[key], "add `confirm \"…\"` after the step that writes", "the flow has %s but no confirm", key)
		}
	}
	for i, step := range rec.Steps {
		if step.Verb == recipe.Upload && len(r.problems) == 0 && !(&recipe.Recipe{Steps: rec.Steps[i:]}).HasWrites() {
			r.fail(f["steps"], "add `confirm \"…\"` after the step that sends it", "no confirm follows `%s`", step)
		}
	}
	for key, value := range r.entries(f["pins"], "pins") {
		rec.Pins = append(rec.Pins, recipe.Pin{Field: r.scalar(key, "a field's name"), Value: r.text(value, "a pin")})
	}
	rec.Watch, rec.AlreadyDone = r.watch(f["watch"]), r.alreadyDone(f["already_done"])
	if n := f["max_writes_per_day"]; n != nil {
		var err error
		if rec.MaxWritesPerDay, err = strconv.Atoi(n.text); err != nil || rec.MaxWritesPerDay < 1 {
			r.fail(n, "use a whole number above 0", "max_writes_per_day cannot be %q", n.text)
		}
	}
}

func (r *reader) watch(n *node) *recipe.Watch {
	if n == nil {
		return nil
	}
	w, when := &recipe.Watch{}, n
	if n.kind == mapping {
		f := r.fields(n, "watch", "when", "timeout")
		when, w.Seconds = r.required(n, f, "when", "watch", "always"), r.seconds(f["timeout"], "timeout", time.Second, 0)
	}
	if when != nil && strings.EqualFold(when.text, "always") {
		return w
	}
	for _, item := range r.list(when, "watch", MaxEntries) {
		w.When = append(w.When, r.condition(item))
	}
	if when != nil && len(w.When) == 0 {
		r.fail(n, "write `always`, or a condition such as `amount > 1000`", "watch has no condition")
	}
	return w
}

var conditionForm = regexp.MustCompile(`^(?:\{\{)?\s*([\w-]+)\s*(?:\}\})?\s*(` + strings.Join(recipe.Operators, "|") + `)=?\s*(\S.*)$`)

func (r *reader) condition(n *node) recipe.Condition {
	m := conditionForm.FindStringSubmatch(strings.TrimSpace(r.scalar(n, "a condition")))
	if m == nil {
		r.fail(n, "write `always`, or a condition such as `amount > 1000`", "%q does not say when to watch", n.text)
		return recipe.Condition{}
	}
	c := recipe.Condition{Param: m[1], Op: m[2], Value: m[3]}
	if text, rest, ok := cutQuoted(c.Value); ok && rest == "" {
		c.Value = text
	}
	param, ok := r.recipe.Param(c.Param)
	ordered := param.Type == recipe.TypeNumber || param.Type == recipe.TypeInteger || param.Type == recipe.TypeDate
	var err error
	if !ok {
		r.checkRefs(n, recipe.Ref(c.Param), false)
	} else if !ordered && strings.ContainsAny(c.Op, "<>") {
		r.fail(n, "set `type: number`, or use = or !=", "%s is a %s, which has no order", c.Param, param.Type)
	} else if c.Value, err = recipe.Canonical(param.Type, c.Value); err != nil {
		r.fail(n, "write one condition for each item of a list", "%v", err)
	}
	return c
}

func (r *reader) alreadyDone(n *node) *recipe.AlreadyDone {
	if n == nil {
		return nil
	}
	f := r.fields(n, "already_done", "url", "steps", "done_if", "not_done_if", "lag")
	d := &recipe.AlreadyDone{URL: r.recipe.URL, Steps: r.steps(f["steps"], "already_done"), LagSeconds: r.seconds(f["lag"], "lag", 0, 30)}
	if f["url"] != nil {
		d.URL = r.openURL(f["url"], r.text(f["url"], "url"))
	}
	d.DoneIf = r.text(r.required(n, f, "done_if", "already_done", "<a text shown only if the write has landed>"), "done_if")
	d.NotDoneIf = r.text(r.required(n, f, "not_done_if", "already_done", "<a text which shows that the right page has loaded>"), "not_done_if")
	for key, text := range map[string]recipe.Text{"done_if": d.DoneIf, "not_done_if": d.NotDoneIf} {
		if text != "" && strings.Trim(string(text), "* ") == "" {
			r.fail(cmp.Or(f[key], n), "give words that the page shows", "%s is only a wildcard, so any page would match", key)
		}
	}
	return d
}

func (r *reader) seconds(n *node, what string, least time.Duration, fallback int) int {
	if n == nil {
		return fallback
	}
	d, err := time.ParseDuration(r.scalar(n, what))
	if err != nil || d < least || d > 24*time.Hour {
		r.fail(n, "write a time of up to 24h, such as 30s or 10m", "%s cannot be %q", what, n.text)
	}
	return int(d.Seconds())
}
