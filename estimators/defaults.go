package estimators

import (
	"fmt"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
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

// DefaultFolds is the function of that name for the labels y, and the groups and copies of opt. Where the metric is
// taken on each fold, the folds are so few that each has ten rows for [R2], and otherwise a row of every class.
func (loss Loss) DefaultFolds(y []float64, opt Options, beside ...Estimator) Estimator {
	s := opt.sample(nil, y)
	if s.copies != nil {
		s, _ = s.withoutCopies()
	}
	rows := len(s.y)
	switch {
	case loss == R2:
		rows /= 5
	case loss != ZeroOne && loss.HasClasses():
		beside = append(slices.Clip(beside), StratifiedKFold(2))
		for _, class := range byValue(s.rows(), s.y) {
			rows = min(rows, 2*len(class))
		}
	}
	_, groups := linalg.Ranks(s.groups)
	return DefaultFolds(rows, len(groups), beside...)
}

// maxDefaultBootstrap is the most feature values on which the bootstraps run unasked.
const maxDefaultBootstrap = 100_000

// Defaults are the estimators for a report on some learners: the apparent error, two bootstraps, and the folds.
// The bootstraps are left out where they would leak, be slow, or barely determine a fit; reason explains the last two.
// Where even plain folds would barely determine it, [LeaveOneOut] takes their place.
func Defaults(learners []Learner, shape Shape, folds Estimator) (estimators []Estimator, reason string) {
	n, needed, perFold := float64(shape.Rows), 0.0, false
	for _, l := range learners {
		needed, perFold = max(needed, float64(l.rowsNeeded(shape))), l.loss.metric().Loss == nil
	}
	// A fit's variance grows as 1/(rows − needed). A resample holds 63% of the rows, and the folds keep all but one part.
	if folds.keeps == independentRows && !perFold && n > needed && n-needed < 2*n/float64(folds.splits) {
		folds = LeaveOneOut()
	}
	switch {
	case Point632Plus().Leaks(folds):
	case n < 3*needed:
		reason = fmt.Sprintf("The bootstraps are left out: a resample holds about %.0f distinct rows, which barely "+
			"determine a fit that needs %.0f.", 0.632*n, needed)
	case shape.Rows*shape.Features > maxDefaultBootstrap:
		reason = "The bootstraps are slow on a file this large."
	default:
		return []Estimator{Apparent(), OptimismBootstrap(), Point632Plus(), folds}, ""
	}
	return []Estimator{Apparent(), folds}, reason
}
