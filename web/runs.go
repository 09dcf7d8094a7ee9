package web

import (
	"net/http"
	"net/url"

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
	// Form and Refusal are those of a pin or a run that was just refused.
	Form    url.Values
	Refusal *flow.Error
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

func (s *server) review(w http.ResponseWriter, r *http.Request) error {
	return s.showReview(w, r, chi.URLParam(r, "digest"), nil)
}

func (s *server) showReview(w http.ResponseWriter, r *http.Request, digest string, refusal error) (err error) {
	ctx, name := r.Context(), chi.URLParam(r, "name")
	v := reviewView{Form: r.PostForm, Refusal: s.public(r, refusal)}
	if v.Review, err = s.svc.Review(ctx, name, digest, ""); err != nil {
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
	return render(w, r, v.Refusal, reviewPage(v, f.Schedules))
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

func (s *server) retry(w http.ResponseWriter, r *http.Request) error {
	run, err := s.svc.Retry(r.Context(), actorOf(r), chi.URLParam(r, "id"))
	return redirectUnless(err, w, r, runURL(run.ID))
}
