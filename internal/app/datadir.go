package app

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/rote/rote/internal/config"
)

// lockDataDir keeps a second server off a private Postgres. Servers with a database of their own may share the directory.
func (a *app) lockDataDir(context.Context) error {
	if err := os.MkdirAll(a.cfg.DataDir, 0o700); err != nil {
		return fmt.Errorf("%w; set ROTE_DATA_DIR to a directory that you can write to", err)
	}
	if a.cfg.DatabaseURL != "" {
		return nil
	}
	lock := flock.New(filepath.Join(a.cfg.DataDir, "server.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("another server is using %s; stop it, or set ROTE_DATA_DIR", a.cfg.DataDir)
	}
	a.onStop(lock.Unlock)
	return nil
}

// secretKey returns the configured key, or the data directory's. A new one is
// saved only by keep, once it is known that no stored secret needs another.
func (a *app) secretKey() (key []byte, keep func() error, err error) {
	keep = func() error { return nil }
	if a.cfg.SecretKey != nil {
		return a.cfg.SecretKey, keep, nil
	}
	path := filepath.Join(a.cfg.DataDir, "secret.key")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		key = make([]byte, 32)
		_, _ = rand.Read(key) // never fails
		// Link, unlike Rename, never replaces a key that another server has just made.
		return key, func() error { return writePrivate(path, []byte(base64.StdEncoding.EncodeToString(key)+"\n"), os.Link) }, nil
	}
	if err == nil {
		key, err = config.ParseKey(string(data))
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", path, err)
	}
	return key, keep, nil
}

// leaveForCLI lets `rote` on this machine find the server.
func (a *app) leaveForCLI(local config.Local) error {
	data, err := json.Marshal(local)
	if err != nil {
		return err
	}
	path := config.LocalFile(a.cfg.DataDir)
	a.onStop(func() error { return os.RemoveAll(path) })
	return writePrivate(path, data, os.Rename)
}

// writePrivate makes a file that only its owner can read appear whole, or not at all.
func writePrivate(path string, data []byte, publish func(from, to string) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = publish(file.Name(), path)
	}
	return errors.Join(err, os.RemoveAll(file.Name()))
}
