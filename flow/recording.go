package flow

import (
	"slices"
	"strconv"
	"strings"
)

// Differences compares the recording's first write with the one that the learn run of its saved flow has held.
// One means that the steps do not do all that was done in the page, or that they have been edited since.
func (r Recording) Differences(proof Run) []Difference {
	i := slices.IndexFunc(r.Steps, func(s RecordedStep) bool { return s.Request != nil })
	if i < 0 || len(proof.Writes) == 0 {
		return nil
	}
	made, held := r.Steps[i].Request.Fields, proof.Writes[0].Fields
	var differences []Difference
	compared := map[string]bool{}
	for _, f := range made {
		if compared[f.Name] {
			continue
		}
		compared[f.Name] = true
		expected, got := valuesOf(made, f.Name), valuesOf(held, f.Name)
		var differs bool
		if at := slices.IndexFunc(held, func(h Field) bool { return h.Name == f.Name }); at >= 0 {
			// What the site supplies, such as a token, differs from one visit to the next. It is never empty.
			differs = expected != got && (got == "" || slices.Contains([]string{"constant", "parameter", "record"}, held[at].Source))
		} else {
			// A learned write lists a nested document by its parts, and sums up what it sends back as fetched.
			differs = expected != "" && !slices.ContainsFunc(held, func(h Field) bool { return h.Source == "fetched" || strings.HasPrefix(h.Name, f.Name+"#") })
		}
		if differs {
			differences = append(differences, Difference{Field: f.Name, Expected: strconv.Quote(expected), Got: strconv.Quote(got)})
		}
	}
	return differences
}

func valuesOf(fields []Field, name string) string {
	var values []string
	for _, f := range fields {
		if f.Name == name {
			values = append(values, f.Value)
		}
	}
	return strings.Join(values, ", ")
}
