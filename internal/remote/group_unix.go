//go:build unix

package remote

import (
	"os/exec"
	"syscall"
)

// startGroup starts cmd in a new process group, which kill ends as a whole.
//
// The group's leader is a shell that waits for a pipe from this process to
// close and then kills the group, so even SIGKILL here leaves nothing behind.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	leader := exec.Command("/bin/sh", "-c", "read _; kill -s KILL 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	kill = func() {
		_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL)
		_ = leader.Wait()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	return kill, nil
}
