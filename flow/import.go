package flow

import "fmt"

// MaxImportBytes is the size of the largest recording or bundle that can be imported.
const MaxImportBytes = 8 << 20

// Conversion is the flow file that was made of a recording. Nothing has been saved.
type Conversion struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	// Secrets must be set before the flow is learned.
	Secrets []NeededSecret `json:"secrets" nullable:"false"`
	// Notes are in the order of the recording. The file has each as a comment.
	Notes []ImportNote `json:"notes" nullable:"false"`
}

// NeededSecret stands for a value that a recording typed on Origin.
type NeededSecret struct {
	Name   string `json:"name"`
	Origin string `json:"origin"`
}

// The kinds of an ImportNote.
const (
	// NoteOmitted is for a step that the flow lacks, so that it may not do what was recorded.
	NoteOmitted = "omitted"
	// NoteConfirm is for a step that seems to write, and needs a confirm.
	NoteConfirm = "confirm"
	// NoteCheck is for a choice that the recording did not settle.
	NoteCheck = "check"
)

// ImportNote is what a person must know about one step of a recording.
type ImportNote struct {
	// Step counts the recording's steps from 1, and Type is that step's.
	Step    int    `json:"step"`
	Type    string `json:"type"`
	Kind    string `json:"kind" doc:"omitted, confirm or check"`
	Message string `json:"message"`
}

func (n ImportNote) String() string {
	if n.Kind == NoteOmitted {
		return fmt.Sprintf("Recorded step %d (%s) is not carried over: %s", n.Step, n.Type, n.Message)
	}
	return fmt.Sprintf("Recorded step %d (%s): %s", n.Step, n.Type, n.Message)
}

// Arrival is what came of importing a bundle.
type Arrival struct {
	Flow    string `json:"flow"`
	Version string `json:"version"`
	// File is "created", "replaced" or "unchanged".
	File string `json:"file"`
	// Current is true only if this very version was the approved one already.
	Current bool `json:"current"`
	// Secrets are the names of those that the version needs. A bundle has no values.
	Secrets []string `json:"secrets" nullable:"false"`
}
