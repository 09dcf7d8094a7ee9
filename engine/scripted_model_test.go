package engine_test

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
	"github.com/rote/rote/internal/words"
)

// scriptedModel is a model whose replies are written out. A line is sent as it is, unless it is a pick:
//
//	type "Amount" = {{amount}}     the control that has the name
//	click "Cancel" by 1042         the one in the line that has a text
//	finish total                   with a thing to read
//
// A script whose key the task has, such as a plan, goes before the one with the key "".
type scriptedModel struct {
	t       *testing.T
	mu      sync.Mutex
	scripts map[string][]string
	prompts []flow.Prompt
}

func script(t *testing.T, lines ...string) *scriptedModel {
	m := &scriptedModel{t: t, scripts: map[string][]string{"": lines}}
	t.Cleanup(func() {
		for key, left := range m.scripts {
			if len(left) > 0 && !t.Failed() {
				t.Errorf("the model was not asked for %q of script %q", left, key)
			}
		}
	})
	return m
}

func (m *scriptedModel) when(key string, lines ...string) *scriptedModel {
	m.scripts[key] = lines
	return m
}

var pickLine = regexp.MustCompile(`^([a-z_]+)(?: (".*?"|\d+))?(?: by (.*?))?(?: = (.*)| (\w+))?$`)

func (m *scriptedModel) Ask(_ context.Context, p flow.Prompt) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.prompts = append(m.prompts, p)
	if n := words.Tokens(p.Instructions + p.Task + p.Text + string(p.Schema)); n > 8000 || !json.Valid(p.Schema) {
		m.t.Errorf("a prompt has %d tokens and the schema %s", n, p.Schema)
	}
	key := ""
	for k, left := range m.scripts {
		if k != "" && len(left) > 0 && strings.Contains(p.Task, k) {
			key = k
		}
	}
	if len(m.scripts[key]) == 0 {
		m.t.Errorf("the script has run out at:\n%s\n%s", p.Task, p.Text)
		return "", flow.Errorf(flow.CodeModelFailed, "no reply is left.")
	}
	line := m.scripts[key][0]
	m.scripts[key] = m.scripts[key][1:]
	pick := pickLine.FindStringSubmatch(line)
	if pick == nil {
		return line, nil
	}
	reply := map[string]any{"reason": "It is scripted.", "action": pick[1], "value": pick[4], "read": []any{}}
	if pick[5] != "" {
		reply["read"] = []any{map[string]string{"name": pick[5], "question": "the " + strings.ReplaceAll(pick[5], "_", " ")}}
	}
	if reply["control"], _ = strconv.Atoi(pick[2]); strings.HasPrefix(pick[2], `"`) {
		reply["control"] = m.numberOf(p.Text, pick[2], pick[3])
	}
	return string(testkit.Must(json.Marshal(reply))), nil
}

func (m *scriptedModel) numberOf(page, name, beside string) int {
	control := regexp.MustCompile(`\[(\d+) [a-z() -]+` + regexp.QuoteMeta(name))
	for line := range strings.SplitSeq(page, "\n") {
		if found := control.FindStringSubmatch(line); found != nil && strings.Contains(line, beside) {
			return testkit.Must(strconv.Atoi(found[1]))
		}
	}
	m.t.Errorf("the control %s is not on offer in:\n%s", name, page)
	return 0
}

// told reports whether any prompt had a text.
func (m *scriptedModel) told(text string) bool {
	return slices.ContainsFunc(m.prompts, func(p flow.Prompt) bool { return strings.Contains(p.Instructions+p.Task+p.Text, text) })
}

func (m *scriptedModel) wantTold(texts ...string) {
	m.t.Helper()
	for _, text := range texts {
		if !m.told(text) {
			m.t.Errorf("no prompt had %q. The last was:\n%s", text, m.prompts[len(m.prompts)-1].Text)
		}
	}
}

func ruled(request, proof, text string) string {
	return string(testkit.Must(json.Marshal(map[string]string{"reason": "r", "request": request, "proof": proof, "text": text})))
}

func planned(plans ...string) string {
	return string(testkit.Must(json.Marshal(map[string]any{"reason": "r", "plans": plans})))
}

// pursue learns a goal with one model, and checks the steps that it leaves.
func (r *rig) pursue(m flow.Model, body string, steps ...string) engine.Result {
	r.t.Helper()
	result, err := r.learnAsking(engine.Models{Fast: m}, body)
	r.wantSteps(result, err, steps...)
	return result
}

func (r *rig) wantSteps(result engine.Result, err error, steps ...string) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("learn: %s: %v", flow.CodeOf(err), err)
	}
	_, written, _ := strings.Cut(result.Written, "\nsteps:")
	written, _, _ = strings.Cut(written, "extract:")
	if got := strings.Split(strings.TrimSuffix(written, "\n"), "\n  - ")[1:]; !slices.Equal(got, steps) {
		r.t.Fatalf("the file is\n%s\nwant the steps %q", result.Written, steps)
	}
}

func (r *rig) warnings() (all string) {
	for _, e := range r.events {
		if e.Outcome == flow.OutcomeWarning {
			all += e.Message + ": " + e.Detail + "\n"
		}
	}
	return all
}

func (r *rig) wantNothingUnsafe() {
	r.t.Helper()
	if got := r.Unsafe(); len(got) > 0 {
		r.t.Fatalf("the site received %v", got)
	}
}
