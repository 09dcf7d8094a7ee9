package flowfile

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// Decode returns a file's text as UTF-8 with LF line ends, however an editor saved it.
func Decode(data []byte) string {
	var utf16 func([]byte) ([]byte, error)
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), len(data) > 1 && data[0] != 0 && data[1] == 0:
		utf16 = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), len(data) > 1 && data[0] == 0 && data[1] != 0:
		utf16 = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Bytes
	}
	// Both decoders substitute what they cannot read, and so never fail.
	if utf16 != nil {
		data, _ = utf16(data)
	} else if !utf8.Valid(data) {
		data, _ = charmap.Windows1252.NewDecoder().Bytes(data)
	}
	text := strings.TrimRight(strings.TrimLeft(string(data), "\ufeff"), "\x1a")
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

var (
	stepsKey    = regexp.MustCompile(`^( *steps|goal) *: *(#.*)?$`)
	goalLine    = regexp.MustCompile(`^goal *: +(\pL.*)$`)
	comment     = regexp.MustCompile(` +#( .*)?$`)
	listItem    = regexp.MustCompile(`^( *)[-–—•][ \t\x{a0}]+(.*)$`)
	opensBlock  = regexp.MustCompile(`^(?i)(if|else|otherwise|for\s+each)\b`)
	blockScalar = regexp.MustCompile(`[:-] +[|>][+-]?\d? *(#.*)?$`)
)

// prepare rewrites what YAML would misread, keeping every line's number. A
// step is a sentence, so "#" and ": " inside its quotes are only text, as they are anywhere in a goal.
func prepare(text string) string {
	lines := strings.Split(text, "\n")
	steps, block := -1, -1 // indentation of the open steps key and block scalar
	for i := 0; i < len(lines); i++ {
		line := plainIndent(lines[i])
		body := strings.TrimLeft(line, " ")
		indent := len(line) - len(body)
		if block >= 0 && (indent > block || body == "") {
			continue
		}
		block = -1
		if body == "" || body[0] == '#' || strings.HasPrefix(body, "```") { // a fence comes along when a flow is pasted
			lines[i] = ""
			continue
		}
		item := listItem.FindStringSubmatch(line)
		if indent < steps || indent == steps && item == nil {
			steps = -1
		}
		if item != nil {
			line = item[1] + "- " + item[2]
		}
		if steps >= 0 && item != nil && startsWithLetter(item[2]) {
			parts := []string{cutComment(item[2])}
			for j := i + 1; j < len(lines) && continues(plainIndent(lines[j]), indent); j++ {
				parts = append(parts, cutComment(strings.TrimSpace(lines[j])))
				lines[j] = ""
			}
			step, colon := strings.Join(parts, " "), ""
			if opensBlock.MatchString(step) {
				step, colon = strings.TrimSpace(strings.TrimSuffix(step, ":")), ":"
			}
			lines[i] = item[1] + "- '" + strings.ReplaceAll(step, "'", "''") + "'" + colon
			continue
		}
		if goal := goalLine.FindStringSubmatch(line); goal != nil {
			parts := []string{comment.ReplaceAllString(goal[1], "")}
			for j := i + 1; j < len(lines) && continues(plainIndent(lines[j]), indent); j++ {
				parts, lines[j] = append(parts, comment.ReplaceAllString(strings.TrimSpace(lines[j]), "")), ""
			}
			lines[i] = "goal: '" + strings.ReplaceAll(strings.Join(parts, " "), "'", "''") + "'"
			continue
		}
		lines[i] = straighten(line)
		if stepsKey.MatchString(lines[i]) {
			steps = indent
		} else if blockScalar.MatchString(lines[i]) {
			block = indent
		}
	}
	return strings.Join(lines, "\n")
}

// plainIndent turns leading tabs and no-break spaces into spaces.
func plainIndent(line string) string {
	body := strings.TrimLeft(line, " \t\u00a0")
	indent := strings.NewReplacer("\t", "    ", "\u00a0", " ").Replace(line[:len(line)-len(body)])
	return indent + body
}

func startsWithLetter(s string) bool {
	return s != "" && ('a' <= s[0] && s[0] <= 'z' || 'A' <= s[0] && s[0] <= 'Z')
}

// continues reports whether line carries on a step begun at the given indentation.
func continues(line string, indent int) bool {
	body := strings.TrimLeft(line, " ")
	return body != "" && body[0] != '#' && len(line)-len(body) > indent && !listItem.MatchString(line)
}

// cutComment drops a trailing comment from a step. After css=, "#id" is part
// of the selector, so there a comment needs a space after its "#".
func cutComment(step string) string {
	css := strings.Index(strings.ToLower(step), "css=")
	for i := 0; i < len(step); i++ {
		if before, _ := utf8.DecodeLastRuneInString(step[:i]); i > 0 && !strings.ContainsRune(" \t\u00a0=", before) {
			continue
		}
		if _, rest, ok := cutQuoted(step[i:]); ok {
			i = len(step) - len(rest) - 1
			continue
		} else if opensQuote(step[i:]) {
			break // the step is refused anyway
		}
		if step[i] != '#' || i == 0 || step[i-1] == '=' {
			continue
		}
		if css < 0 || i < css || i+1 == len(step) || step[i+1] == ' ' {
			return strings.TrimSpace(step[:i])
		}
	}
	return strings.TrimSpace(step)
}

// straighten turns curly quotes around a key or value into YAML's own, and
// no-break spaces outside quotes into spaces.
func straighten(line string) string {
	var out strings.Builder
	atValue := true
	for line != "" {
		r, size := utf8.DecodeRuneInString(line)
		if atValue && opensQuote(line) {
			text, rest, ok := cutQuoted(line)
			if !ok || !endsValue(rest) {
				return out.String() + line // trying each later quote too would take quadratic time
			}
			if r == '"' || r == '\'' {
				out.WriteString(line[:len(line)-len(rest)])
			} else {
				out.WriteString("'" + strings.ReplaceAll(text, "'", "''") + "'")
			}
			line, atValue = rest, false
			continue
		}
		if r == '\u00a0' {
			r = ' '
		}
		if r != ' ' {
			atValue = strings.ContainsRune(":,[{-", r)
		}
		out.WriteRune(r)
		line = line[size:]
	}
	return out.String()
}

func opensQuote(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return closers[first] != ""
}

func endsValue(rest string) bool {
	rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r == ' ' || r == '\t' || r == '\u00a0' })
	return rest == "" || strings.ContainsRune(":,]}#", rune(rest[0]))
}
