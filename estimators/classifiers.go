package estimators

import (
	"cmp"
	"fmt"
	"math"
	"slices"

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
	solve := func(s sample, classes []linalg.Moments) model {
		return inChunks(discriminant.ChunkRows, discriminant.New(pooled, classes, s.classes).Predict)
	}
	r := momentsRule(0, classMoments, solve)
	r.isometric = true
	r.leaveOneOut = func(j parallel.Job, s sample) ([]float64, error) {
		classes, err := classMoments(j.Part(0.5), s, linalg.Indices(len(s.y)), nil)
		if err != nil {
			return nil, err
		}
		return discriminant.New(pooled, classes, s.classes).LeaveOneOut(j.Part(0.5), s.X, s.y)
	}
	// Units do not matter to a row that the closed form settles, unless classes of QDA have different spans.
	r.standardized.leaveOneOut = func(j parallel.Job, s sample) ([]float64, error) {
		if !pooled && checkClassRanks(j.Quiet(), s) != nil {
			return slices.Repeat([]float64{math.NaN()}, len(s.y)), nil
		}
		return r.leaveOneOut(j, s)
	}
	return Learner{name: name, loss: ZeroOne, rule: r, price: discriminantPrice(pooled)}
}

func classMoments(j parallel.Job, s sample, rows, counts []int) (classes []linalg.Moments, err error) {
	members := make([][]int, len(s.classes))
	for c := range members {
		members[c] = make([]int, 0, len(rows)/len(members))
	}
	for _, i := range rows {
		members[s.class[i]] = append(members[s.class[i]], i)
	}
	table, classes := linalg.Table{X: s.X, P: len(s.X[0]), Rounding: s.rounding}, make([]linalg.Moments, len(members))
	for c := 0; c < len(members) && err == nil; c++ {
		classes[c], err = table.Moments(j.Part(float64(len(members[c]))/float64(max(1, len(rows)))), members[c], counts)
	}
	return classes, err
}

// KNN predicts the commonest class among the k nearest rows, by Euclidean
// distance. Every row as near as the k-th votes, and all do if there are fewer than k.
func KNN(k int) Learner {
	return voting(fmt.Sprintf("knn:%d", k), min(k, math.MaxInt32), atLeast(1, k, "the number of neighbours"))
}

// Histogram predicts the commonest class among the rows with the same features.
// Features never seen are a tie between all classes.
func Histogram() Learner { return voting("histogram", 0, nil) }

func voting(name string, k int, err error) Learner {
	index := func(s sample) *neighbors.Index { return neighbors.New(k, s.X, s.class, s.classes) }
	r := rule{fit: func(_ parallel.Job, s sample) (model, error) { return index(s).Classifier(nil), nil }}
	r.leaveOneOut = func(j parallel.Job, s sample) ([]float64, error) { return index(s).LeaveOneOut(j, s.X) }
	r.resampled = func(j parallel.Job, s sample, X [][]float64) (resampled, error) {
		return index(s).Resampled(j.Part(0.5), X)
	}
	r.folds = func(j parallel.Job, s sample, folds [][]int) ([]float64, error) {
		ix, predicted := index(s), make([][]float64, len(folds))
		err := j.Each(len(folds), false, func(j parallel.Job, f int) (err error) {
			counts := slices.Repeat([]int{1}, len(s.y))
			for _, i := range folds[f] {
				counts[i] = 0
			}
			predicted[f], err = ix.Classifier(counts)(j, linalg.Pick(s.X, folds[f]))
			return err
		})
		return slices.Concat(predicted...), err
	}
	return Learner{name: name, loss: ZeroOne, err: err, rule: r, price: searchPrice(k)}
}

// Majority predicts the commonest class.
func Majority() Learner {
	votes := func(_ parallel.Job, s sample, rows, counts []int) ([]float64, error) {
		votes := make([]float64, len(s.classes))
		for _, i := range rows {
			votes[s.class[i]] += float64(linalg.Count(counts, i))
		}
		return votes, nil
	}
	solve := func(s sample, votes []float64) model {
		label := s.classes[floats.MaxIdx(votes)]
		return inChunks(linalg.ChunkRows, func(dst []float64, _ [][]float64) { floats.AddConst(label, dst) })
	}
	return Learner{name: "majority", loss: ZeroOne, rule: summarizer[[]float64]{votes, sum, solve}.rule()}
}

// BestPredictor is for features and labels that are all −1 or +1. With
// S_j = Σ y·x_j, it takes the first feature of largest |S_j| and predicts
// sign(S_j)·x_j, where sign(0) = +1.
func BestPredictor() Learner {
	solve := func(_ sample, scores []float64) model {
		top := floats.Norm(scores, math.Inf(1))
		best := slices.IndexFunc(scores, func(score float64) bool { return math.Abs(score) == top })
		sign := 1.0
		if scores[best] < 0 {
			sign = -1
		}
		return func(j parallel.Job, X [][]float64) ([]float64, error) {
			out := make([]float64, len(X))
			for i, x := range X {
				out[i] = sign * x[best]
			}
			return out, cmp.Or(j.Err(), checkSigns(X...))
		}
	}
	return Learner{name: "best-predictor", loss: ZeroOne, rule: summarizer[[]float64]{agreements, sum, solve}.rule()}
}

func agreements(_ parallel.Job, s sample, rows, counts []int) ([]float64, error) {
	scores := make([]float64, len(s.X[0]))
	for _, i := range rows {
		if err := checkSigns(s.X[i], s.y[i:i+1]); err != nil {
			return nil, err
		}
		floats.AddScaled(scores, s.y[i]*float64(linalg.Count(counts, i)), s.X[i])
	}
	return scores, atLeast(1, len(scores), "the number of features")
}

func sum(a, b []float64) []float64 { return floats.AddTo(make([]float64, len(a)), a, b) }

func checkSigns(rows ...[]float64) error {
	for _, row := range rows {
		if i := slices.IndexFunc(row, func(v float64) bool { return math.Abs(v) != 1 }); i >= 0 {
			return fmt.Errorf("features and labels must be -1 or +1, not %v", row[i])
		}
	}
	return nil
}
