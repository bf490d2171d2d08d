package exact

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
)

// bestPredictor follows the one feature that agrees or disagrees most with the label, S_j = Σ y·x_j.
func bestPredictor() Learner {
	return Learner{
		Loss: ZeroOne, Symmetric: true, Fast: fastBestPredictor, bestOf: true,
		Check: func(p *Population) error {
			if p.noSignal {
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
	if err := checkRows(rows); err != nil {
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
	learner := voting(fastMajority, func([]Row) electorate {
		return func([]*big.Rat) func(int) bool { return func(int) bool { return true } }
	})
	learner.Blind = true
	return learner
}

func histogram() Learner {
	learner := voting(fastHistogram, func(sample []Row) electorate {
		return func(x []*big.Rat) func(int) bool {
			return func(i int) bool { return compareInputs(sample[i].X, x) == 0 }
		}
	})
	learner.Local = true
	return learner
}

// knn lets every row as near as the k-th vote.
func knn(k int) Learner {
	fast := func(p *Population, _ int) FastFit { return fastKNN(p, k) }
	learner := voting(fast, func(sample []Row) electorate {
		points := make([][]*big.Rat, len(sample))
		for i, row := range sample {
			points[i] = row.X
		}
		from := distancesTo(points)
		return func(x []*big.Rat) func(int) bool {
			distances := from(x)
			radius := slices.SortedFunc(slices.Values(distances), (*big.Int).Cmp)[min(k, len(sample))-1]
			return func(i int) bool { return distances[i].Cmp(radius) <= 0 }
		}
	})
	learner.moreWork = func(p *Population, n int, fast bool) float64 {
		if pairs := p.inputCount() * p.size(); fast && pairs <= maxNeighbours {
			return 3 * pairs * min(1, float64(k+1)/float64(n))
		}
		return 100 * p.inputCount() * float64(n) * float64(p.features)
	}
	return learner
}

// distancesTo returns a function that gives the squared distances from x to the points, all times one positive number.
func distancesTo(points [][]*big.Rat) func(x []*big.Rat) []*big.Int {
	coordinates, scale := integers(slices.Concat(points...))
	return func(x []*big.Rat) []*big.Int {
		at, atScale := integers(x)
		forAt, forPoints, _ := cancel(scale, atScale)
		var difference, square big.Int
		distances := newInts(len(points))
		for j, v := range at {
			v.Mul(v, forAt)
			for i, distance := range distances {
				difference.Sub(difference.Mul(coordinates[i*len(at)+j], forPoints), v)
				distance.Add(distance, square.Mul(&difference, &difference))
			}
		}
		return distances
	}
}

// An electorate tells which rows of a sample may vote at x.
type electorate func(x []*big.Rat) (votes func(i int) bool)

// voting returns the classifier that predicts the commonest class among the rows that may vote at x.
func voting(fast func(*Population, int) FastFit, enrol func(sample []Row) electorate) Learner {
	return Learner{Loss: ZeroOne, Symmetric: true, Fast: fast, Fit: func(sample []Row, classes []*big.Rat) (Model, error) {
		if err := checkRows(sample); err != nil {
			return nil, err
		}
		sample, class := slices.Clone(sample), make([]int, len(sample))
		for i, row := range sample {
			if class[i] = classIndex(classes, row.Y); class[i] < 0 {
				return nil, fmt.Errorf("the label %s is not one of the classes", row.Y.RatString())
			}
		}
		voters := enrol(sample)
		return func(x []*big.Rat) *big.Rat {
			votes, votesAt := make([]int, len(classes)), voters(x)
			for i, c := range class {
				if votesAt(i) {
					votes[c]++
				}
			}
			return classes[slices.Index(votes, slices.Max(votes))]
		}, nil
	}}
}
