package importer

import (
	"regexp"
	"slices"

	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

var (
	writeWord = regexp.MustCompile(`(?i)^\W*(save|send|pay|create|delete|remove|update|confirm|approve|reject|publish|post|place|book|buy|transfer|register|` +
		`speichern|senden|löschen|enregistrer|envoyer|supprimer|guardar|enviar)\b`)
	readWord = regexp.MustCompile(`(?i)search|find|filter|query|look.?up|show|view|such|recherch|buscar`)
)

// markWrites says where a confirm is needed. These are only hints: the gate blocks any write that has none.
func (d *draft) markWrites() {
	steps, filled := taken(d.steps), false
	for i, l := range steps {
		if l.Enters() {
			filled = filled || !readWord.MatchString(clues(l.from))
		}
		if !submits(l) {
			continue
		}
		name, last := l.from.control.words(), i == len(steps)-1
		waits := !last && steps[i+1].Verb == recipe.WaitFor && steps[i+1].Target == nil && steps[i+1].Mode == ""
		ends := last || waits || l.from.leadsTo() != "" || l.Verb == recipe.Press
		switch named := writeWord.MatchString(name); {
		case named && waits:
			steps[i+1].Verb = recipe.Confirm
			steps[i+1].note(flow.NoteCheck, "this wait is taken for the `confirm` of a write. If the step before it only reads, make it `wait for`.")
		case named, filled && ends && !readWord.MatchString(name):
			l.note(flow.NoteConfirm, "if this changes something, add `- confirm \"TEXT\"` after it, with the site's message of success. Until then Rote blocks what it sends.")
		default:
			filled = filled && !ends
			continue
		}
		filled = false
	}
}

// markUploads keeps an upload that lacks its confirm, since a flow without it would send the form with no file.
func (d *draft) markUploads() {
	for _, l := range slices.Backward(d.steps) {
		if l.Verb == recipe.Confirm {
			return
		}
		if l.Verb == recipe.Upload {
			d.unsent = true
			l.note(flow.NoteConfirm, "the flow cannot be saved until `- confirm \"TEXT\"` follows the step that sends this file.")
		}
	}
}
