package external

import (
	"os"
	"os/exec"
)

func isolate(*exec.Cmd) {}

func killAll(leader *os.Process) { _ = leader.Kill() }
