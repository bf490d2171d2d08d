package study

import (
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A Loss scores one prediction of a label. It is never negative.
type Loss struct {
	Of     func(y, prediction *big.Rat) *big.Rat
	Tuning Tuning
}

// A Tuning names a loss that the methods work out in integers. Any other is Plain, and goes through Of.
type Tuning int

// The tunings.
const (
	Plain Tuning = iota
	Squared
	ZeroOne
)

// A Scorer gives the losses of prepared predictions as integers over (BigDen·Scale)². It serves one worker.
type Scorer struct {
	*Study
	Labels  []*big.Int // by row, times Scale
	Scale   *big.Int   // 1 under zero-one loss, as is BigDen
	a, b, c big.Int
}

// NewScorer returns a scorer for the study's rows and loss.
func (s *Study) NewScorer() *Scorer {
	if s.Loss.Tuning == ZeroOne {
		return &Scorer{Study: s, Scale: arith.Int(1)}
	}
	labels, scale := arith.CommonDenominator(s.Labels())
	return &Scorer{Study: s, Labels: labels, Scale: scale}
}

// Prepare widens a regressor's predictions, and lengthens their denominator if a loss would not be an integer.
func (s *Scorer) Prepare(p *Predictions) {
	if s.Loss.Tuning == ZeroOne {
		return
	}
	p.Widen()
	if s.Loss.Tuning == Squared {
		return
	}
	allPairs := slices.ContainsFunc(s.Estimators, func(e Estimator) bool { return e.Kind == Point632Plus })
	for row, own := range s.Input {
		for input := range s.Inputs {
			if input != own && !allPairs {
				continue
			}
			if loss := s.plainLoss(p, row, input); !loss.IsInt() {
				p.Expand(loss.Denom())
			}
		}
	}
}

// plainLoss returns a loss times (BigDen·Scale)².
func (s *Scorer) plainLoss(p *Predictions, row, input int) *big.Rat {
	loss := s.Loss.Of(s.Classes[s.Class[row]], arith.Frac(p.Big[input], p.BigDen))
	return arith.Mul(loss, new(big.Rat).SetInt(s.b.Mul(s.a.Mul(p.BigDen, s.Scale), &s.a)))
}

// Score sets z to the loss, on the label of a row, of the prediction at an input.
func (s *Scorer) Score(z *big.Int, p *Predictions, row, input int) *big.Int {
	switch s.Loss.Tuning {
	case ZeroOne:
		if p.Values[input] == int64(s.Class[row]) {
			return z.SetInt64(0)
		}
		return z.SetInt64(1)
	case Squared:
		s.a.Sub(s.a.Mul(s.Labels[row], p.BigDen), s.b.Mul(s.Scale, p.Big[input]))
		return z.Mul(&s.a, &s.a)
	}
	return z.Set(s.plainLoss(p, row, input).Num())
}

// SampleLoss sets z to the total loss on the sample with the given counts.
func (s *Scorer) SampleLoss(z *big.Int, p *Predictions, counts []int) *big.Int {
	mistakes := 0
	z.SetInt64(0)
	for k, input := range s.Input {
		switch {
		case counts[k] == 0:
		case s.Loss.Tuning != ZeroOne:
			s.Score(&s.c, p, k, input)
			z.Add(z, s.b.Mul(&s.c, s.a.SetInt64(int64(counts[k]))))
		case p.Values[input] != int64(s.Class[k]):
			mistakes += counts[k]
		}
	}
	if mistakes > 0 {
		z.SetInt64(int64(mistakes))
	}
	return z
}

// PairLoss sets z to the total loss over all pairs of a label and a prediction in the sample.
func (s *Scorer) PairLoss(z *big.Int, p *Predictions, counts []int) *big.Int {
	mistakes := int64(0)
	z.SetInt64(0)
	for at, input := range s.Input {
		for row := 0; counts[at] > 0 && row < len(counts); row++ {
			switch pairs := int64(counts[at]) * int64(counts[row]); {
			case pairs == 0:
			case s.Loss.Tuning != ZeroOne:
				s.Score(&s.c, p, row, input)
				z.Add(z, s.b.Mul(&s.c, s.a.SetInt64(pairs)))
			case p.Values[input] != int64(s.Class[row]):
				mistakes += pairs
			}
		}
	}
	return z.Add(z, s.a.SetInt64(mistakes))
}

// Risk sets z to the risk, times the total weight.
func (s *Scorer) Risk(z *big.Int, p *Predictions) *big.Int {
	z.SetInt64(0)
	for k, input := range s.Input {
		if s.Loss.Tuning != ZeroOne {
			z.Add(z, s.b.Mul(s.Score(&s.c, p, k, input), s.Weights[k]))
		} else if p.Values[input] != int64(s.Class[k]) {
			z.Add(z, s.Weights[k])
		}
	}
	return z
}

// NewSums returns sums with the given powers of BigDen, whose bounds keep their digits on small labels.
func (s *Scorer) NewSums(powers ...int) *arith.Sums {
	return arith.NewSums(powers, s.MaxBits, arith.BoundPlaces+2*uint(s.Scale.BitLen()))
}

// Powers returns the power of the denominator in each column of the main figures. The first column is the loss on the
// sample. Squared loss then has the prediction at each input and the square of each, and any other has the risk.
func (s *Study) Powers() []int {
	if s.Loss.Tuning != Squared {
		return []int{2, 2}
	}
	return slices.Concat([]int{2}, slices.Repeat([]int{1}, len(s.Inputs)), slices.Repeat([]int{2}, len(s.Inputs)))
}
