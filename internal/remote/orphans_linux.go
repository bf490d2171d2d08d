package remote

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// adoptOrphans makes this process inherit descendants whose parents end, even
// those that have left their process group. kill ends every child gained since.
func adoptOrphans() (kill func()) {
	const setChildSubreaper = 36 // PR_SET_CHILD_SUBREAPER
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0)
	before := children(nil) // such as a shell's process substitution
	return func() {
		for orphans := children(before); len(orphans) > 0; orphans = children(before) {
			for _, pid := range orphans {
				if syscall.Kill(pid, syscall.SIGKILL) != nil {
					before = append(before, pid) // not ours to end
					continue
				}
				_, _ = syscall.Wait4(pid, nil, 0, nil)
			}
		}
	}
}

// children lists this process's own.
func children(except []int) []int {
	var pids []int
	threads, _ := filepath.Glob("/proc/self/task/*/children") // the pattern is valid
	for _, path := range threads {
		text, _ := os.ReadFile(path) // a thread that has ended has none
		for _, field := range strings.Fields(string(text)) {
			if pid, err := strconv.Atoi(field); err == nil && !slices.Contains(except, pid) {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}
