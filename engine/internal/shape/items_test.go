package shape

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rote/rote/internal/recipe"
)

type node struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	X    int    `json:"x"`
	Qty  int    `json:"qty"`
}

func nodes(prefix string, n int) (all []node) {
	for i := range n {
		all = append(all, node{fmt.Sprint(prefix, i), fmt.Sprint("node ", prefix, i), 10 * i, 1})
	}
	return all
}

func posted(fetched, sent []node, values recipe.Values) Sample {
	address, _ := url.Parse("https://x.example/nodes")
	response, _ := json.Marshal(map[string]any{"nodes": fetched})
	body, _ := json.Marshal(map[string]any{"nodes": sent})
	x := sample("application/json", string(body), values, day)
	x.Facts.Responses = []*Response{NewResponse("GET", address, false, response)}
	return x
}

func TestAnEditorMayReorderLayOutAndImport(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		send := func(qty int, edit func([]node) []node) Sample {
			fetched := rapid.Permutation(nodes("a", rapid.IntRange(5, 8).Draw(t, "size"))).Draw(t, "fetched")
			imported := nodes(fmt.Sprint("f", qty, "-"), rapid.IntRange(1, 3).Draw(t, "imported"))
			sent := slices.Concat(fetched, imported)
			sent[0].Qty, sent[1].X, sent[2].X = qty, 1000+qty, 2000+qty
			x := posted(fetched, rapid.Permutation(edit(sent)).Draw(t, "sent"), recipe.Values{"s": fetched[0].Name, "n": fmt.Sprint(qty)})
			content, _ := json.Marshal(imported)
			x.Facts.Files = map[string]File{"doc": {Name: "more.json", Content: content}}
			return x
		}
		same := func(all []node) []node { return all }
		s, err := Learn(flowWith, send(100, same), send(101, same), noSecrets)
		if err != nil || differences(s, send(500, same)) > 0 {
			t.Fatalf("%v; a good write does not match %+v", err, s)
		}
		for what, edit := range map[string]func([]node) []node{
			"another changed":  func(l []node) []node { l[3].Qty = 500; return l },
			"two ids swapped":  func(l []node) []node { l[0].ID, l[3].ID = l[3].ID, l[0].ID; return l },
			"one dropped":      func(l []node) []node { return slices.Delete(l, 3, 4) },
			"one sent twice":   func(l []node) []node { return append(l, l[3]) },
			"one added":        func(l []node) []node { return append(l, node{ID: "z"}) },
			"the file altered": func(l []node) []node { l[len(l)-1].Name = "other"; return l },
			"the file cut":     func(l []node) []node { return l[:len(l)-1] },
		} {
			if differences(s, send(500, edit)) == 0 {
				t.Fatalf("%s: the write still matches %+v", what, s)
			}
		}
	})
}

func TestAnItemThatNoKeyNamesGoesByItsID(t *testing.T) {
	send := func(fetched []node, id string, qty int) Sample {
		sent := slices.Clone(fetched)
		sent[slices.IndexFunc(sent, func(n node) bool { return n.ID == id })].Qty = qty
		return posted(fetched, sent, recipe.Values{"n": fmt.Sprint(qty)})
	}
	s, err := Learn(flowWith, send(nodes("a", 4), "a2", 100), send(nodes("a", 4), "a2", 101), noSecrets)
	grown := append(nodes("b", 1), nodes("a", 4)...)
	if err != nil || differences(s, send(grown, "a2", 7)) > 0 || differences(s, send(grown, "a1", 7)) == 0 {
		t.Errorf("%v: %+v", err, s)
	}
}

func TestTheOrderIsCheckedWhereItIsAllThatChanges(t *testing.T) {
	swap := func(i, j int) Sample {
		sent := nodes("a", 6)
		sent[i], sent[j] = sent[j], sent[i]
		return posted(nodes("a", 6), sent, nil)
	}
	s, err := Learn(flowWith, swap(0, 1), swap(0, 1), noSecrets)
	if err != nil || differences(s, swap(0, 1)) > 0 || differences(s, swap(0, 2)) == 0 || differences(s, swap(0, 0)) == 0 {
		t.Errorf("%v: %+v", err, s)
	}
}

func TestAnAPIsVersionIsNotAParameter(t *testing.T) {
	x := sample("application/json", `{"version":"2"}`, recipe.Values{"n": "2"}, day)
	x.Message.Path = []Value{{Text: "api"}, {Text: "2.0"}}
	if s, err := Learn(flowWith, x, x, noSecrets); err != nil || !strings.HasSuffix(s.URL(), "/api/2.0") || s.Body[0].Source != recipe.Parameter {
		t.Errorf("%v: %+v", err, s)
	}
}
