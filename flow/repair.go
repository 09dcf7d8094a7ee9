package flow

import (
	"encoding/json"

	"github.com/rote/rote/internal/recipe"
)

// DriftPolicy says what a run does when the site no longer fits its version.
type DriftPolicy string

// The policies.
const (
	// DriftRefuse fails the run.
	DriftRefuse DriftPolicy = "refuse"
	// DriftPropose fails the run, and looks for a repair for an approver to review.
	DriftPropose DriftPolicy = "propose"
	// DriftRepair also finishes the run with that repair, unless it has to wait.
	DriftRepair DriftPolicy = "repair"
)

// OnDrift returns the version's policy.
func (v *Version) OnDrift() DriftPolicy { return DriftPolicy(v.recipe.OnDrift) }

// Exceeds says what v changes of the approved version beyond how things are found
// and steps that write nothing. Only if that is "" may it run without an approval of its own.
func (v *Version) Exceeds(approved *Version) string { return recipe.Exceeds(v.recipe, approved.recipe) }

// Repair is a version that was made to fit a site which has changed, with the case for it.
type Repair struct {
	Version *Version `json:"-"`
	// Cause is the message of the failure that it answers.
	Cause string `json:"cause"`
	// Mends are its changes to the version that failed.
	Mends []Mend `json:"mends" nullable:"false"`
	// Proof says how far it has been seen to work.
	Proof string `json:"proof"`
	// Writes are those that its proof held. Their Differences are from the shapes of the version that failed.
	Writes []Write `json:"writes" nullable:"false"`
	// Data is what it read, or null.
	Data json.RawMessage `json:"data"`
	// Waits says why no run may use it before it is approved, whatever the policy. It is empty if one may.
	Waits string `json:"waits"`
}

// MendKind says what a mend does. Later releases may add kinds.
type MendKind string

// The kinds of mend.
const (
	// MendControl finds a step's control anew.
	MendControl MendKind = "control"
	// MendReveal adds a step that opens a menu, tab or section.
	MendReveal MendKind = "reveal"
	// MendPass adds a step that passes a notice or a confirmation page.
	MendPass MendKind = "pass"
	// MendOrder moves a step.
	MendOrder MendKind = "order"
	// MendAnchor changes the words by which data, a confirmation or a condition is found.
	MendAnchor MendKind = "anchor"
	// MendReplan is a step or an extractor that a model wrote in planning a part of the flow anew.
	MendReplan MendKind = "replan"
	// MendWrite changes the shape of a write.
	MendWrite MendKind = "write"
	// MendRule lets a request pass as a read.
	MendRule MendKind = "rule"
)

// Mend is one change of a repair.
type Mend struct {
	Kind MendKind `json:"kind"`
	// Phase and Step are those of the events that picture it: Step in the repair, and Was
	// in the version that failed. Was is 0 for a step that is new, and both are for a rule.
	Phase Phase `json:"phase"`
	Step  int   `json:"step"`
	Was   int   `json:"was"`
	// Before and After are the step or extractor in words. Before is empty for one that is new, and After for one that is dropped.
	Before string `json:"before"`
	After  string `json:"after"`
	// Evidence says what speaks for the change, and what against.
	Evidence string `json:"evidence"`
}
