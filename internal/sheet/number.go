package sheet

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"
)

// The decimal marks, as the option spells them.
const (
	point = "point"
	comma = "comma"
)

var (
	// Groups are of three digits, or of two before the last as in India.
	groupedWhole = regexp.MustCompile(`^[1-9]\d{0,2}(_\d{3})+$|^[1-9]\d?(_\d{2})+_\d{3}$`)
	exponent     = regexp.MustCompile(`^[+-]?\d(?:[.,](\d+))?[eE]([+-]?\d{1,2})$`)
	typography   = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")

	// symbols gives the code of each symbol. One that several currencies use stands for itself.
	symbols = map[string]string{
		"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS", "zł": "PLN", "Kč": "CZK", "Ft": "HUF",
		"US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "R$": "BRL", "MX$": "MXN",
		"$": "$", "¥": "¥", "kr": "kr", "kr.": "kr", "Fr.": "CHF",
	}
)

// number is a text's value under each decimal mark, or "" where it has none.
type number struct{ point, comma, currency string }

func (n number) valid() bool     { return n.point != "" || n.comma != "" }
func (n number) ambiguous() bool { return n.point != "" && n.comma != "" && n.point != n.comma }

func (n number) with(mark string) string {
	if mark == comma {
		return n.comma
	}
	return n.point
}

// mark returns the decimal mark that n can only be read with, or "".
func (n number) mark() string {
	switch {
	case n.point != "" && n.comma == "":
		return point
	case n.comma != "" && n.point == "":
		return comma
	}
	return ""
}

// plainText undoes the typography of a number or a date, full-width digits included.
func plainText(text string) string {
	if text = trim(text); !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return text
	}
	return typography.Replace(width.Fold.String(text))
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func allDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !isDigit(r) })
}

func parseNumber(text string) number {
	if len(text) > 120 {
		return number{}
	}
	text = plainText(text)
	if accountingZero.MatchString(text) {
		text = strings.Replace(text, "-", "0", 1)
	}
	first, last := strings.IndexFunc(text, isDigit), strings.LastIndexFunc(text, isDigit)
	if first < 0 {
		return number{}
	}
	if strings.ContainsAny(text[first:last], "eE") {
		return parseExponent(text)
	}
	// The mark of ".50" belongs to the number, and that of "Fr.50" to the currency.
	if before := text[:first]; strings.HasSuffix(before, ",") || strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "r.") {
		first--
	}
	sign, code, ok := affixes(text[:first], text[last+1:])
	if !ok {
		return number{}
	}
	digits := text[first : last+1]
	return number{withMark(sign, digits, "."), withMark(sign, digits, ","), code}
}

// accountingZero is how Excel's accounting format shows 0. A dash with no currency may as well mean "unknown".
var accountingZero = regexp.MustCompile(`^(\p{Sc} *-|- *\p{Sc})$`)

// parseExponent leaves out 1.23457E+11, whose last digits are lost.
func parseExponent(text string) number {
	m := exponent.FindStringSubmatch(text)
	if m == nil {
		return number{}
	}
	if power, _ := strconv.Atoi(m[2]); power > len(m[1]) {
		return number{}
	}
	text = strings.TrimPrefix(strings.Replace(text, ",", ".", 1), "+")
	return number{point: text, comma: text}
}

// affixes reads what stands around the digits: at most one sign and one currency.
func affixes(before, after string) (sign, code string, ok bool) {
	isSign := func(r rune) bool { return strings.ContainsRune("+-()", r) }
	signs := func(s string) string {
		return strings.Map(func(r rune) rune {
			if isSign(r) {
				return r
			}
			return -1
		}, s)
	}
	switch signs(before) + "0" + signs(after) {
	case "0", "+0":
	case "-0", "0-", "(0)":
		sign = "-"
	default:
		return "", "", false
	}
	for _, symbol := range strings.FieldsFunc(before+" "+after, func(r rune) bool { return r == ' ' || isSign(r) }) {
		next := currencyOf(symbol)
		if next == "" || code != "" && !sameCurrency(code, next) {
			return "", "", false
		}
		code = next
	}
	return sign, code, true
}

func currencyOf(symbol string) string {
	if code, ok := symbols[symbol]; ok {
		return code
	}
	if runes := []rune(symbol); len(runes) == 1 && unicode.Is(unicode.Sc, runes[0]) && symbol != "¢" {
		return symbol
	}
	if unit, err := currency.ParseISO(symbol); err == nil && symbol == strings.ToUpper(symbol) {
		return unit.String()
	}
	return ""
}

var sharedSymbols = map[string]string{"$": "USD CAD AUD NZD MXN SGD HKD ARS CLP COP", "¥": "JPY CNY", "kr": "SEK NOK DKK ISK"}

// sameCurrency reports whether a and b may be one currency, as $ and CAD may.
func sameCurrency(a, b string) bool {
	return a == b || strings.Contains(sharedSymbols[a], b) || strings.Contains(sharedSymbols[b], a)
}

// withMark returns the plain spelling of digits under the given decimal mark, or "".
func withMark(sign, digits, mark string) string {
	whole, fraction, hasFraction := strings.Cut(digits, mark)
	if hasFraction && !allDigits(fraction) {
		return ""
	}
	if i := strings.IndexFunc(whole, func(r rune) bool { return !isDigit(r) }); i >= 0 {
		separator := whole[i : i+1]
		if !strings.ContainsAny(separator, "., '") || strings.Contains(whole, "_") || !groupedWhole.MatchString(strings.ReplaceAll(whole, separator, "_")) {
			return ""
		}
		whole = strings.ReplaceAll(whole, separator, "")
	}
	text := cmp.Or(strings.TrimLeft(whole, "0"), "0")
	if hasFraction {
		text += "." + fraction
	}
	if strings.Trim(text, "0.") == "" {
		return text
	}
	return sign + text
}

// number returns "" and no problem for a cell that the column is already refused for.
func (c *column) number(value cell) (string, *Problem) {
	if value.format != nil {
		return value.format.number(value.text)
	}
	if value.kind == stored {
		return value.text, nil
	}
	n := parseNumber(value.text)
	switch {
	case strings.Contains(value.text, "%"):
		return "", percentage(shown(value.text))
	case !n.valid() && exponent.MatchString(value.text):
		return "", fault(shown(value.text)+" looks like a number that Excel has shortened, losing digits", "write all its digits")
	case !n.valid():
		return "", fault(shown(value.text)+" is not a number", "write it as 1234.50")
	case c.unsettled && n.point != n.comma:
		return "", nil
	case n.with(c.mark) == "":
		return "", fault(shown(value.text)+" is not a number with a decimal "+c.mark, "correct it, or change "+decimalOption)
	}
	return n.with(c.mark), nil
}

func percentage(what string) *Problem {
	return fault(what+" is a percentage, and 5% could be sent as 5 or as 0.05", "write the plain number that the site expects")
}
