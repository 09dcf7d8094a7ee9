// Package shape takes requests apart into fields, learns where each field
// comes from, and checks later requests against that.
package shape

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// Message is a request taken apart.
type Message struct {
	Method, Origin, Encoding string
	Path, Query, Body        []Value
	Files                    []flow.File
}

// Value is one field of a Message. A name may repeat.
type Value struct {
	Name, Text string
	// Kind is empty for text.
	Kind string
}

// A body with more fields or depth than this is compared as a whole.
const (
	maxFields = 5000
	maxDepth  = 64
	// Longer values are compared by their hash.
	maxText = 256 << 10
)

// Parse takes a request apart. It looks at the body itself, since sites send
// JSON as text/plain; a body that it cannot split is one field.
func Parse(method string, u *url.URL, contentType string, body []byte) Message {
	m := Message{Method: method, Origin: recipe.Origin(u), Query: pairs(u.RawQuery)}
	for _, segment := range recipe.Segments(u.EscapedPath()) {
		m.Path = append(m.Path, Value{Text: decode(segment)})
	}
	if len(body) == 0 {
		return m
	}
	media, params, _ := mime.ParseMediaType(contentType)
	var err error
	switch trimmed := bytes.TrimSpace(body); {
	case len(trimmed) > 0 && (trimmed[0] == '{' || trimmed[0] == '[') && utf8.Valid(body) && json.Valid(body):
		dec := json.NewDecoder(bytes.NewReader(body))
		dec.UseNumber()
		m.Encoding, err = "json", m.addJSON(dec, "", 0)
	case media == "multipart/form-data":
		m.Encoding, err = "multipart", m.addParts(multipart.NewReader(bytes.NewReader(body), params["boundary"]))
	case media == "application/x-www-form-urlencoded" && bytes.Count(body, []byte("&")) < maxFields:
		m.Encoding, m.Body = "form", pairs(string(body))
	default:
		err = errWhole
	}
	if err != nil {
		m.Encoding, m.Body, m.Files = "text", []Value{value("body", string(body))}, nil
	}
	return m
}

var errWhole = errors.New("the body is one field")

func pairs(query string) []Value {
	var values []Value
	for pair := range strings.SplitSeq(query, "&") {
		if pair != "" {
			name, text, _ := strings.Cut(pair, "=")
			values = append(values, value(decode(unescape(name)), unescape(text)))
		}
	}
	return values
}

func unescape(s string) string {
	if plain, err := url.QueryUnescape(s); err == nil {
		return plain
	}
	return s
}

// decode reads what is not UTF-8 as Windows-1252, which older sites' forms send.
func decode(s string) string {
	if !utf8.ValidString(s) {
		s, _ = charmap.Windows1252.NewDecoder().String(s)
	}
	return s
}

func value(name, raw string) Value {
	text := decode(raw)
	if len(raw) > maxText || strings.ContainsRune(raw, 0) || text != raw && strings.ContainsRune(text, utf8.RuneError) {
		return Value{name, fmt.Sprintf("%d bytes, SHA-256 %x", len(raw), sha256.Sum256([]byte(raw))), "binary"}
	}
	return Value{Name: name, Text: lineEnds(text)}
}

func lineEnds(s string) string { return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s) }

var plainKey = regexp.MustCompile(`^[\w$@-]+$`)

func (m *Message) addJSON(dec *json.Decoder, name string, depth int) error {
	token, err := dec.Token()
	if err != nil || depth > maxDepth || len(m.Body) >= maxFields {
		return errWhole
	}
	switch t := token.(type) {
	case string:
		m.Body = append(m.Body, value(name, t))
	case json.Number:
		m.Body = append(m.Body, Value{name, t.String(), "number"})
	case bool:
		m.Body = append(m.Body, Value{name, strconv.FormatBool(t), "boolean"})
	case nil:
		m.Body = append(m.Body, Value{name, "null", "null"})
	case json.Delim:
		if !dec.More() {
			m.Body = append(m.Body, Value{name, map[json.Delim]string{'{': "{}", '[': "[]"}[t], "empty"})
		}
		for i := 0; dec.More(); i++ {
			member := fmt.Sprintf("%s[%d]", name, i)
			if t == '{' {
				member = memberName(name, dec)
			}
			if err := m.addJSON(dec, member, depth+1); err != nil {
				return err
			}
		}
		_, err = dec.Token()
	}
	return err
}

// memberName quotes an unusual key, so that {"a.b": 1} and {"a": {"b": 1}} differ.
func memberName(parent string, dec *json.Decoder) string {
	token, _ := dec.Token()
	key, _ := token.(string)
	if !plainKey.MatchString(key) {
		key = strconv.Quote(key)
	}
	if parent == "" {
		return key
	}
	return parent + "." + key
}

func (m *Message) addParts(parts *multipart.Reader) error {
	for len(m.Body) < maxFields {
		part, err := parts.NextRawPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means that the body was cut short
			return nil
		} else if err != nil {
			return err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		name := decode(part.FormName())
		if part.FileName() == "" {
			m.Body = append(m.Body, value(name, string(content)))
			continue
		}
		file := flow.File{Field: name, Name: decode(part.FileName()), Size: len(content), SHA256: fmt.Sprintf("%x", sha256.Sum256(content))}
		m.Files = append(m.Files, file)
		m.Body = append(m.Body, Value{name, file.Name + ", SHA-256 " + file.SHA256, "file"})
	}
	return errWhole
}
