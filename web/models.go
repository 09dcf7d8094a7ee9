package web

import (
	"context"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/rote/rote/flow"
)

// shownFlags is how many of the audits' flags the models page lists.
const shownFlags = 50

// modelsView is what the models page shows.
type modelsView struct {
	flow.Models
	Flagged     []flow.Audit
	MoreFlagged *string
}

func (s *server) models(w http.ResponseWriter, r *http.Request) (err error) {
	var v modelsView
	if v.Models, err = s.svc.Models(r.Context()); err != nil {
		return err
	}
	if v.Flagged, v.MoreFlagged, err = s.svc.Audits(r.Context(), true, r.URL.Query().Get("cursor"), shownFlags); err != nil {
		return err
	}
	return render(w, r, nil, modelsPage(v))
}

// modelUse is what a run's page shows of models.
type modelUse struct {
	Calls []flow.ModelCall
	// MayAudit is true if the run has data, and an audit of it could start now.
	MayAudit bool
}

func (s *server) modelUse(ctx context.Context, r flow.Run) (use modelUse, err error) {
	use.MayAudit = s.svc.ModelSettings().Fast != nil && r.Status == flow.StatusSucceeded && len(r.Data) > len("{}") &&
		!auditing(r) && (r.Audit == nil || r.Audit.Status != flow.AuditFlagged)
	if r.ModelCalls > 0 || r.Audit != nil {
		use.Calls, err = s.svc.ModelCalls(ctx, r.ID)
	}
	return use, err
}

func auditing(r flow.Run) bool { return r.Audit != nil && r.Audit.FinishedAt == nil }

func (s *server) askAudit(w http.ResponseWriter, r *http.Request) error {
	a, err := s.svc.AskAudit(r.Context(), actorOf(r), chi.URLParam(r, "id"))
	return redirectUnless(err, w, r, runURL(a.Run))
}

func (s *server) clearAudit(w http.ResponseWriter, r *http.Request) error {
	a, err := s.svc.ClearAudit(r.Context(), actorOf(r), chi.URLParam(r, "id"))
	return redirectUnless(err, w, r, runURL(a.Run))
}

func onOff(on bool) string { return map[bool]string{true: "On", false: "Off"}[on] }
