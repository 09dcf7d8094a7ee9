package policy

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/shape"
)

// An author knows which links change something, and a model may be told otherwise by the page.
// So while a model explores, a GET that says that it changes something is kept back like a POST.

const changing = `delete|destroy|remove|purge|erase|approve|reject|pay|refund|disable|deactivate|revoke|unsubscribe|(log|sign)[ _-]?(out|off)`

var (
	nameChanges    = regexp.MustCompile(`(?i)^\PL*(` + changing + `)(\PL+\S+){0,2}\PL*$`)
	addressChanges = regexp.MustCompile(`^(?i:(do[_-]?)?(` + changing + `|del|cancel))([^a-z]|$)`)
)

// Pressing gives the name of the control that the next step presses, or "".
func (p *Policy) Pressing(name string) { p.locked(func() { p.wary = nameChanges.MatchString(name) }) }

// suspect reports whether r, which is safe by its method, may yet be a write that a model has set off.
func (p *Policy) suspect(r request) bool {
	if w := p.window; !p.cfg.Exploring || w == nil || w.navigated || !r.ours || r.method != http.MethodGet || !r.Navigation() && !asksForData(r) {
		return false
	}
	parts := strings.Split(r.URL.Path, "/")
	for name, values := range r.URL.Query() {
		// What is searched for may be any word.
		if parts = append(parts, name); shape.NamesAction(name) {
			parts = append(parts, values...)
		}
	}
	return p.wary || slices.ContainsFunc(parts, addressChanges.MatchString)
}
