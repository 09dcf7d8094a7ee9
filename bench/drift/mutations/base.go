package main

import (
	"math/rand/v2"
	"slices"
)

// The families of base.
const (
	familyForms  = "forms"
	familyTables = "tables"
	familyApps   = "apps"
)

// base is a page and a task on it. It is learned once, and every case is a redesign of one.
type base struct {
	name, family string
	things       []thing
	// list is the heading by which a flow names its table. Without one, the headers do.
	list string
	// done is what the site says after a write.
	done string
	// page returns the marked HTML. A generated page has other data each time.
	page func(*rand.Rand) (string, error)
}

// sort says what a thing is.
type sort string

const (
	sortText   sort = "text"
	sortArea   sort = "area"
	sortChoice sort = "choice"
	sortCheck  sort = "check"
	sortSubmit sort = "submit"
	// sortAction writes a row's record, and sortLink opens it.
	sortAction sort = "action"
	sortLink   sort = "link"
	sortColumn sort = "column"
	sortValue  sort = "value"
)

// thing is something on a page that has a name. The page's templates and mark.js read the exported fields.
type thing struct {
	Sort  sort
	Label string
	// Section is set where the label alone would fit two things.
	Section string
	// Used is true for a target of the task. The others are its neighbours.
	Used bool
	data sampler
}

// Key names the thing in a page's marks, whatever its label becomes.
func (t thing) Key() string {
	if t.Section != "" {
		return t.Section + "/" + t.Label
	}
	return t.Label
}

// Field is the name under which the site's backend takes it.
func (t thing) Field() string { return slug(t.Key(), "_") }

func (t thing) is(sorts ...sort) bool { return slices.Contains(sorts, t.Sort) }
func (t thing) isField() bool         { return t.is(sortText, sortArea, sortChoice, sortCheck) }
func (t thing) isData() bool          { return t.is(sortColumn, sortValue) }
func (t thing) inRow() bool           { return t.is(sortAction, sortLink) }

func (t thing) idle() thing {
	t.Used = false
	return t
}

func (t thing) in(section string) thing {
	t.Section = section
	return t
}

func target(s sort, label string, data sampler) thing {
	return thing{Sort: s, Label: label, Used: true, data: data}
}

func text(label string, data sampler) thing   { return target(sortText, label, data) }
func area(label string) thing                 { return target(sortArea, label, sentence) }
func choice(label string, of ...string) thing { return target(sortChoice, label, oneOf(of...)) }
func check(label string) thing                { return target(sortCheck, label, sampler{}) }
func submit(label string) thing               { return target(sortSubmit, label, sampler{}) }
func action(label string) thing               { return target(sortAction, label, sampler{}) }
func link(label string) thing                 { return target(sortLink, label, sampler{}) }
func column(label string, data sampler) thing { return target(sortColumn, label, data) }
func value(label string, data sampler) thing  { return target(sortValue, label, data) }

func (b *base) targets() []thing { return filter(b.things, func(t thing) bool { return t.Used }) }

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !keep(v) })
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func chance(r *rand.Rand, percent int) bool { return r.IntN(100) < percent }
