package recipe

import (
	"cmp"
	"regexp"
	"slices"
)

var (
	types       = []string{TypeString, TypeNumber, TypeInteger, TypeBoolean, TypeDate, TypeMoney, TypeFile, TypeList}
	sources     = []Source{Constant, Parameter, Secret, Option, Clock, Page, File, Read, Record, Opaque}
	datePattern = regexp.MustCompile(`^[YMDThms ,./:-]*$`)
)

func unless[T ~string](known []T, word T) string {
	if slices.Contains(known, word) {
		return ""
	}
	return cmp.Or(string(word), "an empty word")
}

// unknownWord returns a verb, type, source or format that this build does not know, or "".
func (r *Recipe) unknownWord() string {
	var found []string
	for _, p := range r.Params {
		found = append(found, unless(types, p.Type), unless(types, cmp.Or(p.Of, TypeString)))
	}
	for _, e := range r.Extractors() {
		found = append(found, unless(ValueTypes, cmp.Or(e.Type, TypeString)))
		if l := e.List; l != nil {
			found = append(found, unless([]string{FromTable, FromCards, FromJSON, FromFile}, l.Of), unless([]string{"", GivesCount, GivesRecord, GivesValue}, l.Gives))
		}
	}
	if r.Watch != nil {
		for _, c := range r.Watch.When {
			found = append(found, unless(Operators, c.Op))
		}
	}
	for _, s := range r.allSteps() {
		found = append(found, unless(verbs, s.Verb), unless(append([]string{""}, Echoes...), s.Echo),
			unless([]string{"", Reveal, Notice, Confirmation}, s.Added), unless(subjects, s.Subject), unless(modes, s.Mode), unless(types, cmp.Or(s.Type, TypeString)))
		for _, shape := range s.Writes {
			for _, f := range slices.Concat(shape.Path, shape.Query, shape.Body) {
				found = append(found, unless(sources, f.Source))
				if formatWords[f.Format] == "" && !datePattern.MatchString(f.Format) {
					found = append(found, f.Format)
				}
			}
		}
	}
	return cmp.Or(found...)
}
