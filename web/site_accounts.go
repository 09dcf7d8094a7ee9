package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"
)

func (s *server) supplyCode(w http.ResponseWriter, r *http.Request) error {
	run, err := s.svc.SupplyCode(r.Context(), actorOf(r), chi.URLParam(r, "id"), r.PostFormValue("question"), r.PostFormValue("code"))
	return redirectUnless(err, w, r, runURL(run.ID))
}

func (s *server) clearSiteAccount(w http.ResponseWriter, r *http.Request) error {
	back := "/secrets"
	if name := chi.URLParam(r, "name"); name != "" {
		back = flowURL(name)
	}
	return redirectUnless(s.svc.ClearSiteAccount(r.Context(), actorOf(r), chi.URLParam(r, "id")), w, r, back)
}
