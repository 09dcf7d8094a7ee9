package shape

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// xmlFields names each text and attribute by its path, as in order.line[1].@id,
// where the first of several elements has no index. Prefixes stay as they are
// written, and so namespaces count as attributes. Entities are never expanded.
func xmlFields(data []byte) ([]Value, error) {
	dec := xml.NewDecoder(bytes.NewReader(data))
	dec.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // browsers send UTF-8, whatever is declared
	type element struct {
		tag, path string
		children  map[string]int
		text      []byte
	}
	var l fieldList
	open := []*element{{children: map[string]int{}}}
	// endText records the text so far. Between elements, white space is only layout.
	endText := func(e *element, leaf bool) {
		if leaf || len(bytes.TrimSpace(e.text)) > 0 {
			l.fields = append(l.fields, value(e.path, string(e.text)))
		}
		e.text = nil
	}
	for {
		token, err := dec.RawToken()
		top := open[len(open)-1]
		if errors.Is(err, io.EOF) && len(open) == 1 && len(top.children) == 1 && len(bytes.TrimSpace(top.text)) == 0 {
			return l.fields, nil
		} else if err != nil || !l.admits(top.path, len(open)) {
			return nil, errWhole
		}
		switch t := token.(type) {
		case xml.StartElement:
			e := &element{tag: qualified(t.Name), children: map[string]int{}}
			if len(open) == 1 && len(top.children)+len(bytes.TrimSpace(top.text)) > 0 {
				return nil, errWhole
			}
			endText(top, false)
			if e.path = memberName(top.path, e.tag); top.children[e.tag] > 0 {
				e.path = item(e.path, top.children[e.tag])
			}
			top.children[e.tag]++
			for _, a := range t.Attr {
				if !l.admits(e.path, 0) {
					return nil, errWhole
				}
				l.fields = append(l.fields, value(memberName(e.path, "@"+qualified(a.Name)), a.Value))
			}
			open = append(open, e)
		case xml.EndElement:
			if len(open) == 1 || top.tag != qualified(t.Name) {
				return nil, errWhole
			}
			endText(top, len(top.children) == 0)
			open = open[:len(open)-1]
		case xml.CharData:
			top.text = append(top.text, t...)
		case xml.Comment:
			l.fields = append(l.fields, value(top.path+"(comment)", string(t)))
		case xml.ProcInst:
			l.fields = append(l.fields, value(top.path+"(?"+t.Target+")", string(t.Inst)))
		case xml.Directive:
			l.fields = append(l.fields, value(top.path+"(!)", string(t)))
		}
	}
}

func qualified(name xml.Name) string { return strings.TrimPrefix(name.Space+":"+name.Local, ":") }
