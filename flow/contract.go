package flow

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/rote/rote/internal/contract"
	"github.com/rote/rote/internal/dataset"
	"github.com/rote/rote/internal/recipe"
)

// Violation is a check of a contract that a run's data failed.
type Violation struct {
	Path string `json:"path"`
	// Check is type, presence, sign, format, range, rows, band or creep, or CheckAudit. Later releases may add checks.
	Check   string `json:"check"`
	Message string `json:"message"`
	// Warns is true if the check only flags the data. Any other violation withholds it.
	Warns bool `json:"warns"`
}

// ByHistory reports whether the check judges by earlier runs, so that a new baseline ends its violation.
func (v Violation) ByHistory() bool {
	return v.Check == recipe.CheckBand || v.Check == recipe.CheckCreep
}

// CheckData applies those of the version's contracts that need no earlier runs.
func (v *Version) CheckData(data json.RawMessage) ([]Violation, error) {
	record, err := dataset.Decode(data)
	if err != nil {
		return nil, Errorf(CodeInvalidRequest, "%v.", err)
	}
	all := []Violation{}
	for _, found := range contract.Check(v.recipe, record) {
		all = append(all, Violation(found))
	}
	return all, nil
}

// Withhold returns the error of a run whose data has these violations, or nil if they all only warn.
func Withhold(violations []Violation, writes []Write) *Error {
	var faults []string
	for _, v := range violations {
		if !v.Warns {
			faults = append(faults, v.Message)
		}
	}
	if len(faults) == 0 {
		return nil
	}
	if len(faults) > 3 {
		faults = append(faults[:3], fmt.Sprintf("and %d more", len(faults)-3))
	}
	return Errorf(CodeContractViolated, "the data is withheld: %s.%s", strings.Join(faults, "; "), WriteStands(writes))
}

// WriteStands returns a sentence for the error of a run that failed only after its writes were confirmed, or "".
func WriteStands(writes []Write) string {
	for _, w := range writes {
		if w.State == WriteConfirmed {
			return " The run's write is confirmed, so do not run it again."
		}
	}
	return ""
}

// WithContract returns a version in which the contract at a path has these rules as well. They have the keys
// of a flow file's; an empty value removes a rule, and the checks under enforce, warn and off are separated by commas.
func (v *Version) WithContract(path string, rules map[string]string) (*Version, error) {
	r := v.recipe.Clone()
	f, err := dataset.Find(r.Schema(), path)
	if err != nil {
		return nil, Errorf(CodeInvalidRequest, "%v.", err)
	}
	if fault := contract.Edit(r, f, rules); fault != nil {
		return nil, Errorf(CodeInvalidRequest, "%s (%s).", fault.Cause, fault.Suggestion)
	}
	contract.Tidy(r)
	data, err := r.Encode()
	if err != nil {
		return nil, err
	}
	if string(data) == string(v.data) {
		return nil, Errorf(CodeInvalidRequest, "that changes nothing in the contract of %s.", path)
	}
	return OpenVersion(data)
}

// Quarantine keeps a flow from being replayed until an approver releases it.
type Quarantine struct {
	// Run is the id of the run whose data violated a contract.
	Run        string      `json:"run"`
	Since      time.Time   `json:"since"`
	Violations []Violation `json:"violations"`
}

// Verdict is what an approver makes of the data that quarantined a flow.
type Verdict string

// The verdicts.
const (
	// VerdictDiscard: the data was wrong, and the history stays as it is.
	VerdictDiscard Verdict = "discard"
	// VerdictAccept: it was right. Such figures pass from now on, and so do the usual ones.
	VerdictAccept Verdict = "accept"
	// VerdictBaseline: it is the new normal, and the history starts again from it.
	VerdictBaseline Verdict = "baseline"
)
