package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mxschmitt/playwright-go"
)

const minNode = 20

// Driver returns the directory of the Playwright driver: its package and a Node.js to run it.
func (in Installer) Driver(ctx context.Context) (string, error) {
	driver, err := playwright.NewDriver(&playwright.RunOptions{DriverDirectory: cacheDir()})
	if err != nil {
		return "", err
	}
	name := "playwright-" + driver.Version
	dir := filepath.Join(cacheDir(), name)
	find := func() string {
		if exists(filepath.Join(dir, "package", "cli.js")) && exists(filepath.Join(dir, "node")) {
			return dir
		}
		return ""
	}
	fetch := func() error {
		in.say("fetching the Playwright driver " + driver.Version)
		// A driver whose Node.js has gone is fetched afresh.
		if err := locked(ctx, func() error { return removeUnless(find() != "", dir) }); err != nil {
			return err
		}
		return staged(ctx, name, func(stage string) error { return fetchDriver(ctx, stage, driver.Version) })
	}
	withNode := func() error {
		if findNode(ctx) != "" {
			return errNoManager
		}
		if err := in.fromPackages(ctx, "node"); err != nil {
			return err
		}
		if findNode(ctx) == "" {
			return fmt.Errorf("the system's Node.js is older than %d", minNode)
		}
		return fetch()
	}
	return in.ensure(ctx, Missing{
		Program: "the Playwright driver",
		Fix:     fmt.Sprintf("Run `rote doctor --fix`. Behind a mirror, first install Node.js %d or newer with npm set up for it.", minNode),
	}, find, fetch, withNode)
}

func removeUnless(keep bool, dir string) error {
	if keep {
		return nil
	}
	return os.RemoveAll(dir)
}

// fetchDriver prefers npm, because the library's own download ignores npm's
// configuration and so fails behind a mirror. Install patches a package that
// is already there, and otherwise downloads it along with a Node.js.
func fetchDriver(ctx context.Context, dir, version string) error {
	var npmErr error
	if node := findNode(ctx); node != "" {
		if npmErr = run(ctx, dir, "npm", "pack", "--silent", "playwright-core@"+version); npmErr == nil {
			archive := filepath.Join(dir, "playwright-core-"+version+".tgz")
			err := errors.Join(run(ctx, dir, "tar", "-xzf", archive), os.Remove(archive))
			if err != nil {
				return err
			}
		} else if err := os.Setenv("PLAYWRIGHT_NODEJS_PATH", node); err != nil { // spares the download of Node.js
			return err
		}
		if err := os.Symlink(node, filepath.Join(dir, "node")); err != nil {
			return err
		}
	}
	if err := playwright.Install(&playwright.RunOptions{DriverDirectory: dir, SkipInstallBrowsers: true}); err != nil {
		return errors.Join(npmErr, err)
	}
	return nil
}

// findNode returns the path of a Node.js that is new enough. It asks the
// program, since what is on PATH may be a version manager's shim.
func findNode(ctx context.Context) string {
	for _, name := range []string{os.Getenv("PLAYWRIGHT_NODEJS_PATH"), "node", "nodejs"} {
		version, err := exec.CommandContext(ctx, name, "--version").Output()
		var major int
		if _, scanErr := fmt.Sscanf(string(version), "v%d.", &major); err != nil || scanErr != nil || major < minNode {
			continue
		}
		if path, err := exec.CommandContext(ctx, name, "-p", "process.execPath").Output(); err == nil && len(path) > 1 {
			return string(path[:len(path)-1])
		}
	}
	return ""
}
