package faults

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props"
)

// A shortcut is a quick way to leave-one-out, and the learner that it stands for.
type shortcut struct {
	quick study
	fit   learner
}

// leverages returns the diagonal of the hat matrix of least squares with an intercept.
func leverages(X matrix) vector {
	A := deviations(X)
	whiten, _ := invert(A, norms(A), rankOf(A))
	return each(A, func(row vector) float64 { return 1/size(X) + square(norm(times(whiten, row))) })
}

// press is the mean of (e/(1 − h))², over the residuals e of one fit and the leverages h, less missing/n.
func press(missing float64) study {
	return func(X matrix, y vector) float64 {
		e, h := minus(y, ols.atLeast(2).fitted(X, y)), shifted(leverages(X), -missing/size(y))
		return mean(each(floats.DivTo(e, e, each(h, complement)), square))
	}
}

// downdated is leave-one-out for a classifier that scores the classes, in which a row is left out by a weight of 0.
func downdated(scores func(w vector) step) study {
	return func(X matrix, y vector) float64 {
		require(len(y) >= 2, errTooFew)
		return errorRate.of(y, tabulate(len(y), func(i int) float64 {
			w := filled(len(y), 1)
			w[i] = 0
			return scores(w).highest(X, y)(X[i : i+1])[0]
		}))
	}
}

func shortcuts(c *catalogue) {
	sound, fault := entries(c, props.RoleShortcut, func(s shortcut, declared props.Subject) any {
		refit := leaveOneOut.pooled(choose(declared.Loss == props.Squared, mse, errorRate)).of(s.fit)
		return props.Shortcut("", "", s.quick.call, refit.call).Func
	})

	sound("press-refits-at-high-leverage", "by squared", shortcut{func(X matrix, y vector) float64 {
		return choose(slices.Max(leverages(X)) > 0.999, leaveOneOut.pooled(mse).of(ols), press(0))(X, y)
	}, ols})
	sound("loo-majority-by-counts", "by zero-one", shortcut{downdated(classWeights), constant(commonest)})

	fault("press-leverage-one", "by squared", leastSquares, "a row of leverage one gives 0/0", shortcut{press(0), ols})
	fault("press-no-intercept", "by squared", leastSquares, "the intercept's 1/n is missing from the leverages",
		shortcut{press(1), ols})
	fault("loo-centroid-lost-class", "by zero-one", decision, "a class that loses its only row moves to the origin",
		shortcut{downdated(weightedCentroids), centroids})
}
