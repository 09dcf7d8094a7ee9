package recipe

import "bytes"

// placed reports whether the extractor says where its value is.
func (e *Extractor) placed() bool {
	return e.Label+e.Link+e.CSS+e.Text != "" || e.Heading || e.Response != nil || e.List != nil || len(e.Fields)+len(e.Examples) > 0
}

// Uncompiled reports whether the extractor is a question that a model has yet to turn into keys.
func (e *Extractor) Uncompiled() bool { return e.Ask != "" && !e.EachRun && !e.placed() }

// AsQuestion returns the extractor as it was before it was compiled, except that it is held to the
// form that it was given then: contracts and the readers of the data rely on its names and types.
func (e *Extractor) AsQuestion() Extractor {
	if !e.placed() {
		return *e
	}
	q := Extractor{Name: e.Name, Ask: e.Ask, Schema: e.Schema, Optional: e.Optional}
	if form := e.Form(); q.Schema == nil && form.IsValue() {
		q.Type = form.Type
	} else if q.Schema == nil {
		q.Schema = form.learnedSchema()
	}
	return q
}

// Answering returns the compiled extractor with its question. A schema that only AsQuestion gave is left out again.
func (e Extractor) Answering(q *Extractor) Extractor {
	e.Name, e.Ask, e.Optional = q.Name, q.Ask, e.Optional || q.Optional
	if !bytes.Equal(q.Schema, e.Form().learnedSchema()) {
		e.Schema = q.Schema
	}
	return e
}

// learnedSchema has a mark, since the same schema of an author's would be a promise: it forbids nulls.
func (d Datum) learnedSchema() []byte {
	return append(bytes.TrimSuffix(d.jsonSchema(), []byte("}")), `,"$comment":"as learned"}`...)
}

func sameQuestion(a, b Extractor) bool {
	return a.Ask == b.Ask && a.EachRun == b.EachRun && bytes.Equal(a.Schema, b.Schema)
}
