// Package access says what each role may do.
package access

import "github.com/rote/rote/flow"

// Role is a set of rights. One that is not listed here has only those that need no check.
type Role string

// The roles.
const (
	// Author saves, learns and runs flows, and may stop them. It approves nothing.
	Author Role = "author"
	// Admin does everything.
	Admin Role = "admin"
)

// Actor is who is asking.
type Actor struct {
	Name string
	Role Role
}

// Approves reports whether the actor's word lets something leave the browser.
func (a Actor) Approves() bool { return a.Role == Admin }

// MustApprove returns nil if the actor is an approver. What completes "only an approver may".
func (a Actor) MustApprove(what string) error {
	if !a.Approves() {
		return flow.Errorf(flow.CodeForbidden, "only an approver may %s, and %s is not one.", what, a.Name)
	}
	return nil
}

// MustAdminister returns nil if the actor may manage secrets, people and tokens.
func (a Actor) MustAdminister() error {
	if a.Role != Admin {
		return flow.Errorf(flow.CodeForbidden, "only an admin may change secrets, accounts and tokens, and %s is not one.", a.Name)
	}
	return nil
}
