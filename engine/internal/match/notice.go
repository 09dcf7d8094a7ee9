package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/words"
)

func names(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(` + pattern + `)!?$`) }

var (
	refusesCookies = names(`(reject|decline|refuse|deny)( all| optional| non-essential| additional)?( cookies)?|(accept |allow |use )?(only |strictly )?(necessary|essential|required)( cookies)?( only)?` +
		`|continue without accepting|(alle )?ablehnen|nur (notwendige|erforderliche|essenzielle)( cookies)?( akzeptieren)?|(tout )?refuser|continuer sans accepter|rechazar( todas?o?)?|rifiuta( tutt[io])?|(alles )?weigeren`)
	acceptsCookies = names(`(i )?(accept|allow|agree)( all)?( cookies)?( (and|&) (close|continue))?|(alle )?(akzeptieren|zustimmen)|einverstanden|(tout )?accepter|j'accepte|aceptar( todas?o?)?|accetta( tutt[io])?|(alles )?accepteren`)
	// putsOff are the answers that leave an offer or a tour for later.
	putsOff = names(`no,? thanks?( you)?|not now|(maybe |remind me )?later|(skip|end|exit|close)( the)? (tour|intro|tutorial|guide|for now)|später|nein,? danke|plus tard|non,? merci|ahora no`)
	closes  = names(`(close|dismiss|hide)( (this )?(dialog|modal|banner|notice|notification|message|popup|window))?|skip|[x×✕✖✗╳]|times|xmark|schließen|überspringen|fermer|cerrar|chiudi|sluiten`)
	gotIt   = names(`(ok(ay)?,? )?got it`)
	// acknowledges could also be the yes to a question.
	acknowledges = names(`ok(ay)?(,? (got it|thanks))?|got it|understood|i understand|verstanden|compris|entendido`)

	asksToConfirm = regexp.MustCompile(`are you sure|do you (really )?(want|wish) to|cannot be undone|can't be undone|unsaved|please confirm|sind sie sicher|wirklich|êtes-vous sûr|está seguro`)
	reportsFault  = regexp.MustCompile(`\b(errors?|failed|failure|invalid|could not|couldn't|unable to|expired|denied|not saved|went wrong|fehler|erreur)\b`)
)

// Dismissal returns the control that sends a notice away and decides nothing else.
// A question, a report of a fault and a form have none: they are for the flow to deal with.
func Dismissal(n observe.Notice) (observe.Control, bool) {
	text := words.Fold(n.Text)
	ways := []*regexp.Regexp{putsOff, closes}
	controls := where(n.Controls, func(c observe.Control) bool { return c.Link == "" && slices.Contains(openers, c.Role) })
	switch {
	case n.Cookies && !asksToConfirm.MatchString(text):
		ways = []*regexp.Regexp{refusesCookies, closes, acknowledges, acceptsCookies}
	case n.Fields || n.Alert && len(controls) > 1 || asksToConfirm.MatchString(text) || reportsFault.MatchString(text):
		return observe.Control{}, false
	case strings.Contains(text, "?"):
		ways = ways[:1]
	case len(controls) == 1:
		ways = append(ways, acknowledges)
	default:
		ways = append(ways, gotIt)
	}
	for _, way := range ways {
		for _, c := range controls {
			if slices.ContainsFunc(slices.Concat(c.Names, c.Hints, c.Clues), func(name string) bool { return way.MatchString(words.Label(name)) }) {
				return c, true
			}
		}
	}
	return observe.Control{}, false
}
