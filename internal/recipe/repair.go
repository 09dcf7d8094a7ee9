package recipe

import (
	"bytes"
	"reflect"
	"slices"
)

// Renumber points the shapes' references to steps at their new numbers.
func Renumber(steps []Step, now func(was int) int) {
	for _, step := range steps {
		for _, s := range step.Writes {
			for _, fields := range [][]Field{s.Path, s.Query, s.Body} {
				for i := range fields {
					if fields[i].Step > 0 {
						fields[i].Step = now(fields[i].Step)
					}
				}
			}
		}
	}
}

// Exceeds says what child changes of approved beyond how things are found, the order of steps and added clicks, or returns "".
func Exceeds(child, approved *Recipe) string {
	a, b := child.Clone(), approved.Clone()
	if !slices.Equal(a.Reads, b.Reads) {
		return "it lets another request pass as a read"
	}
	if !slices.EqualFunc(a.Extract, b.Extract, sameQuestion) {
		return "it changes a question, or whether a model answers it on each run"
	}
	lists := [2][]*[]Step{a.stepLists(), b.stepLists()}
	if len(lists[0]) != len(lists[1]) {
		return "it changes more than how things are found"
	}
	for i := range lists[0] {
		if why := stepsExceed(*lists[0][i], *lists[1][i]); why != "" {
			return why
		}
		*lists[0][i], *lists[1][i] = nil, nil
	}
	var rest [2][]byte
	for i, r := range []*Recipe{a, b} {
		for _, e := range r.Extractors() {
			e.forgetAnchors()
		}
		if r.Login != nil {
			r.Login.Check = ""
		}
		rest[i], _ = r.Encode() // it was encoded before
	}
	if !bytes.Equal(rest[0], rest[1]) {
		return "it changes more than how things are found"
	}
	return ""
}

// WithoutEvidence returns a copy that has only what the steps and extractors say.
func (r *Recipe) WithoutEvidence() *Recipe {
	bare := r.Clone()
	for _, list := range bare.stepLists() {
		for i := range *list {
			(*list)[i].Evidence = nil
		}
	}
	return bare
}

func (r *Recipe) stepLists() []*[]Step {
	lists := []*[]Step{&r.Steps}
	if r.Login != nil {
		lists = append(lists, &r.Login.Steps)
	}
	if r.AlreadyDone != nil {
		lists = append(lists, &r.AlreadyDone.Steps)
	}
	return lists
}

// stepsExceed pairs each approved step with the first of the child's that does the same.
func stepsExceed(child, approved []Step) string {
	now, paired := map[int]int{}, make([]bool, len(child))
	for was, step := range approved {
		for i := range child {
			if !paired[i] && child[i].Added == step.Added && reflect.DeepEqual(child[i].intent(), step.intent()) {
				now[was+1], paired[i] = i+1, true
				break
			}
		}
		if now[was+1] == 0 {
			return "it drops or changes `" + step.String() + "`"
		}
	}
	for i, step := range child {
		if !paired[i] && (step.Added == "" || step.Verb != Click && step.Verb != Hover && step.Verb != Accept) {
			return "it adds `" + step.String() + "`"
		}
	}
	Renumber(approved, func(was int) int { return now[was] })
	if !reflect.DeepEqual(shapesByStep(child), shapesByStep(approved)) {
		return "it changes the shape of a write"
	}
	return ""
}

func shapesByStep(steps []Step) (all [][]Shape) {
	for _, step := range steps {
		if len(step.Writes) > 0 {
			all = append(all, step.Writes)
		}
	}
	return all
}

// intent is what a step does, without the words and evidence by which it finds its place.
func (s Step) intent() Step {
	for _, t := range []**Target{&s.Target, &s.To} {
		if *t != nil {
			*t = &Target{Name: (*t).Name.refsOnly(), CSS: (*t).CSS.refsOnly(), Section: (*t).Section.refsOnly(), Row: (*t).Row}
		}
	}
	if s.Verb == Confirm || s.Subject == "" && s.Target == nil && (s.Verb == ReadValue || s.Verb == WaitFor && s.Mode == "") {
		s.Value = s.Value.refsOnly()
	}
	s.Unseen, s.Evidence, s.ToEvidence, s.Row, s.Relation, s.Awaits, s.Writes = false, nil, nil, nil, "", nil, nil
	return s
}

func (t Text) refsOnly() (refs Text) {
	for _, name := range t.Refs() {
		refs += Ref(name)
	}
	return refs
}

// Anchors returns the words by which the extractor itself, and not a part of it, finds its place.
func (e *Extractor) Anchors() []*Text {
	anchors := []*Text{&e.Section, &e.Header, &e.Label, &e.Link}
	if l := e.List; l != nil {
		anchors = append(anchors, &l.Title, &l.Next, &l.More)
	}
	return anchors
}

func (e *Extractor) forgetAnchors() {
	for _, anchor := range e.Anchors() {
		*anchor = anchor.refsOnly()
	}
	if e.Relation, e.Others, e.Seen = "", nil, nil; e.List != nil && e.List.Inferred {
		e.List.Selector = ""
	}
}
