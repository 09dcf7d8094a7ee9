package localdb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// home is Postgres's directory and the user it runs as.
//
// On Linux the directory is reached through an open descriptor. That works when
// its parents are closed to the unprivileged user that root must run Postgres
// as, and keeps the socket's path under the limit of about 100 bytes.
type home struct {
	dir   string
	file  *os.File
	owner *syscall.Credential
}

const maxSocketDir = 85

func openHome(dir string) (*home, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if runtime.GOOS != "linux" && len(dir) > maxSocketDir {
		return nil, errors.New("the path is too long for a socket: choose a shorter data directory")
	}
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700)); err != nil {
		return nil, err
	}
	h := &home{dir: dir}
	if os.Geteuid() == 0 {
		if h.owner, err = handOver(dir); err != nil {
			return nil, err
		}
	}
	h.file, err = os.Open(dir)
	return h, err
}

// handOver returns the user to run Postgres as, who from then on owns dir.
func handOver(dir string) (*syscall.Credential, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 {
		return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		if account, err = user.Lookup("nobody"); err != nil {
			return nil, fmt.Errorf("root cannot run Postgres, and there is no user postgres or nobody: %w", err)
		}
	}
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, uid, gid))
	})
}

// inside returns the path by which a child process reaches name.
func (h *home) inside(name string) string {
	if runtime.GOOS == "linux" {
		return filepath.Join("/proc/self/fd/3", name)
	}
	return filepath.Join(h.dir, name)
}

// socketDir returns the path by which this process reaches the socket.
func (h *home) socketDir() string {
	if runtime.GOOS == "linux" {
		return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), h.file.Fd())
	}
	return h.dir
}

// command prepares a program of Postgres's. It gets none of the server's
// environment, which holds keys, and its own process group, so that Ctrl-C
// reaches only the server, which stops it last.
func (h *home) command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}
	cmd.ExtraFiles = []*os.File{h.file}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: h.owner, Setpgid: true}
	stopWithParent(cmd.SysProcAttr)
	return cmd
}
