package extract

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var (
	digitsAndMarks = regexp.MustCompile(`^(\d[\d., ']*)?[.,]?\d+$`)
	plainDecimal   = regexp.MustCompile(`^\d*(\.\d+)?$`)
	rounded        = regexp.MustCompile(`(?i)^[\d.,]+ ?([kmb]|bn|mio\.?|tsd\.?|thousand|million|billion)?\+$|^[\d.,]+ ?([kmb]|bn|mio\.?|tsd\.?|thousand|million|billion)$`)
	// Groups are of three digits, or of two before the last as in India.
	groupedWhole = regexp.MustCompile(`^[1-9]\d{0,2}(_\d{3})+$|^[1-9]\d?(_\d{2})+_\d{3}$`)
	marks        = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")

	errNotNumber = errors.New("is not a number")
)

// cutSign removes a sign, or the brackets that accountants use for one.
func cutSign(s string) (rest string, negative bool) {
	s = strings.TrimSpace(marks.Replace(s))
	if strings.HasPrefix(s, "(") && strings.HasSuffix(s, ")") {
		return strings.TrimSpace(s[1 : len(s)-1]), true
	}
	if rest, ok := strings.CutPrefix(s, "-"); ok {
		return strings.TrimSpace(rest), true
	}
	if rest, ok := strings.CutSuffix(s, "-"); ok && !strings.HasSuffix(rest, ",") && !strings.HasSuffix(rest, ".") {
		return strings.TrimSpace(rest), true
	}
	return strings.TrimPrefix(s, "+"), false
}

// withMark reads unsigned digits whose decimal mark is known.
func withMark(s string, mark string) (string, bool) {
	whole, fraction, hasFraction := strings.Cut(s, mark)
	if i := strings.IndexFunc(whole, func(r rune) bool { return !unicode.IsDigit(r) }); i >= 0 {
		separator := whole[i : i+1]
		if !groupedWhole.MatchString(strings.ReplaceAll(whole, separator, "_")) {
			return "", false
		}
		whole = strings.ReplaceAll(whole, separator, "")
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	if hasFraction {
		whole += "." + fraction
	}
	return whole, plainDecimal.MatchString(whole)
}

// markOf returns the decimal mark that s can only be read with, or "".
func markOf(s string) string {
	_, point := withMark(s, ".")
	_, comma := withMark(s, ",")
	switch {
	case point && !comma:
		return "."
	case comma && !point:
		return ","
	}
	return ""
}

func (r Reader) unsigned(s string) (string, error) {
	if s != "" && s[0] != '0' && strings.Trim(s, "0123456789") == "" {
		return s, nil
	}
	switch {
	case exponential.MatchString(s):
		return spelledOut(s), nil
	case rounded.MatchString(s):
		return "", errors.New("is rounded, so the exact number is not known. If the page has it in an attribute, read that")
	case !digitsAndMarks.MatchString(s):
		return "", errNotNumber
	}
	point, isPoint := withMark(s, ".")
	comma, isComma := withMark(s, ",")
	mark := markOf(s)
	switch {
	case !isPoint && !isComma:
		return "", errNotNumber
	case mark != "" || point == comma:
	case r.mark != "":
		mark = r.mark
	default:
		mark = decimalMark(r.Locale)
		// A page that names no language is read as English, but "1.234" is too often a thousand.
		if r.Locale == "" && strings.Contains(s, ".") || r.Foreign && mark == "," {
			return "", fmt.Errorf("could be %s or %s, and nothing says which. Set `locale:` in the flow", point, comma)
		}
	}
	if mark == "," {
		return comma, nil
	}
	return point, nil
}

// WritesComma reports whether the reader's locale has a decimal comma.
func (r Reader) WritesComma() bool { return decimalMark(r.Locale) == "," }

var decimalMarks sync.Map

func decimalMark(locale string) string {
	mark, known := decimalMarks.Load(locale)
	if !known {
		mark = markOfLocale(locale)
		if len(locale) <= 6 { // pages can name anything as their language
			decimalMarks.Store(locale, mark)
		}
	}
	return mark.(string)
}

func markOfLocale(locale string) string {
	if strings.Contains(message.NewPrinter(language.Make(locale)).Sprintf("%.1f", 1.5), ",") {
		return ","
	}
	return "."
}

func (r Reader) number(text string) (string, error) {
	s, negative := cutSign(text)
	n, err := r.unsigned(strings.TrimSpace(s))
	if negative && strings.Trim(n, "0.") != "" {
		n = "-" + n
	}
	return n, err
}

func (r Reader) percent(text string) (json.Number, error) {
	if strings.Count(text, "%") != 1 {
		return "", errors.New("has no % sign, so it could be a share of 1 or of 100. Read it as a number")
	}
	n, err := r.number(strings.Replace(text, "%", "", 1))
	return json.Number(n), err
}

// Money is an amount with its digits as shown.
type Money struct {
	Amount string `json:"amount"`
	// Currency is an ISO 4217 code, or nil if the page shows none.
	Currency *string `json:"currency"`
}

var (
	moneyParts = regexp.MustCompile(`^([^\d\s.,(+-]*)\s*([(+-]?[\d., ']*\d[)-]?)\s*([^\d\s]*)$`)
	symbols    = map[string]string{
		"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS", "zł": "PLN", "Kč": "CZK",
		"US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "R$": "BRL", "MX$": "MXN",
	}
	// shared lists the currencies that use each symbol; the first is the default, if any.
	shared = map[string][]string{
		"$":  {"USD", "CAD", "AUD", "NZD", "MXN", "SGD", "HKD", "ARS", "CLP", "COP"},
		"¥":  {"JPY", "CNY"},
		"kr": {"", "SEK", "NOK", "DKK", "ISK"},
	}
)

func (r Reader) money(text string) (Money, error) {
	s, negative := cutSign(text)
	m := moneyParts.FindStringSubmatch(s)
	if m == nil {
		return Money{}, errors.New("is not an amount of money")
	}
	var money Money
	for _, symbol := range []string{m[1], m[3]} { // a code after the amount settles a symbol before it
		if symbol != "" {
			code, err := r.currency(symbol)
			if err != nil {
				return money, err
			}
			money.Currency = &code
		}
	}
	amount, err := r.number(m[2])
	if negative && strings.Trim(amount, "-0.") != "" {
		amount = "-" + strings.TrimPrefix(amount, "-")
	}
	money.Amount = amount
	return money, err
}

func (r Reader) currency(symbol string) (string, error) {
	symbol = strings.TrimSuffix(symbol, ".")
	if code, ok := symbols[symbol]; ok {
		return code, nil
	}
	if codes, ok := shared[symbol]; ok {
		if local, _ := currency.FromTag(language.Make(r.Locale)); slices.Contains(codes, local.String()) {
			return local.String(), nil
		}
		if codes[0] == "" {
			return "", fmt.Errorf("has %q, which several currencies use. Set `locale:` in the flow", symbol)
		}
		return codes[0], nil
	}
	if unit, err := currency.ParseISO(symbol); err == nil && symbol == strings.ToUpper(symbol) {
		return unit.String(), nil
	}
	return "", fmt.Errorf("has %q, which is not a currency", symbol)
}
