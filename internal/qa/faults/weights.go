package faults

import (
	"math"

	"github.com/fitcheck/fitcheck/props"
)

// A weighting is the learner for rows of the given weights.
type weighting func(w vector) learner

// weighing passes the weights through f.
func (fit weighting) weighing(f unary) weighting {
	return func(w vector) learner { return fit(each(w, f)) }
}

// onCopies gives fit the rows' copies in place of their weights.
func onCopies(fit learner) weighting {
	return func(w vector) learner { return onRows(these(copies(w)), fit) }
}

// weightedBy multiplies each row by the root of its weight before it solves.
func weightedBy(w vector, solve solver) solver {
	return func(A matrix, b vector) vector {
		for i, root := range each(w, math.Sqrt) {
			A[i], b[i] = scaled(A[i], root), b[i]*root
		}
		return solve(A, b)
	}
}

// scaledRows is weighted regression about the means that middle gives.
// It starts from the heaviest row, so that a column that is constant among the rows with weight becomes 0.
func scaledRows(middle func(v, w vector) float64, solve solver) weighting {
	return func(w vector) learner {
		rows := ranked(scaled(w, -1))
		w = take(w, rows)
		return onRows(these(rows), centredOn(func(v vector) float64 { return middle(v, w) }, weightedBy(w, solve)))
	}
}

// weightedRidge minimises Σ w·(y − ŷ)² + penalty·‖slopes‖².
func weightedRidge(penalty float64) weighting {
	return scaledRows(average, penalised(penalty, careful))
}

// classWeights scores each class by its total weight, whatever the row.
func classWeights(w vector) step {
	return func(_ matrix, y vector) transform {
		totals := each(byLevel(w, y), sum)
		return func(vector) vector { return totals }
	}
}

// weightedCentroids scores each class by the distance to its weighted mean, which is 0 if it has no weight.
func weightedCentroids(w vector) step {
	return func(X matrix, y vector) transform {
		return closeness(each(levels(y), func(rows rowList) vector {
			own := take(w, rows)
			return scaled(times(columns(take(X, rows)), own), ratio(1, sum(own)))
		}))
	}
}

func weightedLearners(c *catalogue) {
	sound, fault := entries(c, props.RoleLearner, func(fit weighting, _ props.Subject) any {
		return func(X matrix, y, w vector) (props.Predict, error) { return fit(w).call(X, y) }
	}, weighted)
	wls, ridge := scaledRows(average, careful), weightedRidge(2)

	sound("weighted-ols", "least-squares", wls)
	sound("weighted-ridge", "ridge:2", ridge)
	sound("weighted-median", "baseline-regressor", onCopies(constant(median)))
	sound("weighted-knn", "knn:3", onCopies(knn(3)))
	sound("weighted-lda", "lda", onCopies(ldaDivisorN.highest))
	sound("weighted-centroids", "classifier", func(w vector) learner {
		return onRows(these(nonZero(w)), weightedCentroids(take(w, nonZero(w))).highest)
	})
	sound("weighted-majority", "majority", func(w vector) learner { return classWeights(w).highest })

	fault("weighted-ols-squares-weights", "regressor", weights, "rows are multiplied by their weights, not the roots",
		wls.weighing(square), onOrdinary)
	fault("weighted-ols-plain-centre", "regressor", weights, "the data are centred on their unweighted means",
		scaledRows(func(v, _ vector) float64 { return mean(v) }, careful))
	fault("weighted-ols-zero-as-one", "regressor", weights, "a weight of 0 is taken for a missing one, and becomes 1",
		wls.weighing(zeroAsOne), onDegenerate)
	fault("weighted-ridge-normalises", "regressor", weights, "weights are scaled to a mean of 1, but not the penalty",
		func(w vector) learner { return ridge(scaled(w, 1/mean(w))) })
	fault("weighted-ridge-plain-scaling", "regressor", weights, "features are standardised without the weights",
		func(w vector) learner { return after(standardise, ridge(w)) })
	fault("weighted-lda-as-mask", "lda", weights, "the weights only say which rows are in",
		onCopies(ldaDivisorN.highest).weighing(isPositive))
	fault("weighted-centroids-shift-labels", "classifier", weights, "a class with no weight shifts the later labels",
		func(w vector) learner { return onRows(these(copies(w)), centroidScores).highest }, onDegenerate)
	fault("weighted-centroids-weightless-class", "classifier", weights, "a class with no weight gets a mean of 0",
		func(w vector) learner { return weightedCentroids(w).highest }, onDegenerate)
	fault("weighted-knn-ignores-weights", "knn:1", weights, "the weights are accepted and never used",
		func(vector) learner { return knn(1) })
}

// weightedProbabilities fits LDA on the rows' copies. Its subjects differ in the columns that the classes with weight
// get, given each class's total weight.
func weightedProbabilities(c *catalogue) {
	sound, fault := entries(c, props.RoleLearner, func(places func(totals vector) rowList, _ props.Subject) any {
		return func(X matrix, y, w vector) (props.PredictProbabilities, error) {
			totals := each(byLevel(w, y), sum)
			return onRows(these(copies(w)), ldaDivisorN).then(func(scores vector) vector {
				p := make(vector, len(totals))
				for k, share := range softmax(scores) {
					p[places(totals)[k]] = share
				}
				return p
			}).probabilities(X, y)
		}
	}, weighted, ofProbabilities)

	sound("weighted-proba-lda", "lda", nonZero)

	fault("weighted-proba-shift-columns", "classifier", weights, "a class with no weight gets the last column",
		indices, onDegenerate)
}
