package main

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
)

type nodeRED struct{ *site }

func newNodeRED() app {
	r := nodeRED{&site{name: "node-red", version: "4.1.18", ready: "/auth/login"}}
	return app{site: r.site, seed: r.seed, tasks: r.tasks()}
}

func (r nodeRED) seed(ctx context.Context) error {
	if err := r.signIn(ctx); err != nil {
		return err
	}
	return r.deploy(ctx)
}

func (r nodeRED) signIn(ctx context.Context) error {
	var grant struct {
		Token string `json:"access_token"`
	}
	err := r.call(ctx, "POST", "/auth/token", fields{"client_id": "node-red-admin", "grant_type": "password", "scope": "*", "username": adminUser, "password": adminPassword}, &grant)
	r.authorization = "Bearer " + grant.Token
	return err
}

// sensor is one of Node-RED's tabs, which it too calls flows: a timer that feeds a function, and that a log.
type sensor struct{ tab, poll, convert, log fields }

// newSensor has the properties that the editor would write, so that a deploy changes only what was edited.
func newSensor(label string, n int) sensor {
	id := func(part string) string {
		h := fnv.New64a()
		_, _ = fmt.Fprint(h, part, label, n)
		return fmt.Sprintf("%016x", h.Sum64())
	}
	node := func(kind, name string, x int, wires [][]string, more fields) fields {
		maps.Copy(more, fields{"id": id(kind), "type": kind, "z": id("tab"), "name": name + " " + label, "x": x, "y": 80 + 20*(n%5), "wires": wires})
		return more
	}
	return sensor{
		tab: fields{"id": id("tab"), "type": "tab", "label": label, "disabled": false, "info": "", "env": []any{}},
		poll: node("inject", "Poll", 140, [][]string{{id("function")}}, fields{
			"props": []fields{{"p": "payload"}, {"p": "topic", "vt": "str"}}, "repeat": "", "crontab": "", "once": false, "onceDelay": 0.1,
			"topic": "", "payload": fmt.Sprint(20 + n), "payloadType": "num",
		}),
		convert: node("function", "Convert", 360, [][]string{{id("debug")}}, fields{
			"func": "flow.set(\"reading\", msg.payload);\nreturn msg;", "outputs": 1, "timeout": 0, "noerr": 0, "finalize": "", "libs": []any{},
			"initialize": fmt.Sprintf("flow.set(\"reading\", %v);\nflow.set(\"alarm\", %t);", reading(n), alarm(n)),
		}),
		log: node("debug", "Log", 580, [][]string{}, fields{
			"active": true, "tosidebar": true, "console": false, "tostatus": false, "complete": "payload", "targetType": "msg", "statusVal": "", "statusType": "auto",
		}),
	}
}

// reading and alarm are what sensor n keeps in its tab's context.
func reading(n int) float64 { return 18.25 + 1.5*float64(n) }
func alarm(n int) bool      { return n%2 == 1 }

func (s sensor) nodes() []fields { return []fields{s.tab, s.poll, s.convert, s.log} }

// deploy replaces all tabs with the seed's two, which the flows' examples name, and these.
func (r nodeRED) deploy(ctx context.Context, sensors ...sensor) error {
	boiler := newSensor("Boiler", 0)
	boiler.poll["repeat"] = "1200"
	nodes := slices.Concat(boiler.nodes(), newSensor("Garden", 1).nodes())
	for _, s := range sensors {
		nodes = append(nodes, s.nodes()...)
	}
	return r.call(ctx, "POST", "/flows", nodes, nil)
}

// records lists the deployed tabs and nodes.
func (r nodeRED) records(ctx context.Context) ([]string, error) {
	var nodes []fields
	err := r.call(ctx, "GET", "/flows", nil, &nodes)
	return nodeRecords(nodes...), err
}

// nodeRecords gives all of each node's properties but the empty ones. It leaves out what the editor
// chooses: x, which moves with the width of the label, and the id and position of a new comment.
func nodeRecords(nodes ...fields) []string {
	var records []string
	for _, node := range nodes {
		var properties []string
		for key, value := range node {
			text, _ := json.Marshal(value) // it came from JSON, or from a literal
			empty := slices.Contains([]string{`""`, "false", "[]", "null"}, string(text))
			chosen := key == "x" || node["type"] == "comment" && (key == "id" || key == "y")
			if !empty && !chosen {
				properties = append(properties, key+"="+strings.Trim(string(text), `"`))
			}
		}
		slices.Sort(properties)
		records = append(records, strings.Join(properties, " "))
	}
	slices.Sort(records)
	return records
}
