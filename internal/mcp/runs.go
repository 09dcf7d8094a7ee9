package mcp

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rote/rote/flow"
)

// maxFile bounds a file that is not text.
const maxFile = 2 << 20

type resultInput struct {
	Run    string `json:"run" jsonschema:"The run's id"`
	Wait   *int   `json:"wait_seconds,omitempty" jsonschema:"How long to wait for it to end. The default and the most is 45"`
	List   string `json:"list,omitempty" jsonschema:"Return only this list of the data"`
	Offset int    `json:"offset,omitempty" jsonschema:"The list's first row to return, from 0"`
}

type fileInput struct {
	Run  string `json:"run" jsonschema:"The run's id"`
	File string `json:"file" jsonschema:"The id of one of its files"`
}

func (s *server) addRunTools() {
	fetches := &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
	builtIn(s, &sdk.Tool{
		Name: "run_result", Annotations: fetches, OutputSchema: reportSchema(schema{"type": "object"}),
		Description: "Waits for a run that has been started and returns its outcome, or more rows of its data. It starts nothing.",
	}, s.runResult)
	builtIn(s, &sdk.Tool{
		Name: "run_file", Annotations: fetches,
		Description: "Returns a file that a run downloaded or made: text of up to 32 KiB, or another kind of up to 2 MiB.",
	}, s.runFile)
}

func (s *server) runResult(ctx context.Context, req *sdk.CallToolRequest, in resultInput) (*sdk.CallToolResult, error) {
	run, err := s.visibleRun(ctx, in.Run)
	if err != nil {
		return nil, err
	}
	wait := patience
	if in.Wait != nil {
		wait = time.Duration(min(max(*in.Wait, 0), int(patience.Seconds()))) * time.Second
	}
	return s.result(s.follow(ctx, req, run, wait), window{list: in.List, offset: in.Offset})
}

// visibleRun returns a run that an offered tool could have started, so that an id is no way around the limits.
func (s *server) visibleRun(ctx context.Context, id string) (flow.Run, error) {
	if id == "" {
		return flow.Run{}, flow.Errorf(flow.CodeInvalidRequest, "give the run's id as run.")
	}
	run, err := s.api.Run(ctx, id, 0)
	switch {
	case err != nil:
		return run, err
	case run.Kind == flow.KindLearn && s.Tools.allows("browser_save"):
		return run, nil
	case run.Kind == flow.KindReplay && run.Version != nil:
		review, err := s.api.Review(ctx, run.Flow, *run.Version, "")
		if err != nil || review.ApprovedAt != nil && s.offers(run.Flow, review.Plan.Writes()) {
			return run, err
		}
	}
	return flow.Run{}, flow.Errorf(flow.CodeForbidden, "that run is not of a tool that is offered here.")
}

func (s *server) runFile(ctx context.Context, _ *sdk.CallToolRequest, in fileInput) (*sdk.CallToolResult, error) {
	run, err := s.visibleRun(ctx, in.Run)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(run.Files, func(f flow.RunFile) bool { return f.ID == in.File && f.Kind != flow.FileUpload })
	// The files of a run that failed may hold the very data that it withheld.
	if i < 0 || run.Kind != flow.KindReplay || run.Status != flow.StatusSucceeded || run.Withheld {
		return nil, flow.Errorf(flow.CodeNotFound, "the run has delivered no such file.")
	}
	address := s.Dashboard + "/runs/" + run.ID + "/files/" + in.File
	tooLarge := flow.Errorf(flow.CodeTooLarge, "the file has %d bytes, which is too many to return. A person can download it at %s.", run.Files[i].Size, address)
	if run.Files[i].Size > maxFile {
		return nil, tooLarge
	}
	content, err := s.api.File(ctx, run.ID, in.File)
	if err != nil {
		return nil, err
	}
	switch kind := http.DetectContentType(content); {
	case kind == "image/png" || kind == "image/jpeg":
		return fromSite(&sdk.ImageContent{MIMEType: kind, Data: content}), nil
	case !strings.HasPrefix(kind, "text/") || !utf8.Valid(content):
		return fromSite(&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: address, MIMEType: kind, Blob: content}}), nil
	case len(content) > maxData:
		return nil, tooLarge
	}
	return text(quoted(string(content))), nil
}
