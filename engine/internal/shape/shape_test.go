package shape

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/url"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/internal/recipe"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var (
	noSecrets = redact.New(nil)
	day       = time.Date(2026, 3, 14, 12, 0, 0, 0, time.UTC)
	flowWith  = &recipe.Recipe{Params: []recipe.Param{{Name: "n", Type: "number"}, {Name: "s", Type: "string"}, {Name: "d", Type: "date"}}}
)

func sample(contentType, body string, values recipe.Values, at time.Time) Sample {
	u, _ := url.Parse("https://x.example/save")
	return Sample{Message: Parse("POST", u, contentType, []byte(body)), Facts: Facts{Values: values, Start: at, Now: at}}
}

func differences(s recipe.Shape, x Sample) int {
	return len(Compare(s, x.Message, x.Facts, noSecrets).Differences)
}

func TestAShapeFollowsThePagesFormats(t *testing.T) {
	runs := []recipe.Values{
		{"n": "1200.50", "s": "Acme", "d": "2026-04-13"}, {"n": "1201.50", "s": "Acmf", "d": "2026-04-14"}, {"n": "7", "s": "Birch", "d": "2026-05-01"},
	}
	// The bodies of two learning runs, of the next day's replay, and of one that must not match.
	for name, bodies := range map[string][4]string{
		"JSON number":   {`{"a":1200.5}`, `{"a":1201.5}`, `{"a":7}`, `{"a":"7"}`},
		"decimal comma": {`{"a":"1.200,50"}`, `{"a":"1.201,50"}`, `{"a":"7,00"}`, `{"a":"7.000"}`},
		"cents":         {`{"a":120050}`, `{"a":120150}`, `{"a":700}`, `{"a":7}`},
		"date":          {`{"a":"13/04/2026"}`, `{"a":"14/04/2026"}`, `{"a":"01/05/2026"}`, `{"a":"05/01/2026"}`},
		"today":         {`{"a":"14.03.2026"}`, `{"a":"14.03.2026"}`, `{"a":"15.03.2026"}`, `{"a":"14.03.2026"}`},
		"inside a text": {`<to>Acme</to>`, `<to>Acmf</to>`, `<to>Birch</to>`, `<to>Birch</to><cc/>`},
		"nested":        {`{"a":{"b":"Acme"}}`, `{"a":{"b":"Acmf"}}`, `{"a":{"b":"Birch"}}`, `{"a.b":"Birch"}`},
		"repeated key":  {`{"a":"Acme"}`, `{"a":"Acmf"}`, `{"a":"Birch"}`, `{"a":"Birch","a":"Acme"}`},
		"coincidence":   {`{"a":"Acme"}`, `{"a":"Acme"}`, `{"a":"Acme"}`, `{"a":"Birch"}`},
		"nonce":         {`{"a":"x1"}`, `{"a":"y2"}`, `{"a":"z3"}`, `{"a":"pay all"}`},
	} {
		s, err := Learn(flowWith, sample("text/plain", bodies[0], runs[0], day), sample("text/plain", bodies[1], runs[1], day), noSecrets)
		tomorrow := day.AddDate(0, 0, 1)
		good, bad := differences(s, sample("text/plain", bodies[2], runs[2], tomorrow)), differences(s, sample("text/plain", bodies[3], runs[2], tomorrow))
		if err != nil || good != 0 || bad == 0 {
			t.Errorf("%s: %v; the good write has %d differences and the bad one %d: %+v", name, err, good, bad, s.Body)
		}
	}
}

func TestOnlyTheApprovedFieldsMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		constants := rapid.MapOfN(rapid.StringMatching(`[a-d.\[&=]{1,3}`), rapid.StringMatching(`[a-z{}&=% ]{0,6}`), 1, 5).Draw(t, "constants")
		asJSON := rapid.Bool().Draw(t, "JSON")
		send := func(param string, edit func(map[string]string)) Sample {
			fields := maps.Clone(constants)
			fields["param"] = param
			edit(fields)
			form := url.Values{}
			for name, v := range fields {
				form.Set(name, v)
			}
			if body, _ := json.Marshal(fields); asJSON {
				return sample("application/json", string(body), recipe.Values{"s": param}, day)
			}
			return sample("application/x-www-form-urlencoded", form.Encode(), recipe.Values{"s": param}, day)
		}
		same := func(map[string]string) {}
		s, err := Learn(flowWith, send("FIRST", same), send("SECOND", same), noSecrets)
		param := rapid.StringMatching(`[\PC\n]{0,12}`).Draw(t, "param")
		if n := differences(s, send(param, same)); err != nil || n != 0 {
			t.Fatalf("a good write has %d differences: %v", n, err)
		}
		edits := map[string]func(map[string]string){
			"added":       func(f map[string]string) { f["extra"] = "" },
			"other param": func(f map[string]string) { f["param"] += "x" },
		}
		for name := range constants {
			edits[fmt.Sprint("dropped ", name)] = func(f map[string]string) { delete(f, name) }
			edits[fmt.Sprint("changed ", name)] = func(f map[string]string) { f[name] += " " }
		}
		for what, edit := range edits {
			if differences(s, send(param, edit)) == 0 {
				t.Fatalf("%s: the write still matches", what)
			}
		}
	})
}

func TestWhatTwoRunsAgreeOnIsPinnedWithoutStoringSecrets(t *testing.T) {
	const key = "k9f8e7d6c5b4a39281706f5e4d3c2b1a0zz"
	redactor := redact.New(map[string]string{"user": "Jane@acme.example"})
	send := func(iban, rate, apiKey, version string) Sample {
		page := url.Values{"iban": {iban}, "conversion_rate": {rate}, "rowVersion": {version}}
		form := maps.Clone(page)
		form["k"], form["back"] = []string{apiKey}, []string{"/u/jane%40acme.example"}
		s := sample("application/x-www-form-urlencoded", form.Encode(), recipe.Values{"secret.user": "Jane@acme.example"}, day)
		s.Facts.Page = page
		return s
	}
	learned := send("GB29NWBK60161331926819", "1.1", key, "3")
	s, _ := Learn(flowWith, learned, learned, redactor)
	if recorded := fmt.Sprint(s, Compare(s, learned.Message, learned.Facts, redactor).Fields); strings.Contains(recorded, key) || strings.Contains(recorded, "jane") {
		t.Errorf("a secret is recorded: %s", recorded)
	}
	if n := differences(s, send("GB29NWBK60161331926819", "1.1", key, "4")); n != 0 {
		t.Errorf("a new row version makes %d differences", n)
	}
	if n := differences(s, send("GB29NWBK60161331926810", "1.2", key+"x", "3")); n != 3 {
		t.Errorf("another account, rate and key make %d differences", n)
	}
}
