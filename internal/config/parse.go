package config

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rote/rote/internal/words"
)

func text(s string) (string, error) { return s, nil }

func address(s string) (string, error) {
	if _, _, err := net.SplitHostPort(s); err != nil {
		return "", fmt.Errorf("%q is not a host and port, such as 127.0.0.1:8080", s)
	}
	return s, nil
}

// ParseKey reads a secret key.
func ParseKey(s string) ([]byte, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(s))
	if err != nil || len(key) != 32 {
		return nil, errors.New("the key must be 32 bytes in base64, as `openssl rand -base64 32` prints")
	}
	return key, nil
}

func workers(s string) (int, error) {
	n, err := strconv.Atoi(s)
	if err != nil || n < 0 || n > 200 {
		return 0, fmt.Errorf("%q is not a number from 0 to 200", s)
	}
	return n, nil
}

func roles(s string) ([]string, error) {
	known := []string{RoleWeb, RoleScheduler, RoleWorker}
	all := strings.Split(strings.ToLower(strings.ReplaceAll(s, " ", "")), ",")
	for _, role := range all {
		if !slices.Contains(known, role) {
			return nil, fmt.Errorf("%q is not a role; %s", role, words.Suggest(role, known))
		}
	}
	return all, nil
}

func boolean(s string) (bool, error) {
	b, err := strconv.ParseBool(s)
	if err != nil {
		return false, fmt.Errorf("%q is not true or false", s)
	}
	return b, nil
}

func duration(s string) (time.Duration, error) {
	d, err := time.ParseDuration(s)
	if err != nil || d < time.Second {
		return 0, fmt.Errorf("%q is not a time of a second or more, such as 30s or 10m", s)
	}
	return d, nil
}

func isJSON(s string) (bool, error) {
	if s != "text" && s != "json" {
		return false, fmt.Errorf("%q is not text or json", s)
	}
	return s == "json", nil
}
