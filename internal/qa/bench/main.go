//go:build unix

// Bench times fitcheck beside its peers, in one run, and prints the ratios.
//
// Usage, from the top of the repository:
//
//	go run ./internal/qa/bench [FILTER...]
//
// A FILTER is a regular expression that picks rows by name. FITCHECK_WORKLOADS
// names the folder of baseline.py and its populations. FITCHECK_PYTHON names a
// Python with pandas, scikit-learn and mlxtend (default python3), and Rscript
// must find rms. A missed target is marked. A row that cannot run says why, and
// makes the exit status 1.
package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

func main() {
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, args []string) error {
	filter, err := regexp.Compile(strings.Join(args, "|"))
	if err != nil {
		return err
	}
	if scratch, err = os.MkdirTemp("", "fitcheck-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	// A child's peak memory starts at its parent's, so measure it while this process is small.
	rows := slices.Concat(memoryRows(), exactRows(), estimatorRows(), leaksRows())
	rows = slices.DeleteFunc(rows, func(r row) bool { return !filter.MatchString(r.name) })
	if len(rows) == 0 {
		return fmt.Errorf("no row matches %q", filter)
	}
	fmt.Fprintf(w, "%s %s/%s, %d threads. Each time is the best of as many runs as fit in %v.\n\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), patience)
	err = report(w, rows)
	for version := range versions {
		fmt.Fprintln(w, version)
	}
	return err
}
