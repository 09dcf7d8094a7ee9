package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// manager is a system package manager. Each program lists its packages, the preferred one first.
type manager struct {
	command  string
	refresh  []string
	install  []string
	packages map[string][]string
}

var managers = []manager{
	{"apt-get", []string{"update"}, []string{"install", "-y", "--no-install-recommends"}, map[string][]string{
		"browser":  {"chromium-headless-shell fonts-liberation", "chromium fonts-liberation"},
		"postgres": {"postgresql"}, "node": {"nodejs"},
	}},
	{"dnf", nil, []string{"install", "-y"}, map[string][]string{
		"browser": {"chromium-headless", "chromium"}, "postgres": {"postgresql-server"}, "node": {"nodejs"},
	}},
	{"apk", nil, []string{"add"}, map[string][]string{
		"browser": {"chromium-headless-shell", "chromium"}, "postgres": {"postgresql"}, "node": {"nodejs"},
	}},
	{"pacman", nil, []string{"-S", "--noconfirm", "--needed"}, map[string][]string{
		"browser": {"chromium"}, "postgres": {"postgresql"}, "node": {"nodejs"},
	}},
	{"brew", nil, []string{"install"}, map[string][]string{"postgres": {"postgresql@17"}, "node": {"node"}}},
}

var errNoManager = errors.New("no package manager can be used")

func findManager(program string) *manager {
	for i, m := range managers {
		if _, err := exec.LookPath(m.command); err == nil && len(m.packages[program]) > 0 {
			return &managers[i]
		}
	}
	return nil
}

// fix words the ways to install a program by hand.
func fix(program string) string {
	s := "Run `rote doctor --fix`"
	if m := findManager(program); m != nil {
		s += fmt.Sprintf(" or `%s %s %s`", m.command, m.install[0], m.packages[program][0])
	}
	return s
}

// fromPackages installs a program with the system's package manager.
func (in Installer) fromPackages(ctx context.Context, program string) error {
	m := findManager(program)
	if m == nil {
		return errNoManager
	}
	command := []string{"env", "DEBIAN_FRONTEND=noninteractive", m.command}
	if os.Geteuid() != 0 {
		_, noSudo := exec.LookPath("sudo")
		switch {
		case !in.Sudo || m.command != "brew" && noSudo != nil:
			return errNoManager
		case m.command != "brew":
			command = slices.Insert(command, 0, "sudo")
		}
	}
	return locked(ctx, func() (err error) {
		for i, names := range m.packages[program] {
			in.say("installing " + names + " with " + m.command)
			if i == 0 && m.refresh != nil {
				// One unreachable source fails the refresh, and need not fail the install.
				_ = run(ctx, "", slices.Concat(command, m.refresh)...)
			}
			if err = run(ctx, "", slices.Concat(command, m.install, strings.Fields(names))...); err == nil {
				break
			}
		}
		return err
	})
}

// run runs a command quietly, and gives the end of its output if it fails.
func run(ctx context.Context, dir string, args ...string) error {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", strings.Join(args, " "), err, strings.TrimSpace(string(out[max(0, len(out)-400):])))
	}
	return nil
}
