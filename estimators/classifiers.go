package estimators

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/discriminant"
	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/neighbors"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// LDA is linear discriminant analysis. Priors are the classes' shares of the rows,
// and the pooled covariance has divisor n − classes. A singular Σ stands for the
// limit of Σ + εI as ε → 0: first the distance off Σ's span decides, then the
// usual score within it. A class with no rows is never predicted.
func LDA() Learner { return discriminantAnalysis("lda", true) }

// QDA is quadratic discriminant analysis: [LDA] with a covariance for each class,
// of divisor n_c − 1. Among classes equally near their own spans, the lowest rank wins.
// [Learner.CheckRank] tells whether that happens.
func QDA() Learner {
	l := discriminantAnalysis("qda", false)
	l.checkRank = checkClassRanks
	return l
}

func discriminantAnalysis(name string, pooled bool) Learner {
	m := summarizer{classMoments, func(s sample, classes summary) model {
		return inChunks(discriminant.New(pooled, classes, s.classes, s.scores).Predict)
	}}
	l := Learner{name: name, loss: ZeroOne, scores: true, shortcuts: m.shortcuts()}
	l.isometric, l.standardized = true, m.standardized(0)
	setFit(&l, func(j parallel.Job, s sample) (*discriminant.Model, error) {
		classes, err := classMoments(j, s, s.rows(), nil)
		if err != nil {
			return nil, err
		}
		return discriminant.New(pooled, classes, s.classes, s.scores), nil
	})
	// Units do not matter to a row that the closed form settles, unless classes of QDA have different spans.
	l.standardized.leaveOneOut = func(j parallel.Job, s sample) ([]float64, error) {
		if !pooled && checkClassRanks(j.Quiet(), s) != nil {
			return vek.Repeat(math.NaN(), len(s.y)), nil
		}
		return l.leaveOneOut(j, s)
	}
	l.needs = func(s Shape) int {
		if pooled {
			return s.Classes + s.Features
		}
		return s.Classes * (s.Features + 1)
	}
	return l
}

func classMoments(j parallel.Job, s sample, rows, counts []int) (summary, error) {
	members := make([][]int, len(s.classes))
	for _, i := range rows {
		members[s.class[i]] = append(members[s.class[i]], i)
	}
	return parallel.Map(j, len(members), func(j parallel.Job, c int) (linalg.Moments, error) {
		return s.table().Moments(j, members[c], counts)
	})
}

// KNN predicts the commonest class among the k nearest rows, by Euclidean
// distance. Every row as near as the k-th votes, and all do if there are fewer than k.
func KNN(k int) Learner {
	return voting(fmt.Sprintf("knn:%d", k), min(k, math.MaxInt32), math.MaxInt, atLeast(1, k, "the number of neighbours"))
}

// Histogram predicts the commonest class among the rows with the same features.
// Features never seen are a tie between all classes.
func Histogram() Learner { return voting("histogram", 0, math.MaxInt, nil) }

// voting lets the k nearest rows vote or, if k is 0, the equal ones. It looks at no more than so many features.
func voting(name string, k, features int, err error) Learner {
	index := func(s sample) *neighbors.Index {
		return neighbors.New(k, min(features, s.features()), s.X, s.class, s.classes, s.scores)
	}
	l := Learner{name: name, loss: ZeroOne, scores: true, err: err}
	l.fit = func(_ parallel.Job, s sample) (model, error) { return index(s).Classifier(nil), nil }
	l.leaveOneOut = func(j parallel.Job, s sample) ([]float64, error) { return index(s).LeaveOneOut(j) }
	l.folds = func(j parallel.Job, s sample, folds [][]int) ([]float64, error) { return index(s).Folds(j, folds) }
	l.resampled = func(j parallel.Job, s sample) resampled { return index(s).Resampled(j) }
	l.reweighted = func(_ parallel.Job, s sample) refitter { return index(s).Classifier }
	return l
}

// Majority predicts the commonest class.
func Majority() Learner { return voting("majority", 0, 0, nil) }

// BestPredictor is for features and labels that are all −1 or +1. With
// S_j = Σ y·x_j, it takes the first feature of largest |S_j| and predicts
// sign(S_j)·x_j, where sign(0) = +1.
func BestPredictor() Learner {
	fit := func(_ parallel.Job, s sample) (model, error) {
		scores := make([]float64, s.features())
		if err := cmp.Or(atLeast(1, len(scores), "the number of features"), checkSigns(s.X...), checkSigns(s.y)); err != nil {
			return nil, err
		}
		for i, x := range s.X {
			floats.AddScaled(scores, s.y[i], x)
		}
		best := floats.MaxIdx(vek.Abs(scores))
		return func(_ parallel.Job, X [][]float64) ([]float64, error) {
			out := make([]float64, len(X))
			for i, x := range X {
				out[i] = math.Copysign(1, scores[best]) * x[best] // a sum that cancels is +0
			}
			return out, checkSigns(X...)
		}, nil
	}
	return Learner{name: "best-predictor", loss: ZeroOne, fit: fit}
}

func checkSigns(rows ...[]float64) error {
	for _, row := range rows {
		if i := slices.IndexFunc(row, func(v float64) bool { return math.Abs(v) != 1 }); i >= 0 {
			return fmt.Errorf("features and labels must be -1 or +1, not %v", row[i])
		}
	}
	return nil
}
