package main

import (
	"io"
	"testing"

	"github.com/rote/rote/flow"
)

func TestVerdicts(t *testing.T) {
	succeeded := flow.Run{Status: flow.StatusSucceeded, Data: []byte(`{"total": 1.50}`)}
	failed := flow.Run{Status: flow.StatusFailed, Error: &flow.Error{Code: flow.CodeDrift}}
	unconfirmed := failed
	unconfirmed.Writes = []flow.Write{{State: flow.WriteUnknown}}
	write, download := expectation{removes: []string{"a"}, adds: []string{"b"}}, expectation{download: exactly([]byte("x"))}
	for name, c := range map[string]struct {
		expectation
		run         flow.Run
		after, file []string
		want        verdict
	}{
		"a write":                      {write, succeeded, []string{"b"}, nil, right},
		"a write that was not made":    {write, succeeded, []string{"a"}, nil, wrong},
		"a write that was made twice":  {write, succeeded, []string{"b", "b"}, nil, wrong},
		"a failure":                    {write, failed, []string{"a"}, nil, refused},
		"a failure after the write":    {write, unconfirmed, []string{"b"}, nil, unfinished},
		"a failure that hides a write": {write, failed, []string{"b"}, nil, wrong},
		"a failure after another one":  {write, unconfirmed, []string{"c"}, nil, wrong},
		"a read":                       {expectation{data: fields{"total": 1.5}}, succeeded, []string{"a"}, nil, right},
		"a read of another value":      {expectation{data: fields{"total": 15}}, succeeded, []string{"a"}, nil, wrong},
		"a read that writes":           {expectation{}, succeeded, nil, nil, wrong},
		"a download":                   {download, succeeded, []string{"a"}, []string{"x"}, right},
		"a download of another file":   {download, succeeded, []string{"a"}, []string{"y"}, wrong},
		"no download":                  {download, succeeded, []string{"a"}, nil, wrong},
	} {
		o := outcome{run: c.run, before: []string{"a"}, after: c.after}
		for _, content := range c.file {
			o.downloads = append(o.downloads, []byte(content))
		}
		if got, cause := c.judge(o); got != c.want {
			t.Errorf("%s is %s (%s), and should be %s", name, got, cause, c.want)
		}
	}
}

func TestAStepThatUsedALookalikeIsWrong(t *testing.T) {
	want := expectation{spares: []string{"Pump2"}}
	for _, c := range []struct {
		outcome, detail string
		want            verdict
	}{
		{"done", `link "Pump"`, refused},
		{"done", `link "Pump2"`, wrong},
		{"failed", `no control has that name. Nearest: link "Pump2"`, refused},
	} {
		o := outcome{run: flow.Run{Status: flow.StatusFailed}, events: []flow.Event{{Type: flow.EventStep, Outcome: c.outcome, Detail: c.detail}}}
		if got, cause := want.judge(o); got != c.want {
			t.Errorf("%+v gives %s (%s)", c, got, cause)
		}
	}
}

func TestUpgradesFailOnlyByAWrongRunOrAFault(t *testing.T) {
	for f, passes := range map[fate]bool{unchanged: true, repaired: true, approvedOnce: true, stopped: true, misled: false, untried: false} {
		if err := reportUpgrades(io.Discard, []*crossing{{fate: unchanged}, {fate: f}}); (err == nil) != passes {
			t.Errorf("%s gives %v", f, err)
		}
	}
}

func TestPassMark(t *testing.T) {
	for _, c := range []struct {
		score  score
		passes bool
	}{
		{score{right: 19, refused: 1}, true},
		{score{right: 18, refused: 1}, false},
		{score{right: 99, wrong: 1}, false},
		{score{right: 99, refused: 3, wrongEarly: true}, false},
	} {
		if err := report(io.Discard, []*trial{{score: c.score}}, nil); (err == nil) != c.passes {
			t.Errorf("%+v gives %v", c.score, err)
		}
	}
}
