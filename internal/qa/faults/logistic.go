package faults

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props"
)

// newton fits the log odds of two classes by iteratively reweighted least squares. It stops after so many steps, or
// once no row's log odds moves by more than the tolerance.
func newton(regression weighting, steps int, tolerance float64) step {
	return func(X matrix, y vector) transform {
		var logOdds model
		top, scores := slices.Max(y), filled(len(y), 0)
		for range steps {
			w := each(scores, func(s float64) float64 { return max(sigmoid(s)*sigmoid(-s), 1e-12) })
			logOdds = regression(w)(X, tabulate(len(y), func(i int) float64 {
				return scores[i] + (indicator(y[i] == top)-sigmoid(scores[i]))/w[i]
			}))
			before := scores
			if scores = logOdds(X); floats.Distance(scores, before, math.Inf(1)) <= tolerance {
				break
			}
		}
		return func(x vector) vector { return softmax(vector{0, logOdds(matrix{x})[0]}) }
	}
}

// logistic minimises Σ log loss + penalty·‖slopes‖². Each step minimises about twice that, so its penalty is doubled.
func logistic(penalty float64) step { return newton(weightedRidge(2*penalty), 40, 1e-9) }

func logistics(c *catalogue) {
	sound, fault := entries(c, props.RoleLearner, step.adapt, ofProbabilities, twoClasses)

	sound("logistic", "logistic", logistic(0))
	sound("logistic-penalised", "logistic:1/2", logistic(0.5))

	fault("logistic-iterative", "logistic:2", numberTypes, "Newton's method stops once no log odds moves by 0.03",
		newton(weightedRidge(4), 40, 0.03), digits(3))
	fault("logistic-penalises-intercept", "logistic:2", probability, "the intercept is penalised too",
		newton(func(w vector) learner { return withOnes(weightedBy(w, penalised(4, careful))) }, 40, 1e-9))
	fault("logistic-half-penalty", "logistic:2", probability, "the penalty is L/2·‖slopes‖²", logistic(1))
	fault("logistic-mean-loss", "logistic:1/2", probability, "the penalty is set against the mean loss, not the sum",
		func(X matrix, y vector) transform { return logistic(size(y)/2)(X, y) })
	fault("logistic-hidden-penalty", "logistic", probability, "a penalty is on by default", logistic(0.5), onOrdinary)
	fault("logistic-not-converged", "logistic", probability, "it stops after two steps", newton(weightedRidge(0), 2, 0))
	fault("logistic-by-sign", "logistic:2", numberTypes, "the positive class is y > 0, which suits labels 0 and 1 only",
		func(X matrix, y vector) transform { return logistic(2)(X, each(y, isPositive)) }, onDegenerate)
}
