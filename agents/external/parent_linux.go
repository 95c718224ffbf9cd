package external

import "syscall"

// endWithParent has the program killed if we are.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
