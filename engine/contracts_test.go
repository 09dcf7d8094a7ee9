package engine_test

import (
	"strings"
	"testing"

	"github.com/rote/rote/engine"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/testkit"
)

func TestEnforceWithholdsDataAndKeepsTheWrites(t *testing.T) {
	file, _ := flowfile.Parse([]byte("name: f\nurl: https://x.example/\nextract: {n: {label: N, type: number}}\ncontracts: {n: {max: 5, sign: positive, warn: sign}}"))
	v := testkit.Must(flow.OpenVersion(testkit.Must(file.Recipe.Encode())))
	if result, flags, err := engine.Enforce(v, engine.Result{Data: []byte(`{"n":0}`)}); err != nil || result.Data == nil || len(flags) != 1 {
		t.Errorf("a check that only warns gave %s, %v, %v", result.Data, flags, err)
	}
	result, _, err := engine.Enforce(v, engine.Result{Data: []byte(`{"n":6}`), Writes: []flow.Write{{State: flow.WriteConfirmed}}})
	if flow.CodeOf(err) != flow.CodeContractViolated || !strings.Contains(err.Error(), "do not run it again") || result.Data != nil || len(result.Writes) != 1 {
		t.Errorf("got %+v, %v", result, err)
	}
}
