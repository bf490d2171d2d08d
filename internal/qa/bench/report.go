//go:build unix

package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
)

// A measurement panics if it cannot run, which ends only its row.
type measurement = func() figure

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// row compares two measurements, of which less is better.
type row struct {
	name         string
	ours, theirs measurement
	against      string  // what theirs is
	target       float64 // the least theirs/ours that meets the target; 0 if there is none
}

// figure is a time and a peak of memory. A row compares the times, or the memory if there is no time.
type figure struct {
	seconds, megabytes float64
	note               string
}

func (f figure) amount() float64 { return cmp.Or(f.seconds, f.megabytes) }

// memory drops the time from what m measures.
func memory(m measurement) measurement {
	return func() figure { return figure{megabytes: m().megabytes} }
}

func (f figure) String() string {
	switch {
	case f.seconds == 0:
		return fmt.Sprintf("%.0f MB", f.megabytes)
	case f.seconds < 1:
		return threeDigits(1000*f.seconds) + " ms"
	}
	return threeDigits(f.seconds) + " s"
}

func threeDigits(v float64) string {
	if v >= 100 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%#.3g", v)
}

func fixed(f figure) measurement { return func() figure { return f } }

func (r row) measure() (ours, theirs figure, failure any) {
	defer func() { failure = recover() }()
	return r.ours(), r.theirs(), nil
}

// report measures and prints one row at a time.
func report(w io.Writer, rows []row) error {
	const layout = "%-52s %9s %9s %8s %-11s %s\n"
	fmt.Fprintf(w, layout, "", "fitcheck", "other", "ratio", "target", "other is")
	var met, missed, failed int
	for _, r := range rows {
		ours, theirs, failure := r.measure()
		if failure != nil {
			failed++
			fmt.Fprintf(w, "%-52s could not run: %v\n", r.name, failure)
			continue
		}
		ratio, target := theirs.amount()/ours.amount(), ""
		switch {
		case ratio < r.target:
			missed++
			target = fmt.Sprintf("%g MISSED", r.target)
		case r.target > 0:
			met++
			target = fmt.Sprintf("%g met", r.target)
		}
		fmt.Fprintf(w, layout, r.name, ours, theirs, threeDigits(ratio), target, r.against+theirs.note)
	}
	fmt.Fprintf(w, "\nTargets: %d met, %d missed.\n", met, missed)
	if failed > 0 {
		return fmt.Errorf("%d of %d rows could not run", failed, len(rows))
	}
	return nil
}

// patience is how long a quick measurement is repeated for.
const patience = 500 * time.Millisecond

// best returns the least time of as many runs as patience allows, and at least one.
func best(run func()) figure {
	var times []float64
	for floats.Sum(times) < patience.Seconds() {
		start := time.Now()
		run()
		times = append(times, time.Since(start).Seconds())
	}
	return figure{seconds: slices.Min(times)}
}
