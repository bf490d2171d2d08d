package scriptaudit

import (
	"regexp"
	"time"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/table"
)

// Options say what to audit, in the working folder. They follow the flags of the command.
type Options struct {
	File    string     // optional, like Metric and the label, where the script can be watched
	Spec    table.Spec // how to read File, and its label
	Command []string
	Metric  metric.Metric

	Group, Time, Positive string         // optional
	GroupPattern, Pattern *regexp.Regexp // optional
	Tolerate              float64
	Predictions           string // optional, with ID
	ID                    []string
	Copy                  []string // paths to copy whatever their size
	Expect                []string // known findings

	TestShare  float64       // the least share of the rows or groups in a test set; 0 for the default
	Runs, Jobs int           // both positive
	Timeout    time.Duration // of a run; 0 to draw it from the first
	Seed       uint64
	Progress   func(ended, expected int) // of the runs; optional; calls do not overlap
}
