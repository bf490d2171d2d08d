//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
)

var (
	python = cmp.Or(os.Getenv("FITCHECK_PYTHON"), "python3")

	scratch  string              // the folder for the files that bench makes
	versions = map[string]bool{} // of the peers that have run
)

// fitcheck returns the path of the command, which it builds when first asked.
var fitcheck = sync.OnceValue(func() string {
	path := filepath.Join(scratch, "fitcheck")
	execute("", "go", "build", "-o", path, "./cmd/fitcheck")
	return path
})

// execute runs a program on an input, and returns what it prints and its peak memory.
func execute(input, program string, args ...string) (output string, megabytes float64) {
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), os.Stderr
	output = string(must(cmd.Output()))
	bytes := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" { // which alone counts bytes
		bytes *= 1024
	}
	return output, bytes / 1e6
}

// command returns a program's time from start to exit, and its peak memory.
func command(program string, args ...string) (f figure) {
	f.seconds = best(func() { _, f.megabytes = execute("", program, args...) }).seconds
	return f
}

// wholeCommand measures one of fitcheck's commands on an input, such as a file.
func wholeCommand(name, input, flags string) figure {
	return command(fitcheck(), append([]string{name, input, "--format=json"}, strings.Fields(flags)...)...)
}

// peer has a script time a job, so that its imports are not counted. The script reads a line "job learner file". It
// prints a line of versions, and then the seconds taken, how many fits it timed, and how many the whole job has.
func peer(job, learner, file string) figure {
	program, script := python, "internal/qa/bench/peers.py"
	if job == "validate" {
		program, script = "Rscript", "internal/qa/bench/peers.R"
	}
	// These would hold OpenBLAS to a slower kernel than the one that it picks.
	os.Unsetenv("OPENBLAS_CORETYPE")
	os.Unsetenv("OPENBLAS_L2_SIZE")
	output, _ := execute(fmt.Sprintln(job, learner, file), program, script, fmt.Sprint(patience.Seconds()))
	version, reply, _ := strings.Cut(output, "\n")
	versions[version] = true
	var seconds, timed, all float64
	must(fmt.Sscan(reply, &seconds, &timed, &all))
	f := figure{seconds: seconds * all / timed}
	if timed < all {
		f.note = fmt.Sprintf(", extrapolated from %.0f of %.0f fits", timed, all)
	}
	return f
}
