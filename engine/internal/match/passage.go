package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

var (
	goesOn = names(`(continue|proceed|go|take me|carry on)( on)?( to( \S+){1,4})?|next|(ok(ay)?|got it|understood|thanks?( you)?)(,? (got it|thanks|continue))?` +
		`|(i )?(understand|acknowledge)|(acknowledge|close|dismiss) (and|&) continue|get started|let'?s go|weiter|continuer|continuar`)
	consents = names(`(i )?(accept|agree)( .*)?`)
	confirms = names(`(yes|confirm)\b.*|ok(ay)?|continue|proceed|finish|done|complete( \S+)?|(submit|send|save|place|book|post)( \S+){0,2}|looks good|bestätigen|confirmer|confirmar`)
	reviews  = regexp.MustCompile(`\b(confirm(ation)?|review|summary|check|correct|verify|about to|preview|are you sure)\b`)
	// warns matches what a site says of this one record, which no approval of a step could cover.
	warns     = regexp.MustCompile(`\b(duplicate|already|anyway|overwrite|overwritten|replace|exceeds?|warning|insufficient|surcharge|(a|extra|additional) (fee|charge)|is required|must be|rejected|declined|refused|cancell?ed|on hold)\b`)
	overrides = regexp.MustCompile(`duplicate|anyway|overwrit|not found|no results|no such|no longer|does not exist|doesn't exist|unavailable|no access`)
	decides   = regexp.MustCompile(`\?|\b(replace|remove|delete|discard|cancel|lose|lost|charged?|sign(ed)? out)\b`)
	doubts    = regexp.MustCompile(`are you sure|really|cannot be undone|can't be undone|irreversible|permanent|sind sie sicher|wirklich|êtes-vous sûr|está seguro`)
)

func called(c observe.Control, way *regexp.Regexp) bool {
	return way.MatchString(words.Label(c.Name()))
}

// Warns reports whether a line reports a fault or warns of something.
func Warns(line string) bool {
	folded := words.Fold(line)
	return warns.MatchString(folded) || reportsFault.MatchString(folded)
}

// IsLearnedPage reports whether the controls are those of the form or section in which e was learned.
func IsLearnedPage(e recipe.Evidence, controls []observe.Control) bool {
	return slices.ContainsFunc(controls, func(c observe.Control) bool {
		return !c.BehindModal && (e.Section != "" && len(c.Sections) > 0 && SameLabel(digits.ReplaceAllString(c.Sections[0], "#"), e.Section) ||
			isField(c) && slices.ContainsFunc(e.Peers, func(peer recipe.Evidence) bool { return peer.Field != "" && peer.Field == c.Field }))
	})
}

// maxOnNotice is the most controls that a notice has, with the site's menu.
const maxOnNotice = 30

// PastNotice returns the control that leads on from a notice, which has the text and the controls. A notice asks for nothing and reports no fault.
// Covers is true if it lies over a page.
func PastNotice(text string, controls []observe.Control, covers bool) Guess {
	text = words.Fold(text)
	if asksToConfirm.MatchString(text) || reportsFault.MatchString(text) || overrides.MatchString(text) {
		return Guess{}
	}
	controls = where(controls, func(c observe.Control) bool { return !c.BehindModal })
	if len(controls) > maxOnNotice {
		return Guess{}
	}
	for _, way := range []*regexp.Regexp{goesOn, putsOff, closes, consents} {
		found := where(controls, func(c observe.Control) bool {
			return slices.Contains(openers, c.Role) && called(c, way) && (covers || way != closes && len(c.Names) > 0)
		})
		if len(found) == 0 {
			continue
		}
		// What sends a form, or turns the page of a list, is not the way past a notice.
		if c := found[0]; !oneChoice(found) || words.Label(c.Name()) == "next" && !c.InDialog || (c.InDialog || covers) && decides.MatchString(text) ||
			slices.ContainsFunc(controls, func(f observe.Control) bool { return isField(f) && f.Role != "checkbox" && f.Group == c.Group }) {
			return Guess{}
		}
		guess := Guess{Choice: Choice{found[0], "The page asks for nothing and reports no fault, and this is its one way on."}, Confidence: Sure}
		if way == consents || strings.Contains(text, "by continuing") || strings.Contains(text, "you agree") {
			guess.Confidence, guess.Why = Doubtful, guess.Why+" It agrees to something."
		}
		return guess
	}
	return Guess{}
}

// Confirmer returns the button of a page or dialog that asks to confirm what the control named pressed was to send.
// Lines and controls are those that have come since. Echoes is true if the lines repeat what was entered.
func Confirmer(pressed string, lines []string, controls []observe.Control, echoes bool) Guess {
	text := words.Fold(strings.Join(lines, "\n"))
	if !echoes && !reviews.MatchString(text) && !strings.Contains(text, "?") ||
		slices.ContainsFunc(controls, func(c observe.Control) bool { return c.Role == "textbox" || c.Role == "select" }) {
		return Guess{}
	}
	found := where(controls, func(c observe.Control) bool {
		return (c.Role == "button" || c.Role == "clickable") && (called(c, confirms) && words.Compare("save", c.Name(), "") != words.Opposed || words.Compare(pressed, c.Name(), "") >= words.Near)
	})
	if len(found) != 1 {
		return Guess{}
	}
	guess := Guess{Choice: Choice{found[0], recipe.Quote(pressed) + " sent nothing, and the page then asked to confirm with this one button."}, Confidence: Probable}
	question := slices.ContainsFunc(lines, func(line string) bool {
		return strings.Contains(line, "?") && !reviews.MatchString(words.Fold(line)) && words.Compare(pressed, strings.Fields(line)[0], "") < words.Related
	})
	if question || doubts.MatchString(text) {
		guess.Confidence, guess.Why = Doubtful, guess.Why+" It answers a question."
	}
	return guess
}
