package enumerate

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Totals gather one worker's share of a study's main figures, in the columns of [study.Study.Powers].
type Totals struct {
	*study.Scorer
	sums    *arith.Sums
	refused arith.Integer
	joint   tally // of the apparent error and the risk, if the study asks for it
	terms   []arith.Integer
}

// NewTotals returns empty totals.
func NewTotals(s *study.Study) *Totals {
	scorer := s.NewScorer()
	return &Totals{Scorer: scorer, sums: scorer.NewSums(s.Powers()...), joint: tally{}}
}

// Add takes one sample, with its weight and its fit.
func (t *Totals) Add(counts []int, weight arith.Integer, fit study.Fit) {
	if fit == nil {
		t.refused = t.refused.Plus(weight)
		return
	}
	t.terms = append(t.terms[:0], t.SampleLoss(fit, counts))
	if predictions := fit[:len(t.Inputs)]; t.Loss == study.Squared {
		t.terms = append(t.terms, predictions...)
		for _, v := range predictions {
			t.terms = append(t.terms, v.Squared())
		}
	} else {
		t.terms = append(t.terms, t.Risk(fit))
	}
	t.sums.Add(fit.Den(), weight, t.terms...)
	if t.Joint {
		t.joint.add(weight, t.terms[0], arith.Int(t.N), t.Risk(fit), t.Total, fit.Den().Times(t.Scale).Squared())
	}
}

// Merge adds other totals, with their weights multiplied by a factor; see [arith.Sums.Merge].
// The factor must be 1 if there is a joint distribution.
func (t *Totals) Merge(other *Totals, factor arith.Integer) {
	t.sums.Merge(other.sums, factor)
	t.refused.AddProduct(other.refused, factor)
	t.joint.merge(other.joint)
}

// accepted returns the weight of the samples that were fitted, and the probability of the others.
func (t *Totals) accepted() (weight arith.Integer, refused *big.Rat, err error) {
	all := t.Total.Pow(t.N)
	if weight = all.Minus(t.refused); weight == arith.Zero {
		err = fmt.Errorf("no sample of %d rows could be fitted: %w", t.N, study.ErrRefused)
	}
	return weight, arith.Frac(t.refused, all), err
}

// Moments returns the figures, once every sample is in. If slack is set, no prediction was rounded by more than that.
func (t *Totals) Moments(slack *big.Rat) (*study.Moments, error) {
	accepted, refused, err := t.accepted()
	if err != nil {
		return nil, err
	}
	divisors, unit := slices.Repeat([]arith.Integer{accepted}, len(t.Powers())), t.Scale.Squared().Times(accepted)
	divisors[0] = unit.Times(arith.Int(t.N))
	if t.Loss != study.Squared {
		divisors[1] = unit.Times(t.Total)
	}
	means := t.sums.Totals(divisors...)
	m := &study.Moments{Apparent: means[0].WidenedSquare(slack), Refused: refused, Joint: t.joint.points()}
	if t.Loss != study.Squared {
		m.Risk = means[1]
		return m, nil
	}
	for i := range t.Inputs {
		m.First = append(m.First, means[1+i].Widened(slack))
		m.Second = append(m.Second, means[1+len(t.Inputs)+i].WidenedSquare(slack))
	}
	return m, nil
}
