package sheet

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/rote/rote/internal/flowfile"
)

const compoundFile = "\xd0\xcf\x11\xe0"

var (
	signatures = []struct{ prefix, name string }{
		{compoundFile, "an old Excel workbook (.xls) or another old Office file"},
		{"%PDF-", "a PDF"},
		{"\x89PNG", "a PNG image"},
		{"\xff\xd8\xff", "a JPEG image"},
		{"\x1f\x8b", "a gzip archive"},
		{"PK\x05\x06", "an empty zip archive"},
		{"SQLite format 3", "an SQLite database"},
		{`{\rtf`, "an RTF document"},
		{"\xff\xfe\x00\x00", "UTF-32 text"},
		{"\x00\x00\xfe\xff", "UTF-32 text"},
	}
	// An encrypted workbook is a compound file with a stream of this name, in UTF-16.
	encrypted = []byte(strings.Join(strings.Split("EncryptedPackage", ""), "\x00"))
	wrapped   = regexp.MustCompile("^\\s*(```|((//|#).*\\s*\\n)+\\s*[\\[{]\\s*[{\"])")
	markup    = regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|html|table|meta|head|body)\b`)
)

func notRead(what string) *Problem {
	return fault("the file is "+what+", which cannot be read", saveAgain)
}

// decode returns the text of data, unless it is something else.
func (r *reader) decode(data []byte) (string, bool) {
	if p := foreign(data); p != nil {
		r.add(p)
		return "", false
	}
	text := flowfile.Decode(data)
	start := text[:min(len(text), 4096)]
	utf16 := bytes.IndexByte(data, 0) >= 0 || bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
	switch {
	case strings.Contains(start, "\x00"):
		r.add(notRead("binary data"))
	case markup.MatchString(start):
		r.add(notRead("HTML or XML"))
	case wrapped.MatchString(start):
		r.refuse(1, "the file starts with a Markdown fence, or with a comment before JSON", "keep only the rows")
	case trim(text) == "":
		r.refuse(0, "the file is empty", "add a header, and a row for each run")
	case utf16 || utf8.Valid(data):
	case holdsUTF8(data):
		// Reading all of it as Windows-1252 would garble each accent that is right.
		r.refuse(firstInvalidLine(data), "the file mixes UTF-8 with another encoding", "retype this line's accents and symbols, and "+saveAgain)
	default:
		r.note("The file is not UTF-8 and was read as Windows-1252: check the accents and symbols, first on line %d.", firstInvalidLine(data))
	}
	return text, !r.failed()
}

func foreign(data []byte) *Problem {
	if bytes.HasPrefix(data, []byte(compoundFile)) && bytes.Contains(data, encrypted) {
		return fault("the workbook is encrypted", "save a copy without a password")
	}
	for _, s := range signatures {
		if bytes.HasPrefix(data, []byte(s.prefix)) {
			return notRead(s.name)
		}
	}
	return nil
}

// holdsUTF8 looks for a byte order mark, or for Latin letters and punctuation
// whose bytes would spell nonsense in Windows-1252.
func holdsUTF8(data []byte) bool {
	return bytes.ContainsFunc(data, func(r rune) bool {
		return 0xa0 <= r && r <= 0x17f || 0x2000 <= r && r <= 0x20cf || r == '\ufeff'
	})
}

func firstInvalidLine(data []byte) int {
	end := 0
	for end < len(data) {
		r, size := utf8.DecodeRune(data[end:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		end += size
	}
	return 1 + max(bytes.Count(data[:end], []byte("\n")), bytes.Count(data[:end], []byte("\r")))
}
