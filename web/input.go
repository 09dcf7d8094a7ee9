package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/service"
)

// A flow file triples in size when a form escapes it.
const maxForm = 4 * flow.MaxFileBytes

// readForm reads a form that has no files. One that has is left for readFiles, since only a known user may send that much.
func (s *server) readForm(next http.Handler) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		body := r.Body
		if r.Body = http.MaxBytesReader(w, body, maxForm); r.ParseForm() != nil {
			return flow.Errorf(flow.CodeInvalidRequest, "the form is broken, or larger than %d KiB.", maxForm>>10)
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), bodyKey{}, body)))
		return nil
	})
}

type bodyKey struct{}

func readFiles(w http.ResponseWriter, r *http.Request) error {
	const limit = service.MaxBatchBytes + maxForm
	body, _ := r.Context().Value(bodyKey{}).(io.ReadCloser)
	r.Body = http.MaxBytesReader(w, body, limit)
	if err := r.ParseMultipartForm(limit); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return flow.Errorf(flow.CodeTooLarge, "the form is broken, or its files are larger than %d MiB.", service.MaxBatchBytes>>20)
	}
	return nil
}

// formFile returns the name and content of a form's file. Both are empty if none was chosen.
func formFile(r *http.Request, field string) (string, []byte) {
	file, header, err := r.FormFile(field)
	if err != nil {
		return "", nil
	}
	content, _ := io.ReadAll(file) // it is in memory
	return header.Filename, content
}

// formItems returns the words of a form's field, which commas or spaces separate.
func formItems(r *http.Request, field string) []string {
	return strings.Fields(strings.ReplaceAll(r.PostFormValue(field), ",", " "))
}
