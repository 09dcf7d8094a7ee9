package flow

import "time"

// RepairState is where a stored repair stands. Later releases may add states.
type RepairState string

// The states of a repair. A flow has at most one that waits, and one that is in use.
const (
	// RepairTrying: a run that is under way has taken it up, and files it as it ends.
	RepairTrying RepairState = "trying"
	// RepairWaiting: it waits for review.
	RepairWaiting RepairState = "waiting"
	// RepairInUse: it waits for review, and runs use it meanwhile in place of the approved version.
	RepairInUse    RepairState = "in_use"
	RepairApproved RepairState = "approved"
	RepairRejected RepairState = "rejected"
	// RepairSuperseded: another repair or version has taken its place, or the site has changed back.
	RepairSuperseded RepairState = "superseded"
)

// RepairInfo is a stored repair's place in its flow's history.
type RepairInfo struct {
	State RepairState `json:"state"`
	// Base is the version that was approved. Parent is the one that failed: Base, or a repair of it.
	Base   string `json:"base"`
	Parent string `json:"parent"`
	// Run is the id of the run that made it.
	Run       string    `json:"run"`
	CreatedAt time.Time `json:"created_at"`
	// DecidedBy approved or rejected it. Reason is what they gave for a rejection.
	DecidedBy *string    `json:"decided_by"`
	DecidedAt *time.Time `json:"decided_at"`
	Reason    string     `json:"reason"`
}

// RepairReview is the case for a repair, as an approver reads it.
type RepairReview struct {
	RepairInfo
	Cause string `json:"cause"`
	Proof string `json:"proof"`
	// Waits says why no run uses it before it is approved. It is empty unless it waits.
	Waits string `json:"waits"`
	// Mends are all of those since Base, the oldest first.
	Mends []PicturedMend `json:"mends" nullable:"false"`
	// Writes are those that its proof held.
	Writes []Write `json:"writes" nullable:"false"`
	// Rejectable is true if it has not been decided on, and the approval of Base stands.
	Rejectable bool `json:"rejectable"`
}

// PicturedMend is a mend with the page before and after the site changed. A picture that was not taken is nil.
type PicturedMend struct {
	Mend
	// Version is the digest of the repair that made it.
	Version       string   `json:"version"`
	BeforePicture *Picture `json:"before_picture"`
	AfterPicture  *Picture `json:"after_picture"`
}

// Picture names a stored picture of a run.
type Picture struct {
	Run string `json:"run"`
	ID  string `json:"id"`
}

// Drifted is a replay that failed from drift before any write left, and has not been run again.
type Drifted struct {
	Run       string    `json:"run"`
	Operation string    `json:"operation"`
	StartedBy string    `json:"started_by"`
	Params    Params    `json:"params"`
	Error     *Error    `json:"error"`
	CreatedAt time.Time `json:"created_at"`
	// Batch is set for a row. Running it again resumes the batch, which has Remaining rows still to run.
	Batch     *string `json:"batch"`
	Remaining int     `json:"remaining"`
}

// Rerun is what came of asking for a Drifted run again: a new run, a batch that goes on, or a refusal.
type Rerun struct {
	Of    string  `json:"of"`
	Run   *string `json:"run"`
	Batch *string `json:"batch"`
	Error *Error  `json:"error"`
}

// FailedCanary is a flow's latest canary, if that failed.
type FailedCanary struct {
	Run   string    `json:"run"`
	At    time.Time `json:"at"`
	Error Error     `json:"error"`
}
