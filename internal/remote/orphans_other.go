//go:build !linux

package remote

// adoptOrphans does nothing: only Linux hands a process its orphaned descendants.
func adoptOrphans() (kill func()) { return func() {} }
