package mcp

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rote/rote/client"
	"github.com/rote/rote/flow"
)

// ownBrowser starts the name of each browser that a tool opens. The tools use no other, since the
// token may also be a person's, whose own browser may be signed in to anything.
const ownBrowser = "mcp-"

// onBrowser is the start of the input of a tool that uses an open browser.
type onBrowser struct {
	Browser string `json:"browser" jsonschema:"The name that browser_open gave"`
}

func (in onBrowser) browserName() string { return in.Browser }

type openInput struct {
	URL           string   `json:"url"`
	Allow         []string `json:"allow,omitempty" jsonschema:"Further origins on which pages may open"`
	Secrets       []string `json:"secrets,omitempty" jsonschema:"Names of the server's secrets that steps may type, as {{secret.NAME}}. Ask the user for the names, and never for a value"`
	Ignore        []string `json:"ignore,omitempty" jsonschema:"Requests to block unasked, such as POST /analytics"`
	Writes        []string `json:"writes,omitempty" jsonschema:"GET requests that change something, and so must be held, such as GET /delete/*"`
	ConfirmBefore []string `json:"confirm_before,omitempty" jsonschema:"Controls that are pressed only once a person agrees, such as Pay*"`
	Locale        string   `json:"locale,omitempty" jsonschema:"Such as de-DE"`
	Timezone      string   `json:"timezone,omitempty" jsonschema:"Such as Europe/Berlin"`
}

// hints are for a tool that destroys nothing: what would change a site is held for a person.
func hints(readOnly bool) *sdk.ToolAnnotations {
	return &sdk.ToolAnnotations{ReadOnlyHint: readOnly, DestructiveHint: new(false), OpenWorldHint: new(true)}
}

func (s *server) addBrowserTools() {
	builtIn(s, &sdk.Tool{Name: "browser_open", Annotations: hints(false), Description: "Opens a browser on a page, and returns its name and a snapshot. " +
		"Use it only where no read_ or write_ tool does the job. Its steps are recorded, and browser_save makes a draft flow of them. " +
		"A request that would change the site is held until a person releases it."}, s.openBrowser)
	browserTool(s, "browser_close", false, "Closes a browser. What it holds is not sent, and steps that were not saved are lost.",
		func(ctx context.Context, _ *sdk.CallToolRequest, b client.Browser, _ onBrowser) (*sdk.CallToolResult, error) {
			return text("It is closed."), b.Close(ctx)
		})
	s.addLookingTools()
	s.addActingTools()
	s.addDraftingTools()
}

// browserTool registers a tool that uses an open browser.
func browserTool[In interface{ browserName() string }](s *server, name string, readOnly bool, description string,
	handle func(context.Context, *sdk.CallToolRequest, client.Browser, In) (*sdk.CallToolResult, error),
) {
	builtIn(s, &sdk.Tool{Name: name, Description: description, Annotations: hints(readOnly)},
		func(ctx context.Context, req *sdk.CallToolRequest, in In) (*sdk.CallToolResult, error) {
			if !strings.HasPrefix(in.browserName(), ownBrowser) {
				return nil, flow.Errorf(flow.CodeInvalidRequest, "give as browser the name that browser_open returned.")
			}
			return handle(ctx, req, s.api.Browser(in.browserName()), in)
		})
}

func (s *server) openBrowser(ctx context.Context, _ *sdk.CallToolRequest, in openInput) (*sdk.CallToolResult, error) {
	name := ownBrowser + strings.ToLower(rand.Text()[:8])
	b := s.api.Browser(name)
	info, err := b.Open(ctx, flow.BrowserRequest{
		URL: in.URL, Allow: in.Allow, Secrets: in.Secrets, Ignore: in.Ignore, Writes: in.Writes, ConfirmBefore: in.ConfirmBefore, Locale: in.Locale, Timezone: in.Timezone,
	})
	if flow.CodeOf(err) == flow.CodeBrowserLimit {
		// An assistant may have forgotten those that it left open.
		open, _ := s.api.Browsers(ctx) // the refusal stands without them
		for _, other := range open {
			if strings.HasPrefix(other.Name, ownBrowser) {
				failure(err).Message += fmt.Sprintf(" %s was opened with this token.", other.Name)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return text("The browser "+name+" is open. Close it when you are done.", blocked(info.Blocked), pageOrHeld(ctx, b, info.Held)), nil
}
