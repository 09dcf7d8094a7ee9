package service

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"strings"
	"time"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/export"
	"github.com/rote/rote/internal/words"
)

// The media types of the formats.
const (
	MediaJSON = "application/json"
	MediaCSV  = "text/csv; charset=utf-8"
	MediaXLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

// ExportRun returns a run's data as a file.
func (s *Service) ExportRun(ctx context.Context, id string, e flow.Export) (Attachment, error) {
	result, err := s.Result(ctx, id)
	if err != nil {
		return Attachment{}, err
	}
	return s.export(ctx, result, result, nil, e)
}

// ExportLatest returns what Latest does, as a file.
func (s *Service) ExportLatest(ctx context.Context, name string, sel flow.Selection, fresh flow.Freshness, e flow.Export) (Attachment, error) {
	latest, err := s.Latest(ctx, name, sel, fresh)
	if err != nil {
		return Attachment{}, err
	}
	return s.export(ctx, latest, latest.Result, latest.Stale, e)
}

// Tables names the tables of a run's data.
func (s *Service) Tables(ctx context.Context, id string) ([]string, error) {
	v, err := s.store.VersionOfRun(ctx, id)
	if err != nil {
		return nil, orNotFound(err, "run", id)
	}
	return export.Names(recipeOf(v).Schema()), nil
}

// export makes a file of a result. Whole is what the JSON format has.
func (s *Service) export(ctx context.Context, whole any, result flow.Result, stale *string, e flow.Export) (a Attachment, err error) {
	var out bytes.Buffer
	format := strings.ToLower(cmp.Or(e.Format, "json"))
	mediaType := map[string]string{"json": MediaJSON, "csv": MediaCSV, "xlsx": MediaXLSX}[format]
	switch {
	case mediaType == "":
		return a, flow.Errorf(flow.CodeInvalidRequest, "%q is not a format: use json, csv or xlsx.", words.Clip(e.Format, 40))
	case format == "json" && e.Table != "":
		return a, flow.Errorf(flow.CodeInvalidRequest, "only csv and xlsx take a table; json has all of the data.")
	case format == "json":
		enc := json.NewEncoder(&out)
		enc.SetEscapeHTML(false)
		err = enc.Encode(whole)
	default:
		err = s.writeTables(ctx, &out, result, stale, format, e.Table)
	}
	if err != nil {
		return a, err
	}
	a = Attachment{Content: out.Bytes(), Header: map[string]string{
		"Content-Type": mediaType, "Content-Length": fmt.Sprint(out.Len()), "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store",
		"Rote-Run": result.Run, "Rote-Read-At": result.ReadAt.UTC().Format(time.RFC3339),
	}}
	name, flags := []string{result.Flow}, []string{}
	for _, v := range result.Violations {
		flags = append(flags, v.Path+":"+v.Check)
	}
	if e.Table != "" {
		name = append(name, e.Table)
	}
	name = append(name, result.ReadAt.UTC().Format("20060102-150405"))
	for _, mark := range [][2]string{{"Stale", *cmp.Or(stale, new(""))}, {"Flagged", strings.Join(flags, ", ")}, {"Cut", strings.Join(result.Cut, ", ")}} {
		if mark[1] != "" {
			a.Header["Rote-"+mark[0]], name = mark[1], append(name, strings.ToLower(mark[0]))
		}
	}
	a.Header["Content-Disposition"] = mime.FormatMediaType("attachment", map[string]string{"filename": strings.Join(name, "-") + "." + format})
	return a, nil
}

func (s *Service) writeTables(ctx context.Context, out *bytes.Buffer, result flow.Result, stale *string, format, only string) error {
	v, err := s.store.VersionOfRun(ctx, result.Run)
	if err != nil {
		return err
	}
	data, err := dataset.Decode(result.Data)
	if err != nil {
		return err
	}
	tables, err := export.Tables(recipeOf(v).Schema(), data, result.Cut, only)
	switch {
	case err != nil:
	case format == "csv":
		err = export.CSV(out, tables)
	default:
		params, _ := json.Marshal(result.Params) // they were read from JSON
		about := [][2]string{
			{"flow", result.Flow}, {"run", result.Run}, {"version", result.Version}, {"params", words.Clip(string(params), 2000)},
			{"read_at", result.ReadAt.UTC().Format(time.RFC3339)},
		}
		if stale != nil {
			about = append(about, [2]string{"stale", *stale})
		}
		for _, path := range result.Cut {
			about = append(about, [2]string{"cut", path})
		}
		for _, v := range result.Violations {
			about = append(about, [2]string{"flagged", v.Message})
		}
		err = export.XLSX(out, tables, about)
	}
	if refusal, ok := errors.AsType[export.Refusal](err); ok {
		return flow.Errorf(flow.CodeInvalidRequest, "%v.", refusal)
	}
	return err
}
