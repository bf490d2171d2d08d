package estimators

import (
	"math"
	"slices"
)

// A structure is what a kind of folds keeps together.
type structure int

const (
	independentRows structure = iota
	classShares
	wholeGroups
	timeOrder
)

// DefaultFolds is the cross-validation for so many rows and groups, where 0 is none, beside some other estimators.
// It goes forward in time if one of them does, and is otherwise grouped or stratified if it can be.
// It has at most 10 folds, and so few that it can be nested in itself.
func DefaultFolds(rows, groups int, beside ...Estimator) Estimator {
	asked := func(s structure) bool {
		return slices.ContainsFunc(beside, func(e Estimator) bool { return e.keeps == s })
	}
	half := func(n int) int { return max(2, min(10, n/2)) }
	switch {
	case asked(timeOrder):
		return Forward(max(2, min(5, int(math.Sqrt(float64(rows)))-1)))
	case groups > 0:
		return GroupKFold(half(groups))
	case asked(classShares):
		return StratifiedKFold(half(rows))
	}
	return KFold(half(rows))
}

// HoldsOut reports whether e scores rows by fits that never saw them, as [KFold] does and the bootstraps do not.
func (e Estimator) HoldsOut() bool { return e.draw != nil }

// Leaks reports whether e fits on rows that the folds keep from its test rows: later ones, or those of the same group.
func (e Estimator) Leaks(folds Estimator) bool {
	return (e.HoldsOut() || e.resamples) && e.keeps < wholeGroups && folds.keeps >= wholeGroups
}

// Caveat completes a sentence that starts with e's name, with what a reader must know to use its figure. It may be empty.
func (e Estimator) Caveat() string { return e.caveat }
