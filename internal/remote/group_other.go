//go:build !unix

package remote

import "os/exec"

// startGroup starts cmd. Without process groups, only cmd itself can be ended.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	return func() {}, cmd.Start()
}
