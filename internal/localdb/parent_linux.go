package localdb

import "syscall"

// stopWithParent asks for a fast, clean shutdown if the server is killed.
func stopWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGINT }
