package dataset

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Amount returns the digits of a number or of money.
func Amount(value any) (string, bool) {
	switch v := value.(type) {
	case json.Number:
		return string(v), true
	case Record:
		amount, ok := v["amount"].(string)
		return amount, ok
	}
	return "", false
}

// Float is Amount for statistics and gauges, which need not keep every digit.
func Float(value any) (float64, bool) {
	amount, _ := Amount(value)
	n, err := strconv.ParseFloat(amount, 64)
	return n, err == nil
}

// Currency returns that of money, or "".
func Currency(value any) string {
	money, _ := value.(Record)
	currency, _ := money["currency"].(string)
	return currency
}

// Blank reports whether a value is null, or a text with nothing in it.
func Blank(value any) bool {
	text, isText := value.(string)
	return value == nil || isText && strings.TrimSpace(text) == ""
}

// Text gives a value as a person would write it, and null as "".
func Text(value any) string {
	if amount, ok := Amount(value); ok {
		return strings.TrimSpace(amount + " " + Currency(value))
	}
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}
