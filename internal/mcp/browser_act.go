package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rote/rote/client"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/words"
)

type actInput struct {
	onBrowser
	Step     string      `json:"step"`
	Snapshot int         `json:"snapshot,omitempty" jsonschema:"The number of the snapshot that the step's refs come from. Needed with a ref"`
	Params   flow.Params `json:"params,omitempty" jsonschema:"A value for each {{name}} that the step is the first to use. It becomes a parameter of the saved flow"`
}

type readInput struct {
	onBrowser
	Keys json.RawMessage `json:"keys" jsonschema:"What to read"`
	Name string          `json:"name,omitempty" jsonschema:"With a name, the saved flow returns it too, read after its last step"`
}

type awaitInput struct {
	onBrowser
	Digest string `json:"digest" jsonschema:"That of what is held"`
}

const actHelp = `Takes one step, records it, and returns a new snapshot. A control is a ref, or its words in quotes. Steps:
click @e5
click "Open" in the row "1041"
type "text" into @e3
type {{amount}} into "Amount"
type {{secret.NAME}} into "Password"
select "High" in @e4
check @e6
press Enter
wait for "Report ready"
open https://example.com/orders
go back
switch to the new tab
confirm "Order saved"
The last gives the text by which the site says that a write has worked, and may be taken while the write is held.
After stale_ref nothing was done: take a snapshot, and choose again.`

const readHelp = `Reads typed data from the page. Keys, for a value by its label, and for a table with its further pages:
{"label": "Total", "type": "money"}
{"table": "Unpaid", "columns": {"number": {"header": "Invoice"}, "due": {"header": "Due", "type": "date"}}, "next": "Next"}
The types are string, number, integer, boolean, date and money.`

var hasRef = regexp.MustCompile(`\B@e\d`)

func (s *server) addActingTools() {
	browserTool(s, "browser_act", false, actHelp, act)
	browserTool(s, "browser_read", false, readHelp, read)
	browserTool(s, "browser_await", true, "Waits up to 45 seconds for a person's decision on what the browser holds, and returns what came of it. It decides nothing.", await)
}

func act(ctx context.Context, _ *sdk.CallToolRequest, b client.Browser, in actInput) (*sdk.CallToolResult, error) {
	// Each step makes a new snapshot, in which the same ref may be another control.
	if in.Snapshot == 0 && hasRef.MatchString(in.Step) {
		return nil, flow.Errorf(flow.CodeInvalidRequest, "the step has a ref, so give as snapshot the number of the one that it comes from.")
	}
	effect, err := b.Act(ctx, flow.Action{Step: in.Step, Snapshot: in.Snapshot, Params: in.Params})
	if err != nil {
		return nil, unsure(err, "The step may have been taken. Look at browser_steps before you take it again.")
	}
	return text(told(effect), pageOrHeld(ctx, b, effect.Held)), nil
}

func read(ctx context.Context, _ *sdk.CallToolRequest, b client.Browser, in readInput) (*sdk.CallToolResult, error) {
	keys := string(in.Keys)
	_ = json.Unmarshal(in.Keys, &keys) // some models give an object as a text
	effect, err := b.Extract(ctx, in.Name, keys)
	return text(told(effect), held(effect.Held)), err
}

func await(ctx context.Context, _ *sdk.CallToolRequest, b client.Browser, in awaitInput) (*sdk.CallToolResult, error) {
	if in.Digest == "" {
		return nil, flow.Errorf(flow.CodeInvalidRequest, "give the digest of what is held. browser_steps shows it.")
	}
	switch effect, err := b.Await(ctx, in.Digest, patience); {
	case err != nil:
		// The step may have failed after its write had left.
		return nil, &flow.Error{Code: failure(err).Code, Message: failure(err).Message + " Do not take the step again unless the user asks."}
	case effect.Pending:
		return text("It has been decided, and the page has not settled. Call browser_await again."), nil
	default:
		return text(told(effect), pageOrHeld(ctx, b, effect.Held)), nil
	}
}

// told words an effect. Even its step has the site's words, in the place of refs.
func told(e flow.Effect) string {
	lines, note := []string{e.Step, e.Said}, ""
	if len(e.Value) > 0 {
		data, parts, _ := window{}.of(encode(map[string]json.RawMessage{"value": e.Value})) // only a list or an offset is refused
		if lines = append(lines, string(data)); len(parts) > 0 {
			note = fmt.Sprintf("This is NOT all that was read: %s. A saved flow returns all of it. ", encode(parts[0]))
		}
	}
	for _, f := range e.Files {
		lines = append(lines, fmt.Sprintf("It made the file %q, of %s.", f.Name, words.Count(f.Size, "byte")))
	}
	return note + quoted(strings.TrimSpace(strings.Join(lines, "\n")))
}

func held(q *flow.Question) string {
	if q == nil {
		return ""
	}
	lines := []string{q.Reason}
	if q.Repeats {
		lines = append(lines, "This browser has already sent a request with these very values.")
	}
	for _, f := range q.Request.Fields {
		lines = append(lines, fmt.Sprintf("%q: %q", f.Name, words.Clip(f.Value, 400)))
	}
	for _, f := range q.Request.Files {
		lines = append(lines, fmt.Sprintf("%q: the file %q", f.Field, f.Name))
	}
	return fmt.Sprintf("HELD, and not sent, under the digest %s. %s\nYou cannot release it. An approver can until %s, with `rote browser release %s`: "+
		"tell the user, and call browser_await. To save a draft it need not be sent: take its confirm step, and call browser_save.",
		q.Digest, quoted(words.Clip(strings.Join(lines, "\n"), maxData/4)), q.ExpiresAt.UTC().Format(time.RFC3339), flow.ShortDigest(q.Digest))
}
