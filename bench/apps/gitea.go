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
	"syscall"
	"time"

	"github.com/rote/rote/internal/testkit"
)

const giteaUser, giteaPassword = "tester", "tester-pass-1"

type gitea struct {
	url  string
	stop func()
}

func startGitea(ctx context.Context) (*gitea, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	if err := listener.Close(); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "rote-gitea-")
	if err != nil {
		return nil, err
	}
	var output testkit.Output
	cmd := exec.CommandContext(context.WithoutCancel(ctx), "bash", "bench/apps/gitea/serve.sh", port, dir, giteaUser, giteaPassword)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it is killed
		close(exited)
	}()
	g := &gitea{url: "http://127.0.0.1:" + port, stop: func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		<-exited
		_ = os.RemoveAll(dir)
	}}
	for g.call(ctx, "GET", "/version", nil, nil) != nil {
		select {
		case <-time.After(200 * time.Millisecond):
			continue
		case <-exited:
		case <-ctx.Done():
		}
		g.stop()
		return nil, fmt.Errorf("no Gitea came up:\n%s", &output)
	}
	return g, nil
}

type fields = map[string]any

func (g *gitea) call(ctx context.Context, method, path string, body fields, reply any) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, method, g.url+"/api/v1"+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	req.SetBasicAuth(giteaUser, giteaPassword)
	req.Header.Set("Content-Type", "application/json")
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = res.Body.Close() }()
	if data, err = io.ReadAll(res.Body); err != nil || res.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s: %s", method, path, res.Status, data)
	}
	if reply == nil {
		return nil
	}
	return json.Unmarshal(data, reply)
}
