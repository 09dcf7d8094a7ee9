package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rote/rote/engine/internal/devtools"
)

// switches are Chromium's, whatever the host.
var switches = slices.Concat(
	[]string{"--headless", "--remote-debugging-pipe", "--no-startup-window", "--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen"},
	// Nothing may go around the gate: no UDP, no name lookups, and no traffic of the browser's own.
	[]string{
		"--disable-quic", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--disable-breakpad", "--metrics-recording-only", "--disable-client-side-phishing-detection",
	},
	// It takes nothing from the host, so that a page is the same on each.
	[]string{
		"--disable-field-trial-config", "--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-default-apps",
		"--password-store=basic", "--use-mock-keychain", "--disable-dev-shm-usage", "--force-color-profile=srgb", "--enable-unsafe-swiftshader",
		"--hide-scrollbars", "--mute-audio", "--export-tagged-pdf",
		"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4", // it has a mouse
	},
	// Every tab runs as if it were in front, takes input at once, and asks nothing of a person.
	[]string{
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding", "--allow-pre-commit-input",
		"--disable-ipc-flooding-protection", "--disable-hang-monitor", "--disable-popup-blocking", "--disable-prompt-on-repost", "--disable-back-forward-cache",
	},
	// All frames of a tab stay in its process, where one session sees them. The gate loads only those of the flow's origins.
	[]string{"--disable-site-isolation-trials", "--enable-features=CDPScreenshotNewSurface", "--disable-features=" + strings.Join(featuresOff, ",")},
)

var featuresOff = []string{
	// The driver relies on these being off.
	"AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades", "PaintHolding", "ThirdPartyStoragePartitioning",
	// These call home.
	"AimEnabled", "DialMediaRouteProvider", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "Translate",
	// A new frame and compositor for each document of one site takes a fifth of a run's processor time.
	"RenderDocument",
	// After a key or a click, the page's other tasks would wait for the next frame.
	"DeferRendererTasksAfterInput",
}

// startChromium starts the browser in a process group of its own, and returns once it answers.
func (in *instance) startChromium(sandbox bool) error {
	args := append(slices.Clone(switches), "--ignore-certificate-errors-spki-list="+in.cfg.TrustedKey, "--user-data-dir="+filepath.Join(in.dir, "profile"))
	if !sandbox {
		args = append(args, "--no-sandbox")
	}
	commands, to, toErr := os.Pipe()
	from, replies, fromErr := os.Pipe()
	var complaints head
	cmd := exec.CommandContext(context.Background(), in.cfg.Executable, args...)
	cmd.Env, cmd.Stderr, cmd.ExtraFiles = environment(in.dir), &complaints, []*os.File{commands, replies}
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	err := errors.Join(toErr, fromErr)
	if err == nil {
		err = cmd.Start()
	}
	if _, _ = commands.Close(), replies.Close(); err != nil {
		return errors.Join(err, to.Close(), from.Close())
	}
	in.addBrowser(cmd.Process.Pid)
	exited := make(chan error, 1)
	go func() {
		exited <- cmd.Wait()
		_, _ = to.Close(), from.Close()
	}()
	if in.link, err = devtools.Connect(to, from); err != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // it has probably ended
		return fmt.Errorf("%w: %s", cmp.Or(<-exited, err), strings.TrimSpace(string(complaints)))
	}
	return nil
}

// head keeps the start of what is written to it. Later, the browser also prints what pages log.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 1000-len(*h))]...)
	return len(p), nil
}

// environment keeps the server's keys away from a process that runs sites' code.
func environment(dir string) []string {
	env := []string{} // nil would give it all
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "FONTCONFIG_FILE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	// Chromium makes a socket there, and a socket's path is limited to about 100 bytes.
	if len(dir) <= 55 {
		env = append(env, "TMPDIR="+dir)
	}
	return env
}
