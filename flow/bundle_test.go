package flow_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/flowfile"
)

const bundled = `name: pay
description: Zahlt Beträge <b>
url: https://example.com/
params: {tags: {type: list, example: [a]}}
steps:
  - select "2" in "Kind" by value
  - drag "Card" to css=#lane at 3,4
  - read "Order * placed" as order, an integer
  - if the control "Rush" is checked:
      - check the row {{order}}
  - else:
      - scroll to the bottom in "List"
  - for each tag in {{tags}}, at most 3:
      - type {{tag}}
      - press Enter
  - run script "return 1" as one
  - click "Pay"
  - answer "Why?" with "Due"
  - confirm gone "Unpaid"
`

// bundleOf makes a bundle as anyone can, after a change to the version's text.
func bundleOf(t *testing.T, changes ...string) string {
	t.Helper()
	f, err := flow.Parse([]byte(bundled))
	if err != nil {
		t.Fatal(err)
	}
	file, _ := flowfile.Parse([]byte(bundled))
	data, _ := file.Recipe.Encode()
	v, err := flow.OpenVersion([]byte(strings.NewReplacer(changes...).Replace(string(data))))
	if err != nil {
		t.Fatal(err)
	}
	return string(flow.Bundle{Flow: f, Version: v}.Bytes())
}

func TestABundleKeepsItsBytesHoweverItWasSaved(t *testing.T) {
	clean := bundleOf(t)
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for how, file := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": wide,
		"reformatted": strings.NewReplacer("\n", "", "ä", `\u00e4`).Replace(clean),
	} {
		if b, err := flow.OpenBundle([]byte(file)); err != nil || string(b.Bytes()) != clean {
			t.Errorf("%s: it is not the same: %v", how, err)
		}
	}
}

func TestAChangedBundleIsRefusedByCause(t *testing.T) {
	whole := bundleOf(t)
	for _, c := range [][2]string{
		{bundled, "no `rote_bundle`"},
		{whole[:len(whole)/2], "cut short"},
		{whole + strings.Repeat(" ", flow.MaxImportBytes), "larger than 8 MiB"},
		{strings.Replace(whole, `"rote_bundle": 1`, `"rote_bundle": 2`, 1), "has format 2, and this Rote reads format 1"},
		{strings.Replace(whole, `"edited"`, `"approved": true, "edited"`, 1), `newer Rote (json: unknown field "approved")`},
		{strings.Replace(whole, "Rush", "Slow", 1), "does not have the digest"},
		{strings.Replace(whole, "Zahlt", "Liest", 1), "does not have the checksum"},
		{bundleOf(t, `"name":"pay"`, `"name":"other"`), "of another flow"},
		{bundleOf(t, `["https://example.com"]`, `["https://*.com"]`), "an origin that a flow cannot have"},
		{bundleOf(t, `,"to":{"css":"#lane"}`, ``), "a step that a flow cannot have"},
		{bundleOf(t, `"depth":1`, `"depth":3`), "a step that a flow cannot have"},
	} {
		if _, err := flow.OpenBundle([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %q", err, c[1])
		}
	}
}
