package faults

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props"
)

// centredOn fits slopes to data centred on their middle, which leaves the intercept free.
func centredOn(middle statistic, solve solver) learner {
	return func(X matrix, y vector) model {
		centre, level := centring(X, middle), middle(y)
		w := solve(each(X, centre), shifted(y, -level))
		return eachRow(func(x vector) float64 { return level + dot(w, centre(x)) })
	}
}

func centred(solve solver) learner { return centredOn(mean, solve) }

func leadingOne(x vector) vector { return append(vector{1}, x...) }

// withOnes fits the intercept as the slope of a column of ones.
func withOnes(solve solver) learner {
	return after(rowwise(leadingOne), func(X matrix, y vector) model {
		w := solve(X, y)
		return func(X matrix) vector { return times(X, w) }
	})
}

var ols = centred(careful)

func ridge(penalty float64) learner { return centred(penalised(penalty, careful)) }

func polynomial(k int) learner { return after(standardise, after(powers(k), ols)) }

func regressors(c *catalogue) {
	sound, fault := entries(c, props.RoleLearner, learner.adapt)
	const claim = "least-squares"

	sound("ols-svd", claim, ols)
	sound("ols-qr-refuses-singular", claim, centred(equilibrated(fullRankOnly)))
	sound("ols-first-two", "least-squares:2", after(firstFeatures(2), ols), accepting(props.Shape{MinFeatures: 2}))
	sound("ridge-augmented", "ridge:2", ridge(2))
	sound("ridge-heavy", "regressor", after(standardise, ridge(1000)))
	sound("cubic", "polynomial:3", polynomial(3))
	sound("mean", "polynomial:0", constant(mean))
	sound("median", "baseline-regressor", constant(median))

	fault("always-42", "regressor", leastSquares, "it predicts 42, whatever it was fitted on",
		constant(func(vector) float64 { return 42 }), says("plain signal"))
	fault("ols-skips-first-feature", "regressor", leastSquares, "the first feature is taken for the intercept's column",
		after(rowwise(func(x vector) vector { return leadingOne(x[1:]) }), ols), says("plain signal"))
	fault("ols-cut-off", claim, leastSquares, "a cut-off of 1e-6 on unscaled columns drops the one in small units",
		centred(cutOff(1e-6)), onExtreme)
	fault("ols-normal-equations", claim, leastSquares, "the pseudo-inverse of XᵀX loses a feature with a large offset",
		withOnes(normalEquations(bySVD)))
	fault("ols-float32", claim, numberTypes, "features and predictions pass through float32",
		after(cellwise(single), ols).then(single), digits(6))
	fault("ols-hidden-penalty", claim, leastSquares, "a penalty of 1e-6 shrinks a feature in small units", ridge(1e-6))
	fault("ols-dummy-trap", claim, leastSquares, "QR without pivoting misses that dummies sum to the intercept",
		withOnes(byQR))
	fault("ols-not-converged", claim, leastSquares, "coordinate descent falls short on correlated features",
		centred(twentySweeps))
	fault("ols-last-block", claim, leastSquares, "rows are read in blocks of 4,096, and a last partial block is lost",
		onRows(func(_ matrix, y vector) rowList { return span(0, wholeBlocks(len(y), 4096)) }, ols))
	fault("ols-drops-duplicates", claim, leastSquares, "of rows with equal features only the first is kept",
		onRows(func(X matrix, _ vector) rowList { return each(distinct(cells(X)), whole) }, ols))
	fault("ols-constant-feature", claim, leastSquares, "a constant feature's slope is rescaled by 0/0",
		centred(func(A matrix, b vector) vector {
			w := bySVD(divided(A, norms(A)), b)
			return floats.DivTo(w, w, each(columns(A), norm))
		}))
	fault("ols-one-feature-short", "least-squares:2", leastSquares, "the intercept is counted among the P features",
		after(firstFeatures(1), ols))
	fault("ols-sixteen-features", claim, leastSquares, "a buffer holds 16 features, and the rest are dropped",
		after(firstFeatures(16), ols))
	fault("ols-collinear-qr", claim, leastSquares, "QR divides by the rounding error that a collinear column leaves",
		centred(tallOnly(equilibrated(heedless(solveQR)))), onDegenerate)
	fault("ols-collinear-inverse", claim, leastSquares, "XᵀX is inverted although a collinear column makes it singular",
		centred(tallOnly(equilibrated(normalEquations(heedless(solveByInverse))))), onDegenerate)
	fault("ols-integer-output", claim, numberTypes, "predictions take the labels' type, so they may be truncated",
		func(X matrix, y vector) model {
			return choose(slices.Equal(y, each(y, math.Trunc)), ols.then(math.Trunc), ols)(X, y)
		})
	fault("ridge-penalises-intercept", "ridge:2", leastSquares, "the intercept is penalised too",
		withOnes(penalised(2, careful)), says("intercept is penalised"), onOrdinary)
	fault("ridge-iterative", "ridge:1", numberTypes, "conjugate gradients stop at a relative 1e-3",
		centred(penalised(1, equilibrated(conjugateGradients(1e-3)))),
		digits(2), accepting(props.Shape{MaxFeatures: 12}))
	fault("ridge-lsqr", "ridge:1", leastSquares, "the iteration stops before it reaches a column in small units",
		centred(penalised(1, conjugateGradients(1e-4))))
	fault("ridge-zero-lsqr", "ridge:0", leastSquares, "with no penalty, so does one with a tolerance of 1e-7",
		centred(conjugateGradients(1e-7)), onExtreme)
	fault("cubic-raw-powers", "polynomial:3", leastSquares, "raw powers of a year are collinear in float64",
		after(powers(3), withOnes(bySVD)))
}

func families(c *catalogue) {
	sound, fault := entries(c, props.RoleFamily, func(member func(k int) learner, _ props.Subject) any {
		return func(X matrix, y vector, k int) (props.Predict, error) { return member(k).call(X, y) }
	})
	family := func(features func(k int) step, fit learner) func(int) learner {
		return func(k int) learner { return after(features(k), fit) }
	}

	sound("polynomials-standardised", "polynomial", polynomial)
	sound("nested-svd", "nested", family(firstFeatures, ols))

	fault("polynomials-raw-powers", "polynomial", leastSquares, "a cut-off of 1e-7 keeps the training error flat",
		family(powers, withOnes(equilibrated(cutOff(1e-7)))))
	fault("polynomials-batch-range", "polynomial", state, "each batch is mapped to [0, 1] by its own range",
		func(k int) learner { return perBatch(minMax, polynomial(k)) })
	fault("nested-last-feature", "nested", leastSquares, "model k uses feature k alone",
		func(k int) learner { return after(feature(k-1), ols) })
	fault("nested-cut-off", "nested", leastSquares, "a feature in large units pushes earlier ones under the cut-off",
		family(firstFeatures, centred(cutOff(1e-6))))
}

// wholeBlocks is the number of n rows that are left when a partial block after the first is lost.
func wholeBlocks(n, block int) int { return max(n/block*block, min(n, block)) }
