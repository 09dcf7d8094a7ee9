package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/rote/rote/flow"
)

const (
	rulePrefix = "rule."
	modePrefix = "mode."
)

// ruleFields are the inputs of a contract's form, in their order, each under its check.
var ruleFields = []struct {
	key, check, hint string
	options          []string
}{
	{"presence", "presence", "", []string{"always", "some", "optional"}},
	{"sign", "sign", "", []string{"positive", "non_negative", "non_positive", "negative", "any"}},
	{"pattern", "format", "pattern", nil}, {"currency", "format", "currency", nil},
	{"min", "range", "min", nil}, {"max", "range", "max", nil},
	{"min_rows", "rows", "min_rows", nil}, {"max_rows", "rows", "max_rows", nil}, {"key", "rows", "key column", nil},
	{"band", "band", "factor", nil}, {"creep", "creep", "factor", nil},
}

func (s *server) editContract(w http.ResponseWriter, r *http.Request) error {
	digest, rules := chi.URLParam(r, "digest"), flow.Params{}
	for field, values := range r.PostForm {
		if key, ok := strings.CutPrefix(field, rulePrefix); ok {
			rules[key] = values[0]
		} else if check, ok := strings.CutPrefix(field, modePrefix); ok {
			checks, _ := rules[values[0]].([]any)
			rules[values[0]] = append(checks, check)
		}
	}
	edited, err := s.svc.EditContract(r.Context(), actorOf(r), chi.URLParam(r, "name"), digest, r.PostFormValue("path"), rules)
	if err != nil {
		return s.showReview(w, r, digest, err)
	}
	return redirect(w, r, versionURL(edited.Flow, edited.Digest))
}

// typed returns what a contract's form had in a field when it was refused, or else the stored value.
func (v reviewView) typed(c flow.PlanContract, field, stored string) string {
	if v.Form.Get("path") == c.Path && v.Form.Has(field) {
		return v.Form.Get(field)
	}
	return stored
}

// asked lists the checks of a contract that can fail, other than that of its type.
func asked(c flow.PlanContract) []flow.PlanCheck {
	return where(c.Checks, func(check flow.PlanCheck) bool {
		return check.Expects != "" && check.Check != "type" && check.Mode != "off"
	})
}

func (s *server) release(w http.ResponseWriter, r *http.Request) error {
	f, err := s.svc.Release(r.Context(), actorOf(r), chi.URLParam(r, "name"), r.PostFormValue("run"), flow.Verdict(r.PostFormValue("verdict")))
	return redirectUnless(err, w, r, flowURL(f.Name))
}

func (s *server) setBaseline(w http.ResponseWriter, r *http.Request) error {
	run, err := s.svc.SetBaseline(r.Context(), actorOf(r), chi.URLParam(r, "id"))
	return redirectUnless(err, w, r, flowURL(run.Flow))
}

// breaksRule reports whether data is withheld for a rule of the version, which no baseline changes.
func breaksRule(r flow.Run) bool {
	return slices.ContainsFunc(r.Violations, func(v flow.Violation) bool { return !v.Warns && !v.ByHistory() })
}
