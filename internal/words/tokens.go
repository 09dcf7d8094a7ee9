package words

import "unicode"

// Tokens estimates how many tokens a model makes of a text, and errs high for English: some tokenizers
// take each digit, the space before a number, each sign and each letter outside ASCII on its own.
func Tokens(text string) int {
	var tokens, letters int
	var last rune
	for _, r := range text {
		switch isLetter := r < unicode.MaxASCII && unicode.IsLetter(r); {
		case isLetter && unicode.IsUpper(r): // capitals make short tokens, and one within a word starts another
			if letters%2 == 0 || unicode.IsLower(last) {
				tokens, letters = tokens+1, 0
			}
			letters++
		case isLetter:
			if letters%5 == 0 {
				tokens++
			}
			letters++
		default:
			tokens, letters = tokens+signTokens(r, last), 0
		}
		last = r
	}
	return tokens
}

func signTokens(r, last rune) int {
	switch {
	case r == ' ':
		return 0
	case r > 0xFFFF:
		return 3
	case r > 0x7FF, last == ' ' && unicode.IsDigit(r):
		return 2
	}
	return 1
}
