package flow

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/rote/rote/internal/recipe"
)

// MaxUploadBytes is the size of the largest file that a parameter takes.
const MaxUploadBytes = 20 << 20

// Upload is the value of a parameter of type file.
type Upload struct {
	Name string `json:"name"`
	// Content is base64 in JSON. A server leaves it out of a run, and takes SHA256 in its place for a file that it has.
	Content []byte `json:"content,omitempty"`
	// Size and SHA256 are filled in when parameters are bound.
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"`
}

// FileName returns what the parameter stands for in a text.
func (u Upload) FileName() string { return u.Name }

// Uploads returns the files among bound parameters, such as a Run's, by the parameter's name.
func (p Params) Uploads() map[string]Upload {
	uploads := map[string]Upload{}
	for name, value := range p {
		if u, ok := value.(Upload); ok {
			uploads[name] = u
		} else if u, err := uploadOf(value); err == nil {
			uploads[name] = u
		}
	}
	return uploads
}

// IsFile reports whether the parameter takes a file.
func (p PlanParam) IsFile() bool { return p.Type == recipe.TypeFile }

// FileParam returns the name of the first parameter that takes a file, or "".
func (p Plan) FileParam() string {
	for _, param := range p.Params {
		if param.IsFile() {
			return param.Name
		}
	}
	return ""
}

// bindUploads returns given with each file as an Upload.
func bindUploads(r *recipe.Recipe, given Params, examples bool) (Params, error) {
	bound := Params{}
	maps.Copy(bound, given)
	for _, p := range r.Params {
		raw := given[p.Name]
		if p.Type != recipe.TypeFile {
			continue
		}
		if raw == nil && examples && p.Example != nil {
			raw = Upload{Name: *p.Example, Content: recipe.SampleFile(*p.Example)}
		}
		if raw != nil {
			var err error
			if bound[p.Name], err = uploadOf(raw); err != nil {
				return nil, fmt.Errorf("parameter %q: %w", p.Name, err)
			}
		}
	}
	return bound, nil
}

func uploadOf(raw any) (Upload, error) {
	u, ok := raw.(Upload)
	if !ok {
		data, _ := json.Marshal(raw) // what cannot be encoded fails below
		dec := json.NewDecoder(bytes.NewReader(data))
		dec.DisallowUnknownFields()
		if dec.Decode(&u) != nil {
			return u, errors.New(`it is a file: give {"name": "invoice.pdf", "content": BASE64}, or on the command line @PATH`)
		}
	}
	switch {
	case len(u.Content) > MaxUploadBytes:
		return u, fmt.Errorf("the file is larger than %d MiB", MaxUploadBytes>>20)
	case len(u.Content) > 0:
		u.Size, u.SHA256 = len(u.Content), fmt.Sprintf("%x", sha256.Sum256(u.Content))
	case u.SHA256 == "":
		return u, errors.New("the file is empty")
	}
	return u, nil
}
