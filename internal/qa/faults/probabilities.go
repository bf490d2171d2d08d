package faults

import (
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/props"
)

// probabilities fits a step whose new row is the probability of each class.
func (s step) probabilities(X matrix, y vector) (props.PredictProbabilities, error) {
	return attempt(func() props.PredictProbabilities {
		predict := s(X, y)
		return func(X matrix) (matrix, error) { return each(X, predict), nil }
	})
}

func (s step) adapt(props.Subject) any { return s.probabilities }

// votes counts the labels of the three nearest rows, for each class that listed returns.
func votes(listed func(y, near vector) vector) step {
	return func(X matrix, y vector) transform {
		y = slices.Clone(y)
		return nearLabels(3).then(func(near vector) vector {
			return each(listed(y, near), func(class float64) float64 { return size(find(near, class)) })
		})(X, y)
	}
}

func probabilities(c *catalogue) {
	sound, fault := entries(c, props.RoleLearner, step.adapt, ofProbabilities)
	allClasses := votes(func(y, _ vector) vector { return distinct(y) })

	sound("proba-lda", "lda", lda.then(softmax))
	sound("proba-lda-divisor-n", "lda", ldaDivisorN.then(softmax))
	sound("proba-qda", "qda", qda.then(softmax))
	sound("proba-qda-divisor-n", "qda", gaussian(separate(0)).then(softmax))
	sound("proba-knn", "knn:3", allClasses.then(normalised))
	sound("proba-lda-float32-declared", "lda", lda.then(softmax).thenEach(single), digits(6))

	fault("proba-sigmoids", "classifier", probability, "each class gets a sigmoid, and they are not normalised",
		lda.thenEach(sigmoid))
	fault("proba-knn-over-k", "knn:3", probability, "votes are divided by K, although ties bring more voters",
		allClasses.then(func(v vector) vector { return scaled(v, 1./3) }), accepting(props.Shape{MinRows: 3}))
	fault("proba-knn-missing-columns", "knn:3", probability, "only classes with a vote get a column",
		nearLabels(3).then(classSizes).then(normalised))
	fault("proba-knn-unsorted-columns", "knn:3", probability, "the columns are in order of first appearance",
		votes(func(y, _ vector) vector {
			return take(y, where(len(y), func(i int) bool { return slices.Index(y, y[i]) == i }))
		}).then(normalised))
	fault("proba-lda-doubled", "lda", probability, "the scores lack their factor 1/2, which keeps the decisions",
		lda.then(func(s vector) vector { return softmax(scaled(s, 2)) }), onOrdinary)
	fault("proba-lda-n-minus-one", "lda", probability, "the pooled covariance is divided by n − 1",
		gaussian(func(classes []matrix, _ int) matrix { return over(withinClass(classes), 1) }).then(softmax))
	fault("proba-qda-underflow", "qda", probability, "far from the data all densities underflow, and give 0/0",
		qda.thenEach(math.Exp).then(normalised))
}
