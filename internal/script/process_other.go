//go:build !unix

package script

import "os/exec"

// runAlone runs cmd. Without process groups, only cmd itself can be ended.
func runAlone(cmd *exec.Cmd, _ func(*exec.Cmd)) error { return cmd.Run() }

// janitor does nothing here, so a process that is killed outright leaves its copies behind.
func janitor(string) (dismiss func(), err error) { return func() {}, nil }
