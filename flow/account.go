package flow

import "time"

// SavedAccount is what runs keep of an account between them.
type SavedAccount struct {
	// State is the engine's own. It holds cookies and tokens, so it must be stored encrypted.
	State []byte
	// SignedInAt is when the newest of the sessions in State began. It is nil if there is none.
	SignedInAt *time.Time
	// Refusal, unless empty, says why runs no longer try to sign in.
	Refusal string
	// Revision is the store's to choose, and changes with each save. It is 0 before the first.
	Revision int64
}

// SiteAccount describes who some flows sign in as. A server derives it from their login's origin and secrets.
type SiteAccount struct {
	ID      string   `json:"id"`
	Origin  string   `json:"origin"`
	Secrets []string `json:"secrets"`
	// Flows are those that have used the account.
	Flows []string `json:"flows"`
	// SignedInAt is when its saved session began, or nil if none is saved.
	SignedInAt *time.Time `json:"signed_in_at"`
	// Refusal says why runs no longer try to sign in, or is nil.
	Refusal *string `json:"refusal"`
	// SigningIn is the id of the run that is signing in now, for which the others wait.
	SigningIn *string `json:"signing_in_run"`
}
