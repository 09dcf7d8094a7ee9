package recipe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// outline returns all that a run does as steps, with its pages as open steps and its other texts as waits.
func (r *Recipe) outline() []Step {
	steps := append([]Step{{Verb: Open, Value: r.URL}}, r.Steps...)
	if r.Login != nil {
		steps = slices.Concat(steps, []Step{{Verb: Open, Value: r.Login.URL}, {Verb: WaitFor, Value: r.Login.Check}}, r.Login.Steps)
	}
	if d := r.AlreadyDone; d != nil {
		steps = slices.Concat(steps, []Step{{Verb: Open, Value: d.URL}, {Verb: WaitFor, Value: d.DoneIf}, {Verb: WaitFor, Value: d.NotDoneIf}}, d.Steps)
	}
	return steps
}

// CheckValues refuses values that keep their own rules but that a step cannot work with.
func (r *Recipe) CheckValues(v Values) error {
	for _, s := range r.outline() {
		if err := s.CheckValues(v); err != nil {
			return err
		}
	}
	return nil
}

// CheckValues refuses values that would change the meaning of a URL, leave the
// step with nothing to look for, or exceed its bound. It passes over those that v lacks.
func (s Step) CheckValues(v Values) error {
	if s.Opens() {
		if _, err := s.Value.ExpandURL(v); err != nil {
			return err
		}
	}
	sought := s.Places()
	if !s.Enters() && s.Subject != OfValue && s.Mode != Holds {
		sought = append(sought, s.Value)
	}
	if slices.ContainsFunc(sought, func(t Text) bool { return t != "" && strings.TrimSpace(t.Expand(v)) == "" }) {
		return fmt.Errorf("an empty value leaves the step `%s` nothing to look for", s)
	}
	if n := len(Items(s.Value.Expand(v))); s.Verb == ForEach && s.Subject == OfValue && n > s.Most {
		return fmt.Errorf("%s has %d items, and the flow takes at most %d", s.Value, n, s.Most)
	}
	return nil
}

func (r *Recipe) references() (refs []Reference) {
	var texts []Text
	for _, s := range r.outline() {
		texts = append(texts, s.Texts()...)
	}
	for _, pin := range r.Pins {
		texts = append(texts, pin.Value)
	}
	for _, e := range r.Extractors() {
		texts = append(texts, e.texts()...)
	}
	for _, t := range texts {
		refs = append(refs, t.References()...)
	}
	return refs
}

// Derived says where each of the flow's values comes from that is not a parameter:
// the Clock, the Page, or for the item of a list, a Parameter.
func (r *Recipe) Derived() map[string]Source {
	derived := map[string]Source{}
	for _, ref := range r.references() {
		if _, isParam := r.Param(ref.Name); !isParam && IsBuiltInDate(ref.Name) {
			derived[ref.Name] = Clock
		}
	}
	for _, s := range r.outline() {
		if s.Verb == ForEach && s.Subject == OfValue {
			derived[s.Name] = Parameter
		} else if s.Name != "" {
			derived[s.Name] = Page
		}
	}
	return derived
}

// ShownSource is a field's source as a person would name it. One that is checked against a date or a value that was read has no parameter behind it.
func ShownSource(f Field, derived map[string]Source) Source {
	if refs := f.Value.Refs(); f.Source == Parameter && len(refs) == 1 {
		return cmp.Or(derived[refs[0]], Parameter)
	}
	return f.Source
}

// Variables lists the parameters, and after them all else that a write may carry of the flow's own
// making: what steps set, and dates. The name of a date that is moved says how.
func (r *Recipe) Variables() []Param {
	all := slices.Clone(r.Params)
	add := func(name, typ string) {
		if !slices.ContainsFunc(all, func(p Param) bool { return p.Name == name }) {
			all = append(all, Param{Name: name, Type: cmp.Or(typ, TypeString)})
		}
	}
	for _, s := range r.Steps {
		if list, _ := r.Param(strings.Join(s.Value.Refs(), " ")); s.Name != "" && s.Subject == OfValue {
			add(s.Name, list.Of)
		} else if s.Name != "" {
			add(s.Name, s.Type)
		}
	}
	for _, ref := range r.references() {
		if ref.By != "" {
			add(fmt.Sprintf("%s %s %ss", ref.Name, ref.By, ref.Unit), TypeDate)
		} else if IsBuiltInDate(ref.Name) {
			add(ref.Name, TypeDate)
		}
	}
	return all
}

// Scripts lists the page scripts that the flow runs.
func (r *Recipe) Scripts() (scripts []string) {
	for _, s := range r.outline() {
		if s.Verb == RunScript {
			scripts = append(scripts, s.Script)
		}
	}
	return scripts
}
