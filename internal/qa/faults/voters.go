package faults

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props"
)

// classSizes counts each class, in rising order of the classes.
func classSizes(labels vector) vector { return each(levels(labels), size) }

// commonest returns the most frequent label, the smallest on a tie.
func commonest(labels vector) float64 { return distinct(labels)[floats.MaxIdx(classSizes(labels))] }

// commonestLargest is [commonest] with ties to the largest label.
func commonestLargest(labels vector) float64 { return 0 - commonest(each(labels, negative)) }

// nearest picks exactly k rows, the earlier on a tie.
func nearest(k int) func(distances vector) rowList {
	return func(d vector) rowList {
		near := asNearAs(k)(d) // a stable sort of these few is quicker than one of all rows
		return take(near, ranked(take(d, near))[:min(k, len(d))])
	}
}

// asNearAs picks every row as near as the k-th.
func asNearAs(k int) func(distances vector) rowList {
	return func(d vector) rowList {
		limit := at(sorted(d), float64(k-1))
		return where(len(d), func(i int) bool { return d[i] <= limit })
	}
}

// neighbours turns a row into the labels of the rows that pick chooses by their distances.
func neighbours(distance func(a, b vector) float64, pick func(vector) rowList) step {
	return func(X matrix, y vector) transform {
		X, y = each(X, slices.Clone), slices.Clone(y)
		return func(x vector) vector {
			return take(y, pick(each(X, func(row vector) float64 { return distance(x, row) })))
		}
	}
}

// voting predicts what vote makes of the labels that s gives a row.
func (s step) voting(vote statistic) learner {
	return func(X matrix, y vector) model {
		voters := s(X, y)
		return eachRow(func(x vector) float64 { return vote(voters(x)) })
	}
}

// nearLabels gives a row the labels of the rows that are as near as the k-th.
func nearLabels(k int) step { return neighbours(squaredDistance, asNearAs(k)) }

func knn(k int) learner { return nearLabels(k).voting(commonest) }

// closeness scores each centre by its distance from a row.
func closeness(centres matrix) transform {
	return func(x vector) vector {
		return each(centres, func(centre vector) float64 { return -squaredDistance(x, centre) })
	}
}

func centroid(X matrix) vector { return each(columns(X), mean) }

var centroidScores step = func(X matrix, y vector) transform {
	return closeness(each(byLevel(X, y), centroid))
}

// centroids predicts the class with the nearest mean.
var centroids learner = centroidScores.highest

// cellLabels gives a row the labels of the rows with the same features, or all labels if there are none.
var cellLabels = neighbours(squaredDistance, func(d vector) rowList {
	return choose(slices.Contains(d, 0), find(d, 0), indices(d))
})

// bestPredictor follows or opposes the feature whose S = Σ y·x has the most merit.
func bestPredictor(merit func(s float64) float64) learner {
	return func(X matrix, y vector) model {
		sums := times(columns(X), y)
		j := floats.MaxIdx(each(sums, merit))
		return eachRow(func(x vector) float64 { return choose(sums[j] < 0, -x[j], x[j]) })
	}
}

// guess predicts labels of the sample at random, from the same seed in every fit.
func guess(_ matrix, y vector) model {
	r, y := fixed(), slices.Clone(y)
	return eachRow(func(vector) float64 { return y[r.IntN(len(y))] })
}

func voters(c *catalogue) {
	sound, fault := entries(c, props.RoleLearner, learner.adapt)

	sound("majority", "majority", constant(commonest))
	sound("histogram-ties-to-largest", "histogram", cellLabels.voting(commonestLargest))
	sound("best-predictor", "best-predictor", bestPredictor(math.Abs))
	sound("knn-all-ties-vote", "knn:3", knn(3))
	sound("knn-exactly-k", "knn:4", neighbours(squaredDistance, nearest(4)).voting(commonestLargest).atLeast(4))
	sound("nearest-centroid", "classifier", centroids)
	sound("knn-seeded-random-ties", "knn:2", func(X matrix, y vector) model {
		r := fixed()
		return nearLabels(2).voting(func(votes vector) float64 {
			jittered := each(classSizes(votes), func(n float64) float64 { return n + r.Float64() })
			return distinct(votes)[floats.MaxIdx(jittered)]
		})(X, y)
	})
	sound("seeded-random-label", "baseline-classifier", guess)
	sound("knn-standardised", "classifier", after(standardise, knn(1)))
	sound("histogram-as-classifier", "classifier", cellLabels.voting(commonest))

	fault("always-first-class", "classifier", decision, "it predicts the smallest label, whatever the features",
		constant(slices.Min), says("plain signal"))
	fault("centroid-farthest", "classifier", decision, "the farthest centroid wins, as when a stump's leaves are swapped",
		centroidScores.thenEach(negative).highest, says("plain signal"))
	fault("centroid-two-features", "classifier", decision, "only the first two features are read",
		after(firstFeatures(2), centroids), says("plain signal"))
	fault("knn-manhattan", "knn:1", decision, "distances are Manhattan",
		neighbours(func(a, b vector) float64 { return floats.Distance(a, b, 1) }, nearest(1)).voting(commonest))
	fault("knn-skips-nearest", "knn:3", decision, "the nearest row is taken for the query itself, and skipped",
		neighbours(squaredDistance, func(d vector) rowList { return ranked(d)[1:4] }).voting(commonest).atLeast(4))
	fault("knn-expanded-square", "knn:1", decision, "‖a‖² − 2a·b + ‖b‖² cancels when features have a large offset",
		neighbours(func(a, b vector) float64 { return dot(a, a) - 2*dot(a, b) + dot(b, b) }, nearest(1)).
			voting(commonest))
	fault("histogram-last-label", "histogram", decision, "a cell keeps its last label, not its commonest",
		cellLabels.voting(last))
	fault("best-predictor-signed", "best-predictor", decision, "the largest S wins, not the largest |S|",
		bestPredictor(identity))
	fault("majority-streaming", "majority", decision, "the Boyer–Moore vote needs a class with over half of the rows",
		constant(func(y vector) (leader float64) {
			lead := 0
			for _, label := range y {
				leader = choose(lead == 0, label, leader)
				lead += choose(label == leader, 1, -1)
			}
			return leader
		}))
	fault("majority-counts-by-index", "majority", numberTypes, "labels index an array of counts, so −1 panics",
		constant(func(y vector) float64 { return float64(floats.MaxIdx(tally(int(slices.Max(y))+1, each(y, whole)))) }))
	fault("knn-rounded-mean", "knn:3", numberTypes, "the vote is the rounded mean, which assumes labels 0 and 1",
		neighbours(squaredDistance, nearest(3)).voting(mean).then(math.Round), twoClasses)
	fault("histogram-integer-keys", "histogram", numberTypes, "cells are keyed by features cut to integers",
		after(cellwise(math.Trunc), cellLabels.voting(commonest)))
	fault("centroid-returns-index", "classifier", numberTypes, "the class's index is returned for its label",
		func(X matrix, y vector) model {
			classes := distinct(y)
			return centroids.then(func(class float64) float64 { return float64(slices.Index(classes, class)) })(X, y)
		})
}
