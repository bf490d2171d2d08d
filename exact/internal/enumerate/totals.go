package enumerate

import (
	"cmp"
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
	refused big.Int
	joint   map[[3]string]*big.Int // the weight of each (loss on the sample, risk, denominator)
	terms   []*big.Int
}

// NewTotals returns empty totals.
func NewTotals(s *study.Study) *Totals {
	scorer, powers := s.NewScorer(), s.Powers()
	return &Totals{Scorer: scorer, sums: scorer.NewSums(powers...), joint: map[[3]string]*big.Int{}, terms: arith.Ints(len(powers))}
}

// Add takes one sample, with its weight and its model's prepared predictions, which are nil if the learner refused it.
func (t *Totals) Add(counts []int, weight *big.Int, p *study.Predictions) {
	if p == nil {
		t.refused.Add(&t.refused, weight)
		return
	}
	t.SampleLoss(t.terms[0], p, counts)
	if t.Loss.Tuning == study.Squared {
		for i, v := range p.Big {
			t.terms[1+i].Set(v)
			t.terms[1+len(p.Big)+i].Mul(v, v)
		}
	} else {
		t.Risk(t.terms[1], p)
	}
	t.sums.Add(p.BigDen, weight, t.terms)
	if t.Joint {
		risk := t.Risk(t.terms[1], p)
		t.addOutcome([3]string{string(t.terms[0].Bytes()), string(risk.Bytes()), string(p.BigDen.Bytes())}, weight)
	}
}

func (t *Totals) addOutcome(key [3]string, weight *big.Int) {
	if t.joint[key] == nil {
		t.joint[key] = new(big.Int)
	}
	t.joint[key].Add(t.joint[key], weight)
}

// Merge adds other totals, with their weights multiplied by a factor; see [arith.Sums.Merge].
func (t *Totals) Merge(other *Totals, factor *big.Int) {
	t.sums.Merge(other.sums, factor)
	t.refused.Add(&t.refused, arith.Product(&other.refused, factor))
	for key, weight := range other.joint {
		t.addOutcome(key, arith.Product(weight, factor))
	}
}

// Moments returns the figures, once every sample is in. No prediction was moved by more than slack, if that is set.
func (t *Totals) Moments(slack *big.Rat) (*study.Moments, error) {
	all := arith.Pow(t.Total, t.N)
	accepted := new(big.Int).Sub(all, &t.refused)
	if accepted.Sign() == 0 {
		return nil, noSample(t.N)
	}
	divisors := slices.Repeat([]*big.Int{accepted}, len(t.terms))
	divisors[0] = arith.Product(accepted, arith.Int(t.N), t.Scale, t.Scale)
	if t.Loss.Tuning != study.Squared {
		divisors[1] = arith.Product(accepted, t.Total, t.Scale, t.Scale)
	}
	means := t.sums.Totals(divisors)
	m := &study.Moments{Apparent: means[0].WidenedSquare(slack), Refused: arith.Frac(&t.refused, all), Joint: t.outcomes(accepted)}
	if t.Loss.Tuning != study.Squared {
		m.Risk = means[1]
		return m, nil
	}
	for i := range t.Inputs {
		m.First = append(m.First, means[1+i].Widened(slack))
		m.Second = append(m.Second, means[1+len(t.Inputs)+i].WidenedSquare(slack))
	}
	return m, nil
}

func noSample(n int) error {
	return fmt.Errorf("no sample of %d rows could be fitted: %w", n, study.ErrRefused)
}

// outcomes returns the joint distribution, or nil if it was not asked for.
func (t *Totals) outcomes(accepted *big.Int) (merged []study.Outcome) {
	var outcomes []study.Outcome
	parse := func(text string) *big.Int { return new(big.Int).SetBytes([]byte(text)) }
	for key, weight := range t.joint {
		den := arith.Pow(arith.Product(parse(key[2]), t.Scale), 2)
		outcomes = append(outcomes, study.Outcome{
			Apparent:    arith.Frac(parse(key[0]), arith.Product(den, arith.Int(t.N))),
			Risk:        arith.Frac(parse(key[1]), arith.Product(den, t.Total)),
			Probability: arith.Frac(weight, accepted),
		})
	}
	order := func(a, b study.Outcome) int {
		return cmp.Or(arith.Cmp(a.Apparent, b.Apparent), arith.Cmp(a.Risk, b.Risk))
	}
	slices.SortFunc(outcomes, order)
	for _, o := range outcomes {
		if last := len(merged) - 1; last >= 0 && order(merged[last], o) == 0 {
			merged[last].Probability.Add(merged[last].Probability, o.Probability)
		} else {
			merged = append(merged, o)
		}
	}
	return merged
}
