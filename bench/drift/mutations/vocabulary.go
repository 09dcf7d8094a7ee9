package main

import (
	"embed"
	"strings"
)

//go:embed words
var wordFiles embed.FS

// Seeds from this one up use words that nobody who works on matching may see.
const firstHeldOutSeed = 1000

// term has other words for the same thing, and names of different things that resemble it.
type term struct{ same, different []string }

// vocabulary is one half of the words, by the text that they stand in for.
type vocabulary map[string]term

// vocabularyFor reads lines of the form `Text = rewording; rewording ~ look-alike; look-alike`.
func vocabularyFor(seed int) vocabulary {
	name := "words/tuning.txt"
	if seed >= firstHeldOutSeed {
		name = "words/held-out.txt"
	}
	data, _ := wordFiles.ReadFile(name) // it is embedded
	v := vocabulary{}
	for line := range strings.Lines(string(data)) {
		if text, rest, ok := strings.Cut(strings.TrimSpace(line), " = "); ok {
			same, different, _ := strings.Cut(rest, " ~ ")
			v[text] = term{phrases(same), phrases(different)}
		}
	}
	return v
}

func phrases(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, "; ")
}
