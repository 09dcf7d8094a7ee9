package sheet

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// workbook is what the sheets of an XLSX file share. It is read here because
// excelize's row reader ends quietly at broken XML, and tells neither a cell's
// type nor whether a formula has a value.
type workbook struct {
	*archive
	tabs    []tab
	strings []string
	formats []*format // by a cell's style
	// uncalculated is set by programs that write formulas with a 0 for their value.
	uncalculated bool
}

type tab struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
	part  string
}

func (t tab) hidden() bool { return t.State != "" && t.State != "visible" }

func isTrue(attribute string) bool { return attribute == "1" || attribute == "true" }

func loadWorkbook(a *archive) (*workbook, error) {
	_, root, err := a.links("")
	if err != nil {
		return nil, err
	}
	var book struct {
		Tabs       []tab `xml:"sheets>sheet"`
		Properties struct {
			From1904 string `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad string `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
	}
	main := cmp.Or(root["officeDocument"], "xl/workbook.xml")
	if err := a.decode(main, &book); err != nil {
		return nil, err
	}
	byID, byType, err := a.links(main)
	if err != nil {
		return nil, err
	}
	w := &workbook{archive: a, tabs: book.Tabs, uncalculated: isTrue(book.Calculation.OnLoad)}
	for i, t := range w.tabs {
		w.tabs[i].part = byID[t.Link]
	}
	if err := w.loadFormats(byType["styles"], isTrue(book.Properties.From1904)); err != nil {
		return nil, err
	}
	if part := byType["sharedStrings"]; a.has(part) {
		err = a.read(part, 2*MaxBytes, w.loadStrings)
	}
	return w, err
}

func (w *workbook) loadFormats(part string, from1904 bool) error {
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		Cells  []numberFormat `xml:"cellXfs>xf"`
	}
	if part != "" {
		if err := w.decode(part, &styles); err != nil {
			return err
		}
	}
	if len(styles.Cells) == 0 {
		styles.Cells = []numberFormat{{}}
	}
	codes, parsed := map[int]string{}, map[int]*format{}
	for _, custom := range styles.Custom {
		codes[custom.ID] = custom.Code
	}
	for _, style := range styles.Cells {
		if parsed[style.ID] == nil {
			parsed[style.ID] = parseFormat(cmp.Or(codes[style.ID], builtInCode(style.ID)), from1904)
		}
		w.formats = append(w.formats, parsed[style.ID])
	}
	return nil
}

func (w *workbook) loadStrings(d *xml.Decoder) error {
	for {
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
			text, err := richText(d, "si")
			if err != nil {
				return err
			}
			if w.strings = append(w.strings, text); len(w.strings) > maxCells {
				return errTooLarge
			}
		}
	}
}

// richText joins the runs of a string up to the end of its element, leaving out phonetic guides.
func richText(d *xml.Decoder, element string) (string, error) {
	var out strings.Builder
	var inText, phonetic bool
	for {
		token, err := d.RawToken()
		if err != nil {
			return "", err
		}
		switch t := token.(type) {
		case xml.StartElement:
			inText, phonetic = t.Name.Local == "t", phonetic || t.Name.Local == "rPh"
		case xml.CharData:
			if inText && !phonetic {
				out.Write(t)
			}
		case xml.EndElement:
			if t.Name.Local == element {
				return cellText(out.String()), nil
			}
			inText, phonetic = false, phonetic && t.Name.Local != "rPh"
		}
	}
}

var (
	escaped  = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// cellText undoes the escapes of characters that XML cannot hold, such as _x000D_.
func cellText(text string) string {
	if strings.Contains(text, "_x") {
		text = escaped.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseUint(escape[2:6], 16, 16)
			return string(rune(code))
		})
	}
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	return trim(text)
}
