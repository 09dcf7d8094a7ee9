// Package migrations holds the database's schema, as numbered goose files.
// A file that has been released is never changed.
package migrations

import "embed"

// FS holds the SQL files.
//
//go:embed *.sql
var FS embed.FS
