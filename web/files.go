package web

import (
	"fmt"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
)

func (s *server) file(w http.ResponseWriter, r *http.Request) error {
	file, err := s.svc.File(r.Context(), chi.URLParam(r, "id"), chi.URLParam(r, "file"))
	return attach(w, file, err)
}

func attach(w http.ResponseWriter, file service.Attachment, err error) error {
	if err != nil {
		return err
	}
	for name, value := range file.Header {
		w.Header().Set(name, value)
	}
	_, _ = w.Write(file.Content) // the visitor has gone
	return nil
}

func fileOrigin(f flow.RunFile) string {
	switch f.Kind {
	case flow.FileUpload:
		return "Given to the run"
	case "pdf":
		return fmt.Sprint("PDF at step ", f.Step)
	}
	return fmt.Sprint(sentence(f.Kind), " at step ", f.Step)
}

func fileSize(bytes int) string {
	switch {
	case bytes < 1<<10:
		return count(bytes, "byte")
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}
