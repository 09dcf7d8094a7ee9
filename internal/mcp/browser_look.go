package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rote/rote/client"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/words"
)

type snapshotInput struct {
	onBrowser
	Find string `json:"find,omitempty" jsonschema:"Show a long page around these words"`
}

type listInput struct {
	onBrowser
	What string `json:"what" jsonschema:"tabs, console or network"`
}

func (s *server) addLookingTools() {
	browserTool(s, "browser_snapshot", true, "Returns the page as text, with a ref such as @e5 for each control.",
		func(ctx context.Context, _ *sdk.CallToolRequest, b client.Browser, in snapshotInput) (*sdk.CallToolResult, error) {
			page, err := b.Snapshot(ctx, flow.SnapshotRequest{Find: in.Find})
			return text(shown(page)), err
		})
	browserTool(s, "browser_screenshot", true, "Returns a picture of the window, with its secrets covered. To act, use a snapshot.",
		func(ctx context.Context, _ *sdk.CallToolRequest, b client.Browser, _ onBrowser) (*sdk.CallToolResult, error) {
			picture, err := b.Screenshot(ctx)
			return fromSite(&sdk.ImageContent{MIMEType: "image/jpeg", Data: picture}), err
		})
	browserTool(s, "browser_inspect", true, "Lists the open tabs, what the pages have logged, or their requests and those that were stopped.",
		func(ctx context.Context, _ *sdk.CallToolRequest, b client.Browser, in listInput) (*sdk.CallToolResult, error) {
			switch in.What {
			case "tabs":
				return latest(b.Tabs(ctx))
			case "console":
				return latest(b.Console(ctx))
			case "network":
				return latest(b.Network(ctx))
			}
			return nil, flow.Errorf(flow.CodeInvalidRequest, "give tabs, console or network as what.")
		})
}

// latest shows the last entries of a list that fit, one to a line.
func latest[T any](all []T, err error) (*sdk.CallToolResult, error) {
	var lines []string
	room := maxData / 2
	for _, entry := range slices.Backward(all) {
		line := words.Clip(string(encode(entry)), 1000)
		if room -= len(line); room < 0 {
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return text(fmt.Sprintf("The latest %d of %d, oldest first.", len(lines), len(all)), quoted(strings.Join(lines, "\n"))), err
}

func shown(page flow.Snapshot) string {
	head := fmt.Sprintf("Snapshot %d.", page.ID)
	if page.Omitted > 0 {
		head += fmt.Sprintf(" It leaves out %s: call browser_snapshot with find for those.", words.Count(page.Omitted, "line"))
	}
	return head + " " + quoted(page.Text)
}

// pageOrHeld follows something that has worked, and that must not seem to have failed for want of a snapshot.
func pageOrHeld(ctx context.Context, b client.Browser, q *flow.Question) string {
	if q != nil {
		return held(q)
	}
	page, err := b.Snapshot(ctx, flow.SnapshotRequest{})
	if err != nil {
		return "There is no snapshot. " + quoted(failure(err).Message)
	}
	return shown(page)
}

func blocked(rules []string) string {
	if len(rules) == 0 {
		return ""
	}
	return "The page sent these requests on its own, and they were blocked. If it needs one, and that only reads, " +
		"an approver can allow it with `rote browser permit`. " + quoted(words.Clip(strings.Join(rules, "\n"), 4000))
}
