package browser

import (
	"bufio"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/rote/rote/internal/install"
	"github.com/rote/rote/internal/testkit"
)

func start(t *testing.T, cfg Config) (*Pool, Options) {
	var found install.Installer
	cfg.DriverDir, cfg.Executable = testkit.Must(found.Driver(t.Context())), testkit.Must(found.Browser(t.Context(), ""))
	cfg.Log = slog.New(slog.DiscardHandler)
	pool := testkit.Must(Start(cfg))
	t.Cleanup(pool.Close)
	return pool, Options{Proxy: testkit.NewSite(t).URL, Setup: Setup{Timezone: "UTC", Width: 100, Height: 100}}
}

func runs(pid int) bool {
	process, err := procfs.NewProc(pid)
	stat, statErr := process.Stat()
	return err == nil && statErr == nil && stat.State != "Z"
}

func wantNothingLeft(t *testing.T, group, driver int, dirs ...string) {
	t.Helper()
	testkit.Eventually(t, "the processes and directories to go", func() bool {
		for _, dir := range dirs {
			if _, err := os.Stat(dir); dir == "" || err == nil {
				return false
			}
		}
		return group != 0 && len(members(group)) == 0 && !runs(driver)
	})
}

func TestADeadOrFrozenBrowserOrDriverIsReplaced(t *testing.T) {
	t.Parallel()
	var restarts atomic.Int64
	pool, opts := start(t, Config{Patience: 2 * time.Second, Restarted: func() { restarts.Add(1) }})
	for i, c := range []struct {
		signal       syscall.Signal
		driver, idle bool
	}{{syscall.SIGKILL, false, false}, {syscall.SIGKILL, true, true}, {syscall.SIGSTOP, false, true}, {syscall.SIGSTOP, true, false}} {
		page := testkit.Must(pool.Open(opts))
		testkit.Must(page.Screenshot(t.Context()))
		in, victim := page.in, page.in.pid
		if c.driver {
			victim = in.driver.Pid()
		}
		if c.idle {
			page.Close()
		}
		if c.signal == syscall.SIGSTOP {
			testkit.Freeze(t, victim)
		} else if err := syscall.Kill(victim, c.signal); err != nil {
			t.Fatal(err)
		}
		if !c.idle {
			if _, err := page.Cookies(t.Context()); !errors.Is(err, ErrGone) {
				t.Errorf("%+v: a call gave %v", c, err)
			}
		}
		testkit.Eventually(t, "another browser", func() bool { return pool.inUse() != in && pool.inUse() != nil })
		wantNothingLeft(t, in.group, in.driver.Pid(), in.dir)
		if page.Close(); restarts.Load() != int64(i+1) || page.Lost() == c.idle {
			t.Errorf("%+v: %d restarts, and the page is lost: %v", c, restarts.Load(), page.Lost())
		}
	}
}

func TestClosingAPageFindsADeadBrowserBeforeTheWatchdogDoes(t *testing.T) {
	t.Parallel()
	pool, opts := start(t, Config{Patience: time.Hour})
	page := testkit.Must(pool.Open(opts))
	testkit.Must(0, syscall.Kill(page.in.pid, syscall.SIGKILL))
	testkit.Eventually(t, "the driver to notice", page.context.IsClosed)
	if page.Close(); !page.Lost() || !page.Outdated() {
		t.Errorf("the page is lost: %v, and its browser given up: %v", page.Lost(), page.Outdated())
	}
}

func TestADriverThatHangsAsItStartsIsGivenUp(t *testing.T) {
	dir := t.TempDir()
	node := filepath.Join(dir, "node")
	if err := errors.Join(os.WriteFile(node, []byte("#!/bin/sh\nexec sleep 5\n"), 0o700), os.Mkdir(filepath.Join(dir, "package"), 0o700), os.WriteFile(filepath.Join(dir, "package", "cli.js"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PLAYWRIGHT_NODEJS_PATH", node)
	if _, err := launch(Config{DriverDir: dir, Patience: 10 * time.Millisecond, Log: slog.New(slog.DiscardHandler)}); !errors.Is(err, ErrGone) {
		t.Errorf("got %v", err)
	}
}

func TestAnOldBrowserEndsWithItsLastPage(t *testing.T) {
	t.Parallel()
	pool, opts := start(t, Config{Pages: 2, Restarted: func() { t.Error("it counts as a failure") }})
	lasting := testkit.Must(pool.Open(opts))
	testkit.Must(pool.Open(opts)).Close()
	next, old := testkit.Must(pool.Open(opts)), lasting.in
	if _, err := lasting.Screenshot(t.Context()); err != nil || next.in == old {
		t.Errorf("the old browser's page gave %v, and it opened a third: %v", err, next.in == old)
	}
	lasting.Close()
	wantNothingLeft(t, old.group, old.driver.Pid(), old.dir)
	testkit.Must(next.Screenshot(t.Context()))
}

func TestAProcessThatWorksIsWaitedForLonger(t *testing.T) {
	in := &instance{cfg: Config{Patience: 10 * time.Millisecond}}
	for script, want := range map[string]int{"while :; do :; done": looks * busyFactor, "read -r _": looks, "kill -s STOP $$": looks} {
		process := exec.CommandContext(t.Context(), "sh", "-c", script)
		testkit.Must(process.StdinPipe())
		if err := process.Start(); err != nil {
			t.Fatal(err)
		}
		testkit.Eventually(t, "the shell to settle", func() bool {
			stat := testkit.Must(testkit.Must(procfs.NewProc(process.Process.Pid)).Stat())
			return want == looks && (stat.State == "S" || stat.State == "T") || stat.UTime > 1
		})
		looked := 0
		err := in.await(func() bool { looked++; return working(process.Process.Pid) }, func() error { <-t.Context().Done(); return nil })
		if !errors.Is(err, ErrGone) || looked != want {
			t.Errorf("%q: got %v after %d looks, want %d", script, err, looked, want)
		}
		_, _ = process.Process.Kill(), process.Wait()
	}
}

func TestAKilledProcessLeavesNoFrozenBrowserBehind(t *testing.T) {
	const beVictim = "TEST_AS_VICTIM"
	if os.Getenv(beVictim) != "" {
		pool, _ := start(t, Config{})
		in := pool.inUse()
		testkit.Freeze(t, in.pid)
		testkit.Freeze(t, in.driver.Pid())
		fmt.Println(in.group, in.driver.Pid())
		<-t.Context().Done()
	}
	t.Parallel()
	temp := testkit.Must(os.MkdirTemp("", "rote-test-"))
	defer func() { _ = os.RemoveAll(temp) }()
	victim := exec.CommandContext(t.Context(), testkit.Must(os.Executable()), "-test.run", t.Name())
	victim.Env = append(os.Environ(), beVictim+"=1", "TMPDIR="+temp)
	out := bufio.NewReader(testkit.Must(victim.StdoutPipe()))
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	var group, driver int
	testkit.Must(fmt.Fscanln(out, &group, &driver))
	made := testkit.Must(filepath.Glob(temp + "/*"))
	_, _ = victim.Process.Kill(), victim.Wait()
	if wantNothingLeft(t, group, driver, made...); len(made) == 0 {
		t.Error("the browser made its directories elsewhere")
	}
}

func TestAPageThatHasWaitedWhileItsBrowserDiedIsNotUsed(t *testing.T) {
	t.Parallel()
	pool, opts := start(t, Config{})
	page := testkit.Must(pool.Open(opts))
	defer page.Close()
	cookie := Cookie{Name: "a", Value: "1", Domain: "127.0.0.1", Path: "/", Expires: -1, SameSite: "Lax"}
	testkit.Must(0, page.Wake([]Cookie{cookie}))
	if got := testkit.Must(page.Cookies(t.Context())); len(got) != 1 || got[0] != cookie {
		t.Errorf("it has the cookies %v", got)
	}
	testkit.Must(0, syscall.Kill(page.in.pid, syscall.SIGKILL))
	if err := page.Wake(nil); !errors.Is(err, ErrGone) {
		t.Errorf("got %v", err)
	}
}

func TestABrowserThatCannotStartSaysWhy(t *testing.T) {
	program := filepath.Join(t.TempDir(), "chromium")
	testkit.Must(0, os.WriteFile(program, []byte("#!/bin/sh\necho libnss3.so is missing >&2\nexit 127\n"), 0o700))
	var found install.Installer
	_, err := launch(Config{DriverDir: testkit.Must(found.Driver(t.Context())), Executable: program, Patience: time.Minute, Log: slog.New(slog.DiscardHandler)})
	if got := fmt.Sprint(err); !strings.HasSuffix(got, "exit status 127: libnss3.so is missing") {
		t.Errorf("got %s", got)
	}
}
