package mcp

import (
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rote/rote/flow"
)

type writeInput struct {
	Params       flow.Params `json:"params"`
	OperationKey string      `json:"operation_key"`
	RepeatOf     string      `json:"repeat_of"`
}

func (s *server) addWrite(name string, sig flow.Signature) {
	add(s, &sdk.Tool{
		Name: name, Title: sig.Flow, Description: describe(sig) + "\n\nThis changes the site, and a person must confirm each call.",
		InputSchema: schema{"type": "object", "required": []string{"params", "operation_key"}, "additionalProperties": false, "properties": schema{
			"params": sig.Params,
			"operation_key": schema{"type": "string", "minLength": 1, "maxLength": 255, "description": "Names this one operation in ASCII, such as pay-INV-1042. " +
				"A call with the same key returns the first call's run and writes nothing, so keep it when you call again."},
			"repeat_of": schema{"type": "string", "description": "Only after the error duplicate, and only if the user wants the same written once more: the id of the run that it names."},
		}},
		OutputSchema: reportSchema(sig.Data),
		Annotations:  &sdk.ToolAnnotations{IdempotentHint: true, DestructiveHint: new(true), OpenWorldHint: new(true)},
	}, func(ctx context.Context, req *sdk.CallToolRequest, in writeInput) (*sdk.CallToolResult, error) {
		return s.write(ctx, req, sig, in)
	})
}

// write is entered twice if the client's user is asked: for the question, and with the answer.
func (s *server) write(ctx context.Context, req *sdk.CallToolRequest, sig flow.Signature, in writeInput) (*sdk.CallToolResult, error) {
	if in.OperationKey = strings.TrimSpace(in.OperationKey); in.OperationKey == "" || strings.ContainsFunc(in.OperationKey, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, flow.Errorf(flow.CodeInvalidRequest, "give an operation_key of one line in ASCII that names this one operation, such as pay-INV-1042.")
	}
	wanted := flow.RunRequest{Version: sig.Version, Params: in.Params, Approved: true, Unique: true, RepeatOf: in.RepeatOf}
	admission, err := s.api.Preview(ctx, sig.Flow, wanted, in.OperationKey)
	if err != nil {
		return nil, err
	} else if admission.Run != nil {
		return s.result(s.follow(ctx, req, *admission.Run, patience), window{repeated: true})
	}

	switch q := newQuestion(sig, in, admission.Params); {
	case req.Params.RequestState != "" && s.Writes == WritesConfirm:
		if err := s.confirmed(req, q); err != nil {
			return nil, err
		}
	case s.Writes == WritesConfirm && !admission.Watched && canAsk(req, q):
		return s.ask(q), nil
	default:
		wanted.Watch = true
	}
	run, err := s.api.Start(ctx, sig.Flow, wanted, in.OperationKey)
	if err != nil {
		return nil, unsure(err, "The run may have started. To find out, call again with the same operation_key, which cannot write twice.")
	}
	return s.result(s.follow(ctx, req, run, patience), window{})
}
