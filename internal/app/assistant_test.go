package app_test

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/testkit"
)

// connection says how an assistant reaches Rote: with Args by starting `rote`, and else over HTTP.
type connection struct {
	Args        []string          `json:"args"`
	Sessionless bool              `json:"sessionless"`
	HasUser     bool              `json:"hasUser"`
	URL         string            `json:"url"`
	Token       string            `json:"token"`
	Command     string            `json:"command"`
	Env         map[string]string `json:"env"`
}

// assistant is the official TypeScript client, in a process of its own.
type assistant struct {
	t      *testing.T
	orders *json.Encoder
	heard  *json.Decoder
	log    testkit.Output
	// user answers a question. While it is nil, to be asked fails the test.
	user func(question string) (answer string)
}

const userSaysYes, userDeclines = `{"action": "accept", "content": {"confirm": true}}`, `{"action": "decline"}`

type toolReply struct {
	Question, Thrown string
	Changes          int
	Tools            []struct {
		Name                      string
		InputSchema, OutputSchema json.RawMessage
		Annotations               struct{ ReadOnlyHint bool }
	}
	IsError  bool
	Content  []struct{ Type, Text, MimeType string }
	Progress []string
	Report   struct {
		Run, Status, Next string
		Error             *flow.Error
		Data              json.RawMessage
		Files             []struct{ ID string }
	} `json:"structuredContent"`
}

func (r toolReply) text() (all string) {
	for _, c := range r.Content {
		all += c.Text + c.MimeType
	}
	return all
}

func (s *server) assistant(t *testing.T, c connection) *assistant {
	t.Helper()
	if _, err := os.Stat("../../node_modules/@modelcontextprotocol/client"); err != nil {
		t.Fatal("the MCP client is not installed: run `make node_modules`")
	}
	if c.Token = cmp.Or(c.Token, testkit.Token); c.Args == nil {
		c.URL = s.URL + "/mcp"
	} else {
		c.Command, c.Env = testkit.Must(os.Executable()), map[string]string{beCLI: "1", "ROTE_URL": s.URL, "ROTE_TOKEN": c.Token, "ROTE_DATA_DIR": s.dir}
	}
	node := exec.CommandContext(context.WithoutCancel(t.Context()), "node", "testdata/assistant.mjs", string(testkit.Must(json.Marshal(c))))
	in := testkit.Must(node.StdinPipe())
	a := &assistant{t: t, orders: json.NewEncoder(in), heard: json.NewDecoder(testkit.Must(node.StdoutPipe()))}
	node.Stderr = &a.log
	if err := node.Start(); err != nil {
		t.Fatalf("the MCP client needs Node.js 20: %v", err)
	}
	t.Cleanup(func() {
		if err := cmp.Or(in.Close(), node.Wait()); err != nil || a.log.String() != "" {
			t.Errorf("the client ended with %v:\n%s", err, &a.log)
		}
	})
	return a
}

func (a *assistant) order(order string) (r toolReply) {
	a.t.Helper()
	if err := cmp.Or(a.orders.Encode(json.RawMessage(order)), a.heard.Decode(&r)); err != nil || r.Thrown != "" {
		a.t.Fatalf("%s: %v %s\n%s", order, err, r.Thrown, &a.log)
	}
	switch {
	case r.Question == "":
		return r
	case a.user == nil:
		a.t.Errorf("the user was asked: %s", r.Question)
		return a.order(userDeclines)
	}
	return a.order(a.user(r.Question))
}

// offered checks the names of the tools, but for those of the browser.
func (a *assistant) offered(want string) toolReply {
	a.t.Helper()
	r := a.order(`{"list": true}`)
	var names []string
	for _, tool := range r.Tools {
		if strings.HasPrefix(tool.Name, "browser_") {
			tool.Name = "browser_*"
		}
		names = append(names, tool.Name)
	}
	if got := strings.Join(slices.Compact(names), " "); got != want {
		a.t.Errorf("the tools are %s, want %s", got, want)
	}
	return r
}

// call waits as an assistant would for a run that a slow machine has not ended.
func (a *assistant) call(name, arguments string) toolReply {
	a.t.Helper()
	r := a.order(`{"call": {"name": "` + name + `", "arguments": ` + arguments + `}}`)
	if r.Report.Status == "queued" || r.Report.Status == "running" {
		return a.call("run_result", `{"run": "`+r.Report.Run+`"}`)
	}
	return r
}

// gets checks a call's error code, which is "" for none, and what its result says.
func (a *assistant) gets(code flow.Code, name, arguments string, says ...string) toolReply {
	a.t.Helper()
	r := a.call(name, arguments)
	if r.IsError != (code != "") || r.IsError && r.Report.Error.Code != code || slices.ContainsFunc(says, func(s string) bool { return !strings.Contains(r.text(), s) }) {
		a.t.Fatalf("%s %s gave %s\nwant the code %q with %q", name, arguments, r.text(), code, says)
	}
	return r
}

// hearsOf makes a change, and waits until the client has been told, without its asking for the tools.
func (a *assistant) hearsOf(change func()) {
	a.t.Helper()
	before := a.order(`{}`).Changes
	change()
	testkit.Eventually(a.t, "word that the tools have changed", func() bool { return a.order(`{}`).Changes > before })
}
