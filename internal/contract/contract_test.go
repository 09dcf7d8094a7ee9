package contract_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rote/rote/internal/contract"
	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/flowfile"
	"github.com/rote/rote/internal/recipe"
)

const (
	head   = "name: f\nurl: https://x.example/\n"
	table  = "extract: {v: {table: true, columns: {id: Id, total: {header: Total, type: money}}}}\n"
	vendor = "params: {vendor: {example: Acme}}\n"
)

func one(typ string) string { return "extract: {v: {label: V, type: " + typ + "}}\n" }

func eur(amount any) string { return fmt.Sprintf(`{"amount":"%v","currency":"EUR"}`, amount) }

// rows is a list of n, of which the first have the given totals.
func rows(n int, totals ...string) string {
	all := make([]string, n)
	for i := range all {
		total := eur(100 + i%7)
		if i < len(totals) {
			total = totals[i]
		}
		all[i] = fmt.Sprintf(`{"id":"R-%d","total":%s}`, i, total)
	}
	return "[" + strings.Join(all, ",") + "]"
}

func repeat(n int, value string) []string {
	return strings.Split(strings.Repeat("|"+value, n), "|")[1:]
}

func raw(value string) json.RawMessage { return json.RawMessage(`{"v":` + value + `}`) }

func data(value string) dataset.Record {
	record, err := dataset.Decode(raw(value))
	if err != nil {
		panic(err)
	}
	return record
}

// learned is the recipe of a flow whose learning runs read the value as v.
func learned(body, value string) *recipe.Recipe {
	file, problems := flowfile.Parse([]byte(head + body))
	if file == nil {
		panic(fmt.Sprint(problems))
	}
	contract.Seed(file.Recipe, raw(value), raw(value))
	return file.Recipe
}

// verdict names the checks that failed, with a ? after those that only warn.
func verdict(violations []contract.Violation) string {
	var checks []string
	for _, v := range violations {
		checks = append(checks, v.Check+map[bool]string{true: "?"}[v.Warns])
	}
	return strings.Join(checks, " ")
}

func TestTheRulesOfAVersion(t *testing.T) {
	for name, c := range map[string]struct{ flow, learned, now, want string }{
		"another amount":           {one("money"), eur(129), eur("99999.99"), ""},
		"a balance that is paid":   {one("money"), eur(129), `{"amount":"0","currency":null}`, ""},
		"another sign":             {one("money"), eur(129), eur(-129), "sign"},
		"declared of any sign":     {one("money") + "contracts: {v: {sign: any}}", eur(129), eur(-129), ""},
		"declared by its range":    {one("money") + "contracts: {v: {min: -500}}", eur(129), eur(-129), ""},
		"another currency":         {one("money"), eur(129), `{"amount":"129","currency":"USD"}`, "format"},
		"declared in any currency": {one("money") + "contracts: {v: {currency: any}}", eur(129), `{"amount":"129","currency":"USD"}`, ""},
		"a number that is gone":    {one("number"), "5", "null", "presence"},
		"declared optional":        {one("number") + "contracts: {v: {presence: optional}}", "5", "null", ""},
		"other parameters":         {vendor + one("money"), eur(129), `{"amount":"-3","currency":"USD"}`, "format? sign?"},
		"another day":              {"steps: ['type {{today}}']\n" + one("number"), "5", "-1", "sign?"},
		"a seed that is enforced":  {vendor + one("number") + "contracts: {v: {enforce: sign}}", "5", "-1", "sign"},
		"another wording":          {one("string"), `"All paid"`, `"3 invoices are overdue!"`, ""},
		"a text that is blank":     {one("string"), `"All paid"`, `""`, "presence?"},
		"a code that is none":      {one("string"), `"R-19"`, `"Please wait"`, "format?"},
		"a pattern, in part":       {one("string") + `contracts: {v: {pattern: 'R-\d+|none'}}`, `"R-19"`, `"R-19 (void)"`, "format"},
		"another type":             {one("integer"), "5", `"5"`, "type"},
		"a fraction":               {one("integer"), "5", "5.5", "type"},
		"no date":                  {one("date"), `"2026-03-04"`, `"2026-02-30"`, "type"},
		"an early date":            {one("date") + "contracts: {v: {min: 2026-01-01}}", `"2026-03-04"`, `"1970-01-01"`, "range"},
		"at the bound":             {one("number") + "contracts: {v: {max: 9007199254740992}}", "5", "9007199254740992.0", ""},
		"past it by a digit":       {one("number") + "contracts: {v: {max: 9007199254740992}}", "5", "9007199254740993", "range"},
		"warn":                     {one("number") + "contracts: {v: {max: 9, warn: range}}", "5", "10", "range?"},
		"off, but for one":         {one("number") + "contracts: {v: {max: -5, sign: positive, off: all, warn: [sign]}}", "5", "-1", "sign?"},
		"a short list, now empty":  {table, rows(40), rows(0), ""},
		"a long list, now shorter": {table, rows(500), rows(120), ""},
		"500 rows become 3":        {table, rows(500), rows(3), "rows"},
		"declared to be so":        {table + "contracts: {v: {min_rows: 0}}", rows(500), rows(0), ""},
		"for other parameters":     {vendor + table, rows(500), rows(0), ""},
		"too many rows":            {table + "contracts: {v: {max_rows: 5}}", rows(2), rows(6), "rows"},
		"a blank cell":             {table, rows(40), rows(40, "null"), ""},
		"a blank column":           {table, rows(40), rows(12, repeat(12, "null")...), "presence"},
		"a credit note":            {table, rows(40), rows(40, eur(-5)), "sign?"},
		"also as a number":         {strings.Replace(table, "money", "number", 1), `[{"id":"a","total":129}]`, `[{"id":"a","total":0}]`, "sign?"},
		"one price is 0":           {table, rows(40), rows(40, eur(0)), "sign?"},
	} {
		if got := contract.Check(learned(c.flow, c.learned), data(c.now)); verdict(got) != c.want {
			t.Errorf("%s: got %v, want %q", name, got, c.want)
		}
	}
}

func TestAViolationSaysWhereAndHowOften(t *testing.T) {
	got := contract.Check(learned(table+"contracts: {v.total: {min: 1, max: 500}}", rows(3)), data(rows(4, eur(1), eur("500.01"), eur(900))))
	if want := "v.total in row 2 is 500.01 EUR, and must be from 1 to 500 (2 rows in all)"; len(got) != 1 || got[0].Message != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func numbers(wrap func(any) string, values string) (all []string) {
	for _, v := range strings.Fields(values) {
		all = append(all, wrap(v))
	}
	return all
}

func plain(v any) string { return fmt.Sprint(v) }

func TestJudgingByHistory(t *testing.T) {
	creeping := numbers(eur, "100 104 108 112 117 122 127 132 137 142 148 154 160 167")
	for name, c := range map[string]struct {
		flow string
		runs []string
		want string
	}{
		"129 becomes 0 at once":         {one("money"), numbers(eur, "129 0"), "band"},
		"129 becomes 0 in noise":        {one("money"), numbers(eur, "129 60 170 80 200 100 0"), "band"},
		"a count of 129 too":            {one("integer"), numbers(plain, "129 0"), "band"},
		"a small price too":             {one("money"), numbers(eur, "4.99 0"), "band"},
		"a decimal point is lost":       {one("money"), numbers(eur, "12.90 12.90 13 13 12 1290"), "band"},
		"early on, that is a flag":      {one("money"), numbers(eur, "12.90 1290"), "band?"},
		"unless the flow asks":          {one("money") + "contracts: {v: {band: 3}}", numbers(eur, "12.90 1290"), "band"},
		"a flag does not wear off":      {one("money"), numbers(eur, "12.90 1290 1290 1290 1290 1290 1290"), "band?"},
		"nor does that of a 0":          {one("money") + "contracts: {v: {warn: band}}", numbers(eur, "129 0 0 0"), "band?"},
		"a fee is no count":             {one("number"), numbers(plain, "9.00 0.00"), "band"},
		"a written band has no slack":   {one("integer") + "contracts: {v: {band: 1.1}}", numbers(plain, "9 9 9 9 9 19"), "band"},
		"a minus sign is lost":          {one("money"), numbers(eur, "-500 -510 -490 -500 -505 500"), "band?"},
		"a young list grows":            {table, []string{rows(3), rows(130)}, "band?"},
		"3 becomes 5":                   {one("integer"), numbers(plain, "3 3 3 3 3 3 5 5 5 5"), ""},
		"a small count moves":           {one("number"), numbers(plain, "3 3 3 3 3 3 0 9 1"), ""},
		"little is known yet":           {one("money"), numbers(eur, "100 100 400"), ""},
		"then more is":                  {one("money"), numbers(eur, "100 100 100 100 100 400"), "band"},
		"it has always jumped":          {one("money"), numbers(eur, "100 300 120 40 110 330 100 35 420"), ""},
		"a narrow band":                 {one("money") + "contracts: {v: {band: 1.2}}", numbers(eur, "100 101 99 100 102 130"), "band"},
		"one wild value is kept":        {one("money") + "contracts: {v: {warn: band}}", numbers(eur, "100 101 99 100 102 9000 9000"), "band?"},
		"no band":                       {one("money") + "contracts: {v: {off: band}}", numbers(eur, "129 0"), ""},
		"from nothing":                  {one("money"), numbers(eur, "0 0 0 0 0 5000"), ""},
		"and back to it":                {one("money"), numbers(eur, "0 500 0"), ""},
		"through zero":                  {one("money") + "contracts: {v: {sign: any}}", numbers(eur, "129 2.50 -140 80"), ""},
		"but not to it":                 {one("money") + "contracts: {v: {sign: any}}", numbers(eur, "129 0"), "band"},
		"500 rows become 3":             {vendor + table, []string{rows(500), rows(3)}, "band"},
		"the band stands for the floor": {table, []string{rows(500), rows(3)}, "band"},
		"unless it is off":              {table + "contracts: {v: {off: band}}", []string{rows(500), rows(3)}, "rows"},
		"a list that is worked off":     {table + "contracts: {v: {off: creep}}", []string{rows(150), rows(60), rows(22), rows(4), rows(0)}, ""},
		"after an empty start":          {table, []string{rows(0), rows(500), rows(500), rows(3)}, "band"},
		"a short list empties":          {table, []string{rows(14), rows(15), rows(0), rows(9)}, ""},
		"a long one may":                {table + "contracts: {v: {min_rows: 0}}", []string{rows(500), rows(0)}, ""},
		"a column falls":                {table, []string{rows(9), rows(9, repeat(9, eur("1.05"))...)}, "band?"},
		"a flow that writes":            {"steps: [click \"Pay\", confirm \"Paid\"]\n" + one("money"), numbers(eur, "129 0"), "band?"},
		"creep":                         {one("money"), creeping, "creep?"},
		"creep, declared":               {one("money") + "contracts: {v: {creep: 1.5}}", creeping, "creep"},
		"creep, within its limit":       {one("money") + "contracts: {v: {creep: 2}}", creeping, ""},
		"creep downwards":               {one("money"), numbers(eur, "100 95 90 85 80 75 70 66 62 58"), "creep?"},
		"a spike is no creep":           {one("money"), numbers(eur, "100 100 100 100 100 170"), ""},
	} {
		r, last := learned(c.flow, c.runs[0]), len(c.runs)-1
		var h contract.History
		for i, value := range c.runs {
			got := verdict(contract.Judge(r, h, data(value)))
			if i == last && got != c.want || i < last && got != "" && !strings.HasSuffix(c.want, "?") {
				t.Errorf("%s, run %d: got %q, want %q at the last", name, i+1, got, c.want)
			}
			h = h.Add(r, data(value))
		}
	}
}

func TestAnAcceptedFigureMayComeAgain(t *testing.T) {
	r := learned(one("money"), eur(500))
	h := contract.History{}.Start(r, data(eur(500))).Accept(r, data(eur(20)))
	for range 30 {
		h = h.Add(r, data(eur(500)))
	}
	for value, want := range map[int]string{22: "", 510: "", 0: "band", 5000: "band"} {
		if got := verdict(contract.Judge(r, h, data(eur(value)))); got != want {
			t.Errorf("%d: got %q, want %q", value, got, want)
		}
	}
}

func TestAFaultyContractIsRefused(t *testing.T) {
	for body, want := range map[string]string{
		"contracts: {v.totl: {min: 1}}":                   `did you mean "v.total"`,
		"contracts: {v.total: {mni: 1}}":                  `unknown key "mni"`,
		"contracts: {v.total: 5}":                         "must be a map",
		"contracts: {v.id: {min: 1}}":                     "v.id takes no min, since it is of type string",
		"contracts: {v.total: {min: '1,5'}}":              "no grouping",
		"contracts: {v.total: {min: 10, max: 9}}":         "is above its max",
		"contracts: {v.total: {min: -1, sign: positive}}": "but its sign is positive",
		"contracts: {v.total: {sign: plus}}":              `cannot be "plus"`,
		"contracts: {v.total: {currency: euro}}":          "such as EUR",
		"contracts: {v.total: {band: 0.2}}":               "above 1",
		"contracts: {v.total: {warn: [bnad]}}":            `has no check "bnad"`,
		"contracts: {v.total: {warn: band, off: band}}":   "under both",
		"contracts: {v.id: {pattern: 'a)|(b'}}":           "RE2",
		"contracts: {v: {min_rows: -1}}":                  "whole number",
		"contracts: {v: {min_rows: 10, max_rows: 9}}":     "above its max_rows",
		"contracts: {v: {key: idd}}":                      `Did you mean "id"`,
		"contracts: {v: {presence: some}}":                "always, optional",
		"gauges: [v.total]":                               "a gauge has only one",
		"gauges: [w]":                                     `the data has no "w"`,
	} {
		if _, problems := flowfile.Parse([]byte(head + table + body)); len(problems) != 1 || problems[0].Line != 4 || !strings.Contains(fmt.Sprint(problems), want) {
			t.Errorf("%s: got %v, want %s", body, problems, want)
		}
	}
}
