package web

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/rote/rote/flow"
)

func (s *server) importPage(w http.ResponseWriter, r *http.Request) error {
	return render(w, r, nil, importPage(nil))
}

// importFile leads a bundle to its review, and a recording to the editor, where nothing is saved yet.
func (s *server) importFile(w http.ResponseWriter, r *http.Request) error {
	_, data := formFile(r, "file")
	if flow.IsBundle(data) {
		a, err := s.svc.ImportBundle(r.Context(), actorOf(r), data, r.PostFormValue("replace") != "")
		if failure := s.public(r, err); failure != nil {
			return render(w, r, failure, importPage(failure))
		}
		return redirect(w, r, versionURL(a.Flow, a.Version))
	}
	made, err := s.svc.ConvertRecording(data, "")
	if failure := s.public(r, err); failure != nil {
		return render(w, r, failure, importPage(failure))
	}
	return render(w, r, nil, importedEditor(made))
}

func (s *server) exportBundle(w http.ResponseWriter, r *http.Request) error {
	file, err := s.svc.Bundle(r.Context(), chi.URLParam(r, "name"), chi.URLParam(r, "digest"))
	return attach(w, file, err)
}

func (s *server) exportScript(w http.ResponseWriter, r *http.Request) error {
	file, err := s.svc.Script(r.Context(), chi.URLParam(r, "name"), chi.URLParam(r, "digest"))
	return attach(w, file, err)
}

func (s *server) exportHAR(w http.ResponseWriter, r *http.Request) error {
	file, err := s.svc.HAR(r.Context(), actorOf(r), chi.URLParam(r, "id"))
	return attach(w, file, err)
}
