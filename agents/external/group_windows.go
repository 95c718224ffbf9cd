package external

import "os/exec"

// startGroup starts a program. Here only the program itself can be killed.
func startGroup(cmd *exec.Cmd) (kill func(), _ error) {
	return func() { _ = cmd.Process.Kill() }, cmd.Start()
}
