package estimators

import (
	"fmt"
	"math"
	"slices"
)

// crossPredictor is a rule with a shortcut for cross-validation.
type crossPredictor interface {
	// crossPredict predicts each of the disjoint folds by a fit on all other rows,
	// and returns the predictions fold after fold.
	crossPredict(j job, s sample, folds [][]int) ([]float64, error)
}

// reweigher is a rule with a shortcut for the bootstrap.
type reweigher interface {
	// reweigh prepares to predict X by fits on resamples of s. It also returns
	// the part of j that is left for them.
	reweigh(j job, s sample, X [][]float64) (reweighed, job, error)
}

// reweighed predicts by a fit on each row as often as it is counted.
type reweighed func(j job, counts []int) ([]float64, error)

// shortcut returns l's rule as a T, if it is one and may be used as one.
func shortcut[T any](l Learner) (T, bool) {
	r, ok := l.rule.(T)
	return r, ok && !l.plain
}

// effort is roughly how many fits' time p will take, for showing progress.
func (l Learner) effort(p plan) int {
	if _, ok := shortcut[crossPredictor](l); ok && p.train == nil {
		return 1
	}
	return len(p.tests)
}

// crossPredict returns the predictions for p's test rows, split after split.
func (l Learner) crossPredict(j job, s sample, p plan) ([]float64, error) {
	if r, ok := shortcut[crossPredictor](l); ok && p.train == nil {
		return r.crossPredict(j, l.told(s), p.tests)
	}
	return refitEach(j, l, s, p)
}

// refitEach is [Learner.crossPredict] with no shortcut.
func refitEach(j job, l Learner, s sample, p plan) ([]float64, error) {
	predicted := make([][]float64, len(p.tests))
	err := j.each(len(p.tests), l.serial, func(j job, k int) (err error) {
		split := p.split(len(s.y), k)
		if predicted[k], err = l.fitPredict(j, s.subset(split.Train), pick(s.X, split.Test)); err != nil {
			return fmt.Errorf("split %d: %w", k, err)
		}
		return nil
	})
	return slices.Concat(predicted...), err
}

// foldPredictor has the signature of [crossPredictor]'s method.
type foldPredictor func(j job, s sample, folds [][]int) ([]float64, error)

// refitFolds refits r from scratch for each fold.
func refitFolds(r rule) foldPredictor {
	return func(j job, s sample, folds [][]int) ([]float64, error) {
		return refitEach(j, Learner{rule: r}, s, plan{tests: folds})
	}
}

// leastFreedom is the least 1 − leverage that a closed form may divide by, and
// still keep about nine digits, when the leverage comes from solving with r.
func leastFreedom(r triangle) float64 { return min(1e-3, 1e-6*(1+r.condition())) }

// withClosedForm takes leave-one-out predictions from closed, which gives them row
// by row, and NaN where it is unsure. Those rows, and all other folds, go to general.
func withClosedForm(j job, s sample, folds [][]int, closed func(job, sample) ([]float64, error), general foldPredictor) ([]float64, error) {
	if len(folds) < len(s.y) {
		return general(j, s, folds)
	}
	predicted, err := closed(j.part(0.5), s)
	if err != nil {
		return nil, err
	}
	var unsure []int
	for i, p := range predicted {
		if math.IsNaN(p) {
			unsure = append(unsure, i)
		}
	}
	if unsure != nil {
		settled, err := general(j.part(0.5), s, singletons(unsure))
		if err != nil {
			return nil, err
		}
		for k, i := range unsure {
			predicted[i] = settled[k]
		}
	}
	return pick(predicted, folds...), nil
}

// reweigh is that of [reweigher], for any learner.
func (l Learner) reweigh(j job, s sample, X [][]float64) (reweighed, job, error) {
	if r, ok := shortcut[reweigher](l); ok {
		return r.reweigh(j, l.told(s), X)
	}
	return func(j job, counts []int) ([]float64, error) {
		return l.fitPredict(j, s.subset(drawn(counts)), X)
	}, j, nil
}
