package sheet

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

const first = "Sheet1"

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func zipped(t testing.TB, parts map[string]string) []byte {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for name, text := range parts {
		w, err := z.Create(name)
		must(t, err)
		_, err = io.WriteString(w, text)
		must(t, err)
	}
	must(t, z.Close())
	return out.Bytes()
}

func fill(f *excelize.File, sheet string, rows ...[]any) error {
	_, err := f.NewSheet(sheet)
	for i, row := range rows {
		err = errors.Join(err, f.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
	return err
}

// book returns the workbook that excelize writes after edit.
func book(t testing.TB, edit func(*excelize.File) error) []byte {
	f := excelize.NewFile()
	must(t, edit(f))
	out, err := f.WriteToBuffer()
	must(t, err, f.Close())
	return out.Bytes()
}

// rawBook returns a workbook with the given XML in its sheet, for what excelize does not write.
func rawBook(t testing.TB, settings, sheet string) []byte {
	return zipped(t, map[string]string{
		"_rels/.rels":                `<Relationships><Relationship Id="a" Type="x/officeDocument" Target="/xl/workbook.xml"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="b" Type="x/worksheet" Target="s.xml"/></Relationships>`,
		"xl/workbook.xml":            `<workbook xmlns:r="r"><sheets><sheet name="S" r:id="b"/></sheets>` + settings + `</workbook>`,
		"xl/s.xml":                   `<worksheet><sheetData><row><c t="inlineStr"><is><t>v</t></is></c></row>` + sheet,
	})
}

func TestWorkbookCells(t *testing.T) {
	for _, c := range []struct {
		typ    string
		value  any
		format string
		want   outcome
	}{
		{"number", 0.30000000000000004, "General", gives("2:0.3")},
		{"number", 0.0999999999999943, "General", gives("2:0.1")},
		{"number", 1234567890123.45, "General", gives("2:1234567890123.45")},
		{"number", 1.2345, "0.00", notes("2:1.2345", "more decimals than it shows")},
		{"number", -5.5, `#,##0.00\ [$€-407];[Red]\-#,##0.00`, notes("2:-5.5", "in EUR")},
		{"number", 5, `0 "days"`, gives("2:5")},
		{"number", " 1.234,50 ", "@", gives("2:1234.50")},
		{"number", 0.05, "0%", refused("percentage")},
		{"number", 46085, "d-mmm", refused("holds a date")},
		{"string", 7, "00000", gives("2:00007")},
		{"string", 1234567, "00000", gives("2:1234567")},
		{"string", 12345678, `000\-00\-0000`, gives("2:012-34-5678")},
		{"string", 42, `"INV-"0000`, gives("2:INV-0042")},
		{"string", 1.1, "0.00", gives("2:1.10")},
		{"string", 123456789012, "General", gives("2:123456789012")},
		{"string", 1234, "#,##0", gives("2:1234")},
		{"string", 7.5, "000", refused("shows something else")},
		{"string", 1234567890123450000, "0", refused("15 digits")},
		{"string", 46085, "d-mmm", refused("holds a date")},
		{"string", 46085, `yyyy\-mm\-dd`, gives("2:2026-03-04")},
		{"string", "a_x000D_\nb", "General", gives("2:a\nb")},
		{"date", 46085, "mm/dd/yy", gives("2:2026-03-04")},
		{"date", 46085, `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, gives("2:2026-03-04")},
		{"date", time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC), "", gives("2:2026-03-04")},
		{"date", 46085.5, "mm/dd/yy", refused("time of day")},
		{"date", 46085, "General", refused("not a date")},
		{"date", 0, "mm/dd/yy", refused("out of range")},
		{"boolean", true, "", gives("2:true")},
		{"boolean", 0, "", gives("2:false")},
	} {
		t.Run(fmt.Sprint(c.typ, " ", c.value, " ", c.format), func(t *testing.T) {
			check(t, book(t, func(f *excelize.File) error {
				must(t, fill(f, first, []any{"v"}, []any{c.value}))
				return setFormat(f, "A2", c.format)
			}), flow("v:"+c.typ), Options{}, c.want)
		})
	}
}

func setFormat(f *excelize.File, ref, code string) error {
	if code == "" {
		return nil
	}
	style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &code})
	return errors.Join(err, f.SetCellStyle(first, ref, ref, style))
}

func TestWorkbookLayout(t *testing.T) {
	const both = "2:A|1 3:B|2"
	header, yes := []any{"vendor", "amount"}, true
	second := func(f *excelize.File) error { return fill(f, "April", header, []any{"C", 3}) }
	for _, c := range []struct {
		name, sheet string
		edit        func(*excelize.File) error
		want        outcome
	}{
		{"merged title", "", func(f *excelize.File) error {
			return errors.Join(f.InsertRows(first, 1, 2), f.SetCellStr(first, "A1", "March"), f.MergeCell(first, "A1", "B1"))
		}, notes("4:A|1 5:B|2", "line 1")},
		{"merged values", "", func(f *excelize.File) error { return f.MergeCell(first, "A2", "A3") }, refused("2: the cells A2:A3 are merged")},
		{"hidden row", "", func(f *excelize.File) error { return f.SetRowVisible(first, 3, false) }, refused("3: the sheet has 1 row, hidden")},
		{"hidden column", "", func(f *excelize.File) error { return f.SetColVisible(first, "B", false) }, notes(both, `"amount" is hidden`)},
		{"far cell", "", func(f *excelize.File) error { return f.SetCellStr(first, "C100010", "x") }, refused("rows below the others")},
		{"formula never calculated", "", func(f *excelize.File) error { return f.SetCellFormula(first, "A4", "A3") }, refused("no saved value")},
		{"mixed currencies", "", func(f *excelize.File) error {
			return errors.Join(setFormat(f, "B2", `"$"0.00`), setFormat(f, "B3", "[$£-809]0.00"))
		}, refused("is in GBP")},
		{"other sheet", "", func(f *excelize.File) error { return fill(f, "Vendors", []any{"vendor"}, []any{"Z"}) }, notes(both, `"Sheet1" was read, and not "Vendors"`)},
		{"two sheets", "", second, refused(`"Sheet1", "April"; choose one with the sheet option`)},
		{"named sheet", "april", second, gives("2:C|3")},
		{"unknown sheet", "May", second, refused(`no sheet "May"`)},
		{"hidden sheet", "", func(f *excelize.File) error { return errors.Join(second(f), f.SetSheetVisible("April", false)) }, gives(both)},
	} {
		t.Run(c.name, func(t *testing.T) {
			check(t, book(t, func(f *excelize.File) error {
				return errors.Join(fill(f, first, header, []any{"A", 1}, []any{"B", 2}), c.edit(f))
			}), flow(bill), Options{Sheet: c.sheet}, c.want)
		})
	}
	check(t, book(t, func(f *excelize.File) error {
		return errors.Join(f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &yes}), fill(f, first, []any{"v"}, []any{44623}), setFormat(f, "A2", "d/m/yy"))
	}), flow("v:date"), Options{}, gives("2:2026-03-04"))
	check(t, book(t, func(f *excelize.File) error {
		return fill(f, first, []any{"v"}, []any{time.Date(2026, 4, 3, 0, 0, 0, 0, time.UTC)}, []any{"31/03/2026"})
	}), flow("v:date"), Options{}, refused("day and month swapped"))
}

func TestWorkbookXML(t *testing.T) {
	const end, one = "</sheetData></worksheet>", "<row><c><v>1</v></c></row>"
	for _, c := range []struct {
		name, settings, sheet string
		want                  outcome
	}{
		{"cached value", "", `<row r="5"><c r="A5"><f>1+1</f><v>2</v></c></row>` + end, gives("5:2")},
		{"cached empty text", "", one + `<row><c t="str"><f>""</f><v></v></c></row>` + end, gives("2:1")},
		{"empty value", "", `<row><c><f>1+1</f><v/></c></row>` + end, refused("no saved value")},
		{"placeholder value", `<calcPr fullCalcOnLoad="1"/>`, `<row><c><f>1+1</f><v>0</v></c></row>` + end, refused("no saved value")},
		{"error", "", `<row><c t="e"><f>1/0</f><v>#DIV/0!</v></c></row>` + end, refused(`the error "#DIV/0!"`)},
		{"sum", "", one + `<row><c><f>SUM(A2:A2)</f><v>1</v></c></row>` + end, refused("3: this row looks like a total")},
		{"rich text", "", `<row><c t="inlineStr"><is><r><t>1</t></r><r><t>2</t></r><rPh><t>9</t></rPh></is></c></row>` + end, gives("2:12")},
		{"lost string", "", `<row><c t="s"><v>9</v></c></row>` + end, refused("damaged")},
		{"cut short", "", one, refused("cut short")},
		{"out of order", "", one + `<row r="2"/>` + end, refused("out of place")},
		{"last cell", "", `<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>` + end, refused("rows below the others")},
		{"bomb", "", strings.Repeat(" ", largePart) + end, refused("too large")},
	} {
		t.Run(c.name, func(t *testing.T) { check(t, rawBook(t, c.settings, c.sheet), flow("v:number"), Options{}, c.want) })
	}
}
