package recipe

import (
	"cmp"
	"strings"
)

// Source returns the keys of a flow file, on one line, that give a question or an extractor which learning has inferred.
func (e *Extractor) Source() string {
	var keys sourceKeys
	keys.text("ask", e.Ask)
	keys.place(e)
	keys.add(e.Optional, "optional", "true")
	keys.add(e.EachRun, "each_run", "true")
	keys.add(e.Schema != nil, "schema", string(e.Schema))
	return keys.String()
}

type sourceKeys []string

func (k sourceKeys) String() string { return "{" + strings.Join(k, ", ") + "}" }

func (k *sourceKeys) add(when bool, key, value string) {
	if when {
		*k = append(*k, key+": "+value)
	}
}

func (k *sourceKeys) text(key string, t Text) { k.add(t != "", key, t.yaml()) }

// yaml is Quoted, except for a reference with a format, which YAML would cut at a comma.
func (t Text) yaml() string {
	if strings.Contains(string(t), " ") {
		return Quote(string(t))
	}
	return t.Quoted()
}

func (k *sourceKeys) place(e *Extractor) {
	k.text("label", e.Label)
	k.text("css", e.CSS)
	k.text("text", e.Text)
	k.text("header", e.Header)
	k.text("in", e.Section)
	k.add(e.Heading, "heading", "true")
	// A question alone leaves the type open unless it names one.
	k.add(e.Type != "" && (e.Type != TypeString || e.Uncompiled()), "type", e.Type)
	l := e.List
	if l == nil {
		k.fields("fields", e.Fields)
		return
	}
	k.add(true, l.Of, map[bool]string{true: "true", false: l.Title.yaml()}[l.Title == ""])
	var row sourceKeys
	for _, key := range l.Keys {
		row.add(true, Quote(string(cmp.Or(key.Field.Header, key.Field.Label))), key.Value.yaml())
	}
	k.add(len(row) > 0, "row", row.String())
	if l.Gives == GivesValue {
		k.place(&e.Fields[0])
	} else {
		k.fields(map[bool]string{true: "columns", false: "fields"}[l.Of == FromTable], e.Fields)
	}
	k.add(l.Gives == GivesCount, "count", "true")
	k.add(l.Next == NumberedPager, "next", "true")
	k.add(l.Next != NumberedPager && l.Next != "", "next", l.Next.yaml())
	k.text("more", l.More)
	k.add(l.OnePage, "next", "false")
}

func (k *sourceKeys) fields(key string, all []Extractor) {
	var fields sourceKeys
	for i, f := range all {
		if strings.EqualFold(f.Name, "null") {
			f.Name = Quote(f.Name)
		}
		fields.add(true, f.Name, all[i].Source())
	}
	k.add(len(fields) > 0, key, fields.String())
}
