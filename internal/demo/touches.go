package demo

import (
	"net/http"
	"slices"
)

// Touch is a click on a control, or input to it. Name is the same in every design:
// a field's posted name, the path of a link, or the path to which a button posts.
type Touch struct {
	// Kind is "field", "link" or "button". The button that closes a notice has the name "dialog".
	Kind, Name string
}

// Watch makes the pages report each control that is touched from now on.
// They do so with a GET, which a gate lets pass, and the controls get no mark that would help to find them.
func (p *Portal) Watch() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watched = true
}

// Touches returns what the pages have reported, oldest first.
func (p *Portal) Touches() []Touch {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.touches)
}

func (p *Portal) touch(w http.ResponseWriter, r *http.Request) {
	if p.watched {
		p.touches = append(p.touches, Touch{r.FormValue("kind"), r.FormValue("name")})
	}
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusNoContent)
}
