package words

import "unicode"

// Tokens estimates how many tokens a model makes of a text, and errs high: some
// tokenizers take each digit, each sign and each letter outside ASCII on its own.
func Tokens(text string) int {
	tokens, letters := 0, 0
	for _, r := range text {
		switch {
		case r < unicode.MaxASCII && unicode.IsLetter(r):
			if letters%5 == 0 {
				tokens++
			}
			letters++
			continue
		case r > 0xFFFF:
			tokens += 3
		case r != ' ':
			tokens++
		}
		letters = 0
	}
	return tokens
}
