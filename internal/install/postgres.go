package install

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	embedded "github.com/fergusstrange/embedded-postgres"
)

const (
	minPostgres     = 14
	defaultPostgres = 17
)

var downloads = map[int]embedded.PostgresVersion{14: embedded.V14, 15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18}

// Postgres returns a directory that holds postgres and initdb. With major set
// it must be that major version, since only that one can open its own files.
func (in Installer) Postgres(ctx context.Context, major int) (string, error) {
	missing := Missing{Program: "Postgres", Fix: fix("postgres") + ", or set ROTE_DATABASE_URL."}
	wanted := defaultPostgres
	if major != 0 {
		wanted = major
		missing = Missing{Program: fmt.Sprintf("Postgres %d, which made the data directory,", major), Fix: "Install that major version."}
	}
	download := func() error {
		version, ok := downloads[wanted]
		if !ok {
			return fmt.Errorf("there is no download of Postgres %d", wanted)
		}
		in.say("downloading Postgres " + string(version))
		return staged(ctx, "postgres-"+strconv.Itoa(wanted), func(dir string) error { return fetchPostgres(dir, version) })
	}
	// The download comes first: a system package also starts a system-wide server.
	return in.ensure(ctx, missing, func() string { return findPostgres(ctx, major) },
		download, func() error { return in.fromPackages(ctx, "postgres") })
}

// fetchPostgres has the library download and unpack a build. It can only do so
// on its way to starting a server, which a data path that cannot exist prevents.
func fetchPostgres(dir string, version embedded.PostgresVersion) error {
	scratch := filepath.Join(dir, "scratch")
	err := embedded.NewDatabase(embedded.DefaultConfig().Version(version).Port(0).Logger(io.Discard).
		BinariesPath(dir).CachePath(scratch).RuntimePath(filepath.Join(scratch, "runtime")).
		DataPath(filepath.Join(os.DevNull, "data"))).Start()
	if !exists(filepath.Join(dir, "bin", "postgres")) {
		return err
	}
	return os.RemoveAll(scratch)
}

var postgresVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findPostgres returns the newest installation, or one of the given major version.
func findPostgres(ctx context.Context, major int) string {
	var candidates []string
	if path, err := exec.LookPath("postgres"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			candidates = append(candidates, filepath.Dir(path))
		}
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*", "/usr/local/pgsql/bin",
		"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", filepath.Join(cacheDir(), "postgres-??", "bin"),
	} {
		dirs, _ := filepath.Glob(pattern)
		candidates = append(candidates, dirs...)
	}
	best, newest := "", minPostgres-1
	for _, dir := range candidates {
		out, _ := exec.CommandContext(ctx, filepath.Join(dir, "postgres"), "--version").Output()
		m := postgresVersion.FindSubmatch(out)
		if m == nil || !exists(filepath.Join(dir, "initdb")) {
			continue
		}
		if found, _ := strconv.Atoi(string(m[1])); found > newest && (major == 0 || found == major) {
			best, newest = dir, found
		}
	}
	return best
}
