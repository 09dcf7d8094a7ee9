package flow

import (
	"strings"
	"time"
)

// Audit is a model's look at the data of a run that has finished. All that it can do is flag the data.
type Audit struct {
	Run    string      `json:"run"`
	Flow   string      `json:"flow"`
	Status AuditStatus `json:"status"`
	// Grounds say why the result was suspicious. AskedBy is null unless a person asked.
	Grounds []AuditGround `json:"grounds" nullable:"false"`
	AskedBy *string       `json:"asked_by"`
	// Reason is the model's, in its own words. It is empty unless the model flagged the data.
	Reason    string  `json:"reason"`
	ClearedBy *string `json:"cleared_by"`
	Error     *Error  `json:"error"`
	// ModelCalls and ModelUsage are of all the run's audits, and no part of the run's own.
	ModelCalls int         `json:"model_calls"`
	ModelUsage *ModelUsage `json:"model_usage"`
	CreatedAt  time.Time   `json:"created_at"`
	FinishedAt *time.Time  `json:"finished_at"`
}

// AuditStatus is where an audit stands. Later releases may add statuses.
type AuditStatus string

// The statuses of an audit. Only an approver turns AuditFlagged into AuditCleared.
const (
	AuditQueued       AuditStatus = "queued"
	AuditRunning      AuditStatus = "running"
	AuditNothingFound AuditStatus = "nothing_found"
	AuditFlagged      AuditStatus = "flagged"
	AuditCleared      AuditStatus = "cleared"
	AuditFailed       AuditStatus = "failed"
)

// AuditGround is a reason to suspect a result. Later releases may add grounds.
type AuditGround string

// The grounds of an audit.
const (
	GroundFirstResult  AuditGround = "first_result"
	GroundRepaired     AuditGround = "repaired"
	GroundFlagged      AuditGround = "flagged"
	GroundAfterFlagged AuditGround = "after_flagged"
	GroundChanged      AuditGround = "changed"
)

var groundWords = map[AuditGround]string{
	GroundFirstResult:  "it is the first result of its version",
	GroundRepaired:     "it was read through a repair",
	GroundFlagged:      "a contract flagged it",
	GroundAfterFlagged: "the result before it is flagged",
	GroundChanged:      "it differs markedly from the last results",
}

// Why says in words why the result is audited.
func (a Audit) Why() string {
	var all []string
	for _, ground := range a.Grounds {
		if text, known := groundWords[ground]; known {
			all = append(all, text)
		} else {
			all = append(all, string(ground))
		}
	}
	if a.AskedBy != nil {
		all = append(all, *a.AskedBy+" asked")
	}
	return strings.Join(all, ", and ")
}

// CheckAudit is the Check of a Violation that an audit has added. It only warns.
const CheckAudit = "audit"

// ByAudit reports whether a model raised the flag, and no contract.
func (v Violation) ByAudit() bool { return v.Check == CheckAudit }
