package exact

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/learn"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// DiscriminantOptions vary [FitDiscriminant]. The zero value is the learner "lda".
type DiscriminantOptions struct {
	// Quadratic gives each class its own covariance, with divisor n_c − 1. Otherwise they share one, with divisor
	// n − classes, counting the classes in the sample.
	Quadratic bool

	// Uncorrected takes the divisors n_c and n instead.
	Uncorrected bool
}

// A Discriminant takes each class to be normal, with its share of the sample as its prior, and predicts the most
// probable. A singular covariance Σ stands for the limit of Σ + εI as ε → 0.
type Discriminant struct {
	Singular bool // whether any covariance is singular

	features int
	classes  []*big.Rat
	rule     *learn.Discriminant
}

func discriminant(options DiscriminantOptions) Learner {
	return Learner{
		Loss: ZeroOne, Symmetric: true,
		Fit: func(sample []Row, classes []*big.Rat) (Model, error) {
			d, err := FitDiscriminant(sample, classes, options)
			if err != nil {
				return nil, err
			}
			return d.Predict, nil
		},
		fitCost: func(p *Population, n int) (work, bytes float64) {
			work, bytes = eliminationCost(p.features, min(p.features, n), len(p.Inputs()), p.bits)
			return float64(p.features)*work + 6000*float64(len(p.Inputs())), bytes
		},
	}
}

// FitDiscriminant fits linear or quadratic discriminant analysis. The classes must be in increasing order.
func FitDiscriminant(rows []Row, classes []*big.Rat, options DiscriminantOptions) (*Discriminant, error) {
	if err := checkRows(rows); err != nil {
		return nil, err
	}
	if slices.Contains(classes, nil) || !slices.IsSortedFunc(classes, arith.Cmp) {
		return nil, errors.New("the classes must be numbers in increasing order")
	}
	members := make([][][]*big.Rat, len(classes))
	for _, row := range rows {
		c := study.ClassOf(classes, row.Y)
		if c < 0 {
			return nil, fmt.Errorf("the label %s is not one of the classes", row.Y.RatString())
		}
		members[c] = append(members[c], row.X)
	}
	rule := learn.FitDiscriminant(members, options.Quadratic, options.Uncorrected)
	return &Discriminant{rule.Singular, len(rows[0].X), classes, rule}, nil
}

// Predict returns the most probable class at x, and the smallest of them on a tie. It is a [Model].
// It returns nil if x is not a full row of features, as does [Discriminant.Scores].
func (d *Discriminant) Predict(x []*big.Rat) *big.Rat {
	if !d.accepts(x) {
		return nil
	}
	return d.classes[d.rule.Predict(x)]
}

// Scores returns, for each class, the logarithm of its posterior at x over that of the predicted class. Each is rounded
// only at the end. It is −Inf for a class that the sample lacks, or whose posterior vanishes as ε → 0.
func (d *Discriminant) Scores(x []*big.Rat) []float64 {
	if !d.accepts(x) {
		return nil
	}
	return d.rule.Scores(x)
}

func (d *Discriminant) accepts(x []*big.Rat) bool {
	return len(x) == d.features && !slices.Contains(x, nil)
}
