package match

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/redact"
	"github.com/rote/rote/flow"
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
	}
	if c.Hovered {
		e.Icon = c.Icon
	}
	if len(c.Sections) > 0 {
		e.Section = general(c.Sections[0], redactor)
	}
	return e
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
	}
}

// weigh keeps the candidates that agree best with the recorded evidence, and
// none that it contradicts more than it supports.
func weigh(q Query, candidates []observe.Control) ([]observe.Control, error) {
	var best []observe.Control
	top := 0
	for _, c := range candidates {
		switch s := score(q, c); {
		case s > top:
			best, top = []observe.Control{c}, s
		case s == top:
			best = append(best, c)
		}
	}
	if len(best) == 0 {
		return nil, flow.Errorf(flow.CodeDrift, "the control that matches is not the one that was learned. Learned: %s. Now: %s.",
			q.Evidence, EvidenceOf(candidates[0], q.Redactor))
	}
	return best, nil
}

func score(q Query, c observe.Control) int {
	want, got := q.Evidence, EvidenceOf(c, q.Redactor)
	if slices.ContainsFunc(c.Sections, func(s string) bool { return strings.EqualFold(general(s, q.Redactor), want.Section) }) {
		got.Section = want.Section // a subheading may have been added
	}
	total := 0
	for _, clue := range []struct {
		want, got string
		// against is what a difference costs. Ids change in any redesign, and the gate checks where a form goes.
		against int
	}{
		{want.Label, got.Label, 1}, {want.Field, got.Field, 1}, {want.Link, got.Link, 1}, {want.Section, got.Section, 1},
		{want.ID, got.ID, 0}, {want.TestID, got.TestID, 0}, {want.Form, got.Form, 0},
	} {
		switch {
		case clue.want == "":
		case strings.EqualFold(clue.want, clue.got):
			total++
		default:
			total -= clue.against
		}
	}
	if want.Role != got.Role {
		total--
	}
	return total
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
	return len(bare(value)) > 1 && strings.Contains(bare(clue), bare(value))
}
