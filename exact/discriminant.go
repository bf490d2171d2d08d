package exact

import (
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/learn"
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
		Loss: ZeroOne, Symmetric: true, Fast: publicForm(learn.DiscriminantOptions(options).Fast),
		Fit: func(sample []Row, classes []*big.Rat) (Model, error) {
			d, err := FitDiscriminant(sample, classes, options)
			if err != nil {
				return nil, err
			}
			return d.Predict, nil
		},
		fitCost: func(p *Population, n int) (work, bytes float64) {
			work, bytes = eliminationCost(p.features, min(p.features, n), len(p.Inputs()), p.bits)
			return float64(p.features)*work + 500 + 10*float64(p.features*len(p.Inputs())*len(p.Classes())), bytes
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
	X, y := columns(rows)
	class, err := classesOf(y, classes)
	if err != nil {
		return nil, err
	}
	rule := learn.FitDiscriminant(X, class, learn.DiscriminantOptions(options))
	return &Discriminant{rule.Singular(), len(X[0]), classes, rule}, nil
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
	scores := slices.Repeat([]float64{math.Inf(-1)}, len(d.classes))
	d.rule.Scores(scores, x)
	return scores
}

func (d *Discriminant) accepts(x []*big.Rat) bool {
	return len(x) == d.features && !slices.Contains(x, nil)
}
