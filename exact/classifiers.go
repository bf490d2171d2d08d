package exact

import (
	"errors"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/learn"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// bestPredictor follows the one feature that agrees or disagrees most with the label, S_j = Σ y·x_j.
func bestPredictor() Learner {
	return Learner{
		Loss: ZeroOne, Symmetric: true, bestOf: true,
		Fast: func(p *Population, n int) FastFit { return learn.BestPredictor(p.table, n) },
		Check: func(p *Population) error {
			if p.checkListed() != nil { // it is no-signal
				return nil
			}
			return checkSigns(p.Rows())
		},
		Fit: func(sample []Row, _ []*big.Rat) (Model, error) {
			if err := checkSigns(sample); err != nil {
				return nil, err
			}
			best, score := 0, 0
			for j := range sample[0].X {
				s := 0
				for _, row := range sample {
					s += row.Y.Sign() * row.X[j].Sign()
				}
				if s*s > score*score {
					best, score = j, s
				}
			}
			return func(x []*big.Rat) *big.Rat {
				if score < 0 {
					return new(big.Rat).Neg(x[best])
				}
				return x[best]
			}, nil
		},
	}
}

func checkSigns(rows []Row) error {
	if err := study.CheckRows(rows); err != nil {
		return err
	}
	notSign := func(v *big.Rat) bool { return !v.IsInt() || v.Num().BitLen() != 1 }
	for _, row := range rows {
		if len(row.X) == 0 || notSign(row.Y) || slices.ContainsFunc(row.X, notSign) {
			return errors.New("best-predictor needs at least one feature, and every feature and label must be -1 or 1")
		}
	}
	return nil
}

func majority() Learner {
	learner := voting(maxCount, learn.Majority)
	learner.Blind = true
	return learner
}

func histogram() Learner {
	learner := voting(0, learn.Histogram)
	learner.Local = true
	return learner
}

func knn(k int) Learner {
	learner := voting(k, func(t *study.Table) FastFit { return learn.KNN(t, k) })
	learner.solveCost = func(p *Population, n int) (work, bytes float64) {
		return 3 * float64(len(p.Inputs())*p.table.Rows()) * min(1, float64(k+1)/float64(n)), 0
	}
	return learner
}

// voting returns the classifier that predicts the commonest class among the rows that are as near to x as the k-th
// nearest. For k = 0 those are the rows at x.
func voting(k int, fast func(*study.Table) FastFit) Learner {
	return Learner{
		Loss: ZeroOne, Symmetric: true,
		Fast: func(p *Population, _ int) FastFit { return fast(p.table) },
		Fit: func(sample []Row, classes []*big.Rat) (Model, error) {
			class, err := learn.ClassesOf(sample, classes)
			if err != nil {
				return nil, err
			}
			points, _ := study.Columns(sample)
			from := learn.DistancesTo(points)
			return func(x []*big.Rat) *big.Rat {
				distances, radius, votes := from(x), arith.Zero, make([]int, len(classes))
				if k > 0 {
					radius = slices.SortedFunc(slices.Values(distances), arith.Integer.Cmp)[min(k, len(class))-1]
				}
				for i, c := range class {
					if distances[i].Cmp(radius) <= 0 {
						votes[c]++
					}
				}
				return classes[slices.Index(votes, slices.Max(votes))]
			}, nil
		},
	}
}
