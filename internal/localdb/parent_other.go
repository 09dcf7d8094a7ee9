//go:build !linux

package localdb

import "syscall"

// stopWithParent does nothing: only Linux signals a child when its parent dies.
func stopWithParent(*syscall.SysProcAttr) {}
