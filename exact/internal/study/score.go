package study

import (
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A Scorer gives the losses of a fit as integers over (Den·Scale)².
type Scorer struct {
	*Study
	Labels []arith.Integer // by row: the class's index under zero-one loss, and otherwise the label times Scale
	Scale  arith.Integer
}

// NewScorer returns a scorer for the study's rows and loss.
func (s *Study) NewScorer() *Scorer {
	if s.Loss == ZeroOne {
		return &Scorer{s, arith.Map(s.Class, arith.Int), arith.One}
	}
	labels, scale := arith.CommonDenominator(s.Labels())
	return &Scorer{s, labels, scale}
}

// Score returns the loss of the prediction at an input, against the label of a row.
func (s *Scorer) Score(fit Fit, row, input int) arith.Integer {
	if s.Loss == ZeroOne {
		if fit[input] == s.Labels[row] {
			return arith.Zero
		}
		return arith.One
	}
	residual := arith.Cross(s.Labels[row], fit.Den(), s.Scale, fit[input])
	if s.Loss == Squared {
		return residual.Squared()
	}
	return arith.Product(arith.Int(residual.Cmp(arith.Zero)), residual, fit.Den(), s.Scale)
}

// SampleLoss returns the total loss on the sample with the given counts.
func (s *Scorer) SampleLoss(fit Fit, counts []int) (total arith.Integer) {
	for k, input := range s.Input {
		if counts[k] > 0 {
			total.AddProduct(arith.Int(counts[k]), s.Score(fit, k, input))
		}
	}
	return total
}

// PairLoss returns the total loss over all pairs of a label and a prediction in the sample.
func (s *Scorer) PairLoss(fit Fit, counts []int) (total arith.Integer) {
	for j, input := range s.Input {
		for k := 0; counts[j] > 0 && k < s.Rows(); k++ {
			if counts[k] > 0 {
				total.AddProduct(arith.Int(int64(counts[j])*int64(counts[k])), s.Score(fit, k, input))
			}
		}
	}
	return total
}

// Risk returns the risk, times the total weight.
func (s *Scorer) Risk(fit Fit) (total arith.Integer) {
	for k, input := range s.Input {
		total.AddProduct(s.Weights[k], s.Score(fit, k, input))
	}
	return total
}

// NewSums returns sums with the given powers of Den, whose bounds are precise enough for labels of any scale.
func (s *Scorer) NewSums(powers ...int) *arith.Sums {
	return arith.NewSums(powers, s.Limits.Bits, arith.BoundPlaces+2*s.Scale.BitLen())
}

// Powers returns the power of the denominator in each column of the main figures. The first column is the loss on the
// sample. Squared loss then has the prediction at each input and the square of each, and any other has the risk.
func (s *Study) Powers() []int {
	if s.Loss != Squared {
		return []int{2, 2}
	}
	return slices.Concat([]int{2}, slices.Repeat([]int{1}, len(s.Inputs)), slices.Repeat([]int{2}, len(s.Inputs)))
}
