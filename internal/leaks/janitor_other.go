//go:build !unix

package leaks

// janitor does nothing here, so a process that is killed outright leaves its copies behind.
func janitor(string) (dismiss func(), err error) { return func() {}, nil }
