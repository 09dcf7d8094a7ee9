package web

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-chi/chi/v5"

	"github.com/rote/rote/flow"
)

// resultView is a run's data as a page shows it.
type resultView struct {
	Run  string
	Data []datum
	// Tables are those that can be downloaded.
	Tables []string
	// Changes is nil unless the data was delivered.
	Changes *flow.Changes
}

func (s *server) resultView(ctx context.Context, r flow.Result, page *url.URL) (v resultView, err error) {
	if v = (resultView{Run: r.Run, Data: dataOf(r.Data, r.Cut, page)}); len(v.Data) == 0 {
		return v, nil
	}
	if v.Tables, err = s.svc.Tables(ctx, r.Run); err != nil {
		return v, err
	}
	changes, err := s.svc.Changes(ctx, r.Run)
	if flow.CodeOf(err) == flow.CodeNotFound {
		return v, nil
	}
	v.Changes = &changes
	return v, err
}

// seriesView is what the page of a flow's data shows.
type seriesView struct {
	Flow string
	All  []flow.Series
	More *string
	// Latest is nil if the flow has no data.
	Latest *flow.Latest
	Result resultView
	Points []flow.Point
	Older  *string
	// Address is the stable one of the latest data.
	Address string
}

// Paths are the columns of the history.
func (v seriesView) Paths() []string {
	if len(v.Points) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(v.Points[0].Fields))
}

func (s *server) dataPage(w http.ResponseWriter, r *http.Request) (err error) {
	ctx, query := r.Context(), r.URL.Query()
	v := seriesView{Flow: chi.URLParam(r, "name")}
	if v.All, v.More, err = s.svc.Series(ctx, v.Flow, query.Get("after"), runsPerPage); err != nil {
		return err
	}
	if len(v.All) == 0 {
		return render(w, r, nil, dataPage(v))
	}
	sel := flow.Selection{Series: cmp.Or(query.Get("series"), v.All[0].ID)}
	query.Set("series", sel.Series) // so that the next page of a list is of the same one
	latest, err := s.svc.Latest(ctx, v.Flow, sel, flow.Freshness{})
	if err != nil {
		return err
	}
	if v.Latest, v.Address = &latest, s.auth.BaseURL+"/api/v1"+flowURL(v.Flow)+"/data"; len(latest.Params) > 0 {
		v.Address += "?series=" + sel.Series
	}
	if v.Result, err = s.resultView(ctx, latest.Result, &url.URL{Path: r.URL.Path, RawQuery: query.Encode()}); err != nil {
		return err
	}
	if v.Points, v.Older, err = s.svc.History(ctx, v.Flow, sel, "", query.Get("before"), runsPerPage); err != nil {
		return err
	}
	return render(w, r, nil, dataPage(v))
}

func (s *server) download(w http.ResponseWriter, r *http.Request) error {
	file, err := s.svc.ExportRun(r.Context(), chi.URLParam(r, "id"), flow.Export{Format: r.FormValue("format"), Table: r.FormValue("table")})
	return attach(w, file, err)
}

func seriesURL(name, id string) string { return flowURL(name) + "/data?series=" + id }

func downloadURL(run, format, table string) string {
	return runURL(run) + "/data?" + url.Values{"format": {format}, "table": {table}}.Encode()
}

func csvLabel(table string, tables []string) string {
	switch {
	case len(tables) == 1:
		return "CSV"
	case table == "rote.values":
		return "CSV of the values"
	}
	return "CSV of " + table
}

var staleWords = map[string]string{
	"quarantined": "The flow is quarantined.", "failed": "A later run has failed.", "late": "A run is overdue.",
	"unapproved": "No version is approved.", "archived": "The flow is archived.",
}

const changesShown = 10

func first[T any](items []T) []T { return items[:min(len(items), changesShown)] }

func changesLeftOut(l flow.ListChange) int {
	return max(0, len(l.Added)-changesShown) + max(0, len(l.Removed)-changesShown) + max(0, len(l.Changed)-changesShown)
}
