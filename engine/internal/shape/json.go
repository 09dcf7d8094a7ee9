package shape

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
)

// A document's names may take this many bytes together. Without a limit, long keys around many items would take their product.
const maxNameBytes = 64 << 20

// fieldList collects a document's fields, within the limits.
type fieldList struct {
	fields    []Value
	nameBytes int
}

// admits counts a name against the limits.
func (l *fieldList) admits(name string, depth int) bool {
	l.nameBytes += len(name)
	return depth <= maxDepth && len(l.fields) < maxFields && l.nameBytes <= maxNameBytes
}

// jsonFields names each value by its path, as in items[0].name.
func jsonFields(data []byte) ([]Value, error) {
	if !json.Valid(data) {
		return nil, errWhole
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var l fieldList
	err := l.addJSON(dec, "", 0)
	return l.fields, err
}

func (l *fieldList) addJSON(dec *json.Decoder, name string, depth int) error {
	token, err := dec.Token()
	if err != nil || !l.admits(name, depth) {
		return errWhole
	}
	switch t := token.(type) {
	case string:
		l.fields = append(l.fields, value(name, t))
	case json.Number:
		l.fields = append(l.fields, Value{name, t.String(), "number"})
	case bool:
		l.fields = append(l.fields, Value{name, strconv.FormatBool(t), "boolean"})
	case nil:
		l.fields = append(l.fields, Value{name, "null", "null"})
	case json.Delim:
		if !dec.More() {
			l.fields = append(l.fields, Value{name, map[json.Delim]string{'{': "{}", '[': "[]"}[t], "empty"})
		}
		for i := 0; dec.More(); i++ {
			member := item(name, i)
			if t == '{' {
				token, _ := dec.Token() // the text is valid
				key, _ := token.(string)
				member = memberName(name, key)
			}
			if err := l.addJSON(dec, member, depth+1); err != nil {
				return err
			}
		}
		_, err = dec.Token()
	}
	return err
}

var plainKey = regexp.MustCompile(`^[\w$@:-]+$`)

// memberName quotes an unusual key, so that {"a.b": 1} and {"a": {"b": 1}} differ.
func memberName(parent, key string) string {
	if !plainKey.MatchString(key) {
		key = strconv.Quote(key)
	}
	if parent == "" {
		return key
	}
	return parent + "." + key
}

func item(list string, index int) string { return list + "[" + strconv.Itoa(index) + "]" }

// dotted returns a name in the form that can follow another.
func dotted(name string) string {
	if name == "" || name[0] == '[' {
		return name
	}
	return "." + name
}
