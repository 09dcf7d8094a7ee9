package flow_test

import (
	"os"
	"strings"
	"testing"

	"github.com/rote/rote/flow"
)

// open reads a stored version, with each old text replaced by the new one that follows it.
func open(t *testing.T, oldNew ...string) (*flow.Version, error) {
	t.Helper()
	data, err := os.ReadFile("testdata/format-1.json")
	if err != nil {
		t.Fatal(err)
	}
	return flow.OpenVersion([]byte(strings.NewReplacer(oldNew...).Replace(string(data))))
}

func TestAStoredVersionKeepsItsDigest(t *testing.T) {
	v, err := open(t)
	if err != nil || v.Digest() != "c9ec8103f0ca4e97507b8a7d0dd0316b533c351410a9853d09e9e2edfecaa34b" || !v.Writes() {
		t.Fatalf("got %v, %v", v, err)
	}
	if _, err := v.Bind(flow.KindReplay, flow.Params{"amount": 1}); flow.CodeOf(err) != flow.CodeInvalidParams {
		t.Errorf("a replay took an example for a missing parameter: %v", err)
	}
}

func TestAVersionFromANewerReleaseIsRefused(t *testing.T) {
	for old, newer := range map[string]string{
		`"format":1`: `"format":2`, `"on_drift"`: `"daily_cap":1,"on_drift"`, `"verb":"click"`: `"verb":"teleport"`,
		`"type":"string"`: `"type":"percent"`, `"source":"page"`: `"source":"guess"`, `"format":"number"`: `"format":"roman"`,
	} {
		if _, err := open(t, old, newer); err == nil {
			t.Errorf("%s was accepted", newer)
		}
	}
}

func TestEveryChangeShowsInTheDiff(t *testing.T) {
	base, _ := open(t)
	for old, changed := range map[string]string{
		`"max":"5000"`:         `"max":"50000"`,
		`"value":"EUR"`:        `"value":"USD"`,
		`"count":1`:            `"count":2`,
		`"source":"page"`:      `"source":"opaque"`,
		`"step":2`:             `"step":3`,
		`"name":"Save"`:        `"name":"Pay"`,
		`"id":"amount"`:        `"id":"sum"`,
		`"check":"Sign out"`:   `"check":"Home"`,
		`"path":"/login"`:      `"path":"/*"`,
		`"timezone":"UTC"`:     `"timezone":"Asia/Tokyo"`,
		`"label":"Reference"`:  `"label":"Total"`,
		`"on_drift":"propose"`: `"on_drift":"propose","varies":["currency"]`,
		`"name":"Save"}`:       `"name":"Save","row":"7"}`,
		`"on_drift":`:          `"max_writes_per_day":5,"on_drift":`,
		`"on_drift"`:           `"watch":{"when":[{"param":"amount","op":">","value":"9"}]},"on_drift"`,
		`,"on_drift"`:          `,"pins":[{"field":"currency","value":"E*"}],"on_drift"`,
		`"origins":[`:          `"reads":[{"method":"POST","origin":"http://b","path":"/"}],"origins":[`,
	} {
		v, err := open(t, old, changed)
		if err != nil {
			t.Fatal(err)
		}
		added := 0
		for _, line := range flow.Diff(base, v) {
			if line.Op == "+" {
				added++
			}
		}
		if added != 1 || v.Digest() == base.Digest() {
			t.Errorf("%s adds %d lines, want 1", changed, added)
		}
	}
}
