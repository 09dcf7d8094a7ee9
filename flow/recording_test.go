package flow_test

import (
	"fmt"
	"testing"

	"github.com/rote/rote/flow"
)

func TestAProofIsComparedWithTheRecordedWrite(t *testing.T) {
	var made, held flow.Write
	// Each row has a field's name, its recorded value, and the value and source that the proof gives it.
	for _, f := range [][4]string{
		{"amount", "90", "90", "parameter"}, {"token", "a1", "b2", "page"}, {"doc", `{"n": 1}`}, {"doc#n", "", "1", "constant"},
		{"centre", "7", "1", "constant"}, {"tags", "a,b", "", "page"}, {"rush", "on"},
	} {
		if f[1] != "" {
			made.Fields = append(made.Fields, flow.Field{Name: f[0], Value: f[1]})
		}
		if f[3] != "" {
			held.Fields = append(held.Fields, flow.Field{Name: f[0], Value: f[2], Source: f[3]})
		}
	}
	r := flow.Recording{Steps: []flow.RecordedStep{{}, {Request: &made}}}
	const want = `[centre: expected "7", got "1" tags: expected "a,b", got "" rush: expected "on", got ""]`
	if got := fmt.Sprint(r.Differences(flow.Run{Writes: []flow.Write{held}})); got != want {
		t.Errorf("the differences are %s", got)
	}
}
