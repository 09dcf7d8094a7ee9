package sheet

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rote/rote/internal/recipe"
)

// flow makes parameters of text such as "vendor amount:number currency=EUR".
func flow(text string) []recipe.Param {
	var params []recipe.Param
	for field := range strings.FieldsSeq(text) {
		field, fallback, optional := strings.Cut(field, "=")
		name, typ, typed := strings.Cut(field, ":")
		p := recipe.Param{Name: name, Type: recipe.TypeString}
		if typed {
			p.Type = typ
		}
		if optional {
			p.Default = &fallback
		}
		params = append(params, p)
	}
	return params
}

// outcome is what a file should give: rows as "2:a|b 3:c|-" with part of a
// note, or part of its first problem, as "line: cause; suggestion".
type outcome struct{ rows, note, problem string }

func gives(rows string) outcome       { return outcome{rows: rows} }
func notes(rows, note string) outcome { return outcome{rows: rows, note: note} }
func refused(problem string) outcome  { return outcome{problem: problem} }

func spell(table *Table, params []recipe.Param) string {
	var rows []string
	for _, row := range table.Rows {
		var values []string
		for _, p := range params {
			value, ok := row.Values[p.Name]
			if !ok {
				value = "-"
			}
			values = append(values, value)
		}
		rows = append(rows, fmt.Sprintf("%d:%s", row.Line, strings.Join(values, "|")))
	}
	return strings.Join(rows, " ")
}

func check(t *testing.T, data []byte, params []recipe.Param, opts Options, want outcome) {
	t.Helper()
	table, problems := Read(data, params, opts)
	switch {
	case (table == nil) == (len(problems) == 0):
		t.Fatalf("got table %v and problems %v", table, problems)
	case table == nil:
		got := fmt.Sprintf("%d: %s; %s", problems[0].Line, problems[0].Cause, problems[0].Suggestion)
		if want.problem == "" || !strings.Contains(got, want.problem) {
			t.Errorf("got problems %v, want %+v", problems, want)
		}
	case spell(table, params) != want.rows:
		t.Errorf("got rows %q, want %+v", spell(table, params), want)
	case !strings.Contains(strings.Join(table.Notes, "\n"), want.note):
		t.Errorf("got notes %q, want %q", table.Notes, want.note)
	}
}

type fileCase struct {
	name, flow, file string
	want             outcome
}

func checkFiles(t *testing.T, cases []fileCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { check(t, []byte(c.file), flow(c.flow), Options{}, c.want) })
	}
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

const (
	bill     = "vendor amount:number"
	withNote = bill + " note="
)

func TestWaysOfSaving(t *testing.T) {
	checkFiles(t, []fileCase{
		{"semicolon", bill, "vendor;amount\nA, B;1,50\n", notes("2:A, B|1.50", "decimal comma")},
		{"tab", withNote, "note\tvendor\tamount\n\tA\t1\n", gives("2:A|1|-")},
		{"pipe", bill, "vendor | amount\nA | 1", gives("2:A|1")},
		{"sep line", bill, "\ufeffsep=;\r\nvendor;amount\r\nA;1\r\n", gives("3:A|1")},
		{"UTF-16 and CR", bill, utf16("vendor\tamount\rMüller\t1\r"), gives("2:Müller|1")},
		{"Windows-1252", bill, "vendor,amount\nM\xfcller,\x801\n", notes("2:Müller|1", "Windows-1252")},
		{"mixed encodings", bill, "vendor,amount\nMüller,1\nM\xfcller,1\n", refused("3: the file mixes UTF-8")},
		{"titles", bill, "[Draft] \"March\nVendor:,all\n# by Jo\n\nvendor,amount\nA,1\n", notes("6:A|1", "lines 1, 2, 3")},
		{"title that is a name", "vendor", "Vendor\nvendor,city\nA,Rome\n", gives("3:A")},
		{"row above the header", withNote, "A,1,x\nvendor,amount,note\nB,2,y\n", refused("1: this looks like a row")},
		{"empty rows and columns", bill, "vendor,amount,,\n\n,,,\nA,1,,\n , \n", gives("4:A|1")},
		{"trailing separators", bill, "vendor,amount\nA,1,\nB,2,\n", gives("2:A|1 3:B|2")},
		{"spaces and zeros", "a b c", "a,b,c\n 007\u00a0, \"x, y\" ,=\"007\"\n", gives("2:007|x, y|007")},
		{"quoted formula text", "a", "a\n\"=\"\"007\"\"\"\n", gives("2:007")},
		{"repeated header", bill, "vendor,amount\nA,1\n\ufeffVendor,Amount\nB,2\n", notes("2:A|1 4:B|2", "repeated")},
		{"reordered header", "a b", "a,b\n1,2\nb,a\n3,4\n", refused("3: a second header")},
		{"comment among rows", "a b=", "a,b\n# old\n1,2\n", refused("2: \"# old\" looks like a comment")},
		{"footer", "a b=", "a,b\n1,2\n,\nPrinted by Jo,\n", refused("4: \"Printed by Jo\" looks like a comment or a footer")},
		{"only a header", bill, "vendor,amount\n", refused("1: there are no rows")},
		{"empty", bill, "\ufeff\n", refused("the file is empty")},
		{"no parameters", "", "a\n1\n", refused("no parameters")},
	})
}

func TestHeader(t *testing.T) {
	checkFiles(t, []fileCase{
		{"spellings", "due_date invoice_no", "INVOICE-NO:,Due\u00a0Date *\n1,x\n", notes("2:x|1", `"INVOICE-NO:" as "invoice_no"`)},
		{"extra column", withNote, "vendor,date,amount\nA,x,1\n", notes("2:A|1|-", `ignored: "date"`)},
		{"unnamed column", bill, ",vendor,amount\n0,A,1\n", notes("2:A|1", "no heading were ignored: A")},
		{"default for a column", bill + " currency=EUR", "vendor,amount\nA,1\n", notes("2:A|1|-", `its default, "EUR"`)},
		{"misspelling", bill + " currency=EUR", "vendor,amount,curency\nA,1,USD\n", refused(`"curency" looks like a misspelling`)},
		{"longer name", bill + " currency=EUR", "vendor,amount,Currency code\nA,1,USD\n", refused("misspelling")},
		{"short form", "a quantity=1", "a,Qty\nA,5\n", refused("misspelling")},
		{"two columns", bill, "vendor,amount,Amount\nA,1,2\n", refused("1: two columns")},
		{"names that fold alike", "a_b ab", "ab,a_b\n1,2\n", gives("2:2|1")},
		{"missing", bill, "vendor\nA\n", refused(`"amount" has no column`)},
		{"none", bill, "A,1\nB,2\n", refused("1: no header names")},
	})
}

func TestCellsOutOfPlace(t *testing.T) {
	checkFiles(t, []fileCase{
		{"unquoted comma", bill, "vendor,amount\nA,1,234.50\n", refused("2: the row has 3 cells")},
		{"into an empty cell", withNote, "vendor,amount,note\nA,1,\nB,1,234.50,\n", refused("3: the row has 4 cells")},
		{"in every row", withNote, "vendor,amount,note\nA,12,50,\n", refused("may be one value")},
		{"in a name", "a b=", "a,b\nAcme, Inc,\n", refused("may be one value")},
		{"among short rows", withNote, "vendor,amount,note\nA,5\nB,1,234.50\n", refused("3: column \"amount\": \"1\" and \"234.50\"")},
		{"short rows", withNote, "vendor,amount,note\nA,1\nB,2,x\nC,3\n", notes("2:A|1|- 3:B|2|x 4:C|3|-", "fewer cells")},
		{"cut short", withNote, "vendor,amount,note\nA,1,\nB,12", refused("3: the last row has 2")},
		{"line break", bill, "vendor,amount\n\"1 Main St, 2nd\r\nRome, IT\",1\nB,2\n", gives("2:1 Main St, 2nd\nRome, IT|1 4:B|2")},
		{"inch mark", bill, "vendor,amount\n12\" pipe,1\n3\" pipe,2\n", gives(`2:12" pipe|1 3:3" pipe|2`)},
		{"open quote", bill, "vendor,amount\n\"A,1\n\"B\",2\n", refused("2: the quote that opens")},
		{"two stray quotes", bill, "vendor,amount\n\"A,1\nB,2\nC\",3\n", refused("2: a quote joins lines 2 to 4")},
		{"stray quotes in the last column", "a b", "a,b\n1,\"x\n2,y\"\n", refused("a quote joins")},
		{"stray quotes in one column", "a", "a\n\"x\ny\"\n", refused("a quote joins")},
		{"stray quote in the header", bill, "vendor,amount,\"x\nA,1,y\"\nB,2,z\n", refused("1: a quote joins")},
	})
}

func TestTotals(t *testing.T) {
	const total = "this row looks like a total"
	checkFiles(t, []fileCase{
		{"sum", bill, "vendor,amount\nA,1.10\nB,2.20\nTotal,3.30\n", refused("4: " + total)},
		{"decimal comma", bill, "vendor;amount\nA;1.000,10\nB;2,20\nSumme;1.002,30\n", refused(total)},
		{"stale sum with empty cells", withNote, "vendor,amount,note\nA,1,x\nB,2,y\nTOTAL,9,\n", refused(total)},
		{"grand total", bill, "vendor,amount\nA,1\nGrand Total,9\n", refused(total)},
		{"with a currency", withNote, "vendor,amount,note\nA,1,EUR\nB,2,EUR\nTotal,3,EUR\n", refused(total)},
		{"of an ignored column", "vendor", "vendor,amount\nA,1\nB,2\nTotal,3\n", refused(total)},
		{"subtotal", bill, "vendor,amount\nA,1\nA,2\nA Total,3\nB,5\n", refused("4: " + total)},
		{"unlabelled", "vendor= amount:number", "vendor,amount\nA,1\nB,2\n,3\n", refused(total)},
		{"vendor", bill, "vendor,amount\nA,1\nB,2\nTotal,50\n", notes("2:A|1 3:B|2 4:Total|50", "read as a run")},
		{"vendor that adds up", withNote, "vendor,amount,note\nA,1,I-1\nB,2,I-2\nTotal,3,I-3\n", gives("2:A|1|I-1 3:B|2|I-2 4:Total|3|I-3")},
		{"vendor first", bill, "vendor,amount\nTotal,1\nTotal Energies,1\n", gives("2:Total|1 3:Total Energies|1")},
	})
}

func TestJSON(t *testing.T) {
	checkFiles(t, []fileCase{
		{"array", withNote, "[\n{\"vendor\": \" A\", \"amount\": 120.50},\n{\"amount\": 12345678901234567.891,\n\"vendor\": 7, \"note\": null}\n]", gives("2: A|120.50|- 3:7|12345678901234567.891|-")},
		{"lines", "Amount:number", "{\"amount\": 1.234}\n\n{\"amount\": \"1,50\", \"x\": [1]}\n", notes("1:1.234 3:1.50", `ignored: "x"`)},
		{"empty text is meant", "a b=x", `{"a": "1", "b": ""}`, gives("1:1|")},
		{"repeated key", "a", "{\"a\": 1}\n{\"a\": null, \"a\": 2}", refused("2: the key \"a\" occurs twice")},
		{"null", "a b", `{"a": 1, "b": null}`, refused("there is no value")},
		{"misspelt once", "a currency=EUR", "{\"a\": 1, \"currency\": \"USD\"}\n{\"a\": 2, \"curency\": \"USD\"}", refused("2: the key \"curency\"")},
		{"nested", "a", `{"a": {"b": 1}}`, refused("is an object")},
		{"not objects", "a", `[[1]]`, refused("not a JSON object")},
		{"cut short", "a", `[{"a": 1}`, refused("cut short")},
		{"invalid", "a", "{\"a\": 1}\n{\"a\": NaN}", refused("2: the JSON is not valid")},
		{"two arrays", "a", `[{"a": 1}] [{"a": 2}]`, refused("more after the end")},
		{"empty", "a", `[]`, refused("no rows")},
		{"comment", "a", "// today\n[{\"a\": 1}]", refused("a comment before JSON")},
	})
}

func TestOtherFormatsAreNamed(t *testing.T) {
	checkFiles(t, []fileCase{
		{"xls", bill, compoundFile + "\xa1\xb1", refused("(.xls)")},
		{"encrypted", bill, compoundFile + utf16("EncryptedPackage"), refused("encrypted")},
		{"ods", bill, string(zipped(t, map[string]string{"mimetype": "", "content.xml": ""})), refused("(.ods)")},
		{"zip", bill, string(zipped(t, map[string]string{"a.csv": ""})), refused("a zip archive")},
		{"pdf", bill, "%PDF-1.7", refused("a PDF")},
		{"html", bill, "<html><table>", refused("HTML")},
		{"binary", bill, "\x7fELF\x00\x00", refused("binary")},
	})
}

func TestRequestAndLimits(t *testing.T) {
	a := flow("a")
	check(t, []byte("a\n1"), a, Options{Decimal: "dot"}, refused(decimalOption))
	check(t, []byte("a\n1"), a, Options{Dates: "ymd"}, refused(datesOption))
	check(t, []byte("a\n"+strings.Repeat("1\n", MaxRows+1)), a, Options{}, refused("more than 100000 rows"))
	check(t, []byte("a"+strings.Repeat(",", maxColumns+1)), a, Options{}, refused("more than 16384 columns"))
}

func TestProblemsAreListedInOrderAndCounted(t *testing.T) {
	_, problems := Read([]byte("a:,b\n"+strings.Repeat("x,1\n1,1,1\n", 200)), flow("a:number b"), Options{})
	if len(problems) != 51 || problems[50].Cause != "and 350 more problems" {
		t.Fatalf("got %v", problems)
	}
	if !slices.IsSortedFunc(problems[:50], func(a, b Problem) int { return a.Line - b.Line }) || problems[49].Line != 51 {
		t.Errorf("got %v", problems)
	}
}
