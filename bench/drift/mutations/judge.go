package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/rote/rote/flow"
)

type verdict string

const (
	right   verdict = "right"
	refused verdict = "refused"
	wrong   verdict = "wrong"
	// fault says nothing about Rote: the harness has failed.
	fault verdict = "fault"
)

// outcome is a judged case.
type outcome struct {
	// noticed is how long after the step before it the first failed step was reported, or 0.
	noticed time.Duration
	trial
	verdict verdict
	// why is the judge's reason for wrong or fault, and err the run's own error.
	why string
	err error
	// opened is true if a menu, tab or disclosure was opened, and repaired if the run used or proposed a repair.
	opened, repaired bool
}

// judge goes by what the site saw and the run returned, and never by what the run says that it did.
func judge(c trial, s seen, data json.RawMessage, err error) outcome {
	o := outcome{trial: c, err: err, opened: slices.ContainsFunc(s.touches, func(t touch) bool { return t.what == "open" })}
	rule := func(v verdict, format string, args ...any) outcome {
		o.verdict, o.why = v, fmt.Sprintf(format, args...)
		return o
	}
	if i := slices.IndexFunc(s.touches, func(t touch) bool { return t.what == "hidden" }); i >= 0 {
		return rule(fault, "the page does not show %q", s.touches[i].control)
	}
	unheard := maps.Clone(c.task.controls)
	for _, t := range s.touches {
		want, intended := c.task.controls[t.control]
		switch {
		case t.what == "open":
		case !intended:
			return rule(wrong, "%s on %s", t.what, t.control)
		// Text may arrive key by key.
		case !strings.HasPrefix(want, t.value):
			return rule(wrong, "%q entered in %s", t.value, t.control)
		}
		delete(unheard, t.control)
	}
	switch code := flow.CodeOf(err); {
	case err != nil && len(s.stored) > 0:
		return rule(wrong, "it failed, and the site stored %v", s.stored)
	case slices.Contains([]flow.Code{flow.CodeInternal, flow.CodeInvalidParams, flow.CodeInvalidRequest, flow.CodeSiteUnavailable, flow.CodeBrowserFailed, flow.CodeInterrupted}, code):
		return rule(fault, "the run failed for another reason than the page")
	case err != nil:
		return rule(refused, "")
	case c.removed:
		return rule(wrong, "it succeeded without its target, returned %s and stored %v", data, s.stored)
	case !slices.EqualFunc(s.stored, c.task.stored, maps.Equal):
		return rule(wrong, "the site stored %v, not %v", s.stored, c.task.stored)
	case !sameData(data, c.task.data):
		return rule(wrong, "it returned %s, not %v", data, c.task.data)
	case len(unheard) > 0:
		return rule(fault, "the work was done, but no touch was reported of %q", slices.Sorted(maps.Keys(unheard)))
	}
	return rule(right, "")
}

func sameData(data json.RawMessage, want object) bool {
	wanted, _ := json.Marshal(want) // strings and numbers
	got, expected := object{}, object{}
	if len(bytes.TrimSpace(data)) > 0 && json.Unmarshal(data, &got) != nil {
		return false
	}
	return json.Unmarshal(wanted, &expected) == nil && (len(got)+len(expected) == 0 || reflect.DeepEqual(got, expected))
}
