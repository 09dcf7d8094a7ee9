package store

import (
	"context"

	"github.com/rote/rote/flow"
)

// BrowserWrite is a request of a live browser's that an approver released.
type BrowserWrite struct {
	flow.Write
	Browser, Owner, ReleasedBy, Digest string
}

// InsertBrowserWrite journals a write. It returns ErrDuplicate if that has been done before.
func (s *Store) InsertBrowserWrite(ctx context.Context, w BrowserWrite) error {
	return s.exec(ctx, `INSERT INTO browser_writes (id, browser, owner, released_by, digest, state, body) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		w.ID, w.Browser, w.Owner, w.ReleasedBy, w.Digest, w.State, w.Write)
}

// SettleBrowserWrite gives a write its final state.
func (s *Store) SettleBrowserWrite(ctx context.Context, id string, state flow.WriteState) error {
	return s.change(ctx, `UPDATE browser_writes SET state = $2 WHERE id = $1`, id, state)
}
