package shape

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/internal/recipe"
)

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
		"unpadded date": {`{"a":"4/13/2026"}`, `{"a":"4/14/2026"}`, `{"a":"5/1/2026"}`, `{"a":"1/5/2026"}`},
		"month's name":  {`{"a":"April 13, 2026"}`, `{"a":"April 14, 2026"}`, `{"a":"May 1, 2026"}`, `{"a":"May 2, 2026"}`},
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

func TestOtherKindsOfBody(t *testing.T) {
	const odd = `A & <B> "C"`
	runs := []recipe.Values{{"s": "Acme", "n": "5", "d": "2026-04-13"}, {"s": "Acmf", "n": "6", "d": "2026-04-14"}, {"s": odd, "n": "7.5", "d": "2026-05-01"}}
	inJSON := func(s string) string { data, _ := json.Marshal(s); return string(data) }
	const form = "application/x-www-form-urlencoded"
	for name, c := range map[string]struct {
		contentType, encoding string
		body                  func(v recipe.Values) string
		// The good body with old replaced by bad must not match.
		old, bad string
	}{
		"XML": {"text/xml", "xml", func(v recipe.Values) string {
			return `<?xml version="1.0" encoding="ISO-8859-1"?><s:Envelope xmlns:s="urn:a"><pay sum="` + v["n"] + `"><to>` + html.EscapeString(v["s"]) + `</to><to/></pay></s:Envelope>`
		}, "urn:a", "urn:b"},
		"GraphQL variables": {"application/json", "graphql", func(v recipe.Values) string {
			return `{"query": "mutation M($to: String!) { pay(to: $to) { id } }", "variables": {"to": ` + inJSON(v["s"]) + `}}`
		}, "pay(", "refund("},
		"GraphQL literals": {"application/graphql", "graphql", func(v recipe.Values) string {
			return `mutation { pay(input: {to: ` + inJSON(v["s"]) + `, sum: ` + v["n"] + `, speed: SLOW}) { id } }`
		}, "SLOW", "FAST"},
		"JSON in a form": {form, "form", func(v recipe.Values) string {
			return "data=" + url.QueryEscape(`{"to": `+inJSON(v["s"])+`, "fee": 0}`)
		}, "0%7D", "9%7D"},
		"HTML in a form": {form, "form", func(v recipe.Values) string { return "text=" + url.QueryEscape("<p>"+html.EscapeString(v["s"])+"</p>") }, "%3Cp", "%3Cb"},
		"plain":          {"text/plain", "text", func(v recipe.Values) string { return "PAY " + v["s"] + "\r\nEND" }, "END", "ALL"},
		"capitals":       {form, "form", func(v recipe.Values) string { return "to=" + url.QueryEscape(strings.ToUpper(v["s"])) }, "A", "Z"},
		"midnight":       {"text/plain", "json", func(v recipe.Values) string { return `{"due": "` + v["d"] + `T00:00:00.000Z"}` }, "05-01", "05-02"},
	} {
		send := func(run int, body string) Sample { return sample(c.contentType, body, runs[run], day) }
		s, err := Learn(flowWith, send(0, c.body(runs[0])), send(1, c.body(runs[1])), noSecrets)
		good := c.body(runs[2])
		if err != nil || s.Encoding != c.encoding || differences(s, send(2, good)) > 0 || strings.Contains(fmt.Sprint(s), "opaque") {
			t.Errorf("%s: %v; %+v does not explain %s", name, err, s, good)
		}
		if differences(s, send(2, strings.Replace(good, c.old, c.bad, 1))) == 0 || differences(s, send(2, c.body(runs[0]))) == 0 {
			t.Errorf("%s: another write matches %+v", name, s)
		}
	}
}

func TestAValueThatLooksLikeADocumentIsStillAValue(t *testing.T) {
	for contentType, body := range map[string]func(string) string{
		"text/plain":                        func(s string) string { return s },
		"application/x-www-form-urlencoded": func(s string) string { return "a=" + url.QueryEscape(s) },
	} {
		send := func(s string) Sample { return sample(contentType, body(s), recipe.Values{"s": s}, day) }
		for _, texts := range [][3]string{{"first", "second", `{"a": 1}`}, {`{"a": 1}`, `{"a": 2}`, "<b>x</b>"}} {
			if s, err := Learn(flowWith, send(texts[0]), send(texts[1]), noSecrets); err != nil || differences(s, send(texts[2])) > 0 {
				t.Errorf("%s: %v; %+v refuses %s", contentType, err, s, texts[2])
			}
		}
	}
}

func TestAnExampleNeedNotShowEveryHabitOfAPage(t *testing.T) {
	send := func(n, d, body string) Sample { return sample("text/plain", body, recipe.Values{"n": n, "d": d}, day) }
	s, err := Learn(flowWith, send("100", "2026-12-15", `["100", "12/15/2026"]`), send("101", "2026-12-16", `["101", "12/16/2026"]`), noSecrets)
	if n := differences(s, send("10.5", "2027-01-05", `["10,50", "1/5/2027"]`)); err != nil || n > 0 {
		t.Errorf("%v; a good write has %d differences", err, n)
	}
	if n := differences(s, send("1.05", "2027-01-05", `["1,050", "5/1/2027"]`)); n != 2 {
		t.Errorf("a wrong one has %d", n)
	}
}
