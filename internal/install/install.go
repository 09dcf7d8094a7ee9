// Package install finds the programs that Rote runs, and fetches those that are missing.
package install

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// Installer finds programs. The zero value only looks.
type Installer struct {
	// Fetch allows downloads, and the system's package manager when running as root.
	Fetch bool
	// Sudo allows the package manager through sudo, which may ask for a password.
	Sudo bool
	// Log is told what is being installed.
	Log *slog.Logger
}

// Missing says that a program is not there, and how to get it.
type Missing struct {
	Program string
	Fix     string
	Cause   error
}

func (m *Missing) Error() string {
	if m.Cause != nil {
		return fmt.Sprintf("%s is not available (%v). %s", m.Program, m.Cause, m.Fix)
	}
	return fmt.Sprintf("%s is not installed. %s", m.Program, m.Fix)
}

func (m *Missing) Unwrap() error { return m.Cause }

// ensure returns what find finds, trying each way to get it in turn until it does.
func (in Installer) ensure(ctx context.Context, missing Missing, find func() string, ways ...func() error) (string, error) {
	if path := find(); path != "" {
		return path, nil
	}
	if !in.Fetch {
		return "", &missing
	}
	for _, way := range ways {
		err := way()
		if path := find(); path != "" {
			in.say("installed "+missing.Program, "path", path)
			return path, nil
		}
		if !errors.Is(err, errNoManager) {
			missing.Cause = errors.Join(missing.Cause, err)
		}
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
	}
	return "", &missing
}

func (in Installer) say(msg string, args ...any) {
	if in.Log != nil {
		in.Log.Info(msg, args...)
	}
}

// cacheDir is where fetched programs are kept. Root's home is closed to the
// user that Postgres runs as, so root uses the system's cache.
func cacheDir() string {
	if dir := os.Getenv("ROTE_CACHE_DIR"); dir != "" {
		return dir
	}
	if os.Geteuid() == 0 && runtime.GOOS == "linux" {
		return "/var/cache/rote"
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return fmt.Sprintf("/var/cache/rote-%d", os.Geteuid())
	}
	return filepath.Join(dir, "rote")
}

// staged fills a directory of the cache through a temporary one, so that an
// interrupted download is never taken for an installation.
func staged(ctx context.Context, name string, fill func(dir string) error) error {
	return locked(ctx, func() error {
		final := filepath.Join(cacheDir(), name)
		if exists(final) {
			return nil
		}
		stage := final + ".partial"
		if err := errors.Join(os.RemoveAll(stage), os.Mkdir(stage, 0o755)); err != nil {
			return err
		}
		if err := fill(stage); err != nil {
			return errors.Join(err, os.RemoveAll(stage))
		}
		return os.Rename(stage, final)
	})
}

// locked keeps processes that start together from installing at once.
func locked(ctx context.Context, do func() error) error {
	if err := os.MkdirAll(cacheDir(), 0o755); err != nil {
		return fmt.Errorf("%w; set ROTE_CACHE_DIR to a directory that you can write to", err)
	}
	lock := flock.New(filepath.Join(cacheDir(), "install.lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(do(), lock.Unlock())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
