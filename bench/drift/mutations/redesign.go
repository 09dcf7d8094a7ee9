package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// redesign is a page while it is being mutated.
type redesign struct {
	*base
	doc   *node
	r     *rand.Rand
	vocab vocabulary
	// row is the key of the task's record, if it has one.
	row string
	// doomed is the target that will be removed, if any.
	doomed *thing
	// added counts the numbered ids that look-alikes were given.
	added int
	// notes say what the current mutation did. They quote the vocabulary.
	notes []string
	err   error
}

// mutation is one kind of change.
type mutation struct {
	kind  string
	apply func(*redesign)
	// fits, if set, says whether the page has what it changes.
	fits func(*redesign) bool
}

const kindRemoval = "removal"

// mutations are in the order in which they are applied: what is copied or added is restyled and renamed with the rest.
func mutations() []mutation {
	return []mutation{
		{"order", (*redesign).reorder, func(d *redesign) bool { return len(d.siblings()) > 0 }},
		{"decoys", (*redesign).addDecoys, nil},
		{kindRemoval, (*redesign).removeTarget, nil},
		{"labels", (*redesign).rewordLabels, nil},
		{"headings", (*redesign).rewordHeadings, nil},
		{"roles", (*redesign).changeRoles, nil},
		{"wrappers", (*redesign).addWrappers, nil},
		{"ids", (*redesign).changeIDs, nil},
		{"test ids", (*redesign).changeTestIDs, func(d *redesign) bool { return len(having(d.doc, testID)) > 0 }},
	}
}

// apply returns the mutation's notes. It is an error if the page stays as it was.
func (d *redesign) apply(m mutation) ([]string, error) {
	was := serialise(d.doc)
	d.notes = nil
	m.apply(d)
	if d.err == nil && serialise(d.doc) == was {
		d.err = errors.New("it changed nothing")
	}
	if d.err != nil {
		return nil, fmt.Errorf("%s: %w", m.kind, d.err)
	}
	return d.notes, nil
}

func (d *redesign) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(d.notes, note) {
		d.notes = append(d.notes, note)
	}
}

func (d *redesign) parts(t thing) []*node { return with(d.doc, markPart, t.Key()) }

// some picks among the things that are still on the page: mostly targets, and at least one of them if there is one.
func (d *redesign) some(among func(thing) bool) []thing {
	present := filter(d.things, func(t thing) bool { return among(t) && len(d.parts(t)) > 0 })
	sure := filter(present, func(t thing) bool { return t.Used })
	if len(sure) == 0 {
		sure = present
	}
	if len(sure) == 0 {
		return nil
	}
	first := pick(d.r, sure...).Key()
	return filter(present, func(t thing) bool { return t.Key() == first || chance(d.r, 30) || t.Used && chance(d.r, 30) })
}

func anything(thing) bool { return true }

func (d *redesign) rewording(text string) string { return d.phrase(text, d.vocab[text].same) }
func (d *redesign) lookalike(text string) string { return d.phrase(text, d.vocab[text].different) }

func (d *redesign) phrase(text string, from []string) string {
	if len(from) == 0 {
		d.err = fmt.Errorf("the vocabulary lacks words for %q", text)
		return text
	}
	return pick(d.r, from...)
}

// hash is a name such as a build tool makes.
func (d *redesign) hash() string { return fmt.Sprintf("%c%05x", 'g'+d.r.IntN(20), d.r.IntN(1<<20)) }
