package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/rote/rote/flow"
)

func (s *server) runPage(w http.ResponseWriter, r *http.Request) error {
	run, err := s.svc.Run(r.Context(), chi.URLParam(r, "id"))
	if err != nil {
		return err
	}
	events, err := s.svc.Events(r.Context(), run.ID, 0)
	if err != nil {
		return err
	}
	return render(w, r, nil, runPage(run, events))
}

// reviewView is what the review page shows.
type reviewView struct {
	flow.Review
	Summary flow.Summary
	// Events are those of the learn run.
	Events []flow.Event
}

// Picture returns the id of the picture that learning took of a step, or "".
func (v reviewView) Picture(phase flow.Phase, step int) (id string) {
	for _, e := range v.Events {
		if e.Phase == phase && e.Picture != "" && (e.Step == step || phase == flow.PhaseExtract) {
			id = e.Picture
		}
	}
	return id
}

func (s *server) review(w http.ResponseWriter, r *http.Request) (err error) {
	ctx, name := r.Context(), chi.URLParam(r, "name")
	var v reviewView
	if v.Review, err = s.svc.Review(ctx, name, chi.URLParam(r, "digest"), ""); err != nil {
		return err
	}
	if v.Events, err = s.svc.Events(ctx, v.Run, 0); err != nil {
		return err
	}
	f, err := s.svc.Flow(ctx, name)
	if err != nil {
		return err
	}
	v.Summary = f.Summary
	return render(w, r, nil, reviewPage(v, f.Schedules))
}

func (s *server) picture(w http.ResponseWriter, r *http.Request) error {
	content, mediaType, err := s.svc.Picture(r.Context(), chi.URLParam(r, "id"), chi.URLParam(r, "picture"))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Cache-Control", "private, max-age=3600")
	_, _ = w.Write(content) // the visitor has gone
	return nil
}

func (s *server) settle(w http.ResponseWriter, r *http.Request) error {
	answer := r.PostFormValue("landed")
	if answer != "yes" && answer != "no" {
		return flow.Errorf(flow.CodeInvalidRequest, "say whether the write landed.")
	}
	write, err := s.svc.SettleWrite(r.Context(), actorOf(r), chi.URLParam(r, "id"), answer == "yes")
	if err != nil {
		return err
	}
	return redirect(w, r, runURL(write.Run))
}
