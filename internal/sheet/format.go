package sheet

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// format is what a workbook's number format says about the meaning of a number.
type format struct {
	date, time, percent bool
	iso                 bool // a date shown as 2026-03-31
	from1904            bool
	currency            string
	decimals            int // shown at most, or -1 for all
	// The rest is for a number that stands for text, such as a postcode.
	mask   []string // for the whole part: "0", "#", or a literal after a quote
	zeros  int      // decimals shown at least
	pads   bool     // the mask adds zeros or text
	opaque bool     // the format has more to it than the mask
}

var (
	formatToken = regexp.MustCompile(`(?is)"[^"]*"|[\\_*].|\[[^\]]*\]|general|e[+-]|.`)
	// builtIn has the formats that a workbook gives only by number. Those of dates vary by country.
	builtIn = map[int]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 18: "h", 19: "h", 20: "h", 21: "h", 32: "h", 33: "h",
		37: "#,##0", 38: "#,##0", 39: "#,##0.00", 40: "#,##0.00", 43: "#,##0.00", 44: "#,##0.00", 45: "h", 46: "h", 47: "h", 67: "0%", 68: "0.00%",
	}
)

func builtInCode(id int) string {
	if code, ok := builtIn[id]; ok {
		return code
	}
	if 14 <= id && id <= 36 || 50 <= id && id <= 58 || 71 <= id && id <= 81 {
		return "d"
	}
	return "General"
}

// parseFormat reads the first section of a format code, which is for positive numbers.
func parseFormat(code string, from1904 bool) *format {
	f := &format{from1904: from1904, decimals: -1}
	var fraction, months bool
	var zeros int
	var literals string
	code = code[:min(len(code), 255)]
	for _, token := range formatToken.FindAllString(code, -1) {
		if token == ";" {
			break
		}
		switch lower := strings.ToLower(token); {
		case lower == "d" || lower == "y":
			f.date = true
		case lower == "m":
			months = true
		case lower == "h" || lower == "s" || token[0] == '[' && strings.Trim(lower, "[hms]") == "":
			f.time = true
		case token == "%":
			f.percent = true
		case token == "." && !fraction:
			fraction = true
		case (token == "0" || token == "#") && fraction:
			f.decimals = max(f.decimals, 0) + 1
			f.zeros += strings.Count(token, "0")
		case token == "0" || token == "#":
			f.decimals, f.mask = 0, append(f.mask, token)
			zeros += strings.Count(token, "0")
		case strings.HasPrefix(token, "[$"):
			symbol, _, _ := strings.Cut(strings.Trim(token, "[]")[1:], "-")
			literals += " " + symbol + " "
		case len(token) == 1 && strings.ContainsAny(token, ",?/@.") || lower == "general" || lower == "e+" || lower == "e-" || token[0] == '[' && strings.ContainsAny(token, "<>="):
			f.opaque = true
		case token[0] != '[' && token[0] != '_' && token[0] != '*':
			literal := strings.Trim(strings.TrimPrefix(token, `\`), `"`)
			literals += literal
			f.mask = append(f.mask, `"`+literal)
			f.opaque = f.opaque || fraction && trim(literal) != ""
		}
	}
	f.date = f.date || months && !f.time
	f.iso = strings.EqualFold(strings.ReplaceAll(strings.TrimSuffix(code, ";@"), `\`, ""), "yyyy-mm-dd")
	for symbol := range strings.FieldsSeq(literals) {
		f.currency = cmp.Or(f.currency, currencyOf(symbol))
	}
	f.pads = zeros > 1 || f.currency == "" && !f.opaque && f.decimals >= 0 && (f.zeros > 0 || trim(literals) != "")
	return f
}

// plain spells a stored number with the 15 digits that a spreadsheet keeps.
func plain(v float64) string {
	short := strconv.FormatFloat(v, 'e', 14, 64)
	v, _ = strconv.ParseFloat(short, 64)
	// A difference of large amounts is noisy before the 15th digit: 100.1-100 is 0.0999999999999943.
	digits, _, _ := strings.Cut(strings.TrimPrefix(short, "-"), "e")
	if near := math.Round(v*1e4) / 1e4; len(strings.TrimRight(digits, "0")) > 13 && math.Abs(v-near) < 1e-9 {
		v = near
	}
	if v == 0 {
		return "0"
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

func (f *format) rounds(value string) bool {
	_, fraction, _ := strings.Cut(value, ".")
	return f.decimals >= 0 && len(fraction) > f.decimals
}

func (f *format) number(value string) (string, *Problem) {
	whole, _, _ := strings.Cut(strings.TrimPrefix(value, "-"), ".")
	switch {
	case f.date || f.time:
		return "", fault("the cell holds a date or a time", "format it as a number or as Text, and enter the value again")
	case f.percent:
		return "", percentage("the cell")
	case len(whole) > 15:
		return "", fault(shown(value)+" has more than the 15 digits that Excel keeps of a number", asText)
	}
	return value, nil
}

func (f *format) day(value string) (string, *Problem) {
	serial, _ := strconv.ParseFloat(value, 64)
	days := math.Round(serial)
	// Excel counts a 29 February 1900, so programs disagree on the days before it.
	epoch, first := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC), 61.0
	if f.from1904 {
		epoch, first = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC), 1
	}
	switch {
	case !f.date && compact.MatchString(value) && parseDay(value).valid():
		return parseDay(value).dmy, nil
	case !f.date:
		return "", fault(shown(value)+" is a number or a time, not a date", "format the cell as a date, and check it")
	case days < first || days > 2_900_000:
		return "", fault("the date is stored as "+shown(value)+", which is out of range", "enter the date again")
	case math.Abs(serial-days) > 0.5/(24*60*60):
		return "", hasTime("the date")
	}
	return epoch.AddDate(0, 0, int(days)).Format(time.DateOnly), nil
}

// text spells a number for a string parameter: as stored, unless the format pads it.
func (f *format) text(value string) (string, *Problem) {
	if f.iso {
		return f.day(value)
	}
	if f.date || f.time {
		return "", fault("the cell holds a date or a time, but the parameter is text; Excel makes dates of codes such as 3-4", asText)
	}
	if _, p := f.number(value); p != nil || !f.pads {
		return value, p
	}
	if f.opaque || f.rounds(value) || value[0] == '-' {
		return "", fault("the cell holds "+shown(value)+", but its number format shows something else", asText)
	}
	whole, fraction, _ := strings.Cut(value, ".")
	whole = strings.TrimLeft(whole, "0")
	places := 0
	for _, token := range f.mask {
		if token[0] != '"' {
			places++
		}
	}
	var out strings.Builder
	for _, token := range f.mask {
		if token[0] == '"' {
			out.WriteString(token[1:])
			continue
		}
		// The first place also takes the digits that have no place of their own.
		if places--; len(whole) > places {
			out.WriteString(whole[:len(whole)-places])
			whole = whole[len(whole)-places:]
		} else if token == "0" {
			out.WriteString("0")
		}
	}
	text := trim(out.String() + whole)
	if fraction += strings.Repeat("0", max(f.zeros-len(fraction), 0)); fraction != "" {
		text += "." + fraction
	}
	return text, nil
}
