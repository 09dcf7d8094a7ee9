package match

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// Confidence says what a change needs before a run may rely on it.
type Confidence int

// The degrees of confidence. The zero value is none.
const (
	// Doubtful needs an approver.
	Doubtful Confidence = iota + 1
	// Probable needs an approver, unless it leads to a write of the approved shape.
	Probable
	Sure
)

// Guess is a control that may be the one which a step means, although Find did not take it.
type Guess struct {
	Choice
	Confidence Confidence
	// Anchored is true if more than words and place speak for it.
	Anchored bool
}

// regroundMargin is how far a guess must be ahead of the next.
const regroundMargin = 1.25

// Reground looks for the learned control under another name, or in another place. If it finds none, Why says what came nearest.
func Reground(q Query, controls []observe.Control) Guess {
	if guess := q.toReview(controls); guess.Confidence > 0 {
		return guess
	}
	ranked := q.rank(controls)
	if len(ranked) == 0 {
		return Guess{Choice: Choice{Why: "No control of its kind is new to the page."}}
	}
	top := ranked[0]
	rest := slices.DeleteFunc(ranked[1:], func(a assessment) bool {
		return oneChoice([]observe.Control{top.control, a.control}) || slices.Contains(top.control.Around, a.control.Ref) || slices.Contains(a.control.Around, top.control.Ref)
	})
	// Within a form, the one control that is not accounted for stands for the one that is missing.
	sole := len(q.wanted().Peers) > 0 && q.peersRemain(controls) && !slices.ContainsFunc(rest, func(a assessment) bool {
		return a.control.Group == top.control.Group && a.control.Role == top.control.Role && a.likeness >= words.Unlike && !top.outdoes(a)
	})
	if sole {
		top.pro = append(top.pro, "no other control of its kind there could be it")
	}
	guess := Guess{Choice{top.control, top.String()}, q.confidence(top, sole), top.anchor != ""}
	if len(rest) > 0 && rest[0].score() > 0 {
		// Being in the right form makes no rival of a control that nothing else speaks for.
		if guess.Why += runnerUp(rest[0]); top.score()-rest[0].score() < regroundMargin && !top.outdoes(rest[0]) && (rest[0].anchor != "" || rest[0].likeness > words.Qualified || top.anchor == "" && top.likeness < words.Reworded && rest[0].likeness == words.Qualified) &&
			(top.likeness != words.Same || rest[0].likeness == words.Same || rest[0].anchor != "") {
			guess.Confidence = 0
		}
	}
	if guess.Confidence == 0 {
		guess.Why = fmt.Sprintf("The nearest is the %s, which is not enough. %s", Describe(top.control), guess.Why)
	}
	return guess
}

// outdoes reports whether another new control is no rival: it only has more words, and this one nearly has the label or still has its identifier's words.
func (a assessment) outdoes(other assessment) bool {
	return other.anchor == "" && !other.hinted && other.likeness <= words.Qualified &&
		(a.hinted || a.likeness == words.Near || a.likeness == words.Shortened || a.likeness == words.Related && other.likeness < words.Qualified)
}

var (
	asksForReview = names(`(review|check|continue|proceed|next)( .*)?`)
	reviewAddress = regexp.MustCompile(`(?i)review|confirm|summary|verify`)
)

// toReview finds the button of a form that now leads to a review, where it used to send the write.
func (q Query) toReview(controls []observe.Control) Guess {
	want := q.wanted()
	submits := where(controls, func(c observe.Control) bool { return c.Type == "submit" && c.InActiveForm && !c.BehindModal })
	if want.Type != "submit" || q.InRow || len(submits) != 1 || reviewAddress.MatchString(want.Form) {
		return Guess{}
	}
	c := submits[0]
	if _, claimed := q.claim(q.assess(want, c, controls), controls, 0); claimed || !called(c, asksForReview) || !reviewAddress.MatchString(path.Base(c.Form)+" "+c.Name()) {
		return Guess{}
	}
	return Guess{Choice: Choice{c, "It is now the only button that sends the form which was filled in, and it leads to a review."}, Confidence: Probable}
}

// AsLists puts a list in the place of each group of radio buttons, with the group's name.
func AsLists(controls []observe.Control) (all []observe.Control) {
	for _, c := range controls {
		if c.Role == "radio" {
			if len(c.Sections) == 0 || slices.ContainsFunc(all, func(list observe.Control) bool {
				return list.Type == "radio" && list.Field == c.Field && list.Name() == c.Sections[0]
			}) {
				continue
			}
			c.Role, c.Type, c.Value, c.ID, c.TestID, c.Names, c.Sections = "select", "radio", "", "", "", c.Sections[:1], c.Sections[1:]
		}
		all = append(all, c)
	}
	return all
}

// Candidates returns the controls that a step could be given without a veto, the likeliest first.
func Candidates(q Query, controls []observe.Control) (all []Choice) {
	for _, a := range q.rank(controls) {
		all = append(all, Choice{a.control, a.String()})
	}
	return all
}

func (q Query) rank(controls []observe.Control) (ranked []assessment) {
	want := q.wanted()
	for _, c := range controls {
		if !q.mayReplace(want, c) {
			continue
		}
		a := q.assess(want, c, controls)
		if q.InRow {
			a.placed, a.pro = true, append(a.pro, "it is in the record's row")
		}
		if a.likeness == words.Opposed || a.likeness == words.Different && a.anchor != "field name" && a.anchor != "link" {
			continue
		}
		// The name of a peer on the field of the learned control is a contradiction, whichever is right.
		swapped := a.likeness != words.Same && slices.ContainsFunc(want.Peers, func(peer recipe.Evidence) bool {
			return peer.Label != "" && words.Label(peer.Label) == words.Label(general(c.Name(), q.Redactor))
		})
		if _, claimed := q.claim(a, controls, -margin/2); !claimed && !swapped && (a.anchor != "" || !q.inOtherSection(want, c)) {
			ranked = append(ranked, a)
		}
	}
	return best(ranked)
}

// mayReplace reports whether c is of a kind, and in a layer, that the learned control could have become.
func (q Query) mayReplace(want recipe.Evidence, c observe.Control) bool {
	switch {
	case !q.suits(c), c.BehindModal:
		return false
	case want.Layer != "" && want.Layer != LayerOf(c):
		return false
	case want.Role != "" && isFieldRole(want.Role) != isField(c):
		return false
	}
	// A password goes only into a field that hides it, and nothing else does.
	return want.Type == "" || (want.Type == "password") == c.Password
}

// inOtherSection reports whether c is outside the section that the step names, or in one that excludes the learned one.
func (q Query) inOtherSection(want recipe.Evidence, c observe.Control) bool {
	if q.Section != "" {
		return SectionFor(q.Section, c) == ""
	}
	return want.Section != "" && len(c.Sections) > 0 && words.Compare(want.Section, general(c.Sections[0], q.Redactor), "") == words.Opposed
}

// SectionFor returns the section around c that has the name or rewords it, or "".
func SectionFor(name string, c observe.Control) string {
	if InSection(c.Sections, name) {
		return name
	}
	for _, section := range c.Sections {
		if words.Compare(name, Uncounted(section), "") >= words.Near {
			return Uncounted(section)
		}
	}
	return ""
}

// peersRemain reports whether the page is still the one that was learned, by the controls that were beside the missing one.
func (q Query) peersRemain(controls []observe.Control) bool {
	return slices.ContainsFunc(q.wanted().Peers, func(peer recipe.Evidence) bool {
		return slices.ContainsFunc(controls, func(c observe.Control) bool {
			return !c.BehindModal && (mayBe(peer, c, q) || peer.Label != "" && isField(c) == isFieldRole(peer.Role) && words.Compare(peer.Label, c.Name(), q.topic()) >= words.Near)
		})
	})
}

// anchorSaysName reports whether the learned control's identifiers say what its label did.
func (q Query) anchorSaysName() bool {
	want := q.wanted()
	return slices.ContainsFunc([]string{want.Field, want.Value, want.TestID, want.ID, want.Action}, func(id string) bool {
		return words.Identifier(want.Label, id, q.topic()) >= words.Overlapping
	})
}

// measures matches what changes the size of a field's unit.
var measures = regexp.MustCompile(`(?i)[\d%]|\b(cents?|pence|percent|thousands?|millions?|dozens?|boxes|packs|pallets|per)\b`)

func gainsMeasure(was, now string) bool {
	return measures.MatchString(now) && !measures.MatchString(was)
}

// confidence needs two independent things to speak for a control, one of which is more than its place.
func (q Query) confidence(a assessment, sole bool) Confidence {
	switch {
	case q.Evidence == nil && a.likeness >= words.Reworded:
		return Doubtful // nobody has seen the step taken
	case a.anchor != "" && (a.likeness == words.Different || isField(a.control) && gainsMeasure(q.wanted().Label, a.control.Name())):
		return Doubtful // the shape would only repeat the field's name
	case a.anchor != "" && q.Section != "" && SectionFor(q.Section, a.control) == "":
		return Probable
	case a.anchor != "" && a.anchor != "link" && !isField(a.control) && a.likeness < words.Shortened && !q.anchorSaysName():
		return Doubtful // a switch keeps its id when it turns into its opposite
	case a.anchor == "address" && a.displaced:
		return Probable // it may be another record's
	case a.anchor == "address" && a.control.Link != "":
		return Sure
	case a.anchor != "" && (a.likeness >= words.Near || isField(a.control) && a.anchor != "id" && !a.renamed || a.anchor == "link"):
		return Sure
	case a.anchor != "" && !a.renamed && a.likeness == words.Unlike && a.anchor == "test id":
		return Sure
	case a.anchor != "" && !a.renamed:
		return Probable
	case !a.placed && !a.hinted && !sole:
		return 0
	case a.likeness < words.Reworded && a.renamed && a.control.Link != "":
		return 0
	case a.likeness >= words.Reworded && (a.renamed && a.control.Link != "" || a.displaced && !sole && !a.hinted):
		return Probable
	case a.likeness >= words.Reworded, a.likeness == words.Near && a.hinted && a.placed:
		return Sure
	case a.likeness == words.Related && (sole || a.hinted || a.placed && (!a.displaced || a.neighbours > 0 && len(a.control.Sections) == 0) && !isField(a.control)), (a.likeness == words.Near || a.likeness == words.Shortened) && sole && !a.renamed,
		a.hinted && a.likeness >= words.Unlike && a.placed:
		return Probable
	}
	return 0
}
