package exact

import (
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/learn"
)

// DiscriminantOptions vary [FitDiscriminant]. The zero value is the learner "lda". There are two fields:
//
//	Quadratic    bool  each class has its own covariance, with divisor n_c − 1; otherwise they share one, with divisor
//	                   n less the number of classes in the sample
//	Uncorrected  bool  the divisors are n_c and n instead
type DiscriminantOptions = learn.DiscriminantOptions

// A Discriminant takes each class to be normal, with its share of the sample as its prior, and predicts the most
// probable. A singular covariance Σ stands for the limit of Σ + εI as ε → 0. For v = x − mean, twice a class's log
// posterior is then, up to a constant and terms that vanish with ε,
//
//	−‖P·v‖²/ε − k·log ε + (2·log prior − log pdet Σ − vᵀ·Σ⁺·v)
//
// where P projects on the null space of Σ, k is that space's dimension, pdet is the product of the other eigenvalues,
// and Σ⁺ is the pseudo-inverse. The three terms are compared in that order.
//
//	d.Singular    tells whether any covariance is singular
//	d.Predict(x)  returns the most probable class, and the smallest of them on a tie; it is a Model
//	d.Scores(x)   returns, for each class, the logarithm of its posterior over that of the predicted class
//
// A score is rounded only at the end. It is −Inf for a class that the sample lacks, or whose posterior vanishes as
// ε → 0. Both methods return nil if x is not a full row of features.
type Discriminant = learn.Discriminant

// FitDiscriminant fits linear or quadratic discriminant analysis. The classes must be in increasing order.
func FitDiscriminant(rows []Row, classes []*big.Rat, options DiscriminantOptions) (*Discriminant, error) {
	return learn.FitDiscriminant(rows, classes, options)
}

func discriminant(options DiscriminantOptions) Learner {
	return Learner{
		Loss: ZeroOne, Symmetric: true,
		Fast: func(p *Population, _ int) FastFit { return learn.FastDiscriminant(p.table, options) },
		Fit: func(sample []Row, classes []*big.Rat) (Model, error) {
			d, err := FitDiscriminant(sample, classes, options)
			if err != nil {
				return nil, err
			}
			return d.Predict, nil
		},
		solveCost: func(p *Population, n int) (work, bytes float64) {
			work, bytes = p.eliminationCost(p.features, n, p.bits)
			return 500 + float64(p.features+len(p.Classes()))*work, bytes
		},
	}
}
