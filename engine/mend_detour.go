package engine

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/rote/rote/engine/internal/browser"
	"github.com/rote/rote/engine/internal/match"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
	"github.com/rote/rote/internal/words"
)

// goal is something that the page no longer shows: a step's control, or an extractor's data.
type goal struct {
	phase flow.Phase
	// step is nil for data.
	step *recipe.Step
	// labels are its words, and marks its names for programs.
	labels, marks []string
	// section is the heading under which it was learned, and topic has the words that its label may gain or lose.
	section, topic string
	// reached reports whether the page shows it, or something that a mend would take for it.
	reached func(ctx context.Context) bool
}

func (p *pass) goalOf(at *place) goal {
	step := at.step
	g := goal{phase: at.phase, step: step, labels: []string{step.Target.Name.Expand(p.values)}, topic: p.recipe.Name}
	if e := step.Evidence; e != nil {
		g.labels[0], g.marks = cmp.Or(g.labels[0], e.Label), []string{e.Field, e.ID, e.TestID, e.Link}
		g.section, g.topic = e.Section, g.topic+" "+e.Topic
	}
	g.reached = func(ctx context.Context) bool {
		found, usable := p.usable(ctx, at)
		if found {
			return usable
		}
		guess, _ := p.guess(ctx, at)
		return guess.Confidence >= match.Probable
	}
	return g
}

// hiddenIn says how alike the nearest of some hidden texts is to the goal.
func (g goal) hiddenIn(texts []string) (closest words.Likeness) {
	for _, text := range texts {
		if slices.Contains(g.marks, text) {
			return words.Same
		}
		for _, label := range g.labels {
			// The topic's words may be those of a tab's own name, so they count for less.
			if closest = max(closest, words.Compare(label, text, "")); words.Spells(text, label, "") || words.Compare(label, text, g.topic) >= words.Near {
				closest = max(closest, words.Shortened)
			}
		}
	}
	return closest
}

const maxOpeners = 6

// namesNothing matches what opens more of the same, and not another view of it.
var namesNothing = regexp.MustCompile(`(?i)^[^\pL\pN]*((more|menu|advanced|details?|options?|settings|fields|info(rmation)?|actions?|additional|show|expand|open|main|navigation|overview|general)[^\pL\pN]*)*$`)

// reveal opens the menu, tab or section that hides the goal. It tries those that hide something at least so like it,
// or with words.Unlike those that say that they open something and have not drawn it yet.
func (p *pass) reveal(ctx context.Context, g goal, least words.Likeness) bool {
	blind := least == words.Unlike
	if blind && !p.onTrial() {
		return false // what a search leaves open could not be undone
	}
	tried := map[string]bool{}
	for range maxOpeners {
		listing, err := observe.Controls(ctx, p.page, "")
		openers, openersErr := observe.Openers(ctx, p.page)
		if err != nil || openersErr != nil {
			return false
		}
		var found []observe.Control
		for _, o := range openers {
			i := slices.IndexFunc(listing, func(c observe.Control) bool { return c.Ref == o.Ref })
			if i < 0 {
				continue // its frame has come since the listing
			}
			c := listing[i]
			// What does not say that it opens something may do anything, so it must at least have words, and hide the very thing.
			plausible := o.Declared || len(c.Names) > 0 && g.hiddenIn(o.Hides) >= words.Reworded
			if plausible && !c.BehindModal && !tried[match.Describe(c)] && (blind && o.Declared && len(o.Hides) < 3 || !blind && g.hiddenIn(o.Hides) >= least) {
				found = append(found, c)
			}
		}
		// Two tabs that both have the label hold different data, and only a field's name could tell which is meant.
		if len(found) == 0 || g.step == nil && !blind && len(found) > 1 {
			return false
		}
		opener := found[0]
		tried[match.Describe(opener)] = true
		if p.openWith(ctx, g, opener, listing, blind) {
			return true
		}
	}
	return false
}

func (p *pass) openWith(ctx context.Context, g goal, opener observe.Control, listing []observe.Control, blind bool) bool {
	guess := match.Guess{Choice: match.Choice{Why: "The " + match.Describe(opener) + " hides " + recipe.Quote(g.labels[0]) + "."}, Confidence: match.Sure}
	// A tab may as well be another account's or another year's.
	related := g.hiddenIn([]string{opener.Name()}) >= words.Near || !strings.Contains(g.section, "#") && words.Compare(g.section, opener.Name(), "") >= words.Reworded
	if !namesNothing.MatchString(opener.Name()) && !related &&
		(g.step == nil || !slices.ContainsFunc(g.marks, func(mark string) bool { return mark != "" })) {
		guess.Confidence = match.Probable
	}
	verbs := []recipe.Verb{recipe.Hover, recipe.Click}
	if opener.Disclosure != "" && opener.Link == "" {
		verbs = []recipe.Verb{recipe.Click}
	} else if opener.Link != "" && opener.Disclosure == "" && !staysOnPage.MatchString(opener.Link) {
		verbs = verbs[:1]
	}
	for _, verb := range verbs {
		step := p.detour(recipe.Reveal, verb, g, opener, listing)
		if step == nil || p.sidestep(ctx, step) != nil {
			return false
		}
		if g.reached(ctx) || !blind && verb == recipe.Click && p.hiddenDeeper(ctx, g, opener) {
			p.insert(flow.MendReveal, g.phase, step, g.step, guess)
			return true
		}
	}
	if opener.Role != "tab" {
		_ = p.sidestep(ctx, p.detour(recipe.Reveal, verbs[len(verbs)-1], g, opener, listing)) // it is only tidying up: the repair is tried afresh
	}
	return false
}

var staysOnPage = regexp.MustCompile(`#[\w-]*$`)

// hiddenDeeper reports whether something that has just come on show hides the goal in its turn.
func (p *pass) hiddenDeeper(ctx context.Context, g goal, opened observe.Control) bool {
	listing, _ := observe.Controls(ctx, p.page, "")
	openers, _ := observe.Openers(ctx, p.page)
	return slices.ContainsFunc(openers, func(o observe.Opener) bool {
		i := slices.IndexFunc(listing, func(c observe.Control) bool { return c.Ref == o.Ref })
		return i >= 0 && match.Describe(listing[i]) != match.Describe(opened) && g.hiddenIn(o.Hides) == words.Same
	})
}

// detour returns a step on the way to the goal, or nil if nothing lasting names its control.
func (p *pass) detour(why string, verb recipe.Verb, g goal, c observe.Control, listing []observe.Control) *recipe.Step {
	t := p.targetFor(c)
	if t.Name+t.CSS == "" {
		return nil
	}
	step := &recipe.Step{Verb: verb, Target: &t, Added: why}
	if g.step != nil {
		step.Depth = g.step.Depth
		// Each row has such an opener, and the record's own is meant.
		if own := g.step.Target; why == recipe.Reveal && own.Row != "" && (len(match.Named(match.Query{Verb: verb, Name: c.Name()}, listing)) > 1 || c.Disclosure != "" && c.Role != "tab" && c.Group == 0 && namesNothing.MatchString(c.Name())) {
			t.Row, t.Section, step.Row = own.Row, own.Section, g.step.Row
		}
	}
	step.Evidence = p.evidence(c, &t, listing)
	step.Evidence.Peers = nil
	return step
}

// sidestep takes a step that a mend may add. Nothing unsafe that it sends leaves the browser.
func (p *pass) sidestep(ctx context.Context, step *recipe.Step) error {
	p.policy.SetDismissing(true)
	defer p.policy.SetDismissing(false)
	return p.own(ctx, *step)
}

// passCover sends away a notice over the goal, which has no answer that a run would give by itself.
func (p *pass) passCover(ctx context.Context, g goal, frame *browser.Frame) bool {
	notice, err := observe.NoticeIn(ctx, frame)
	if err != nil || notice == nil || notice.Fields {
		return false
	}
	return p.passWith(ctx, g, match.PastNotice(notice.Text, notice.Controls, true), notice.Controls)
}

// maxNotice is the most characters that a page of notice has.
const maxNotice = 3000

// passNotice goes on from a page that has come in front of the goal's.
func (p *pass) passNotice(ctx context.Context, g goal) bool {
	text, err := observe.Text(ctx, p.page)
	listing, listErr := observe.Controls(ctx, p.page, "")
	if err != nil || listErr != nil || len(text) > maxNotice || g.step != nil && g.step.Evidence != nil && match.IsLearnedPage(*g.step.Evidence, listing) {
		return false
	}
	guess := match.PastNotice(text, listing, false)
	// The flow's own next button is no way around the field before it.
	if slices.ContainsFunc(*stepsOf(p.recipe, g.phase), func(s recipe.Step) bool {
		return s.Added == "" && s.Target != nil && s.Evidence != nil && match.SameLabel(guess.Name(), s.Target.Name.Expand(p.values)) && match.IsLearnedPage(*s.Evidence, listing)
	}) {
		return false
	}
	return p.passWith(ctx, g, guess, listing)
}

func (p *pass) passWith(ctx context.Context, g goal, guess match.Guess, listing []observe.Control) bool {
	// What comes up in answer to typing is about what was typed.
	answers := len(p.typed) > 0 && p.inputDocument == p.page.Document()
	if guess.Confidence == 0 || !p.onTrial() && guess.Confidence < match.Sure || answers || guess.InDialog && g.hiddenIn([]string{guess.Name()}) == words.Same {
		return false
	}
	step := p.detour(recipe.Notice, recipe.Click, g, guess.Control, listing)
	document := p.page.Document()
	before, err := observe.Text(ctx, p.page)
	if p.policy.Unsent(); step == nil || err != nil || p.sidestep(ctx, step) != nil {
		return false
	}
	after, _ := observe.Text(ctx, p.page)
	unsent := p.policy.Unsent()
	if after == before && (unsent == nil || !p.onTrial()) {
		return false
	}
	// The way on may lead to a start page, whose data is not that of the record which the flow asked for.
	if g.phase == flow.PhaseSteps && document != p.page.Document() && len(p.entries)+len(p.recipe.SteeredBy(p.reached)) > 0 {
		guess.Confidence = match.Doubtful
	}
	guess.Why = "A notice has come in the way, which says " + p.quote(words.Fold(cmp.Or(newLines(after, before)...))) + ". " + guess.Why
	if p.insert(flow.MendPass, g.phase, step, g.step, guess); after == before {
		p.proposeRead(*unsent, "The notice sends this when it is passed. Approve it only if that changes nothing that matters.")
	}
	return true
}
