package words_test

import (
	"testing"

	"github.com/rote/rote/internal/words"
)

// The counts are those of SmolLM2's tokenizer, whose vocabulary is small.
func TestTokensAreNotUnderestimated(t *testing.T) {
	for text, counted := range map[string]int{
		"1042 | 17 | 3 | 2026-12-01 | 0.71\n":                               30,
		"[14 link \"Edit\"] [15 checkbox \"Select row\"] | 5 minutes ago\n": 22,
		"Счёт поставщика не найден, проверьте введённые данные":             41,
		"仕入先の請求書が見つかりません。入力内容を確認してください":                                     55,
	} {
		if got := words.Tokens(text); got < counted || got > counted*3/2 {
			t.Errorf("%q has %d tokens, and is taken to have %d", text, counted, got)
		}
	}
}
