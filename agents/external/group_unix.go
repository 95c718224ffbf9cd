//go:build unix

package external

import (
	"os/exec"
	"syscall"
)

// keeperScript kills its own process group when its input ends.
const keeperScript = `trap '' HUP INT TERM; read -r line; kill -s KILL 0`

// startGroup starts a program in a process group of its own, which Ctrl-C does
// not reach, and returns the function that kills the whole group. The group also
// has a keeper, which reads a pipe of ours, so that it ends even if we are killed.
func startGroup(cmd *exec.Cmd) (kill func(), _ error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	group := cmd.Process.Pid
	keeper := exec.Command("/bin/sh", "-c", keeperScript)
	keeper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	// A container may have no shell. Its processes end with it.
	if _, err := keeper.StdinPipe(); err == nil && keeper.Start() == nil {
		go func() { _ = keeper.Wait() }()
	}
	return func() { _ = syscall.Kill(-group, syscall.SIGKILL) }, nil
}
