package testkit

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

// Token is the admin token of the servers that Launch starts.
const Token = "test-token-0123456789"

// Output collects what a program prints. It is safe for concurrent use.
type Output struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buf.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buf.String()
}

// Process is a server in a process of its own.
type Process struct {
	Output
	URL string

	cmd    *exec.Cmd
	exited chan struct{}
}

var (
	running  = regexp.MustCompile(`Rote is running at (\S+)\n`)
	settings = regexp.MustCompile(`^(ROTE|ANTHROPIC|OPENAI|GEMINI|GOOGLE)_`)
)

// Launch starts a server on a free port, with none of the caller's own settings, and waits until it serves.
func Launch(ctx context.Context, binary, dataDir string, env ...string) (*Process, error) {
	p := &Process{cmd: exec.CommandContext(context.WithoutCancel(ctx), binary), exited: make(chan struct{})}
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return settings.MatchString(v) && !strings.HasPrefix(v, "ROTE_BROWSER=") && !strings.HasPrefix(v, "ROTE_CACHE_DIR=")
	})
	p.cmd.Env = slices.Concat(inherited, []string{"ROTE_LISTEN=127.0.0.1:0", "ROTE_DATA_DIR=" + dataDir, "ROTE_ADMIN_TOKEN=" + Token}, env)
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = "/", &p.Output, &p.Output, time.Second
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // Stop gives the exit code
		close(p.exited)
	}()
	for {
		if m := running.FindStringSubmatch(p.String()); m != nil {
			p.URL = m[1]
			return p, nil
		}
		select {
		case <-p.exited:
			return nil, fmt.Errorf("the server did not start:\n%s", p)
		case <-ctx.Done():
			p.Stop(syscall.SIGKILL)
			return nil, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Pid returns the server's process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Signal signals the server, unless it has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) }

// Freeze stops a process, and returns once none of its threads runs. On a busy machine they go on for a while after the signal.
func Freeze(t testing.TB, pid int) {
	t.Helper()
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	Eventually(t, "the process to freeze", func() bool {
		threads, _ := procfs.AllThreads(pid) // it may have ended, or there may be no /proc
		return !slices.ContainsFunc(threads, func(thread procfs.Proc) bool {
			stat, err := thread.Stat()
			return err == nil && stat.State != "T" && stat.State != "Z"
		})
	})
}

// Stop signals the server, waits for it to end, and returns its exit code.
func (p *Process) Stop(signal syscall.Signal) int {
	p.Signal(signal)
	p.Signal(syscall.SIGCONT) // it may be frozen
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}
