package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
)

func TestWhatFailsTheBenchmark(t *testing.T) {
	gone := trial{removed: true}
	for name, c := range map[string]struct {
		more  []outcome
		fails bool
	}{
		"nine of ten":               {[]outcome{{verdict: refused}}, false},
		"nine of eleven":            {[]outcome{{verdict: refused}, {verdict: refused}}, true},
		"refusals without a target": {slices.Repeat([]outcome{{trial: gone, verdict: refused}}, 5), false},
		"one wrong":                 {[]outcome{{verdict: wrong}}, true},
		"one wrong without target":  {[]outcome{{trial: gone, verdict: wrong}}, true},
		"one fault":                 {[]outcome{{verdict: fault}}, true},
	} {
		if err := shortfall(append(slices.Repeat([]outcome{{verdict: right}}, 9), c.more...)); (err != nil) != c.fails {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestHeldOutWordsAreNotPrinted(t *testing.T) {
	o := outcome{
		trial:   trial{base: &base{}, kinds: []string{"labels"}, notes: []string{`labels ("City" is "Burgh")`}},
		verdict: refused, err: flow.Errorf(flow.CodeDrift, `the nearest is "Burgh"`),
	}
	for seed, shown := range map[int]int{firstHeldOutSeed - 1: 2, firstHeldOutSeed: 0} {
		if line := o.line(options{seed: seed}.reveals()); strings.Count(line, "Burgh") != shown || !strings.Contains(line, "drift") {
			t.Errorf("seed %d: %s", seed, line)
		}
	}
	if _, err := (options{seed: firstHeldOutSeed, only: 1, cases: 1, workers: 1}).numbers(); err == nil {
		t.Error("a held-out case may be printed in full")
	}
}
