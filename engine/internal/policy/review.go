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
	// onlyShows matches the words of those that no site uses for the write itself, as some do "confirm".
	onlyShows  = regexp.MustCompile(`(?i)^(p?review|summary)$`)
	namesStage = regexp.MustCompile(`(?i)^(step|stage|page|view|mode|action)$`)
)

// Reviewed reports whether a trial has let a request for a review page pass that no rule covers.
func (p *Policy) Reviewed() (reviewed bool) {
	p.locked(func() { reviewed = p.reviewed })
	return reviewed
}

// passesAsReview reports whether a trial lets r through to see the page that it asks for.
func (p *Policy) passesAsReview(r request, w *Window) bool {
	word := p.reviewWord(r, w)
	if word == "" || r.coveredBy(p.cfg.Recipe.Reads) {
		return word != ""
	}
	if r.unsafe() || !onlyShows.MatchString(word) {
		return false
	}
	p.reviewed = true
	return true
}

// reviewWord returns the word by which r, which a write step has sent in the place of its write, asks for a page on which to look that over.
// Only its address can say so, and not in a word that the write's own address has: a site may have moved its write to a GET.
func (p *Policy) reviewWord(r request, w *Window) string {
	if !r.ours || !w.Write || len(w.Shapes) == 0 || w.sent() > 0 || !r.Navigation() && !r.unsafe() {
		return ""
	}
	said := []string{path.Base(r.URL.Path)}
	for name, values := range r.URL.Query() {
		if namesStage.MatchString(name) {
			said = append(said, values[0], name+values[0])
		}
	}
	found := namesReview.FindStringSubmatch(strings.Join(said, " "))
	if found == nil || slices.ContainsFunc(w.Shapes, func(s recipe.Shape) bool {
		return safe(s.Method) || r.targets([]recipe.Shape{s}) || strings.Contains(strings.ToLower(strings.TrimPrefix(s.URL(), s.Origin)), strings.ToLower(found[2]))
	}) {
		return ""
	}
	return found[2]
}
