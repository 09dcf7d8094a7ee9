package engine

import (
	"context"
	"maps"
	"time"

	"github.com/rote/rote/engine/internal/act"
	"github.com/rote/rote/engine/internal/observe"
	"github.com/rote/rote/engine/internal/shape"
	"github.com/rote/rote/flow"
	"github.com/rote/rote/internal/recipe"
)

// trail is what a pass has seen and done since it set out.
type trail struct {
	// activity is the page's as of the last settle.
	activity observe.Activity
	lister   observe.Lister
	// restless is the last document whose DOM never went quiet.
	restless int
	// hurrying is true while a wait may leave the clocks of a new page out, and hurried is the last document in which one did.
	hurrying bool
	hurried  int
	// inputAt is when the flow's steps first gave input to the document numbered inputDocument.
	inputDocument int
	inputAt       time.Time
	// lastInput is when the page was last given any.
	lastInput time.Time
	// entries and options are what the flow's steps entered and were offered, by step.
	entries map[int]shape.Entry
	options map[int][]act.Option
	// records are what those steps found by a key, and otherKeys the keys of the records beside them.
	records   map[int]shape.Record
	otherKeys map[int][]string
	// reached is the number of the last of the flow's steps that was given its input.
	reached int
	// done is the answer of the already_done check.
	done *bool
	// turns counts how often each of the flow's steps has been taken, by its number.
	turns map[int]int
	// withoutRecorded are the steps after which the page has once not sent what was recorded.
	withoutRecorded map[int]bool
	// skip is how many items a loop that writes leaves out, so that a proving run gets to another record. Spare is true if there was one.
	skip  int
	spare bool
	// typed are the steps whose fields are under watch, by the number that they gave them.
	typed []*place
	// dismissed are the texts of the notices that have been tried since the last step began. Choosing is true while a list of the step's own is open.
	dismissed []string
	choosing  bool
	// obstacle is why the latest step's control could not be used, if it was found.
	obstacle *act.Refusal
	// textBefore is the page's text before the step that leads to a confirmation page.
	textBefore string
	// columns are the headers of the table that each extractor has read.
	columns map[*recipe.Extractor][]string
	// early are the steps that a repair has taken ahead of their turn.
	early map[*recipe.Step]bool
	// alerts are those that the latest action opened.
	alerts []string
	// scripted are the documents in which a script of the flow's has run.
	scripted []int
	// lastStepInput is lastInput as the steps ended.
	lastStepInput time.Time
	// details read the pages of the rows of the latest extractor. Cut has the paths of the lists that met their limits.
	details []func() error
	cut     []string
	// gathered are the lists that have been read along with another, and turned names the extractor that has turned each list's pages.
	gathered map[*recipe.Extractor]*collector
	turned   map[string]string
	// kept are the files that the steps have made.
	kept []File
}

// setOut forgets what the steps so far did, so that they can be taken again after a new sign-in.
func (p *pass) setOut() {
	p.trail = trail{
		entries: map[int]shape.Entry{}, options: map[int][]act.Option{}, records: map[int]shape.Record{}, otherKeys: map[int][]string{},
		turns: map[int]int{}, withoutRecorded: map[int]bool{}, skip: p.skip, gathered: map[*recipe.Extractor]*collector{}, turned: map[string]string{},
		early: map[*recipe.Step]bool{}, columns: map[*recipe.Extractor][]string{},
	}
	maps.Copy(p.values, p.recipe.Dates(p.in.AsOf.In(p.start.Location())))
	if p.policy != nil {
		p.policy.Confirmed()
	}
}

// work does all that follows the sign-in.
func (p *pass) work(ctx context.Context) error {
	if p.pilot != nil {
		return p.pilot(ctx)
	}
	if err := p.checkModel(); err != nil {
		return err
	}
	if p.recipe.AlreadyDone != nil {
		// Learning and a canary go on, since they send nothing.
		if err := p.checkDone(ctx); err != nil || p.kind == flow.KindCheck || *p.done && p.kind != flow.KindLearn && p.kind != flow.KindCanary {
			return err
		}
	}
	if err := p.openFirst(ctx, flow.PhaseSteps, p.recipe.URL); err != nil {
		return err
	}
	if err := p.checkSession(ctx, firstPage); err != nil {
		return err
	}
	if err := p.steps(ctx, flow.PhaseSteps, p.recipe.Steps); err != nil {
		return err
	}
	if err := p.extract(ctx); err != nil {
		return err
	}
	if err := p.checkSession(ctx, lastPage); err != nil {
		return err
	}
	if !p.watched() {
		return p.useMends(ctx, false)
	}
	// A request that came with the last confirmation, and that nobody decided on, may be a part of the write.
	return p.policy.Err()
}

// openFirst opens the page that a phase starts on, as its step 0.
func (p *pass) openFirst(ctx context.Context, phase flow.Phase, address recipe.Text) error {
	return p.step(ctx, &place{phase: phase, step: &recipe.Step{Verb: recipe.Open, Value: address}})
}
