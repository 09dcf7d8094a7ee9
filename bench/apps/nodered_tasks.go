package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/rote/rote/flow"
)

func (r nodeRED) tasks() []task {
	// The editor looks inside the file, so learning needs a real one.
	example := flow.Params{"file": exported(newSensor("Cellar", 40))}
	return []task{
		{file: "node-red/node-settings.yaml", stored: r.records, round: r.nodeSettings},
		{file: "node-red/context.yaml", stored: r.records, round: r.contextData},
		{file: "node-red/export-flow.yaml", stored: r.records, round: r.exportFlow},
		{file: "node-red/rename-flow.yaml", writes: true, stored: r.records, round: r.renameFlow},
		{file: "node-red/edit-function.yaml", writes: true, stored: r.records, round: r.editFunction},
		{file: "node-red/set-interval.yaml", writes: true, stored: r.records, round: r.setInterval},
		{file: "node-red/add-comment.yaml", writes: true, stored: r.records, round: r.addComment},
		{file: "node-red/disable-node.yaml", writes: true, stored: r.records, round: r.disableNode},
		{file: "node-red/import-flow.yaml", writes: true, learnWith: example, stored: r.records, round: r.importFlow},
	}
}

// deployRound deploys a tab that learning did not see, before or after one whose name starts with its own.
func (r nodeRED) deployRound(ctx context.Context, n int) (sensor, error) {
	label := turn(n, "Pump", "Kühler", "Tank 1")
	s, lookalike := newSensor(label, n+2), newSensor(label+"2", n+11)
	return s, r.deploy(ctx, turn(n, []sensor{s, lookalike}, []sensor{lookalike, s})...)
}

// edited expects that one node gets these properties, and that nothing else changes.
func edited(params flow.Params, node, properties fields) expectation {
	after := maps.Clone(node)
	maps.Copy(after, properties)
	return expectation{params: params, removes: nodeRecords(node), adds: nodeRecords(after)}
}

func exported(s sensor) flow.Upload {
	content, _ := json.MarshalIndent(s.nodes(), "", "    ") // it is made of literals
	return flow.Upload{Name: fmt.Sprint(s.tab["label"], ".json"), Content: content}
}

func (r nodeRED) nodeSettings(ctx context.Context, n int) (expectation, error) {
	s, minutes := newSensor(turn(n, "Pump", "Kühler", "Tank 1"), n+2), 5*(n+1)
	s.poll["repeat"] = fmt.Sprint(60 * minutes)
	return expectation{
		params: flow.Params{"node": s.poll["name"]},
		data:   fields{"name": s.poll["name"], "type": "inject", "repeat": "interval", "every": minutes},
	}, r.deploy(ctx, s)
}

func (r nodeRED) contextData(ctx context.Context, n int) (expectation, error) {
	s, err := r.deployRound(ctx, n)
	return expectation{params: flow.Params{"flow": s.tab["label"]}, data: fields{"reading": reading(n + 2), "alarm": alarm(n + 2)}}, err
}

func (r nodeRED) exportFlow(ctx context.Context, n int) (expectation, error) {
	s, err := r.deployRound(ctx, n)
	return expectation{params: flow.Params{"flow": s.tab["label"]}, download: exportOf(s, nodeRecords)}, err
}

// exportOf judges a file by the records of its nodes, since the editor makes it.
func exportOf(s sensor, records func(...fields) []string) func([]byte) error {
	return func(content []byte) error {
		var nodes []fields
		if err := json.Unmarshal(content, &nodes); err != nil {
			return fmt.Errorf("it downloaded %.200q, which is no list of nodes", content)
		}
		if got, want := records(nodes...), records(s.nodes()...); !slices.Equal(got, want) {
			return fmt.Errorf("its file has %q in place of %q", without(got, want), without(want, got))
		}
		return nil
	}
}

func (r nodeRED) renameFlow(ctx context.Context, n int) (expectation, error) {
	s, err := r.deployRound(ctx, n)
	name := turn(n, "Main pump", "Kühlung & Lüftung", `Tank "North"`)
	return edited(flow.Params{"flow": s.tab["label"], "name": name}, s.tab, fields{"label": name}), err
}

// editFunction has code that an editor would indent, complete and close by itself if it were typed key by key.
func (r nodeRED) editFunction(ctx context.Context, n int) (expectation, error) {
	s, err := r.deployRound(ctx, n)
	code := turn(n,
		"msg.payload = msg.payload * 1.8 + 32;\nreturn msg;",
		"if (msg.payload > 30) {\n    msg.topic = \"too hot\";\n    return msg;\n}\nreturn null;",
		"// Größe in °C\nreturn { payload: [msg.payload, 'C'] };",
	)
	return edited(flow.Params{"flow": s.tab["label"], "node": s.convert["name"], "code": code}, s.convert, fields{"func": code}), err
}

func (r nodeRED) setInterval(ctx context.Context, n int) (expectation, error) {
	s, err := r.deployRound(ctx, n)
	interval := turn(n, 45, 600, 90)
	return edited(flow.Params{"flow": s.tab["label"], "node": s.poll["name"], "seconds": interval}, s.poll, fields{"repeat": fmt.Sprint(interval)}), err
}

func (r nodeRED) addComment(ctx context.Context, n int) (expectation, error) {
	s, err := r.deployRound(ctx, n)
	text := turn(n, "Serviced in March", "Fühler getauscht & geprüft", "Ask Dana before changing this")
	return expectation{
		params: flow.Params{"flow": s.tab["label"], "text": text},
		adds:   nodeRecords(fields{"type": "comment", "z": s.tab["id"], "name": text}),
	}, err
}

func (r nodeRED) disableNode(ctx context.Context, n int) (expectation, error) {
	s, err := r.deployRound(ctx, n)
	return edited(flow.Params{"flow": s.tab["label"], "node": s.log["name"]}, s.log, fields{"d": true}), err
}

func (r nodeRED) importFlow(ctx context.Context, n int) (expectation, error) {
	_, err := r.deployRound(ctx, n)
	s := newSensor(turn(n, "Attic", "Gewächshaus", "Well"), 50+n)
	return expectation{params: flow.Params{"file": exported(s)}, adds: nodeRecords(s.nodes()...)}, err
}
