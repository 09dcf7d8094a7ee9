package api

import (
	"context"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
)

// SeriesQuery and ExportQuery are exported only because huma reads no other embedded struct.
type (
	// SeriesQuery names a series.
	SeriesQuery struct {
		Name     string   `path:"name"`
		Schedule string   `query:"schedule" doc:"Use this schedule's parameters"`
		Params   []string `query:"param,explode" doc:"NAME=VALUE. Repeat a name for the items of a list."`
		Series   string   `query:"series" doc:"The id of a series"`
	}
	// ExportQuery says which file is made of the data.
	ExportQuery struct {
		Format string `query:"format" doc:"json (the default), csv or xlsx"`
		Table  string `query:"table" doc:"The path of a list, or rote.values. A CSV file needs it if the data has several tables."`
	}
)

func (q SeriesQuery) selection() (flow.Selection, error) {
	params, err := flow.ParseParams(q.Params)
	return flow.Selection{Series: q.Series, Schedule: q.Schedule, Params: params}, err
}

type getLatest struct {
	SeriesQuery
	ExportQuery
	MaxAge int64 `query:"max_age" minimum:"0" maximum:"1000000000" doc:"Refuse data that is older than this many seconds"`
	Strict bool  `query:"strict" doc:"Refuse data that is stale, flagged or cut"`
}

type getData struct {
	ID string `path:"id"`
	ExportQuery
}

type getHistory struct {
	SeriesQuery
	Field  string `query:"field" doc:"Only this path"`
	Cursor string `query:"cursor"`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

// onlyQuery refuses a query that has other keys than the operation's. A misspelt one would be answered with other data than was meant.
func onlyQuery(op *huma.Operation) { op.RejectUnknownQueryParameters = true }

func (s *server) dataRoutes() {
	formats := func(asJSON reflect.Type) func(*huma.Operation) {
		return func(op *huma.Operation) {
			csv, _, _ := strings.Cut(service.MediaCSV, ";")
			op.Responses = map[string]*huma.Response{"200": {Description: "The data", Content: map[string]*huma.MediaType{
				service.MediaJSON: {Schema: s.huma.OpenAPI().Components.Schemas.Schema(asJSON, true, "")}, csv: {}, service.MediaXLSX: {},
			}}}
		}
	}
	route(s, "get-latest", "GET /flows/{name}/data", "Get the latest good data for a set of parameters",
		func(ctx context.Context, in *getLatest) (*huma.StreamResponse, error) {
			sel, err := in.selection()
			if err != nil {
				return nil, err
			}
			fresh := flow.Freshness{MaxAge: time.Duration(in.MaxAge) * time.Second, Strict: in.Strict}
			return attach(s.svc.ExportLatest(ctx, in.Name, sel, fresh, flow.Export(in.ExportQuery)))
		}, formats(reflect.TypeFor[flow.Latest]()), onlyQuery)
	route(s, "get-data", "GET /runs/{id}/data", "Get a run's data",
		func(ctx context.Context, in *getData) (*huma.StreamResponse, error) {
			return attach(s.svc.ExportRun(ctx, in.ID, flow.Export(in.ExportQuery)))
		}, formats(reflect.TypeFor[flow.Result]()), onlyQuery)
	route(s, "get-changes", "GET /runs/{id}/changes", "Compare a run's data with the result before it",
		func(ctx context.Context, in *byID) (*body[flow.Changes], error) {
			return reply(s.svc.Changes(ctx, in.ID))
		})
	route(s, "list-series", "GET /flows/{name}/series", "List the sets of parameters that have data, the latest first",
		func(ctx context.Context, in *listRuns) (*body[list[flow.Series]], error) {
			series, next, err := s.svc.Series(ctx, in.Name, in.Cursor, in.Limit)
			return reply(list[flow.Series]{series, next}, err)
		})
	route(s, "get-history", "GET /flows/{name}/history", "List the values of each result for a set of parameters, newest first",
		func(ctx context.Context, in *getHistory) (*body[list[flow.Point]], error) {
			sel, err := in.selection()
			if err != nil {
				return nil, err
			}
			points, next, err := s.svc.History(ctx, in.Name, sel, in.Field, in.Cursor, in.Limit)
			return reply(list[flow.Point]{points, next}, err)
		}, onlyQuery)
}
