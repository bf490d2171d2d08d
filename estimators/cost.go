package estimators

// Cost is the order of magnitude of what [Estimate] needs.
type Cost struct {
	Work   float64 // in steps of about a nanosecond on one core
	Memory float64 // in bytes, beside the data
}

// Forecast counts the fits that [Estimate] makes on data of the given shape, so that a caller can refuse a run
// before it starts. A fit is priced as one pass over the rows and a factorization with a column for each of its
// parameters. The searches of [KNN], and the work of a learner of your own, are not priced.
func Forecast(l Learner, shape Shape, opt Options, estimators ...Estimator) Cost {
	n, size := float64(shape.Rows), float64(min(shape.Rows, l.rowsNeeded(shape)))
	fit := n * (20 + 2*float64(shape.Features) + size*size/4)
	return Cost{Work: (1 + l.fits(shape, opt, estimators...)) * fit, Memory: 2 * maxSummaries * 8 * size * size}
}

// fits is about how many fits' time the estimators take together.
func (l Learner) fits(shape Shape, opt Options, estimators ...Estimator) float64 {
	n, folds, shared := shape.Rows, 0.0, 0.0
	for _, e := range estimators {
		fits, disjoint := float64(e.Folds(n)), e.keeps != givenSplits && e.keeps != timeOrder
		if n > l.rowsNeeded(shape) && disjoint && (l.folds != nil || l.leaveOneOut != nil && e.splits > n) {
			fits = min(fits, 2)
		}
		switch {
		case e.shuffles:
			folds += fits * float64(max(1, opt.Repeats))
		case e.HoldsOut():
			folds += fits
		case e.resamples:
			shared = 1 + float64(opt.resamples())
		default:
			shared = max(shared, 1)
		}
	}
	return folds + shared
}
