package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rote/rote/internal/flowfile"
)

// MappedSecret says where a secret's value is: in the environment variable Env, or in File.
type MappedSecret struct {
	Env, File      string
	Origins, Flows []string
}

// maxSecretFile is more than a secret may have, so that a longer file is refused and not cut.
const maxSecretFile = 4 << 20

// Read returns the value as it is now, without the line end that a file may have.
func (m MappedSecret) Read() (string, error) {
	if m.Env != "" {
		if value := os.Getenv(m.Env); value != "" {
			return value, nil
		}
		return "", fmt.Errorf("the variable %s is not set", m.Env)
	}
	// Opening a pipe could wait for ever.
	if info, err := os.Stat(m.File); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() || info.Size() > maxSecretFile {
		return "", fmt.Errorf("%s is not a small, regular file", m.File)
	}
	data, err := os.ReadFile(m.File)
	return strings.TrimRight(flowfile.Decode(data), "\n"), err
}

// secretMap does not pass on the YAML reader's errors, which quote their input: someone may have put a value there.
func secretMap(s string) (map[string]MappedSecret, error) {
	var all map[string]MappedSecret
	decoder := yaml.NewDecoder(strings.NewReader(s))
	decoder.KnownFields(true)
	if err := decoder.Decode(&all); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New("write it as `NAME: {env: VARIABLE, origins: [https://portal.example.com]}`, with `file: PATH` in place of `env` for a file, and `flows: [NAME]` if wanted")
	}
	for name, m := range all {
		if err := m.check(name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return all, nil
}

// check also spells the origins as a browser does.
func (m MappedSecret) check(name string) (err error) {
	for _, n := range append([]string{name}, m.Flows...) {
		if !flowfile.ValidName(n) {
			return fmt.Errorf("%q is not a name: %s", n, flowfile.NameRule)
		}
	}
	switch {
	case (m.Env == "") == (m.File == ""):
		return errors.New("give either env or file")
	case m.File != "" && !filepath.IsAbs(m.File):
		return errors.New("give the file's whole path")
	case len(m.Origins) == 0:
		return errors.New("list the origins that the secret may go to")
	}
	for i, origin := range m.Origins {
		if m.Origins[i], err = flowfile.ParseOriginPattern(origin); err != nil {
			return err
		}
	}
	return nil
}
