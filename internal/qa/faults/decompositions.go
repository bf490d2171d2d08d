package faults

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/props"
)

// terms says how a decomposition works at one test row, whose peers are the labels of all test rows with its features.
type terms struct {
	stored transform // what is kept of the refits' predictions
	noise  statistic
	bias2  func(y, meanOfPeers, meanPrediction float64) float64
}

// adapt refits on eight resamples, and averages the terms over the test rows.
func (t terms) adapt(props.Subject) any {
	refits := ordinaryBootstrap(8)
	return func(fit props.Fit, X matrix, y vector, testX matrix, testY vector) (props.Terms, error) {
		return attempt(func() (all props.Terms) {
			predictions := each(refits(y), func(s split) vector { return onRows(these(s.train), probe(fit))(X, y)(testX) })
			cell, n := cells(testX), size(testY)
			for i, label := range testY {
				p, peers := t.stored(column(predictions, i)), take(testY, find(cell, cell[i]))
				all.Total += mse.of(filled(len(p), label), p) / n
				all.Noise += t.noise(peers) / n
				all.Bias2 += t.bias2(label, mean(peers), mean(p)) / n
				all.Variance += variance(p) / n
			}
			return all
		})
	}
}

func decompositions(c *catalogue) {
	sound, fault := entries(c, props.RoleDecomposition, terms.adapt)
	intact := slices.Clone[vector]
	none := func(vector) float64 { return 0 }
	fromLabel := func(y, _, p float64) float64 { return squared(y, p) } // which counts the noise inside bias²
	fromPeers := func(_, peers, p float64) float64 { return squared(peers, p) }

	sound("noise-inside-bias", "", terms{intact, none, fromLabel})
	sound("noise-apart", "noise", terms{intact, variance, fromPeers})

	fault("terms-truncated", "", numberTypes, "predictions are stored as integers; the terms still add up",
		terms{func(p vector) vector { return each(p, math.Trunc) }, none, fromLabel})
	fault("terms-extra-refit", "", aggregation, "a row of zeros is averaged in with the refits; the terms still add up",
		terms{func(p vector) vector { return append(p, 0) }, none, fromLabel})
	fault("terms-shared-buffer", "", state, "every refit writes its predictions to one buffer, so the variance is 0",
		terms{func(p vector) vector { return vector{last(p)} }, none, fromLabel})
	fault("terms-absolute-bias", "", aggregation, "the bias is not squared",
		terms{intact, none, func(y, _, p float64) float64 { return absolute(y, p) }})
	fault("terms-noise-twice", "noise", aggregation, "the noise is reported, and counted inside bias² as well",
		terms{intact, variance, fromLabel})
	fault("terms-noise-inflated", "noise", aggregation, "the noise has the divisor n − 1, though it is a population's",
		terms{intact, func(v vector) float64 { return zeroIfMissing(stat.Variance(v, nil)) }, fromPeers})
}
