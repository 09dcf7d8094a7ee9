package localdb_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rote/rote/internal/install"
	"github.com/rote/rote/internal/localdb"
	"github.com/rote/rote/internal/testkit"
)

func TestItIsDurableAndPrivateUnderALongClosedPath(t *testing.T) {
	ctx := t.Context()
	dir := filepath.Join(t.TempDir(), strings.Repeat("long, with spaces ", 8), "postgres")
	db := testkit.Must(localdb.Start(ctx, dir, install.Installer{}))
	testkit.SQL(ctx, db.URL, "CREATE TABLE kept AS SELECT 42")
	if err := db.Stop(); err != nil {
		t.Fatal(err)
	}

	db = testkit.Must(localdb.Start(ctx, dir, install.Installer{}))
	got := testkit.SQL(ctx, db.URL, "SELECT *, current_setting('fsync'), current_setting('listen_addresses') = '' FROM kept")
	if got != "42 on true" {
		t.Errorf("the row, fsync and the lack of a port are %q", got)
	}
	for _, path := range []string{dir, filepath.Join(dir, ".s.PGSQL.5432")} {
		if mode := testkit.Must(os.Stat(path)).Mode(); mode.Perm()&0o077 != 0 {
			t.Errorf("%s is open to others: %s", path, mode)
		}
	}
	if err := db.Stop(); err != nil {
		t.Fatal(err)
	}

	if err := os.WriteFile(filepath.Join(dir, "data", "PG_VERSION"), []byte("99\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := localdb.Start(ctx, dir, install.Installer{}); err == nil || !strings.Contains(err.Error(), "Postgres 99") {
		t.Errorf("another major version's files gave %v", err)
	}
}
