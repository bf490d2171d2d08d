package enumerate

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A tally adds up the weight of each pair of an estimate and a risk. The key is the pair before it is reduced.
type tally map[string]*study.Point

// add counts the pair estimate/(den·unit) and risk/(riskDen·unit).
func (t tally) add(weight, estimate, den, risk, riskDen, unit arith.Integer) {
	key := arith.Key(estimate, den, risk, unit)
	p := t[key]
	if p == nil {
		p = &study.Point{
			Estimate: arith.Frac(estimate, den, unit), Risk: arith.Frac(risk, riskDen, unit), Probability: new(big.Rat),
		}
		t[key] = p
	}
	sum := p.Probability.Num()
	sum.Add(sum, weight.Big())
}

// merge adds another tally, which must not be used again.
func (t tally) merge(other tally) {
	for key, p := range other {
		if known := t[key]; known != nil {
			p.Probability.Add(p.Probability, known.Probability)
		}
		t[key] = p
	}
}

// checkSize returns an error if the points would take too much memory, at about 2,000 bytes each with their report.
func (t tally) checkSize(s *study.Study) error {
	if most := s.Limits.Memory / 2000; float64(len(t)) > most {
		return fmt.Errorf("%w: a distribution of over %.0f points is past the limit on memory", study.ErrOutOfReach, most)
	}
	return nil
}

// points returns the distinct pairs in order, with their weights turned into probabilities.
func (t tally) points() (points []study.Point) {
	order := func(a, b *study.Point) int {
		return cmp.Or(arith.Cmp(a.Estimate, b.Estimate), arith.Cmp(a.Risk, b.Risk))
	}
	total := new(big.Rat)
	for _, p := range slices.SortedFunc(maps.Values(t), order) {
		total.Add(total, p.Probability)
		if last := len(points) - 1; last >= 0 && order(&points[last], p) == 0 {
			points[last].Probability.Add(points[last].Probability, p.Probability)
		} else {
			points = append(points, *p)
		}
	}
	for _, p := range points {
		p.Probability.Quo(p.Probability, total)
	}
	return points
}
