// Package linear is the method "linear". Given the count m_j of each input, the prediction at input i is
// g_i = Σ H_ij·S_j, where the sums of labels S_j are independent, with means m_j·μ_j and variances m_j·σ_j². So only
// the inputs are enumerated:
//
//	E[g_i] = Σ H_ij·m_j·μ_j        E[g_i²] = E[g_i]² + Σ H_ij²·m_j·σ_j²
//	E[training loss] = Σ m_i·(μ_i² + σ_i² + E[g_i²] − 2·μ_i·E[g_i] − 2·H_ii·σ_i²)
package linear

import (
	"context"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Cost returns what [Run] needs: a fit for each input that a design has, and a sum over each entry of H.
func Cost(s *study.Study) study.Cost {
	inputs := float64(len(s.Inputs))
	designs := space.Multisets(len(s.Inputs), s.N)
	fits := designs * min(inputs, float64(s.N))
	work := fits*s.Learner.FastWork + designs*inputs*(30+15*inputs+4*s.WeightLimbs())
	return study.Cost{Fits: fits, Visits: designs, Work: work, Memory: 8 * inputs * (float64(s.N) + 8*inputs)}
}

// labelMoments holds the mean and the variance of the label at each input, as integers over unit and unit². Labels are
// multiplied by scale, which makes them whole.
type labelMoments struct {
	weights, means, variances []arith.Integer // by input
	unit, scale               arith.Integer
	square                    *big.Rat // E[y²]
}

func newLabelMoments(s *study.Study) *labelMoments {
	m := &labelMoments{scale: s.NewScorer().Scale, square: new(big.Rat)}
	moments, scale := []*big.Rat{}, arith.Frac(m.scale, arith.One)
	for _, label := range s.LabelMoments() {
		m.weights = append(m.weights, label.Weight)
		m.square.Add(m.square, arith.Mul(label.Square, arith.Frac(label.Weight, s.Total)))
		moments = append(moments, arith.Mul(label.Mean, scale), arith.Mul(label.Square, arith.Mul(scale, scale)))
	}
	nums, unit := arith.CommonDenominator(moments)
	for pair := range slices.Chunk(nums, 2) {
		m.means = append(m.means, pair[0])
		m.variances = append(m.variances, arith.Cross(pair[1], unit, pair[0], pair[0]))
	}
	m.unit = unit
	return m
}

// A worker sums, over designs: the training loss less Σ y², the prediction at each input, and its square.
type worker struct {
	*labelMoments
	smooth study.Smoother
	sums   *arith.Sums
}

// add takes the design with the given count of each input. With d the denominator of H, the predictions are over
// d·unit, their squares over (d·unit)², and the loss over (d·unit)²·scale.
func (w *worker) add(c *space.Cursor) error {
	hat, err := w.smooth(c.Counts)
	if err != nil {
		return err
	}
	inputs, den := len(c.Counts), hat.Den()
	terms := make([]arith.Integer, 1+2*inputs)
	first, second := terms[1:][:inputs], terms[1+inputs:]
	var squares, fitted arith.Integer // Σ m_i·E[g_i²], and Σ m_i·(μ_i·E[g_i] + H_ii·σ_i²)
	for j, count := range c.Counts {
		if count == 0 {
			continue
		}
		column, variance := hat[j*inputs:][:inputs], w.variances[j].Times(arith.Int(count))
		arith.AddScaled(first, w.means[j].Times(arith.Int(count)), column)
		for i, h := range column {
			second[i].AddProduct(h, h.Times(variance))
		}
		fitted.AddProduct(column[j], variance)
	}
	for i, count := range c.Counts {
		second[i].AddProduct(first[i], first[i])
		squares.AddProduct(arith.Int(count), second[i])
		fitted.AddProduct(first[i], w.means[i].Times(arith.Int(count)))
	}
	terms[0] = arith.Cross(w.scale, squares, den.Plus(den), fitted)
	w.sums.Add(den, c.Weight(w.weights), terms...)
	return nil
}

// Merge adds another worker's share.
func (w *worker) Merge(other *worker) { w.sums.Merge(other.sums, arith.One) }

// Run carries out a study of a regressor that is linear in the labels, under squared loss.
func Run(ctx context.Context, s *study.Study) (*study.Moments, error) {
	m, inputs := newLabelMoments(s), len(s.Inputs)
	newWorker := func() *worker {
		return &worker{m, s.NewSmoother(), s.NewScorer().NewSums(s.Powers()...)}
	}
	all, err := space.Gather(ctx, s.Pool, space.New(false, inputs, s.N), s.N, newWorker, (*worker).add)
	if err != nil {
		return nil, err
	}
	weight := s.Total.Pow(s.N)
	divisors := arith.Map(s.Powers(), func(power int) arith.Integer { return weight.Times(m.unit.Pow(power)) })
	divisors[0] = arith.Product(divisors[0], m.scale, arith.Int(s.N))
	means := all.sums.Totals(divisors...)
	return &study.Moments{
		Apparent: means[0].Plus(arith.Exactly(m.square)).NonNegative(),
		First:    means[1:][:inputs], Second: means[1+inputs:],
	}, nil
}
