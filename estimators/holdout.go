package estimators

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// narrowed replaces wide rows by their coordinates in their own affine hull, if no prediction of l changes and no
// accuracy is lost. Ridge's 10-fold on 200 × 2,000 is then 14 times as fast. It returns l with the shortcuts that suit
// the width that is left.
func (l Learner) narrowed(j parallel.Job, s sample) (Learner, sample) {
	if n := len(s.y); l.isometric && n >= 32 && s.features() >= n+n/4 {
		if X := linalg.Hull(j, s.X); X != nil {
			s.X = X
		}
	}
	if l.wide != nil && s.features() >= wideFeatures {
		l.folds, l.reweighted = nil, l.wide
	}
	return l, s
}

// fitPredict fits on train and predicts the rows of X.
func (l Learner) fitPredict(j parallel.Job, train sample, X [][]float64) ([]float64, error) {
	m, err := l.fit(j.Part(0.5), train)
	if err != nil {
		return nil, err
	}
	return checked(m(j.Part(0.5), X))
}

// A trainer predicts X by a fit on some rows of a sample: those listed or, if there is no list, each as often as it
// is counted. Without either, it takes all.
type trainer func(j parallel.Job, rows, counts []int, X [][]float64) ([]float64, error)

func (l Learner) trainer(j parallel.Job, s sample) trainer {
	var refit refitter
	if l.reweighted != nil {
		refit = l.reweighted(j.Quiet(), s)
	}
	return func(j parallel.Job, rows, counts []int, X [][]float64) ([]float64, error) {
		if refit != nil {
			if rows != nil {
				counts = make([]int, len(s.y))
			}
			for _, i := range rows {
				counts[i]++
			}
			if m := refit(counts); m != nil {
				return checked(m(j, X))
			}
		}
		switch {
		case rows != nil:
			return l.fitPredict(j, s.subset(rows), X)
		case counts != nil:
			return l.fitPredict(j, s.subset(drawn(counts)), X)
		}
		return l.fitPredict(j, s, X)
	}
}

// crossPredict returns the predictions for p's test rows, split after split.
func (l Learner) crossPredict(j parallel.Job, s sample, p plan) ([]float64, error) {
	var predicted [][]float64
	var err error
	switch {
	case p.train == nil && l.leaveOneOut != nil && len(p.tests) == len(s.y) && p.repeats <= 1:
		byRow, err := l.leaveEachOut(j, s)
		if err != nil {
			return nil, err
		}
		return linalg.Pick(byRow, slices.Concat(p.tests...)), nil
	case p.train == nil && l.folds != nil:
		runs := slices.Collect(slices.Chunk(p.tests, len(p.tests)/max(1, p.repeats)))
		predicted, err = parallel.Map(j, len(runs), func(j parallel.Job, r int) ([]float64, error) {
			return l.folds(j, s, runs[r])
		})
	default:
		train := l.trainer(j, s)
		predicted, err = parallel.Map(j, len(p.tests), func(j parallel.Job, k int) ([]float64, error) {
			predicted, err := train(j, p.trainingRows(len(s.y), k), nil, linalg.Pick(s.X, p.tests[k]))
			return predicted, prefix(fmt.Sprint("split ", k), err)
		})
	}
	return slices.Concat(predicted...), err
}

// leaveEachOut takes the closed form, and holds out as folds the rows that it is unsure of.
func (l Learner) leaveEachOut(j parallel.Job, s sample) ([]float64, error) {
	predicted, err := l.leaveOneOut(j.Part(0.5), s)
	unsure, _ := floats.Find(nil, math.IsNaN, predicted, -1)
	if err != nil || len(unsure) == 0 {
		return predicted, err
	}
	l.leaveOneOut = nil
	settled, err := l.crossPredict(j.Part(0.5), s, plan{tests: singletons(unsure)})
	for k, p := range settled {
		predicted[unsure[k]] = p
	}
	return predicted, err
}
