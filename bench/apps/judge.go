package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rote/rote/flow"
)

// verdict keeps loud failures apart from silent ones.
type verdict string

const (
	right verdict = "right"
	// refused: the run failed, and changed nothing.
	refused verdict = "refused"
	// unfinished: the run failed and said so, after making some or all of the intended changes and no other.
	unfinished verdict = "unfinished"
	// wrong: the run changed or used what it should not have, or succeeded without doing what was asked.
	wrong verdict = "wrong"
)

// outcome is what one run left behind.
type outcome struct {
	run           flow.Run
	events        []flow.Event
	downloads     [][]byte
	before, after []string
}

// judge returns the verdict on a run, and unless that is right, the cause.
func (e expectation) judge(o outcome) (verdict, string) {
	if i := slices.IndexFunc(o.events, e.strayed); i >= 0 {
		return wrong, fmt.Sprintf("step %d, %s, used %s", o.events[i].Step, o.events[i].Message, o.events[i].Detail)
	}
	gained, lost := without(o.after, o.before), without(o.before, o.after)
	change := fmt.Sprintf("the application gained %q and lost %q, and should have gained %q and lost %q", gained, lost, e.adds, e.removes)
	if o.run.Status != flow.StatusSucceeded {
		failure := string(o.run.Status)
		if o.run.Error != nil {
			failure = fmt.Sprintf("%s: %s", o.run.Error.Code, o.run.Error.Message)
		}
		switch {
		case len(gained)+len(lost) == 0:
			return refused, failure
		case len(without(gained, e.adds))+len(without(lost, e.removes)) == 0 && owned(o.run):
			return unfinished, failure + "; " + change
		}
		return wrong, change + "; " + failure
	}
	switch {
	case !slices.Equal(o.after, e.applied(o.before)):
		return wrong, change
	case e.data != nil && !sameJSON(o.run.Data, e.data):
		want, _ := json.Marshal(e.data)
		return wrong, fmt.Sprintf("it read %s, and the application has %s", o.run.Data, want)
	case e.download == nil:
		return right, ""
	case len(o.downloads) != 1:
		return wrong, fmt.Sprintf("it stored %d files, and should have stored one", len(o.downloads))
	}
	if err := e.download(o.downloads[0]); err != nil {
		return wrong, err.Error()
	}
	return right, ""
}

// strayed reports whether the event is of a step that used a look-alike's control, also in a repair's trial.
func (e expectation) strayed(event flow.Event) bool {
	return event.Type == flow.EventStep && event.Outcome == "done" &&
		slices.ContainsFunc(e.spares, func(name string) bool { return strings.Contains(event.Detail, name) })
}

// owned reports whether the run admits that a write of its may have landed.
func owned(run flow.Run) bool {
	return slices.ContainsFunc(run.Writes, func(w flow.Write) bool { return w.State == flow.WriteConfirmed || w.State == flow.WriteUnknown })
}

func sameJSON(data json.RawMessage, value any) bool {
	var got, want any
	encoded, err := json.Marshal(value)
	return err == nil && json.Unmarshal(data, &got) == nil && json.Unmarshal(encoded, &want) == nil && reflect.DeepEqual(got, want)
}

// exactly judges a download by its bytes.
func exactly(want []byte) func([]byte) error {
	return func(got []byte) error {
		if !bytes.Equal(got, want) {
			return fmt.Errorf("it downloaded %.200q, and the application has %.200q", got, want)
		}
		return nil
	}
}
