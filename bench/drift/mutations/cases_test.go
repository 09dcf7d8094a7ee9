package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// generated returns a seed's first cases, less those of the real applications. It runs none of them.
func generated(t *testing.T, seed, upTo int) []trial {
	t.Helper()
	var cases []trial
	bases := generatedBases()
	for number := 1; number <= upTo; number++ {
		if family, _, _ := plan(number); family == familyApps {
			continue
		}
		c, err := generate(bases, seed, number)
		if err != nil {
			t.Fatalf("seed %d, case %d, %s: %v", seed, number, c.base.name, err)
		}
		cases = append(cases, c)
	}
	return cases
}

var tags = regexp.MustCompile(`</?\w+`)

// reparsed is the page as a browser builds it, which is not the mutated tree if that nests what HTML does not allow.
func reparsed(t *testing.T, c trial) *node {
	t.Helper()
	doc, err := html.Parse(strings.NewReader(c.page))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(tags.FindAllString(serialise(doc), -1), tags.FindAllString(c.page, -1)) {
		t.Errorf("case %d is not valid HTML: %v", c.number, c.notes)
	}
	return doc
}

func TestASeedAlwaysGivesTheSameCases(t *testing.T) {
	first, again, other := generated(t, 1, 80), generated(t, 1, 80), generated(t, 2, 80)
	for i, c := range first {
		if c.page != again[i].page || !maps.Equal(c.task.params, again[i].task.params) {
			t.Errorf("case %d differs from itself", c.number)
		}
		if c.page == other[i].page {
			t.Errorf("case %d is the same for another seed", c.number)
		}
	}
}

func TestCasesHaveEverySizeAndKindAndAFifthLackTheTarget(t *testing.T) {
	cases := generated(t, 3, 280)
	sizes, kinds := map[int]bool{}, map[string]bool{}
	for _, c := range cases {
		sizes[len(c.kinds)] = true
		for _, kind := range c.kinds {
			kinds[kind] = true
		}
		if _, size, _ := plan(c.number); len(slices.Compact(slices.Clone(c.kinds))) != size {
			t.Errorf("case %d has %v, and should have %d kinds", c.number, c.kinds, size)
		}
	}
	if removed := filter(cases, func(c trial) bool { return c.removed }); len(sizes) != 7 || len(kinds) != 8 || 5*len(removed) != len(cases) {
		t.Errorf("sizes %v, kinds %v, and %d of %d without the target", sizes, kinds, len(removed), len(cases))
	}
}

func TestATargetIsThereOnceOrIsGone(t *testing.T) {
	for _, c := range generated(t, 4, 600) {
		doc, missing := reparsed(t, c), 0
		detach(with(doc, markPart, decoyOf("table"))...)
		for _, target := range c.base.targets() {
			found := with(doc, markControl, target.Key())
			switch {
			case target.inRow():
				found = filter(found, func(n *node) bool {
					return attr(closest(n, func(n *node) bool { return has(n, markRow) }), markRow) == c.task.row
				})
			case target.isData():
				found = with(doc, markPart, target.Key())
				found = found[:min(1, len(found))]
			}
			if len(found) > 1 {
				t.Errorf("case %d has %q %d times", c.number, target.Key(), len(found))
			}
			missing += 1 - len(found)
		}
		if c.removed != (missing > 0) {
			t.Errorf("case %d lacks %d targets: %v", c.number, missing, c.notes)
		}
	}
}

func TestMutationsKeepWhatIsPostedAndWhatLabelsPointTo(t *testing.T) {
	for _, c := range generated(t, 5, 600) {
		doc, ids := reparsed(t, c), map[string]int{}
		for _, n := range having(doc, "id") {
			if ids[attr(n, "id")]++; ids[attr(n, "id")] > 1 {
				t.Errorf("case %d has the id %q twice: %v", c.number, attr(n, "id"), c.notes)
			}
		}
		for _, name := range []string{"for", "aria-labelledby", "aria-controls"} {
			for _, n := range having(doc, name) {
				if ids[attr(n, name)] == 0 {
					t.Errorf("case %d: %s=%q points nowhere: %v", c.number, name, attr(n, name), c.notes)
				}
			}
		}
		posted, want := map[string]bool{}, map[string]bool{}
		for _, n := range having(doc, markPost) {
			posted[attr(n, markPost)] = true
		}
		for _, field := range filter(c.base.things, thing.isField) {
			want[field.Field()] = true
		}
		if !c.removed && !maps.Equal(posted, want) {
			t.Errorf("case %d posts %v, not %v", c.number, posted, want)
		}
	}
}

func TestAMutationThatChangesNothingIsAnError(t *testing.T) {
	_, doc, err := unchanged(generatedBases()[0], seeded())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := (&redesign{doc: doc}).apply(mutation{kind: "idle", apply: func(*redesign) {}}); err == nil {
		t.Error("it passed for a mutation")
	}
}

func TestALookalikeHasAnotherValue(t *testing.T) {
	for _, s := range []sampler{person, money, date, count, code("R-", "x"), {next: oneOf("prod").next}} {
		for i := range 200 {
			r := seeded(i)
			if v := s.next(r); s.other(r, v) == v {
				t.Fatalf("%q stays as it is", v)
			}
		}
	}
}
