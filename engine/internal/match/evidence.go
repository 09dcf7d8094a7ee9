package match

import (
	"cmp"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

var digits = regexp.MustCompile(`\d+`)

// EvidenceOf returns what is worth recording of a control. Numbers are left
// out: they are counts, positions or generated, and say nothing lasting.
func EvidenceOf(c observe.Control, redactor *redact.Redactor) recipe.Evidence {
	lasting := func(s string) string {
		if digits.MatchString(s) {
			return ""
		}
		return redactor.Text(s)
	}
	e := recipe.Evidence{
		Role: c.Role, Label: general(c.Name(), redactor), Field: lasting(c.Field), ID: lasting(c.ID), TestID: lasting(c.TestID),
		Link: generalPath(c.Link, redactor), Form: generalPath(c.Form, redactor), Layer: LayerOf(c),
		Type: c.Type, Query: generalQuery(c.Link, redactor), Action: Address(c.Action, redactor),
	}
	if len(c.Value) <= 40 && !digits.MatchString(c.Value) {
		e.Value = redactor.Field(c.Field, c.Value)
	}
	if i := slices.IndexFunc(c.Hints, func(hint string) bool { return Mentions(hint, c.Name()) && !SameLabel(hint, c.Name()) }); i >= 0 {
		e.Hint = general(c.Hints[i], redactor)
	}
	if c.Hovered {
		e.Icon = c.Icon
	}
	if len(c.Sections) > 0 {
		e.Section = general(c.Sections[0], redactor)
	}
	return e
}

// Address returns what lasts of an address: its path and query, without numbers and tokens.
func Address(address string, redactor *redact.Redactor) string {
	return strings.TrimSpace(generalPath(address, redactor) + " " + generalQuery(address, redactor))
}

// Topic joins some headings, as they would be in another run.
func Topic(sections []string, redactor *redact.Redactor) string {
	return general(strings.Join(sections, " "), redactor)
}

// LayerOf says whether a control is in a dialog.
func LayerOf(c observe.Control) string {
	if c.InDialog {
		return recipe.InDialog
	}
	return recipe.OnPage
}

func general(text string, redactor *redact.Redactor) string {
	return words.Clip(digits.ReplaceAllString(redactor.Text(text), "#"), 100)
}

func generalPath(address string, redactor *redact.Redactor) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	segments := strings.Split(u.Path, "/")
	for i, s := range segments {
		if digits.MatchString(s) || redactor.Field("", s) != s {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

var plainPart = regexp.MustCompile(`^[a-zA-Z_-]{0,20}$`)

// generalQuery returns a link's query and fragment, with * for each part that is not a plain word.
func generalQuery(address string, redactor *redact.Redactor) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	parts := strings.FieldsFunc(u.RawQuery+"/"+u.Fragment, func(r rune) bool { return strings.ContainsRune("&=/?", r) })
	for i, part := range parts {
		if !plainPart.MatchString(part) || redactor.Field(parts[max(0, i-1)], part) != part {
			parts[i] = "*"
		}
	}
	return words.Clip(strings.Join(parts, " "), 100)
}

// maxPeers bounds the peers of a control. Those that resemble it come first.
const maxPeers = 40

// Among returns the evidence of a control together with what the page's other controls add: its neighbours and its peers.
func Among(c observe.Control, all []observe.Control, redactor *redact.Redactor) recipe.Evidence {
	e := EvidenceOf(c, redactor)
	e.Before, e.After = neighbours(c, all, redactor)
	var alike, grouped []recipe.Evidence
	for _, other := range all {
		// Links to one address are one choice, and so are a control and the block around it.
		if other.Ref == c.Ref || isField(other) != isField(c) || other.Link != "" && other.Link == c.Link ||
			slices.Contains(c.Around, other.Ref) || slices.Contains(other.Around, c.Ref) {
			continue
		}
		peer := EvidenceOf(other, redactor)
		peer.Form, peer.Icon, peer.Hint = "", "", ""
		list := &grouped
		if sharesAnchor(e, peer) || peer.Label != "" && words.Compare(e.Label, peer.Label, "") > words.Unlike {
			list = &alike
		} else if other.Group != c.Group || c.Group == 0 && !isField(c) && len(all) > smallPage {
			continue
		}
		if len(*list) < maxPeers && !slices.ContainsFunc(*list, func(p recipe.Evidence) bool { return reflect.DeepEqual(p, peer) }) {
			*list = append(*list, peer)
		}
	}
	e.Peers = append(alike, grouped...)[:min(maxPeers, len(alike)+len(grouped))]
	return e
}

// OnePerName returns one control for each name and role, which is first if that has them. It makes a list's rows one row.
func OnePerName(all []observe.Control, first ...observe.Control) []observe.Control {
	seen := map[[2]string]bool{}
	return where(slices.Concat(first, all), func(c observe.Control) bool {
		key := [2]string{c.Role, words.Label(digits.ReplaceAllString(c.Name(), "#"))}
		defer func() { seen[key] = true }()
		return !seen[key]
	})
}

// smallPage is the most controls that are all each other's peers without a form or bar to say so.
const smallPage = 12

func isField(c observe.Control) bool { return isFieldRole(c.Role) }

func isFieldRole(role string) bool {
	return slices.Contains([]string{"textbox", "select", "combobox", "listbox", "slider", "checkbox", "radio", "switch", "file"}, role)
}

func neighbours(c observe.Control, all []observe.Control, redactor *redact.Redactor) (before, after string) {
	i := slices.IndexFunc(all, func(other observe.Control) bool { return other.Ref == c.Ref })
	at := func(j int) string {
		if i < 0 || j < 0 || j >= len(all) || all[j].Group != c.Group {
			return ""
		}
		return general(all[j].Name(), redactor)
	}
	return at(i - 1), at(i + 1)
}

// Shared returns the evidence on which two sightings of a control agree.
func Shared(a, b recipe.Evidence) recipe.Evidence {
	both := func(x, y string) string {
		if x != y {
			return ""
		}
		return x
	}
	return recipe.Evidence{
		Role: a.Role, Label: both(a.Label, b.Label), Field: both(a.Field, b.Field), ID: both(a.ID, b.ID), TestID: both(a.TestID, b.TestID),
		Link: both(a.Link, b.Link), Form: both(a.Form, b.Form), Section: both(a.Section, b.Section), Layer: both(a.Layer, b.Layer), Icon: cmp.Or(a.Icon, b.Icon),
		Type: both(a.Type, b.Type), Value: both(a.Value, b.Value), Query: both(a.Query, b.Query), Topic: both(a.Topic, b.Topic),
		Hint: both(a.Hint, b.Hint), Action: both(a.Action, b.Action), Before: both(a.Before, b.Before), After: both(a.After, b.After), Peers: sharedPeers(a.Peers, b.Peers),
	}
}

func sharedPeers(a, b []recipe.Evidence) (peers []recipe.Evidence) {
	b = slices.Clone(b)
	for _, peer := range a {
		if i := slices.IndexFunc(b, func(other recipe.Evidence) bool { return other.Label == peer.Label && other.Field == peer.Field }); i >= 0 {
			peers, b = append(peers, Shared(peer, b[i])), slices.Delete(b, i, i+1)
		}
	}
	return peers
}

// Mentions reports whether a piece of evidence was made from a text that held value.
func Mentions(clue, value string) bool {
	bare := func(s string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, s)
	}
	// "Invoice" does not hold "INV-204": a text that did would have a number too.
	if len(bare(value)) <= 5 && digits.MatchString(value) && !strings.ContainsAny(clue, "#0123456789") {
		return false
	}
	return len(bare(value)) > 1 && strings.Contains(bare(clue), bare(value))
}
