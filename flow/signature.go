package flow

import (
	"encoding/json"

	"github.com/rote/rote/internal/recipe"
)

// Signature is what a program needs in order to call a flow's approved version.
type Signature struct {
	Flow        string `json:"flow"`
	Description string `json:"description"`
	Version     string `json:"version"`
	// Summary is that of the version's Plan.
	Summary string `json:"summary"`
	Writes  bool   `json:"writes"`
	// Params and Data are JSON Schemas of a replay's parameters and data.
	Params json.RawMessage `json:"params"`
	Data   json.RawMessage `json:"data"`
}

// Signature describes the version to a program. Flow and Description, which are outside a version, are left empty.
func (v *Version) Signature() Signature {
	return Signature{
		Version: v.digest, Summary: summary(v.recipe), Writes: v.Writes(),
		Params: recipe.ParamsSchema(v.recipe.Params), Data: recipe.DataSchema(v.recipe.Schema()),
	}
}

// Admission is what would come of a request for a replay, so that a person can be asked first.
type Admission struct {
	// Run is the run that has the request's idempotency key and parameters. If it is set, nothing else is.
	Run *Run `json:"run"`
	// Params are complete, with their defaults, and without the content of files.
	Params Params `json:"params"`
	// Watched is true if an approver would decide on each write.
	Watched bool `json:"watched"`
}
