package flow

import (
	"encoding/json"
	"time"
)

// Kind says what a run is for.
type Kind string

// The kinds of run. Only a replay sends writes.
const (
	KindLearn  Kind = "learn"
	KindDryRun Kind = "dry_run"
	KindReplay Kind = "replay"
)

// Status is where a run stands. Later releases may add statuses.
type Status string

// The statuses of a run.
const (
	StatusQueued    Status = "queued"
	StatusRunning   Status = "running"
	StatusWaiting   Status = "waiting"
	StatusSucceeded Status = "succeeded"
	StatusFailed    Status = "failed"
	StatusCancelled Status = "cancelled"
)

// Finished reports whether the status is final.
func (s Status) Finished() bool {
	return s == StatusSucceeded || s == StatusFailed || s == StatusCancelled
}

// RunRequest asks for a run.
type RunRequest struct {
	Kind    Kind   `json:"kind,omitempty" doc:"learn, dry_run or replay (the default)"`
	Params  Params `json:"params,omitempty"`
	Version string `json:"version,omitempty" doc:"A digest. The default is the approved version, or the newest for a dry run."`
}

// Run is one learn, dry run or replay.
type Run struct {
	ID     string `json:"id"`
	Flow   string `json:"flow"`
	Kind   Kind   `json:"kind"`
	Status Status `json:"status"`
	// Version is the digest that ran, or that a learn run made; nil until then.
	Version *string `json:"version"`
	Params  Params  `json:"params"`
	// Data is what the extractors read. It is null unless they all succeeded.
	Data            json.RawMessage `json:"data"`
	ModelCalls      int             `json:"model_calls"`
	ProposedVersion *string         `json:"proposed_version"`
	Error           *Error          `json:"error"`
	// Operation names what the run's writes are journaled under.
	Operation  string  `json:"operation"`
	WaitingFor *string `json:"waiting_for"`
	Writes     []Write `json:"writes"`
	// Warnings are what a person should know even if the run succeeded.
	Warnings []string `json:"warnings"`
	// StartedBy is the person, token or schedule that asked for the run.
	StartedBy  string     `json:"started_by"`
	CreatedAt  time.Time  `json:"created_at"`
	StartedAt  *time.Time `json:"started_at"`
	FinishedAt *time.Time `json:"finished_at"`
}

// WriteState is what is known of a write.
type WriteState string

// The states of a write. Held and blocked writes never left.
const (
	WriteHeld      WriteState = "held"
	WriteBlocked   WriteState = "blocked"
	WriteSent      WriteState = "sent"
	WriteConfirmed WriteState = "confirmed"
	WriteRejected  WriteState = "rejected"
	WriteUnknown   WriteState = "unknown"
)

// Write is a request that changes something on a site, with secrets masked.
type Write struct {
	ID string `json:"id"`
	// Run is the id of the write's run, set by a server.
	Run  string `json:"run,omitempty"`
	Step int    `json:"step"`
	// Occurrence counts the writes of one step, from 1.
	Occurrence int        `json:"occurrence"`
	Method     string     `json:"method"`
	URL        string     `json:"url"`
	State      WriteState `json:"state"`
	Fields     []Field    `json:"fields"`
	Files      []File     `json:"files"`
	// Differences say how the write departs from the version's shape.
	Differences []Difference `json:"differences,omitempty"`
}

// Field is one value that a write carries.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Source is constant, parameter, secret, option, clock, page, opaque, or
	// unknown for a field that the shape does not have.
	Source string `json:"source"`
	// From names the parameters behind the value, with the label of an option that one chose.
	From string `json:"from,omitempty"`
}

// File is a file that a write carries.
type File struct {
	Field  string `json:"field"`
	Name   string `json:"name"`
	Size   int    `json:"size"`
	SHA256 string `json:"sha256"`
}

// Difference is one way in which a request is not the approved write.
type Difference struct {
	Field    string `json:"field"`
	Expected string `json:"expected"`
	Got      string `json:"got"`
}

func (d Difference) String() string { return d.Field + ": expected " + d.Expected + ", got " + d.Got }
