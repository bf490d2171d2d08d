package exact

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
)

// A scorer gives a model's losses as integers. Under squared loss they are over (BigDen·scale)², and the predictions
// must have been widened.
type scorer struct {
	*listing
	squared bool
	labels  []*big.Int // by row, times scale
	scale   *big.Int
	a, b, c big.Int
}

func newScorer(s *Study) *scorer {
	sc := &scorer{listing: s.Population.list(), squared: s.Learner.Loss == Squared, scale: intOf(1)}
	if sc.squared {
		labels := make([]*big.Rat, len(sc.rows))
		for k, row := range sc.rows {
			labels[k] = row.Y
		}
		sc.labels, sc.scale = integers(labels)
	}
	return sc
}

// addLoss adds to z the given multiple of the loss on the label of one row, of the prediction for the row at.
func (s *scorer) addLoss(z, times *big.Int, p *Predictions, row, at int) {
	if s.squared {
		s.a.Sub(s.a.Mul(s.labels[row], p.BigDen), s.b.Mul(s.scale, p.Big[s.input[at]]))
		z.Add(z, s.a.Mul(s.b.Mul(&s.a, &s.a), times))
	} else if p.Values[s.input[at]] != int64(s.class[row]) {
		z.Add(z, times)
	}
}

// sampleLoss sets z to the total loss on the sample with the given counts.
func (s *scorer) sampleLoss(z *big.Int, p *Predictions, counts []int) *big.Int {
	z.SetInt64(0)
	for k, count := range counts {
		if count > 0 {
			s.addLoss(z, s.c.SetInt64(int64(count)), p, k, k)
		}
	}
	return z
}

// risk sets z to the risk, times the population's total weight.
func (s *scorer) risk(z *big.Int, p *Predictions) *big.Int {
	z.SetInt64(0)
	for k, weight := range s.weights {
		s.addLoss(z, weight, p, k, k)
	}
	return z
}

// A tally gathers one worker's share of a study's main figures. Its first column is the loss on the sample. A classifier
// has one more, for the risk. A regressor has one for the prediction at each input, and then one for each square.
type tally struct {
	*scorer
	study   *Study
	sums    *sums
	refused big.Int
	joint   map[[3]string]*big.Int // the weight of each (loss on the sample, risk, denominator)
	terms   []*big.Int
}

// boundPlaces is the number of binary places to which bounds are taken, on labels that are whole numbers.
const boundPlaces = 128

func newTally(s *Study) *tally {
	t, powers := &tally{scorer: newScorer(s), study: s, joint: map[[3]string]*big.Int{}}, []int{0, 0}
	if inputs := len(t.inputs); t.squared {
		powers = slices.Concat([]int{2}, slices.Repeat([]int{1}, inputs), slices.Repeat([]int{2}, inputs))
	}
	t.sums, t.terms = newSums(powers, s.maxBits(), boundPlaces+2*uint(t.scale.BitLen())), newInts(len(powers))
	return t
}

// add takes one sample, with its weight and its model's predictions, which are nil if the learner refused it.
func (t *tally) add(counts []int, weight *big.Int, p *Predictions) {
	if p == nil {
		t.refused.Add(&t.refused, weight)
		return
	}
	den := t.scale
	if t.squared {
		p.widen()
		den = p.BigDen
		for i, v := range p.Big {
			t.terms[1+i].Set(v)
			t.terms[1+len(p.Big)+i].Mul(v, v)
		}
	} else {
		t.risk(t.terms[1], p)
	}
	t.sampleLoss(t.terms[0], p, counts)
	t.sums.add(den, weight, t.terms)
	if t.study.Joint {
		risk := t.risk(t.terms[1], p)
		t.addOutcome([3]string{string(t.terms[0].Bytes()), string(risk.Bytes()), string(den.Bytes())}, weight)
	}
}

func (t *tally) addOutcome(key [3]string, weight *big.Int) {
	if t.joint[key] == nil {
		t.joint[key] = new(big.Int)
	}
	t.joint[key].Add(t.joint[key], weight)
}

func (t *tally) merge(other *tally) {
	t.sums.merge(other.sums)
	t.refused.Add(&t.refused, &other.refused)
	for key, weight := range other.joint {
		t.addOutcome(key, weight)
	}
}

// result returns the figures, once every sample is in. No prediction was moved by more than slack, if that is set.
func (t *tally) result(slack *big.Rat) (*Result, error) {
	all := intPower(t.total, t.study.N)
	accepted := new(big.Int).Sub(all, &t.refused)
	if accepted.Sign() == 0 {
		return nil, fmt.Errorf("no sample of %d rows could be fitted: %w", t.study.N, ErrRefused)
	}
	divisors := slices.Repeat([]*big.Int{accepted}, len(t.terms))
	divisors[0] = intProduct(accepted, intOf(t.study.N), t.scale, t.scale)
	if !t.squared {
		divisors[1] = intProduct(accepted, t.total)
	}
	figures := t.sums.figures(divisors)
	result := &Result{
		Apparent: figures[0].widenedSquare(slack), Risk: figures[1],
		Refused: ratFrac(&t.refused, all), Joint: t.outcomes(accepted),
	}
	if t.squared {
		first, second := figures[1:][:len(t.inputs)], figures[1+len(t.inputs):]
		for i := range first {
			first[i], second[i] = first[i].widened(slack), second[i].widenedSquare(slack)
		}
		result.Risk, result.Decomposition = t.squaredRisk(first, second), t.decompose(first, second)
	}
	return result, nil
}

// outcomes returns the joint distribution, or nil if it was not asked for.
func (t *tally) outcomes(accepted *big.Int) (merged []Outcome) {
	var outcomes []Outcome
	parse := func(text string) *big.Int { return new(big.Int).SetBytes([]byte(text)) }
	for key, weight := range t.joint {
		den := intPower(intProduct(parse(key[2]), t.scale), 2)
		outcomes = append(outcomes, Outcome{
			ratFrac(parse(key[0]), intProduct(den, intOf(t.study.N))),
			ratFrac(parse(key[1]), intProduct(den, t.total)), ratFrac(weight, accepted),
		})
	}
	order := func(a, b Outcome) int {
		return cmp.Or(compareRats(a.Apparent, b.Apparent), compareRats(a.Risk, b.Risk))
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
