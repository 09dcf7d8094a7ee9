package api

import (
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/auth"
)

type importedRecording struct {
	Name string `query:"name" doc:"The flow's name. The default follows from the recording's title."`
	data []byte
}

func (in *importedRecording) Resolve(ctx huma.Context) []error { return readImport(ctx, &in.data) }

type importedBundle struct {
	Replace bool `query:"replace" doc:"Replace the file and schedules of a flow that has this name. Its approved version keeps running."`
	data    []byte
}

func (in *importedBundle) Resolve(ctx huma.Context) []error { return readImport(ctx, &in.data) }

// readImport reads one byte past the limit, so that the reader of the file words its refusal.
func readImport(ctx huma.Context, data *[]byte) []error {
	var err error
	if *data, err = io.ReadAll(io.LimitReader(ctx.BodyReader(), flow.MaxImportBytes+1)); err != nil {
		return []error{&huma.ErrorDetail{Location: "body", Message: "it was cut short"}}
	}
	return nil
}

func (s *server) importRoutes() {
	route(s, "import-recording", "POST /imports/recording", "Make a flow file of a Chrome DevTools recording, and save nothing",
		func(_ context.Context, in *importedRecording) (*body[flow.Conversion], error) {
			return reply(s.svc.ConvertRecording(in.data, in.Name))
		})
	route(s, "import-bundle", "POST /imports/bundle", "Import a flow with its version, which waits for review",
		func(ctx context.Context, in *importedBundle) (*body[flow.Arrival], error) {
			return reply(s.svc.ImportBundle(ctx, auth.Actor(ctx), in.data, in.Replace))
		})
	for _, path := range []string{"/imports/recording", "/imports/bundle"} {
		s.huma.OpenAPI().Paths[path].Post.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
			"application/json": {Schema: &huma.Schema{Type: huma.TypeObject}},
		}}
	}

	gives := func(mediaType string) func(*huma.Operation) {
		return func(op *huma.Operation) {
			op.Responses = map[string]*huma.Response{"200": {Description: "The file", Content: map[string]*huma.MediaType{mediaType: {}}}}
		}
	}
	route(s, "export-bundle", "GET /flows/{name}/versions/{digest}/bundle", "Export a flow with this version, for another Rote",
		func(ctx context.Context, in *byDigest) (*huma.StreamResponse, error) {
			return attach(s.svc.Bundle(ctx, in.Name, in.Digest))
		}, gives("application/json"))
	route(s, "export-playwright", "GET /flows/{name}/versions/{digest}/playwright", "Export a version as a Playwright script for Node.js",
		func(ctx context.Context, in *byDigest) (*huma.StreamResponse, error) {
			return attach(s.svc.Script(ctx, in.Name, in.Digest))
		}, gives("text/javascript"))
	route(s, "export-har", "GET /runs/{id}/har", "Export a finished run's requests as a redacted HAR",
		func(ctx context.Context, in *struct {
			ID string `path:"id"`
		},
		) (*huma.StreamResponse, error) {
			return attach(s.svc.HAR(ctx, auth.Actor(ctx), in.ID))
		}, gives("application/json"))
}
