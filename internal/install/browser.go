package install

import (
	"context"
	"os/exec"
	"path/filepath"
)

// browsers are tried in order. A headless shell runs a flow nearly twice as
// fast as a full Chromium.
var browsers = []string{
	"chromium-headless-shell", "chrome-headless-shell", "/usr/lib64/chromium-browser/headless_shell",
	"chromium", "google-chrome-stable", "google-chrome", "chromium-browser",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
}

// Browser returns the path of a Chromium: the configured one if there is one.
func (in Installer) Browser(ctx context.Context, configured string) (string, error) {
	if configured != "" {
		path, err := exec.LookPath(configured)
		if err != nil {
			return "", &Missing{"The browser " + configured, "Correct ROTE_BROWSER, or unset it to let Rote find one.", err}
		}
		return path, nil
	}
	download := func() error {
		driver, err := in.Driver(ctx)
		if err != nil {
			return err
		}
		in.say("downloading Chromium's headless shell")
		return staged(ctx, "chromium", func(dir string) error {
			return run(ctx, "", "env", "PLAYWRIGHT_BROWSERS_PATH="+dir, filepath.Join(driver, "node"),
				filepath.Join(driver, "package", "cli.js"), "install", "--only-shell", "chromium")
		})
	}
	return in.ensure(ctx, Missing{Program: "Chromium", Fix: fix("browser") + ", or set ROTE_BROWSER to its path."},
		func() string { return findBrowser(ctx) }, func() error { return in.fromPackages(ctx, "browser") }, download)
}

func findBrowser(ctx context.Context) string {
	downloaded, _ := filepath.Glob(filepath.Join(cacheDir(), "chromium", "chromium*", "*", "*headless[-_]shell"))
	for _, name := range append(downloaded, browsers...) {
		// Some distributions ship a stub that only says to install a snap.
		if path, err := exec.LookPath(name); err == nil && exec.CommandContext(ctx, path, "--version").Run() == nil {
			return path
		}
	}
	return ""
}
