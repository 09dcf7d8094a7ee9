package sheet

import (
	"encoding/csv"
	"flag"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"pgregory.net/rapid"

	"github.com/rote/rote/internal/recipe"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var invoices = flow("invoice_no vendor amount:number due:date paid:boolean")

func oneOf[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

func TestAnyWayOfSavingReadsAsTheCleanFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		marks := oneOf(t, "marks", [2]string{"", "."}, [2]string{",", "."}, [2]string{".", ","}, [2]string{"\u00a0", ","}, [2]string{"'", "."})
		money := oneOf(t, "money", "%s", "€%s", "%s EUR")
		layout := oneOf(t, "layout", time.DateOnly, time.DateTime, "2.1.2006", "02/01/2006", "1/2/2006", "Jan 2, 2006", "2-Jan-06")
		yes := oneOf(t, "yes", "true", "Y", "x", "WAHR")
		header := oneOf(t, "header", []string{"invoice_no", "vendor", "amount", "due", "paid", "x"}, []string{"Invoice No *", "VENDOR:", " Amount", "Due", "Paid", "Remarks"})
		rows := [][]string{header}
		var want []map[string]string
		for i := range rapid.IntRange(1, 5).Draw(t, "rows") {
			vendor := oneOf(t, "vendor", "Müller", "Acme, Inc", "a;b|c", `12" "pipe"`, "two\nlines", "Total")
			thousands, rest := rapid.IntRange(1, 999).Draw(t, "thousands"), rapid.IntRange(0, 99_999).Draw(t, "rest")
			amount := func(group, mark string) string {
				return fmt.Sprintf("%d%s%03d%s%02d", thousands, group, rest/100, mark, rest%100)
			}
			day := time.Date(2026, 3, 31-7*i, 0, 0, 0, 0, time.UTC) // the first shows the order
			want = append(want, map[string]string{"invoice_no": fmt.Sprint("00", i), "vendor": vendor, "amount": amount("", "."), "due": day.Format(time.DateOnly), "paid": "true"})
			rows = append(rows, []string{fmt.Sprint("00", i), vendor, fmt.Sprintf(money, amount(marks[0], marks[1])), day.Format(layout), yes, "z"})
			if extra := oneOf(t, "after", nil, nil, make([]string, 6), header); extra != nil {
				rows = append(rows, extra)
			}
		}
		table, problems := Read([]byte(save(t, rows)), invoices, Options{})
		if table == nil || len(table.Rows) != len(want) {
			t.Fatalf("got %v %v, want %v", table, problems, want)
		}
		for i, row := range table.Rows {
			if !maps.Equal(row.Values, want[i]) {
				t.Fatalf("got %v, want %v", row.Values, want[i])
			}
		}
	})
}

func save(t *rapid.T, rows [][]string) string {
	var out strings.Builder
	w := csv.NewWriter(&out)
	w.Comma = oneOf(t, "separator", ',', ';', '\t', '|')
	out.WriteString(oneOf(t, "sep line", "", "sep="+string(w.Comma)+"\n") + oneOf(t, "title", "", "Invoices, March\n\n", "# a; b\n"))
	order, padding := rapid.Permutation([]int{0, 1, 2, 3, 4, 5}).Draw(t, "order"), oneOf(t, "empty columns", 0, 2)
	for _, row := range rows {
		cells := make([]string, len(order)+padding)
		for i, from := range order {
			cells[i] = row[from]
		}
		_ = w.Write(cells)
	}
	w.Flush()
	text := strings.TrimSuffix(out.String(), oneOf(t, "last line end", "", "\n"))
	text = strings.ReplaceAll(text, "\n", oneOf(t, "line end", "\n", "\r\n", "\r"))
	legacy, _ := charmap.Windows1252.NewEncoder().String(text)
	return oneOf(t, "encoding", text, "\ufeff"+text, utf16(text), legacy)
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("Title\nvendor;amount;due;paid\n\"A\nB\";(1.234,50 €);4.3.26;x\nTotal;1;;\n"))
	f.Add([]byte("vendor,amount,due\n=\"007\",1.234\nB,2,Mar 4 2026,\n"))
	f.Add([]byte(`[{"vendor": "A", "amount": 1e2, "due": null, "": ""}]`))
	f.Add([]byte(`<row><c t="str"><v>amount</v></c></row><row><c s="0"><f>SUM(A1:A2)</f><v>1.5</v></c></row></sheetData><mergeCells><mergeCell ref="A3:B4"/></mergeCells></worksheet>`))
	f.Add([]byte(`[$€-407]"a"000\-0#.0;x`))
	params := flow("vendor=x amount:number=1 due:date=2026-01-01 paid:boolean=true")
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = parseFormat(string(data), false).text("120.5")
		// A changed zip file fails its checksum, so the bytes are also tried as a sheet.
		for _, file := range [][]byte{data, rawBook(t, "", string(data))} {
			table, problems := Read(file, params, Options{})
			if (table == nil) == (len(problems) == 0) || len(problems) > maxProblems+1 {
				t.Fatalf("got %v and %v", table, problems)
			}
			if table != nil {
				checkAccepted(t, table, params)
			}
		}
	})
}

func checkAccepted(t *testing.T, table *Table, params []recipe.Param) {
	for _, row := range table.Rows {
		for _, p := range params {
			value, given := row.Values[p.Name]
			if accepted, err := p.Accept(value); given && (err != nil || accepted != value) {
				t.Fatalf("line %d has %q for %s: %v", row.Line, value, p.Name, err)
			}
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, n := range []int{MaxRows / 10, MaxRows} {
		var text, lines strings.Builder
		text.WriteString("invoice_no;vendor;amount;due;paid\n")
		workbook := book(b, func(f *excelize.File) error {
			rows := [][]any{{"invoice_no", "vendor", "amount", "due", "paid"}}
			for i := range n {
				fmt.Fprintf(&text, "INV-%d;Müller %d;1.%03d,50;31/03/2026;yes\n", i, i, i%1000)
				fmt.Fprintf(&lines, `{"invoice_no":"INV-%d","vendor":"Müller %d","amount":%d.50,"due":"2026-03-31","paid":true}`+"\n", i, i, i)
				rows = append(rows, []any{fmt.Sprint("INV-", i), fmt.Sprint("Müller ", i), float64(i) + 0.5, time.Date(2026, 3, 31, 0, 0, 0, 0, time.UTC), true})
			}
			return fill(f, first, rows...)
		})
		for name, data := range map[string][]byte{"csv": []byte(text.String()), "json": []byte(lines.String()), "xlsx": workbook} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					if table, problems := Read(data, invoices, Options{}); table == nil || len(table.Rows) != n {
						b.Fatal(problems)
					}
				}
			})
		}
	}
}
