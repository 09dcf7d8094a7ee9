package mcp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/testkit"
)

func TestAFilterLimitsTheTools(t *testing.T) {
	long := strings.Repeat("a", 62)
	for patterns, want := range map[string]string{
		"*":                        "read_a read_payroll write_a run_result browser_open long",
		"read_*, !read_payroll":    "read_a run_result long",
		"!browser_*,!read_" + long: "read_a read_payroll write_a run_result",
		"*_a,!run_*":               "read_a write_a",
		"!*":                       "",
	} {
		f := testkit.Must(ParseFilter(patterns))
		var got []string
		for _, name := range []string{"read_a", "read_payroll", "write_a", "run_result", "browser_open"} {
			if f.allows(name) {
				got = append(got, name)
			}
		}
		if f.allows(toolNames(long, false)) {
			got = append(got, "long")
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s offers %v, want %s", patterns, got, want)
		}
	}
	for _, patterns := range []string{"", "!payroll", "read_a read_b", "read_a,", "reed_*"} {
		if _, err := ParseFilter(patterns); err == nil {
			t.Errorf("%q was taken", patterns)
		}
	}
	if idle := testkit.Must(ParseFilter("!read_payrol,!read_a,!write_b*,!browser_*")).idle([]flow.Signature{{Flow: "a"}, {Flow: "payroll"}}); fmt.Sprint(idle) != "[read_payrol write_b*]" {
		t.Errorf("%q are said to leave nothing out", idle)
	}
	a, _ := toolNames(long+"1", true)
	if b, _ := toolNames(long+"2", true); a == b || len(a) > maxName {
		t.Errorf("two long names became %s and %s", a, b)
	}
}

func TestAYesCountsOnlyForTheQuestionThatWasAsked(t *testing.T) {
	s, other := &server{sealKey: []byte("one")}, &server{sealKey: []byte("another")}
	about := func(version, key, note string) question {
		return newQuestion(flow.Signature{Flow: "pay", Version: version}, writeInput{OperationKey: key}, flow.Params{"amount": json.Number("900"), "note": note})
	}
	asked := about("v1", "k", "x\namount: 1\u202e")
	if strings.Count(asked.text, "\namount:") != 1 || strings.Contains(asked.text, "\u202e") {
		t.Errorf("a value passes for a line of the question:\n%s", asked.text)
	}
	yes := &sdk.ElicitResult{Action: "accept", Content: map[string]any{answerName: true}}
	for name, c := range map[string]struct {
		state  string
		answer *sdk.ElicitResult
		want   flow.Code
	}{
		"yes":             {s.ask(asked).RequestState, yes, ""},
		"cancelled":       {s.ask(asked).RequestState, &sdk.ElicitResult{Action: "cancel", Content: yes.Content}, flow.CodeWriteBlocked},
		"no answer":       {s.ask(asked).RequestState, nil, flow.CodeWriteBlocked},
		"other values":    {s.ask(about("v1", "k", "y")).RequestState, yes, flow.CodeUndecided},
		"another key":     {s.ask(about("v1", "l", "x\namount: 1\u202e")).RequestState, yes, flow.CodeUndecided},
		"another version": {s.ask(question{asked.text, "v2"}).RequestState, yes, flow.CodeUndecided},
		"another token":   {other.ask(asked).RequestState, yes, flow.CodeUndecided},
		"late":            {s.seal(asked, time.Now().Unix()-1), yes, flow.CodeUndecided},
	} {
		req := &sdk.CallToolRequest{Params: &sdk.CallToolParamsRaw{RequestState: c.state, InputResponses: sdk.InputResponseMap{answerName: c.answer}}}
		if got := flow.CodeOf(s.confirmed(req, asked)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func reported(t *testing.T, run flow.Run, w window) (r report) {
	t.Helper()
	result, err := (&server{}).result(run, w)
	if err != nil || json.Unmarshal(encode(result.StructuredContent), &r) != nil {
		t.Fatal(err)
	}
	return r
}

func TestLongDataComesInPartsThatSaySoAndAddUp(t *testing.T) {
	rows := make([]string, 900)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"id":%d,"note":"%s"}`, 9007199254740993+i, strings.Repeat("é", 50))
	}
	run := flow.Run{Kind: flow.KindReplay, Status: flow.StatusSucceeded, Data: json.RawMessage(`{"rows":[` + strings.Join(rows, ",") + `],"total":900}`)}
	var got []string
	for w := (window{}); ; {
		r := reported(t, run, w)
		var data struct {
			Rows  []json.RawMessage
			Total int
		}
		if json.Unmarshal(r.Data, &data) != nil || len(r.Data) > maxData+100 || len(r.Partial) != 1 || r.Partial[0].Total != 900 || w.list == "" && data.Total != 900 {
			t.Fatalf("at %v: %d bytes, in parts %v", w, len(r.Data), r.Partial)
		}
		for _, row := range data.Rows {
			got = append(got, string(row))
		}
		if r.Partial[0].NextOffset == nil {
			break
		}
		w = window{list: "rows", offset: *r.Partial[0].NextOffset}
	}
	if strings.Join(got, ",") != strings.Join(rows, ",") {
		t.Errorf("the parts have %d rows, which are not the run's %d", len(got), len(rows))
	}
	for _, w := range []window{{list: "row"}, {list: "total"}, {list: "rows", offset: 900}, {list: "rows", offset: -1}, {offset: 1}} {
		if _, _, err := w.of(run.Data); flow.CodeOf(err) != flow.CodeInvalidRequest {
			t.Errorf("%v gave %v", w, err)
		}
	}
}

func TestOnlyAGoodReplayGivesData(t *testing.T) {
	const value = "4711"
	data, bad := json.RawMessage(`{"n":`+value+`}`), flow.Errorf(flow.CodeContractViolated, "n is "+value)
	for name, run := range map[string]flow.Run{
		"withheld":    {Kind: flow.KindReplay, Status: flow.StatusFailed, Withheld: true, Error: bad},
		"quarantined": {Kind: flow.KindReplay, Status: flow.StatusFailed, Error: flow.Errorf(flow.CodeQuarantined, "n was "+value)},
		"failed":      {Kind: flow.KindReplay, Status: flow.StatusFailed, Data: data},
		"learned":     {Kind: flow.KindLearn, Status: flow.StatusSucceeded, Data: data},
	} {
		if r := reported(t, run, window{}); strings.Contains(string(encode(r)), value) || (r.Error == nil) != (name == "learned") {
			t.Errorf("%s: %s", name, encode(r))
		}
	}
	flagged := flow.Run{Kind: flow.KindReplay, Status: flow.StatusSucceeded, Data: data, Cut: []string{"rows"}, Violations: []flow.Violation{{Message: "n has doubled"}}}
	if r := reported(t, flagged, window{}); !strings.Contains(fmt.Sprint(r.Warnings, r.Cut), "n has doubled] [rows]") {
		t.Errorf("flagged data gave %s", encode(r))
	}
}

func TestTheSchemasAgreeWithTheVersion(t *testing.T) {
	file, problems := flowfile.Parse([]byte(`name: f
url: https://x.example/
params:
  vendor: {type: string, options: [Acme, Birch], example: Acme}
  code: {type: string, pattern: 'A-\d+', default: A-1}
  amount: {type: number, min: 0, max: 50, default: 1}
  tags: {type: list, of: integer, default: [1]}
extract:
  total: {label: Total, type: money}
  rows: {table: true, columns: {n: {header: N, type: integer}, day: {header: Day, type: date}}}
`))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	v := testkit.Must(flow.OpenVersion(testkit.Must(file.Recipe.Encode())))
	fits := func(spelled json.RawMessage, document string) bool {
		var s jsonschema.Schema
		var value any
		if json.Unmarshal(spelled, &s) != nil || json.Unmarshal([]byte(document), &value) != nil {
			t.Fatalf("%s or %s is not JSON", spelled, document)
		}
		return testkit.Must(s.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})).Validate(value) == nil
	}
	for given, want := range map[string]bool{
		`{"vendor": "Acme"}`: true, `{"vendor": "Birch", "code": "A-77", "amount": 49.5, "tags": [2, 3]}`: true,
		`{}`: false, `{"vendor": "Cedar"}`: false, `{"vendor": "Acme", "code": "xA-1"}`: false, `{"vendor": "Acme", "amount": 51}`: false,
		`{"vendor": "Acme", "tags": [1.5]}`: false, `{"vendor": "Acme", "other": 1}`: false,
	} {
		var params flow.Params
		_ = json.Unmarshal([]byte(given), &params) // fits checks that it is JSON
		if _, err := v.Bind(flow.KindReplay, params); fits(v.Signature().Params, given) != want || (err == nil) != want {
			t.Errorf("%s: the version says %v, and the schema is %s", given, err, v.Signature().Params)
		}
	}
	for data, want := range map[string]bool{
		`{"total": {"amount": "1.50", "currency": null}, "rows": [{"n": 1, "day": null}]}`: true, `{"total": 1.5}`: false, `{"rows": [{"n": "1"}]}`: false,
	} {
		if fits(encode(reportSchema(v.Signature().Data)), `{"data": `+data+`}`) != want {
			t.Errorf("%s fits: want %v", data, want)
		}
	}
}
