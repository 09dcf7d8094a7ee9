package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/rote/rote/internal/testkit"
)

const (
	// home holds a directory for each application, with its serve.sh and its flows.
	home = "bench/apps"
	// The admin of each application that has accounts.
	adminUser, adminPassword = "tester", "tester-pass-1"
)

// app is a real application, with its tasks.
type app struct {
	*site
	// seed gives a new installation the data that every task starts from.
	seed  func(context.Context) error
	tasks []task
}

// site is an application's process, and the way to its own API.
type site struct {
	// name is that of its directory. In a flow, http://NAME.example stands for url.
	name, url string
	// ready is a path that answers once it serves, and api is what its API's paths start with.
	ready, api string
	// authorization is the header that the API takes, if any.
	authorization string
}

// start runs a new, seeded installation. The first time, it is installed.
func (a app) start(ctx context.Context) (stop func(), err error) {
	fmt.Fprintln(os.Stderr, "Starting", a.name, "(the first time, it is installed)")
	port, err := freePort(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "rote-"+a.name+"-")
	if err != nil {
		return nil, err
	}
	var output testkit.Output
	cmd := exec.CommandContext(context.WithoutCancel(ctx), "bash", filepath.Join(home, a.name, "serve.sh"), port, dir, adminUser, adminPassword)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it is killed
		close(exited)
	}()
	stop = func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		<-exited
		_ = os.RemoveAll(dir)
	}
	a.url = "http://127.0.0.1:" + port
	if !a.await(ctx, exited) {
		stop()
		return nil, fmt.Errorf("%s did not come up:\n%s", a.name, &output)
	}
	if err := a.seed(ctx); err != nil {
		stop()
		return nil, fmt.Errorf("%s could not be seeded: %w", a.name, err)
	}
	return stop, nil
}

func freePort(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port, listener.Close()
}

// await reports whether the application came to serve.
func (s *site) await(ctx context.Context, exited <-chan struct{}) bool {
	for {
		if _, err := s.send(ctx, "GET", s.ready, "", nil); err == nil {
			return true
		}
		select {
		case <-time.After(200 * time.Millisecond):
		case <-exited:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

type fields = map[string]any

// call sends body to the API as JSON, and reads the answer into reply. Either may be nil.
func (s *site) call(ctx context.Context, method, path string, body, reply any) (err error) {
	var data []byte
	if body != nil {
		if data, err = json.Marshal(body); err != nil {
			return err
		}
	}
	if data, err = s.send(ctx, method, s.api+path, "application/json", data); err != nil || reply == nil {
		return err
	}
	return json.Unmarshal(data, reply)
}

// send makes a request for any path of the application, as its admin.
func (s *site) send(ctx context.Context, method, path, mediaType string, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{"Authorization": s.authorization, "Content-Type": mediaType, "Accept": mediaType} {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = res.Body.Close() }()
	data, err := io.ReadAll(res.Body)
	if err == nil && res.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", method, path, res.Status, data)
	}
	return data, err
}
