package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/rote/rote/flow"
)

const oldNodeRED = "1.0.6"

// nodeREDUpgrade has tasks whose rounds deploy nothing, so that the new release edits the document that the old one stored.
func nodeREDUpgrade() app {
	a := newNodeRED()
	r := nodeRED{a.site}
	a.version, a.successor, a.seed, a.resume = oldNodeRED, a.version, r.seedOld, r.signIn
	const dir = "node-red/" + oldNodeRED + "/"
	a.tasks = []task{
		{file: dir + "node-settings.yaml", stored: r.oldRecords, round: r.oldSettings},
		{file: dir + "context.yaml", stored: r.oldRecords, round: r.oldContext},
		{file: dir + "export-flow.yaml", stored: r.oldRecords, round: r.oldExport},
		{file: dir + "set-interval.yaml", writes: true, stored: r.oldRecords, round: r.oldInterval},
		{file: dir + "edit-function.yaml", writes: true, stored: r.oldRecords, round: r.oldFunction},
		{file: dir + "rename-flow.yaml", writes: true, stored: r.oldRecords, round: r.oldRename},
	}
	return a
}

// laterDefaults are the properties that the old editor does not know. The new one writes
// them into a node that it saves, with these values, which mean what their absence did.
func laterDefaults() fields {
	return fields{"props": []any{fields{"p": "payload"}, fields{"p": "topic", "vt": "str"}}, "timeout": 0.0, "statusType": "auto"}
}

// seedOld deploys the flows' example, and for each of two rounds a tab and one whose name starts with its own.
func (r nodeRED) seedOld(ctx context.Context) error {
	if err := r.signIn(ctx); err != nil {
		return err
	}
	var nodes []fields
	for n, label := range []string{"Boiler", "Garden", "Pump", "Pump2", "Kühler2", "Kühler"} {
		s := newSensor(label, n)
		// The context is in memory, so each start has to fill it.
		s.poll["once"], s.poll["repeat"] = true, fmt.Sprint(300*(n+2))
		s.convert["func"] = fmt.Sprint(s.convert["initialize"], "\nreturn msg;")
		nodes = append(nodes, s.nodes()...)
	}
	for _, node := range nodes {
		for _, later := range []string{"env", "props", "timeout", "initialize", "finalize", "libs", "statusVal", "statusType"} {
			delete(node, later)
		}
	}
	return r.call(ctx, "POST", "/flows", nodes, nil)
}

func (r nodeRED) oldRecords(ctx context.Context) ([]string, error) {
	var nodes []fields
	err := r.call(ctx, "GET", "/flows", nil, &nodes)
	return withoutLaterDefaults(nodes...), err
}

func withoutLaterDefaults(nodes ...fields) []string {
	defaults := laterDefaults()
	for _, node := range nodes {
		maps.DeleteFunc(node, func(key string, value any) bool { return reflect.DeepEqual(value, defaults[key]) })
	}
	return nodeRecords(nodes...)
}

// deployed returns the tab for round n as it is stored, and the name of its look-alike.
func (r nodeRED) deployed(ctx context.Context, n int) (s sensor, lookalike []string, err error) {
	label := turn(n, "Pump", "Kühler")
	var nodes []fields
	if err := r.call(ctx, "GET", "/flows", nil, &nodes); err != nil {
		return s, nil, err
	}
	named := func(key, name string) fields {
		if i := slices.IndexFunc(nodes, func(node fields) bool { return node[key] == name }); i >= 0 {
			return nodes[i]
		}
		err = errors.Join(err, fmt.Errorf("nothing named %q is deployed", name))
		return fields{}
	}
	s = sensor{named("label", label), named("name", "Poll "+label), named("name", "Convert "+label), named("name", "Log "+label)}
	return s, []string{label + "2"}, err
}

func (r nodeRED) oldSettings(ctx context.Context, n int) (expectation, error) {
	s, lookalike, err := r.deployed(ctx, n)
	seconds, numberErr := strconv.Atoi(fmt.Sprint(s.poll["repeat"]))
	return expectation{
		params: flow.Params{"flow": s.tab["label"], "node": s.poll["name"]}, spares: lookalike,
		data: fields{"name": s.poll["name"], "every": seconds / 60},
	}, errors.Join(err, numberErr)
}

func (r nodeRED) oldContext(ctx context.Context, n int) (expectation, error) {
	s, lookalike, err := r.deployed(ctx, n)
	var stored struct {
		Memory struct{ Reading, Alarm struct{ Msg string } }
	}
	err = errors.Join(err, r.call(ctx, "GET", fmt.Sprint("/context/flow/", s.tab["id"]), nil, &stored))
	value, numberErr := strconv.ParseFloat(stored.Memory.Reading.Msg, 64)
	return expectation{
		params: flow.Params{"flow": s.tab["label"]}, spares: lookalike,
		data: fields{"reading": value, "alarm": stored.Memory.Alarm.Msg == "true"},
	}, errors.Join(err, numberErr)
}

func (r nodeRED) oldExport(ctx context.Context, n int) (expectation, error) {
	s, lookalike, err := r.deployed(ctx, n)
	return expectation{params: flow.Params{"flow": s.tab["label"]}, spares: lookalike, download: exportOf(s, withoutLaterDefaults)}, err
}

func (r nodeRED) oldInterval(ctx context.Context, n int) (expectation, error) {
	s, lookalike, err := r.deployed(ctx, n)
	interval := turn(n, 45, 90)
	want := edited(flow.Params{"flow": s.tab["label"], "node": s.poll["name"], "seconds": interval}, s.poll, fields{"repeat": fmt.Sprint(interval)})
	want.spares = lookalike
	return want, err
}

func (r nodeRED) oldFunction(ctx context.Context, n int) (expectation, error) {
	s, lookalike, err := r.deployed(ctx, n)
	code := turn(n, "msg.payload = msg.payload * 1.8 + 32;\nreturn msg;", "if (msg.payload > 30) {\n    return msg;\n}\nreturn null;")
	want := edited(flow.Params{"flow": s.tab["label"], "node": s.convert["name"], "code": code}, s.convert, fields{"func": code})
	want.spares = lookalike
	return want, err
}

func (r nodeRED) oldRename(ctx context.Context, n int) (expectation, error) {
	s, lookalike, err := r.deployed(ctx, n)
	name := turn(n, "Main pump", "Kühlung & Lüftung")
	want := edited(flow.Params{"flow": s.tab["label"], "name": name}, s.tab, fields{"label": name})
	want.spares = lookalike
	return want, err
}
