package bench

import (
	"syscall"
	"time"
)

// cpuTime is the user and system time of all the process's threads.
func cpuTime() time.Duration {
	var created, ended, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess() // neither call fails on a process's own handle
	_ = syscall.GetProcessTimes(process, &created, &ended, &kernel, &user)
	ticks := func(t syscall.Filetime) time.Duration {
		return time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)
	}
	return (ticks(kernel) + ticks(user)) * 100 * time.Nanosecond
}
