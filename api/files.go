package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rote/rote/internal/service"
)

type getFile struct {
	ID   string `path:"id"`
	File string `path:"file" doc:"The id of one of the run's files"`
}

func (s *server) fileRoutes() {
	route(s, "get-file", "GET /runs/{id}/files/{file}", "Get a file that a run made or was given, as an attachment",
		func(ctx context.Context, in *getFile) (*huma.StreamResponse, error) {
			return attach(s.svc.File(ctx, in.ID, in.File))
		},
		func(op *huma.Operation) {
			op.Responses = map[string]*huma.Response{"200": {Description: "The file", Content: map[string]*huma.MediaType{"application/octet-stream": {}}}}
		})
}

func attach(file service.Attachment, err error) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(out huma.Context) {
		for name, value := range file.Header {
			out.SetHeader(name, value)
		}
		_, _ = out.BodyWriter().Write(file.Content) // the caller has gone
	}}, err
}
