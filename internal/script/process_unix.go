//go:build unix

package script

import (
	"os"
	"os/exec"
	"syscall"
)

// runAlone runs cmd in a session of its own, which has no terminal at which to ask for a password. The processes
// of the session's group end when cmd or this process ends, even by SIGKILL: one of them is a shell
// that waits for a pipe to close.
func runAlone(cmd *exec.Cmd, confine func(*exec.Cmd)) error {
	waiting, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer waiting.Close()
	defer held.Close()
	const shell = `( (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec "$@" 3<&-`
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"/bin/sh", "-c", shell, "fitcheck"}, cmd.Args...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{waiting}, &syscall.SysProcAttr{Setsid: true}
	confine(cmd)
	if err = cmd.Run(); cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
	return err
}

// janitor removes root if this process ends before dismiss is called, even by SIGKILL.
func janitor(root string) (dismiss func(), err error) {
	// The pause lets the scripts end first.
	shell := exec.Command("/bin/sh", "-c", `read _; sleep 1; chmod -R u+rwx "$0"; rm -rf "$0"`, root)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of the reach of Ctrl-C
	if _, err := shell.StdinPipe(); err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = shell.Process.Kill()
		_ = shell.Wait()
	}, nil
}
