package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const maxMutations = 7

// trial is one case: a page, and a task on it.
type trial struct {
	// number counts from 1. With the seed, it is all that a case follows from.
	number  int
	base    *base
	task    task
	page    string
	removed bool
	// kinds are its mutations, without the removal, and notes say what each did.
	kinds, notes []string
}

// plan deals the families and sizes in turn, so that any number of cases has them in proportion.
// The cycles have no common divisor, so each family meets each size, with and without its target.
func plan(number int) (family string, size int, removed bool) {
	families := []string{familyForms, familyTables, familyApps, familyForms, familyTables, familyForms, familyTables, familyApps}
	return families[number%len(families)], 1 + number%maxMutations, number%5 == 0
}

// unchanged is the base as it is learned, with the data and parameters that r gives.
func unchanged(b *base, r *rand.Rand) (trial, *node, error) {
	page, err := b.page(r)
	if err != nil {
		return trial{base: b}, nil, err
	}
	doc, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return trial{base: b}, nil, err
	}
	return trial{base: b, task: newTask(b, doc, r), page: page}, doc, nil
}

// generate makes a case from one of the bases of its family. With an error, the trial still says which it is.
func generate(bases []*base, seed, number int) (trial, error) {
	family, size, removed := plan(number)
	r := seeded(seed, number)
	c, doc, err := unchanged(pick(r, filter(bases, func(b *base) bool { return b.family == family })...), r)
	if c.number, c.removed = number, removed; err != nil {
		return c, err
	}
	d := &redesign{base: c.base, doc: doc, r: r, vocab: vocabularyFor(seed), row: c.task.row}
	if removed {
		d.doomed = new(pick(r, d.targets()...))
	}
	fitting := filter(mutations(), func(m mutation) bool { return m.kind != kindRemoval && (m.fits == nil || m.fits(d)) })
	r.Shuffle(len(fitting), func(i, j int) { fitting[i], fitting[j] = fitting[j], fitting[i] })
	chosen := fitting[:min(size, len(fitting))]
	for _, m := range mutations() {
		if slices.ContainsFunc(chosen, func(o mutation) bool { return o.kind == m.kind }) {
			c.kinds = append(c.kinds, m.kind)
		} else if m.kind != kindRemoval || !removed {
			continue
		}
		notes, err := d.apply(m)
		if err != nil {
			return c, err
		}
		if len(notes) > 0 {
			m.kind += " (" + strings.Join(notes, "; ") + ")"
		}
		c.notes = append(c.notes, m.kind)
	}
	if !removed {
		err = d.markTargets()
	}
	c.page = serialise(doc)
	return c, err
}

// markTargets has the page report a target that it does not show.
func (d *redesign) markTargets() error {
	for _, t := range d.targets() {
		found := with(d.doc, markControl, t.Key())
		if t.isData() {
			found = d.parts(t)
		}
		if len(found) == 0 {
			return fmt.Errorf("the mutations lost %q", t.Key())
		}
		for _, n := range found {
			set(n, markWanted, t.Key())
		}
	}
	return nil
}
