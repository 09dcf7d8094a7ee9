package mcp

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rote/rote/flow"
)

const (
	// maxQuestion is as much as a client's dialog can be trusted to show. A longer one goes to the dashboard, and is never cut.
	maxQuestion = 4000
	// questionLife is how long a person has to answer.
	questionLife = 10 * time.Minute
	// answerName is that of the request for input, and of its one field.
	answerName = "confirm"
)

// question is what a person confirms: all that the run is given, and for the seal, the whole digest.
type question struct{ text, version string }

// newQuestion quotes whatever the assistant wrote, so that none of it can pass for a line of ours or hide one.
func newQuestion(sig flow.Signature, in writeInput, params flow.Params) question {
	var b strings.Builder
	if in.RepeatOf != "" {
		fmt.Fprintf(&b, "THIS IS A REPEAT. Run %s has the same parameters. Confirm only if it is to be written once more.\n\n", in.RepeatOf)
	}
	fmt.Fprintf(&b, "Run the flow %s (version %s)? It changes the site.\n%s\n\n", sig.Flow, flow.ShortDigest(sig.Version), sig.Summary)
	uploads := params.Uploads()
	for _, name := range slices.Sorted(maps.Keys(params)) {
		shown := spell(params[name])
		if u, isFile := uploads[name]; isFile {
			shown = fmt.Sprintf("the file %q, of %d bytes, with SHA-256 %s", u.Name, u.Size, u.SHA256)
		}
		fmt.Fprintf(&b, "%s: %s\n", name, shown)
	}
	fmt.Fprintf(&b, "\nOperation key: %q", in.OperationKey)
	return question{b.String(), sig.Version}
}

func spell(value any) string {
	switch v := value.(type) {
	case string:
		return strconv.Quote(v)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = spell(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return fmt.Sprint(value)
}

// canAsk reports whether the client can put the question to its user. One that names no mode takes forms.
func canAsk(req *sdk.CallToolRequest, q question) bool {
	c := req.ClientCapabilities()
	return c != nil && c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil) && len(q.text) <= maxQuestion
}

// ask has the client call again with its user's answer, which is outside the arguments that a model writes.
// For a client of an earlier protocol, the SDK does that in its place.
func (s *server) ask(q question) *sdk.CallToolResult {
	return &sdk.CallToolResult{
		RequestState: s.seal(q, time.Now().Add(questionLife).Unix()),
		InputRequests: sdk.InputRequestMap{answerName: &sdk.ElicitParams{Mode: "form", Message: q.text, RequestedSchema: schema{
			"type": "object", "required": []string{answerName},
			"properties": schema{answerName: schema{"type": "boolean", "title": "Send this to the site", "default": false}},
		}}},
	}
}

func (s *server) seal(q question, expires int64) string {
	mac := hmac.New(sha256.New, s.sealKey)
	_, _ = fmt.Fprintf(mac, "%d %s %s", expires, q.version, q.text) // a hash takes all
	return fmt.Sprintf("%d.%x", expires, mac.Sum(nil))
}

// confirmed returns nil if the call carries a yes to this very question. A yes that is sent again finds its key used.
func (s *server) confirmed(req *sdk.CallToolRequest, q question) error {
	stamp, _, _ := strings.Cut(req.Params.RequestState, ".")
	expires, _ := strconv.ParseInt(stamp, 10, 64) // 0 has passed
	answer, _ := req.Params.InputResponses[answerName].(*sdk.ElicitResult)
	switch {
	case time.Now().Unix() > expires || !hmac.Equal([]byte(req.Params.RequestState), []byte(s.seal(q, expires))):
		return flow.Errorf(flow.CodeUndecided, "the confirmation came too late, or was for other parameters or another version. Nothing was sent. Call again to ask anew.")
	case answer == nil || answer.Action != "accept" || answer.Content[answerName] != true:
		return flow.Errorf(flow.CodeWriteBlocked, "the user did not confirm, so nothing was sent. Do not call again unless they ask.")
	}
	return nil
}
