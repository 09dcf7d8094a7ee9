package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/internal/recipe"
)

var (
	namesReview = regexp.MustCompile(`(?i)(^|[^a-z])(p?review|summary|verify|check|validate|confirm(ation)?|step[-_]?\d)([^a-z]|$)`)
	namesStage  = regexp.MustCompile(`(?i)^(step|stage|page|view|mode|action)$`)
)

// leadsToReview reports whether r, which a write step has sent in the place of its write, asks for a page on which to look that over.
// Only its address can say so, and not in a word that the write's own address has: a site may have moved its write to a GET.
func (p *Policy) leadsToReview(r request, w *Window) bool {
	if !r.ours || !w.Write || len(w.Shapes) == 0 || w.sent() > 0 || !r.Navigation() && !r.unsafe() {
		return false
	}
	said := []string{path.Base(r.URL.Path)}
	for name, values := range r.URL.Query() {
		if namesStage.MatchString(name) {
			said = append(said, values[0], name+values[0])
		}
	}
	found := namesReview.FindStringSubmatch(strings.Join(said, " "))
	return found != nil && !slices.ContainsFunc(w.Shapes, func(s recipe.Shape) bool {
		return safe(s.Method) || r.targets([]recipe.Shape{s}) || strings.Contains(strings.ToLower(strings.TrimPrefix(s.URL(), s.Origin)), strings.ToLower(found[2]))
	})
}
