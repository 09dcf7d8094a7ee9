package sheet

import (
	"regexp"
	"strings"

	"github.com/rote/rote/internal/words"
)

const asText = "format the column as Text, then enter the values again from their source"

var (
	shortened  = regexp.MustCompile(`^\d([.,]\d+)?[Ee]\+\d{2,3}$`)
	excelError = regexp.MustCompile(`^#(N/A|NV|REF!|BEZUG!|VALUE!|WERT!|VALEUR!|DIV/0!|NAME\?|NOM\?|NUM!|ZAHL!|NULL!|SPILL!|CALC!|ERROR!|#{4,})$`)
)

// text reads the value of a string parameter.
func (c *column) text(value cell) (string, *Problem) {
	text := value.text
	switch {
	case value.format != nil:
		var p *Problem
		if text, p = value.format.text(text); p != nil {
			return "", p
		}
	case shortened.MatchString(text):
		return "", fault(shown(text)+" looks like a long number that Excel has shortened, losing digits", asText)
	case strings.Contains(text, "\ufffd"):
		return "", fault(shown(text)+" has lost a character to a wrong encoding", "retype it, and "+saveAgain)
	}
	if len(c.options) > 0 {
		if matches := c.options[words.Fold(text)]; len(matches) == 1 {
			return matches[0], nil
		}
	}
	return text, nil
}
