// Package split has the rules that training and test sets must keep.
package split

import (
	"math"
	"slices"
)

// Design is a family of ways to split.
type Design int

// The designs.
const (
	Whole     Design = iota // no split: the training rows are scored
	Folds                   // K test sets, or one for each row if K is 0
	Holdout                 // M test rows, or a share
	Bootstrap               // n draws, tested on the rest
	Forward                 // K periods, or any number if K is 0, each after its training rows
	Purged                  // K consecutive blocks, each with a gap on both sides
)

// Scheme is what a splitter or an estimator claims of its splits.
type Scheme struct {
	Design              Design
	K, M, Gap           int
	Share               float64
	Stratified, Grouped bool
	Quadratic           bool // sound code may spend n² steps on each split, as it may on the no-information rate
}

// Is reports whether the design is one of those given.
func (s Scheme) Is(designs ...Design) bool { return slices.Contains(designs, s.Design) }

// InTime reports whether the design itself puts the rows in time. Some rows are then neither trained on nor tested.
func (s Scheme) InTime() bool { return s.Is(Forward, Purged) }

// MostRows is the largest sample that a subject can be expected to split quickly.
func (s Scheme) MostRows() int {
	if s.Quadratic {
		return 200
	}
	return math.MaxInt32
}

// Least is the smallest number of rows, or groups, on which the scheme makes sense.
func (s Scheme) Least() int {
	switch {
	case s.Share > 0:
		return int(math.Ceil(1 / min(s.Share, 1-s.Share)))
	case s.Is(Holdout):
		return s.M + 1
	case s.Is(Forward):
		return (max(s.K, 1) + 1) * (s.Gap + 1)
	case s.Is(Purged):
		return s.K * (2*s.Gap + 1)
	}
	return max(s.K, 2)
}

// WithoutGap is the scheme with a gap of 0. On fewer rows than a gap needs, only a training set may be lost.
func (s Scheme) WithoutGap() Scheme {
	s.Gap = 0
	return s
}
