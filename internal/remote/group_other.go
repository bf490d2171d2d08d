//go:build !unix

package remote

import "os/exec"

// StartGroup starts cmd. Without process groups, only cmd itself can be ended.
func StartGroup(cmd *exec.Cmd) (kill func(), err error) {
	return func() {}, cmd.Start()
}
