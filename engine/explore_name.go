package engine

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// maxNamings bounds the targets that are tried for one control.
const maxNamings = 32

// name returns the words by which a replay will find the control with the number, and no other. Called is what the model gave as the value.
func (s *scout) name(ctx context.Context, p *pass, page *view, number int, step recipe.Step, called recipe.Text) (*recipe.Target, error) {
	control, err := page.relist(ctx, p, number)
	if err != nil {
		return nil, errControlGone
	}
	return s.nameListed(ctx, p, page, control, s.labels(page, control, ownText(page.controls[number-1])), number, step, called)
}

const errControlGone = objection("The page has changed, and that control is gone.")

// nameListed is name for a control of the latest listing.
func (s *scout) nameListed(ctx context.Context, p *pass, page *view, control observe.Control, labels []string, number int, step recipe.Step, called recipe.Text) (*recipe.Target, error) {
	keys, err := observe.Pick(ctx, control)
	if err != nil {
		return nil, errControlGone
	}
	spellings := recipe.Unambiguous(s.nameSpellings(control, called), page.readable)
	targets := s.namings(p, control, labels, keys, step.Verb, spellings)
	var refusal error
	for _, t := range targets[:min(maxNamings, len(targets))] {
		step.Target = &t
		found, err := p.seek(ctx, &step)
		if refusal = cmp.Or(refusal, err); err != nil {
			continue
		}
		if same, _ := observe.IsPicked(ctx, found); same && found.Frame == control.Frame || control.Link != "" && found.Link == control.Link {
			return &t, nil
		}
	}
	if flow.CodeOf(refusal) == flow.CodeDrift {
		return nil, objectf("Control %d cannot be used like that: %v", number, refusal)
	}
	return nil, objectf("Nothing that lasts tells control %d from the others, so a replay could not find it. Take another way.", number)
}

// relist returns the control with a number as the page lists it now: each listing ends the refs of the one before.
func (v *view) relist(ctx context.Context, p *pass, number int) (observe.Control, error) {
	was := v.controls[number-1].Control
	alike := func(c observe.Control) bool {
		return c.Role == was.Role && c.Name() == was.Name() && c.Link == was.Link && c.ID == was.ID && c.Field == was.Field
	}
	now, err := p.view(ctx)
	if err != nil {
		return observe.Control{}, err
	}
	rows := func(v *view) (all []observe.Control, lines []string) {
		for _, line := range v.lines {
			for _, n := range line.numbers {
				if c := v.controls[n-1].Control; alike(c) {
					all, lines = append(all, c), append(lines, numbers.ReplaceAllString(line.text, "["))
				}
			}
		}
		return all, lines
	}
	before, linesBefore := rows(v)
	after, linesAfter := rows(now)
	// Among look-alikes it must still be in the same row.
	i := slices.IndexFunc(before, func(c observe.Control) bool { return c.Ref == was.Ref })
	if len(after) != len(before) || len(after) > 1 && linesAfter[i] != linesBefore[i] {
		return observe.Control{}, flow.Errorf(flow.CodeStale, "the page has changed.")
	}
	return after[i], nil
}

// seek finds a step's control as learning would, without leaving a trace.
func (p *pass) seek(ctx context.Context, step *recipe.Step) (observe.Control, error) {
	ctx, cancel := context.WithTimeout(ctx, p.engine.opts.StepTimeout)
	defer cancel()
	control, _, err := p.locate(ctx, &place{phase: flow.PhaseExtract, step: step}, step.Target, nil)
	return control, err
}

var introduced = regexp.MustCompile(`\pL{3,} \{\{\w+\}\}`)

// nameSpellings adds what binds a short value within a name, such as "Version 2": the goal's word before it, or the model's saying so.
func (s *scout) nameSpellings(c observe.Control, called recipe.Text) []recipe.Spelling {
	spellings := s.base.Spellings(s.values, s.task)
	for _, phrase := range append(introduced.FindAllString(s.task, -1), string(called)) {
		t := recipe.Text(phrase)
		short := func(ref string) bool {
			_, isParam := s.base.Param(ref)
			return isParam && len(s.values[ref]) <= 2
		}
		if refs := t.Refs(); !t.Malformed() && len(refs) == 1 && short(refs[0]) && words.Fold(t.Expand(s.values)) == words.Fold(c.Name()) {
			spellings = slices.Insert(spellings, 0, recipe.Spelling{Text: c.Name(), Ref: t})
		}
	}
	return spellings
}

// labels lists what a control may be called, the best first. A drawn list's own text goes before one near it that seems to be another control's.
func (s *scout) labels(page *view, c observe.Control, own string) []string {
	labels := slices.Concat(c.Uncounted, c.Names, c.Hints, c.Clues)
	borrowed := slices.ContainsFunc(page.controls, func(other observe.Holding) bool {
		name := words.Fold(cmp.Or(ownText(other), other.Name()))
		return other.Role != "link" && len(name) > 2 && name != words.Fold(own) && words.IndexKey(words.Fold(c.Name()), name) >= 0
	})
	if own != "" && !s.says(c.Name()) && (borrowed || s.says(own)) {
		labels = slices.Insert(labels, 0, own)
	}
	return labels[:min(3, len(labels))]
}

// countInName matches a number that stands as a word of a name, as in "Download 3 runs".
var countInName = regexp.MustCompile(`\pL \(?\d[\d.,]*\)?( |$)|^\d[\d.,]* \pL`)

// namings lists the targets that may mean a control, the best first. Keys are the texts of its record.
func (s *scout) namings(p *pass, c observe.Control, labels, keys []string, verb recipe.Verb, spellings []recipe.Spelling) (all []recipe.Target) {
	lasting := func(texts ...string) (kept []recipe.Text) {
		for _, text := range texts {
			t := recipe.Generalise(strings.Map(graphic, text), spellings)
			if text != "" && len(text) <= 200 && p.redactor.Message(text) == text && t.FixedDate(s.task) == "" && !slices.Contains(kept, t) {
				kept = append(kept, t)
			}
		}
		return kept
	}
	// They are tried in this order. A figure in a name may be a count, so a selector that has none lasts longer.
	var worded, plainSelectors, counted, selectors []recipe.Target
	if (verb == recipe.Check || verb == recipe.Uncheck) && c.Role == "checkbox" && len(keys) > 0 && (c.Name() == "" || match.SelectsRow(c)) {
		worded = append(worded, recipe.Target{})
	}
	for _, name := range lasting(labels...) {
		switch {
		case len(name.Refs()) > 0 && takesValue(c.Role): // a field's label is never a value, although a list may show its value as its name
		case len(name.Refs()) == 0 && countInName.MatchString(string(name)) && !s.says(string(name)):
			counted = append(counted, recipe.Target{Name: name})
		default:
			worded = append(worded, recipe.Target{Name: name})
		}
	}
	dated := c.Link != "" && recipe.Generalise(c.Name(), spellings).FixedDate(s.task) != ""
	for _, css := range s.selectors(p, c, spellings) {
		switch {
		case css.FixedDate(s.task) != "", dated && hasFigure(css): // it would mean that day's record for good
		case len(counted) > 0 && !hasFigure(css):
			plainSelectors = append(plainSelectors, recipe.Target{CSS: css})
		default:
			selectors = append(selectors, recipe.Target{CSS: css})
		}
	}
	var sections []string
	for _, section := range c.Sections {
		sections = append(sections, match.Uncounted(section))
	}
	byValue, byGoal, byPage := s.rowKeys(keys, lasting, spellings)
	places := func(bases []recipe.Target, rows []recipe.Text, sections ...recipe.Text) {
		for _, row := range rows {
			for _, section := range sections {
				for _, t := range bases {
					// A link that has the key needs no row. A button or a box does, since the row ties its record's id to the write.
					keyed := row != "" && (t.Name == row || c.Link != "" && strings.Contains(string(t.Name), string(row)))
					if t.Row, t.Section = row, section; t.Name+t.CSS+t.Row != "" && !keyed {
						all = append(all, t)
					}
				}
			}
		}
	}
	within := lasting(sections[:min(3, len(sections))]...)
	for _, some := range [][]recipe.Target{worded, plainSelectors, counted, selectors} {
		// A control that is the only one today may be one of many tomorrow, so a value that picks its record comes first.
		best := some[:min(1, len(some))]
		places(best, byValue, slices.Concat([]recipe.Text{""}, within[:min(1, len(within))])...)
		places(best, []recipe.Text{""}, byValueAlone(within)...)
		places(best, []recipe.Text{""}, "")
		places(best, byGoal, "")
		places(some, []recipe.Text{""}, slices.Concat([]recipe.Text{""}, within)...)
		places(best, byPage, "")
	}
	return distinct(all)
}

// byValueAlone returns the sections that a value names. A figure beside it, as in "{{title}} #12", is that record's and no other's.
func byValueAlone(sections []recipe.Text) []recipe.Text {
	return slices.DeleteFunc(slices.Clone(sections), func(t recipe.Text) bool {
		return len(t.Refs()) == 0 || hasFigure(t)
	})
}

// hasFigure reports whether a text has a digit that no reference gives.
func hasFigure(t recipe.Text) bool {
	return strings.ContainsAny(anyReference.ReplaceAllString(string(t), ""), "0123456789")
}

// graphic drops what a step could not spell, and a label is compared without.
func graphic(r rune) rune {
	if unicode.IsSpace(r) {
		return ' '
	} else if !unicode.IsGraphic(r) {
		return -1
	}
	return r
}

func distinct[T comparable](all []T) (kept []T) {
	for _, item := range all {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// rowKeys sorts a record's texts by where a replay would get them from.
func (s *scout) rowKeys(keys []string, lasting func(...string) []recipe.Text, spellings []recipe.Spelling) (byValue, byGoal, byPage []recipe.Text) {
	for _, key := range lasting(keys...) {
		switch refs := anyReference.FindString(string(key)); {
		case refs != "" && slices.ContainsFunc(spellings, func(sp recipe.Spelling) bool { return sp.Ref == recipe.Text(refs) }):
			byValue = append(byValue, recipe.Text(refs))
		case s.says(string(key)) && len(key) > 2:
			byGoal = append(byGoal, key)
		default:
			byPage = append(byPage, key)
		}
	}
	byValue = distinct(byValue)
	return byValue[:min(2, len(byValue))], byGoal[:min(2, len(byGoal))], byPage[:min(3, len(byPage))]
}

// says reports whether the task has a text.
func (q *quest) says(text string) bool {
	return words.IndexKey(words.Fold(q.task), words.Fold(text)) >= 0
}

// selectors lists those that may mean a control whose words fail.
func (s *scout) selectors(p *pass, c observe.Control, spellings []recipe.Spelling) (all []recipe.Text) {
	c.Names, c.Hints, c.Clues, c.Uncounted = nil, nil, nil, nil
	if css := p.targetFor(c).CSS; css != "" && len(recipe.Generalise(css.Expand(nil), spellings).Refs()) == 0 {
		all = append(all, css)
	}
	// A link's words may be a secret, as when they start with the user's name. The end of its address may not be.
	if u, err := url.Parse(c.Link); err == nil && u.RawQuery+u.Fragment == "" && u.Path != "" {
		segments := strings.Split(u.EscapedPath(), "/")
		from := len(segments)
		for from > 1 && p.redactor.Field("", segments[from-1]) == segments[from-1] {
			from--
		}
		var tail string
		for _, segment := range segments[from:] {
			tail += "/" + string(recipe.Generalise(segment, spellings))
		}
		if len(tail) > 1 {
			all = append(all, recipe.Text(fmt.Sprintf("a[href$=%s]", strconv.Quote(tail))))
		}
	}
	return all
}
