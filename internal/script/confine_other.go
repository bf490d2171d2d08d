//go:build !linux

package script

import "os/exec"

func confinements() []Protection { return []Protection{Sandbox} }

// confine makes cmd run in the sandbox of macOS. On other systems it then fails to start.
func (r *run) confine(cmd *exec.Cmd) {
	const profile = `(version 1) (allow default) (deny file-write*)
		(allow file-write* (subpath (param "ROOT")) (subpath "/dev"))`
	if r.protection == Sandbox {
		cmd.Path = "/usr/bin/sandbox-exec"
		cmd.Args = append([]string{cmd.Path, "-D", "ROOT=" + r.folder, "-p", profile}, cmd.Args...)
	}
}
