package main

import (
	"slices"
	"testing"
)

// These tests name only the text that a phrase stands in for, so that a failure reveals no held-out word.

func TestTheHalvesShareNoPhrase(t *testing.T) {
	tuning := map[string]bool{}
	for _, term := range vocabularyFor(firstHeldOutSeed - 1) {
		for _, phrase := range slices.Concat(term.same, term.different) {
			tuning[slug(phrase, " ")] = true
		}
	}
	for text, term := range vocabularyFor(firstHeldOutSeed) {
		if slices.ContainsFunc(slices.Concat(term.same, term.different), func(phrase string) bool { return tuning[slug(phrase, " ")] }) {
			t.Errorf("a held-out phrase for %q is among those for tuning", text)
		}
	}
}

// If two things of a page could come to have one name, not even a person could tell them apart.
func TestEachThingHasWordsThatNoOtherOnItsPageHas(t *testing.T) {
	bases := generatedBases()
	for _, v := range views() {
		bases = append(bases, &base{name: v.name, things: v.Things})
	}
	for _, seed := range []int{0, firstHeldOutSeed} {
		vocab := vocabularyFor(seed)
		for _, b := range bases {
			meanings := map[string]string{}
			claim := func(meaning string, phrases ...string) {
				for _, phrase := range phrases {
					if other, ok := meanings[slug(phrase, " ")]; ok && other != meaning {
						t.Errorf("seed %d, %s: %q and %q can have the same name", seed, b.name, other, meaning)
					}
					meanings[slug(phrase, " ")] = meaning
				}
			}
			for _, thing := range b.things {
				term := vocab[thing.Label]
				if len(term.same) == 0 || thing.Used && len(term.different) == 0 {
					t.Errorf("seed %d lacks words for %q", seed, thing.Label)
				}
				claim(thing.Label, thing.Label)
				claim(thing.Label, term.same...)
				if thing.Used {
					claim(decoyOf(thing.Label), term.different...)
				}
			}
		}
	}
}

func TestBothHalvesHaveTheSameEntries(t *testing.T) {
	tuning, heldOut := vocabularyFor(0), vocabularyFor(firstHeldOutSeed)
	for text, term := range tuning {
		if other := heldOut[text]; len(other.same) == 0 || (len(term.different) == 0) != (len(other.different) == 0) {
			t.Errorf("the held-out half lacks words for %q", text)
		}
	}
	if len(tuning) == 0 || len(tuning) != len(heldOut) {
		t.Errorf("the halves have %d and %d entries", len(tuning), len(heldOut))
	}
}
