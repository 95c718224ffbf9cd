//go:build unix

package external

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the program a process group of its own. Ctrl-C then reaches only
// us, and the group can be ended as a whole.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	endWithParent(cmd.SysProcAttr)
}

func killAll(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
