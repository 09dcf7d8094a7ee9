package mcp

import (
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rote/rote/flow"
)

func (s *server) addRead(name string, sig flow.Signature) {
	add(s, &sdk.Tool{
		Name: name, Title: sig.Flow, Description: describe(sig), InputSchema: sig.Params, OutputSchema: reportSchema(sig.Data),
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(true)},
	}, func(ctx context.Context, req *sdk.CallToolRequest, params flow.Params) (*sdk.CallToolResult, error) {
		// With the digest, the server refuses the run if a version that writes has been approved meanwhile.
		run, err := s.api.Start(ctx, sig.Flow, flow.RunRequest{Version: sig.Version, Params: params}, "")
		if err != nil {
			return nil, err
		}
		return s.result(s.follow(ctx, req, run, patience), window{})
	})
}

func describe(sig flow.Signature) string {
	return strings.TrimSpace(sig.Description + "\n\n" + sig.Summary)
}
