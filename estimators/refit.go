package estimators

import (
	"fmt"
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

// reweigh is that of [reweigher], for any learner.
func (l Learner) reweigh(j job, s sample, X [][]float64) (reweighed, job, error) {
	if r, ok := shortcut[reweigher](l); ok {
		return r.reweigh(j, l.told(s), X)
	}
	return func(j job, counts []int) ([]float64, error) {
		return l.fitPredict(j, s.subset(drawn(counts)), X)
	}, j, nil
}
