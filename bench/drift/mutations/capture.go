package main

import (
	"bufio"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/rote/rote/internal/install"
)

var (
	//go:embed script/mark.js
	markScript string
	//go:embed script/save.js
	saveScript string
)

// The admin that bench/apps gives its applications.
const adminUser, adminPassword = "tester", "tester-pass-1"

// appBases returns the bases of the real applications. Pages that the cache lacks are saved first.
func appBases(ctx context.Context) ([]*base, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(cache, "rote", "saved-pages")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	var bases []*base
	for _, v := range views() {
		if _, err := os.Stat(v.file(dir)); err != nil {
			if err := capture(ctx, v.app, dir); err != nil {
				return nil, fmt.Errorf("save the pages of %s: %w", v.app, err)
			}
		}
		page, err := os.ReadFile(v.file(dir))
		if err != nil {
			return nil, err
		}
		bases = append(bases, &base{
			name: v.app + "/" + v.name, family: familyApps, things: v.Things, list: v.list, done: "The change was stored",
			page: func(*rand.Rand) (string, error) { return string(page), nil },
		})
	}
	return bases, nil
}

func (v view) json() []byte {
	data, _ := json.Marshal(v) // strings and booleans
	return data
}

// file is named for all that went into the page, so that a change to that saves it anew.
func (v view) file(dir string) string {
	sum := sha256.Sum256(fmt.Appendln(v.json(), v.path, v.clicks, v.opens, markScript, saveScript))
	return filepath.Join(dir, fmt.Sprintf("%s-%s-%x.html", v.app, v.name, sum[:6]))
}

// capture saves every view of one application.
func capture(ctx context.Context, app, dir string) error {
	origin, stop, err := serve(ctx, app)
	if err != nil {
		return err
	}
	defer stop()
	page, closeBrowser, err := openBrowser(ctx)
	if err != nil {
		return err
	}
	defer closeBrowser()
	if err := signIn(page, app, origin); err != nil {
		return err
	}
	for _, v := range filter(views(), func(v view) bool { return v.app == app }) {
		html, err := v.save(page, origin)
		// A click is lost if it comes while the application is still starting.
		for tries := 1; err != nil && tries < 4 && ctx.Err() == nil; tries++ {
			html, err = v.save(page, origin)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
		if err := errors.Join(os.WriteFile(v.file(dir)+".partial", []byte(html), 0o644), os.Rename(v.file(dir)+".partial", v.file(dir))); err != nil {
			return err
		}
	}
	return nil
}

// serve has bench/apps run an application with its seed data.
func serve(ctx context.Context, app string) (origin string, stop func(), err error) {
	cmd := exec.CommandContext(ctx, "go", "run", "./bench/apps", "-serve", app)
	// `go run` passes no signal on, so its whole group gets it.
	cmd.Stderr, cmd.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	out, err := cmd.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = cmd.Cancel()
		_ = cmd.Wait() // it is interrupted
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://127.0.0.1:") {
			return lines.Text(), stop, nil
		}
	}
	stop()
	return "", nil, errors.New("it did not start; run this from the repository's root")
}

func openBrowser(ctx context.Context) (page playwright.Page, stop func(), err error) {
	dir, driverErr := install.Installer{}.Driver(ctx)
	executable, browserErr := install.Installer{}.Browser(ctx, "")
	if err := errors.Join(driverErr, browserErr); err != nil {
		return nil, nil, err
	}
	driver, err := playwright.Run(&playwright.RunOptions{DriverDirectory: dir})
	if err != nil {
		return nil, nil, err
	}
	stop = func() { _ = driver.Stop() }
	// No name resolves, so an application can load nothing but its own pages.
	browser, err := driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{ExecutablePath: &executable, Args: []string{"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}})
	if err == nil {
		page, err = browser.NewPage()
	}
	if err != nil {
		stop()
		return nil, nil, err
	}
	return page, stop, nil
}

func signIn(page playwright.Page, app, origin string) error {
	login, ok := map[string]struct{ path, user, password, after string }{
		"gitea":    {"/user/login", "#user_name", "#password", ".dashboard.feeds"},
		"node-red": {"/", "#node-dialog-login-username", "#node-dialog-login-password", "g.red-ui-flow-node-group"},
	}[app]
	if !ok {
		return nil
	}
	if _, err := page.Goto(origin + login.path); err != nil {
		return err
	}
	password := page.Locator(login.password)
	return errors.Join(page.Locator(login.user).Fill(adminUser), password.Fill(adminPassword), password.Press("Enter"), page.Locator(login.after).First().WaitFor())
}

func (v view) save(page playwright.Page, origin string) (string, error) {
	// A change of the fragment alone would leave the last view's dialog open.
	for _, address := range []string{"about:blank", origin + v.path} {
		if _, err := page.Goto(address); err != nil {
			return "", err
		}
	}
	for _, selector := range v.opens {
		// On a busy machine, two clicks come too far apart to count as a double one.
		if err := errors.Join(page.Locator(selector).First().Click(), page.Keyboard().Press("Enter")); err != nil {
			return "", err
		}
	}
	for _, selector := range v.clicks {
		if err := page.Locator(selector).First().Click(); err != nil {
			return "", err
		}
	}
	// The applications render in stages, so a page is taken once it has the things and has stopped changing.
	var last any
	var err error
	for deadline := time.Now().Add(15 * time.Second); time.Now().Before(deadline); time.Sleep(time.Second) {
		if _, err = page.Evaluate(fmt.Sprintf("(%s)(%s)", markScript, v.json())); err != nil {
			continue
		}
		var saved any
		if saved, err = page.Evaluate(fmt.Sprintf("(%s)()", saveScript)); err == nil && saved == last {
			return fmt.Sprint(saved), nil
		}
		last = saved
	}
	return "", errors.Join(errors.New("the page did not come to rest with all its things"), err)
}
