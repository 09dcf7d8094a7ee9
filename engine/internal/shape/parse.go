// Package shape takes requests apart into fields, learns where each field
// comes from, and checks later requests against that.
package shape

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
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
	// raw is the body as it came.
	raw []byte
}

// Value is one field of a Message. A name may repeat.
type Value struct {
	Name, Text string
	// Kind is empty for text.
	Kind string
}

// A body with more fields or depth than this is compared as a whole.
const (
	maxFields = 200_000
	maxDepth  = 64
	// Longer values are compared by their hash.
	maxText = 256 << 10
)

// Parse takes a request apart. It looks at the body itself, since sites send
// JSON as text/plain; a body that it cannot split is one field.
func Parse(method string, u *url.URL, contentType string, body []byte) Message {
	m := Message{Method: method, Origin: recipe.Origin(u), Query: pairs(u.RawQuery), raw: body}
	for _, segment := range recipe.Segments(u.EscapedPath()) {
		m.Path = append(m.Path, Value{Text: decode(segment)})
	}
	if len(body) == 0 {
		return m
	}
	media, params, _ := mime.ParseMediaType(contentType)
	m.Encoding, m.Body = document(body)
	switch {
	case m.Encoding == "json":
		m.splitGraphQL()
	case m.Encoding != "":
	case media == "multipart/form-data":
		if m.addParts(multipart.NewReader(bytes.NewReader(body), params["boundary"])) == nil {
			m.Encoding = "multipart"
		}
	case media == "application/x-www-form-urlencoded" && bytes.Count(body, []byte("&")) < maxFields:
		m.Encoding, m.Body = "form", pairs(string(body))
	case media == "application/graphql":
		m.Body = []Value{value("query", string(body))}
		m.splitGraphQL()
	case method == recipe.Socket:
		m.splitFramed()
	}
	if m.Encoding == "" {
		return m.whole("text")
	}
	return m
}

// whole returns m with its body as one field.
func (m Message) whole(encoding string) Message {
	m.Encoding, m.Body, m.Files = encoding, []Value{value("body", string(m.raw))}, nil
	if encoding == "file" {
		m.Body[0] = binary("body", string(m.raw))
	}
	return m
}

// Fields yields the names and values of the body's fields.
func (m Message) Fields(yield func(name, text string) bool) {
	for _, v := range m.Body {
		if !yield(v.Name, v.Text) {
			return
		}
	}
}

// Carries reports whether the body holds the file, in any of the usual ways.
func (m Message) Carries(file File) bool {
	return bytes.Contains(m.raw, file.Content) || bytes.Contains(m.raw, []byte(base64.RawStdEncoding.EncodeToString(file.Content)))
}

// document splits JSON or XML into fields. Its encoding is "" for anything else.
func document(data []byte) (encoding string, fields []Value) {
	var err error
	switch trimmed := bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))); {
	case len(trimmed) == 0 || !utf8.Valid(data):
	case trimmed[0] == '<':
		if fields, err = xmlFields(trimmed); err == nil {
			return "xml", fields
		}
	case trimmed[0] == '{' || trimmed[0] == '[':
		if fields, err = jsonFields(trimmed); err == nil {
			return "json", fields
		}
	}
	return "", nil
}

// framed matches the JSON in a socket's message: after a number, as Socket.IO has it, or before a separator, as SignalR does.
var framed = regexp.MustCompile(`(?s)^(\d*)([\[{].*[\]}])(\x1e?)$`)

func (m *Message) splitFramed() {
	if parts := framed.FindSubmatch(m.raw); parts != nil {
		if encoding, fields := document(parts[2]); encoding != "" {
			fields = append(fields, Value{Name: "(frame)", Text: string(parts[1]) + "…" + string(parts[3])})
			m.Encoding, m.Body = encoding, fields
		}
	}
}

// nestedMark stands between the name of a field and those of the document in it.
const nestedMark = "#"

// expanded returns m with the named fields replaced by the fields of their documents.
func (m Message) expanded(names []string) Message {
	for _, name := range names {
		var body []Value
		for _, v := range m.Body {
			var inner []Value
			if v.Name == name && v.Kind == "" {
				_, inner = document([]byte(v.Text))
			}
			for _, part := range inner {
				part.Name = name + nestedMark + dotted(part.Name)
				body = append(body, part)
			}
			if len(inner) == 0 {
				body = append(body, v)
			}
		}
		m.Body = body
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
		return binary(name, raw)
	}
	return Value{Name: name, Text: lineEnds(text)}
}

func binary(name, raw string) Value {
	return Value{name, fmt.Sprintf("%d bytes, SHA-256 %x", len(raw), sha256.Sum256([]byte(raw))), "binary"}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace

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
		// Browsers send a JSON part as a file called blob.
		if part.FileName() == "" || part.FileName() == "blob" && strings.Contains(part.Header.Get("Content-Type"), "json") {
			m.Body = append(m.Body, value(name, string(content)))
			continue
		}
		file := flow.File{Field: name, Name: decode(part.FileName()), Size: len(content), SHA256: fmt.Sprintf("%x", sha256.Sum256(content))}
		m.Files = append(m.Files, file)
		m.Body = append(m.Body, Value{name, file.Name + ", SHA-256 " + file.SHA256, "file"})
	}
	return errWhole
}
