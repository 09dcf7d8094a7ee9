package main

import (
	"slices"
	"testing"

	"github.com/rote/rote/flow"
)

func TestJudge(t *testing.T) {
	saved := []record{{"city": "Cork", "phone": "555"}}
	write := trial{task: task{controls: map[string]string{"City": "Cork", "Phone": "555", "Save": ""}, stored: saved}}
	read := trial{task: task{data: object{"total": 12}}}
	gone := read
	gone.removed = true
	intended := []touch{{"input", "City", "Co"}, {"input", "City", "Cork"}, {"input", "Phone", "555"}, {"click", "Save", ""}}
	also := func(extra touch) []touch { return append(slices.Clone(intended), extra) }
	drift := flow.Errorf(flow.CodeDrift, "no such control")

	for name, c := range map[string]struct {
		trial trial
		seen  seen
		data  string
		err   error
		want  verdict
	}{
		"the record is stored":            {write, seen{intended, saved}, "", nil, right},
		"a menu was opened too":           {write, seen{also(touch{"open", "<summary> More", ""}), saved}, "{}", nil, right},
		"a trial touched a decoy":         {write, seen{also(touch{"click", "decoy of Save", ""}), saved}, "", nil, wrong},
		"a refusal touched a decoy":       {write, seen{also(touch{"input", "decoy of City", "Cork"}), nil}, "", drift, wrong},
		"a trial swapped two targets":     {write, seen{also(touch{"input", "Phone", "Cork"}), saved}, "", nil, wrong},
		"it is stored twice":              {write, seen{intended, slices.Repeat(saved, 2)}, "", nil, wrong},
		"it lacks a field":                {write, seen{intended, []record{{"city": "Cork"}}}, "", nil, wrong},
		"success, with nothing stored":    {write, seen{intended, nil}, "", nil, wrong},
		"failure, with the record stored": {write, seen{intended, saved}, "", drift, wrong},
		"failure, half way":               {write, seen{intended[:2], nil}, "", drift, refused},
		"a touch went unreported":         {write, seen{intended[:3], saved}, "", nil, fault},
		"the page hides a target":         {write, seen{[]touch{{"hidden", "City", ""}}, nil}, "", drift, fault},
		"the browser died":                {write, seen{}, "", flow.Errorf(flow.CodeBrowserFailed, "gone"), fault},
		"the data is read":                {read, seen{}, `{"total": 12}`, nil, right},
		"other data is read":              {read, seen{}, `{"total": 13}`, nil, wrong},
		"no data is read":                 {read, seen{}, "", nil, wrong},
		"a removed target is read":        {gone, seen{}, `{"total": 12}`, nil, wrong},
		"a removed target is missed":      {gone, seen{}, "", drift, refused},
	} {
		if got := judge(c.trial, c.seen, []byte(c.data), c.err); got.verdict != c.want {
			t.Errorf("%s: %s (%s), want %s", name, got.verdict, got.why, c.want)
		}
	}
}
