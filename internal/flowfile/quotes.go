package flowfile

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// closers gives, for each opening quote, the quotes that may close it.
var closers = map[rune]string{'"': `"”“`, '“': `”“"`, '”': `”"`, '„': `“”"`, '\'': `'’`, '‘': `’'`, '«': "»"}

// cutQuoted reads the quoted text that s starts with. A quote closes it only
// before a space, punctuation or the end, so "it's" needs no escape; and the
// opener's own partner is tried first, so other quotes inside are text.
func cutQuoted(s string) (text, rest string, ok bool) {
	opener, size := utf8.DecodeRuneInString(s)
	for _, closer := range closers[opener] {
		var out strings.Builder
		for i := size; i < len(s); {
			r, n := utf8.DecodeRuneInString(s[i:])
			i += n
			next, _ := utf8.DecodeRuneInString(s[i:])
			if escaped, is := escapes[next]; r == '\\' && is {
				r, i = escaped, i+1
			} else if r == closer && (i == len(s) || unicode.IsSpace(next) || strings.ContainsRune(".,:]}", next)) {
				return out.String(), s[i:], true
			}
			out.WriteRune(r)
		}
	}
	return "", s, false
}

var escapes = map[rune]rune{'"': '"', '\'': '\'', '\\': '\\', 'n': '\n'}
