package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rote/rote/flow"
)

// schema is a JSON Schema, or a part of one.
type schema = map[string]any

// handler takes a call's arguments. Its error becomes a tool error.
type handler[In any] func(ctx context.Context, req *sdk.CallToolRequest, in In) (*sdk.CallToolResult, error)

// add registers a tool. The SDK's own typed form would take numbers through float64, and word errors without a code.
func add[In any](s *server, tool *sdk.Tool, handle handler[In]) {
	s.sdk.AddTool(tool, func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		var in In
		if len(req.Params.Arguments) > 0 {
			dec := json.NewDecoder(bytes.NewReader(req.Params.Arguments))
			dec.DisallowUnknownFields()
			if err := dec.Decode(&in); err != nil {
				return refusal(flow.Errorf(flow.CodeInvalidRequest, "the arguments do not fit the tool's schema: %.200s.", err)), nil
			}
		}
		result, err := handle(ctx, req, in)
		if err != nil {
			return refusal(err), nil
		}
		return result, nil
	})
}

// builtIn registers a tool whose input is a struct, if it is offered.
func builtIn[In any](s *server, tool *sdk.Tool, handle handler[In]) {
	if s.Tools.allows(tool.Name) {
		tool.InputSchema = schemaOf[In]()
		add(s, tool, handle)
	}
}

func schemaOf[T any]() *jsonschema.Schema {
	inferred, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {Type: "object"}}})
	if err != nil {
		panic(err) // the types are ours
	}
	return inferred
}

// failure gives any error a code. One that has none did not come from the server.
func failure(err error) *flow.Error {
	if known, ok := errors.AsType[*flow.Error](err); ok {
		return known
	}
	return flow.Errorf(flow.CodeInterrupted, "the Rote server did not answer: %v", err)
}

// unsure is failure for a request that may have had its effect. Advice says how to find out.
func unsure(err error, advice string) error {
	fault := failure(err)
	if fault.Code != flow.CodeInterrupted && fault.Code != flow.CodeInternal {
		return fault
	}
	return &flow.Error{Code: fault.Code, Message: fault.Message + " " + advice}
}

func refusal(err error) *sdk.CallToolResult {
	return structured(report{Error: faultOf(failure(err))}, true)
}

// structured gives a value twice, since some clients read only the text.
func structured(value any, isError bool) *sdk.CallToolResult {
	data := encode(value)
	return &sdk.CallToolResult{IsError: isError, StructuredContent: data, Content: []sdk.Content{&sdk.TextContent{Text: string(data)}}}
}

func encode(value any) json.RawMessage {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // it is made of what was read as JSON
	return bytes.TrimSpace(b.Bytes())
}
