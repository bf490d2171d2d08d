// Package linear is the method "linear". Given the count m_j of each input, the prediction at input i is g_i = Σ H_ij·S_j,
// where the sums of labels S_j are independent, with means m_j·μ_j and variances m_j·σ_j². So only inputs are enumerated:
//
//	E[g_i] = Σ H_ij·m_j·μ_j        E[g_i²] = E[g_i]² + Σ H_ij²·m_j·σ_j²
//	E[training loss] = Σ m_i·(μ_i² + σ_i² + E[g_i²] − 2·μ_i·E[g_i] − 2·H_ii·σ_i²)
package linear

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Cost returns what [Run] needs.
func Cost(s *study.Study) study.Cost {
	designs, inputs := space.Multisets(len(s.Inputs), s.N), float64(len(s.Inputs))
	fits := designs * min(inputs, float64(s.N))
	return study.Cost{
		Fits: fits, Visits: designs,
		Work:   fits*(s.FitWork(s.Learner.Smoother != nil)+20*inputs) + designs*inputs*(30+5*inputs+4*s.WeightLimbs()),
		Memory: 8*inputs*float64(s.N+1) + 32*inputs*inputs*float64(s.Pool.Workers),
	}
}

// labelMoments holds the mean and the variance of the label at each input, as integers over unit and unit². Labels are
// measured in steps of 1/scale, as a smoother's are.
type labelMoments struct {
	weights          []*big.Int // by input
	means, variances []arith.Integer
	unit, scale      *big.Int
	square           *big.Rat // E[y²]
}

func newLabelMoments(s *study.Study) *labelMoments {
	sc := s.NewScorer()
	inputs := len(s.Inputs)
	m := &labelMoments{weights: arith.Ints(inputs), means: make([]arith.Integer, inputs), variances: make([]arith.Integer, inputs), scale: sc.Scale}
	firsts, seconds := arith.Ints(inputs), arith.Ints(inputs)
	for k, i := range s.Input {
		m.weights[i].Add(m.weights[i], s.Weights[k])
		firsts[i].Add(firsts[i], arith.Product(s.Weights[k], sc.Labels[k]))
		seconds[i].Add(seconds[i], arith.Product(s.Weights[k], sc.Labels[k], sc.Labels[k]))
	}
	moments := make([]*big.Rat, 2*inputs)
	for i, weight := range m.weights {
		moments[i], moments[inputs+i] = arith.Frac(firsts[i], weight), arith.Frac(seconds[i], weight)
	}
	nums, unit := arith.CommonDenominator(moments)
	for i, mean := range nums[:inputs] {
		m.means[i].SetBig(mean)
		m.variances[i].SetBig(new(big.Int).Sub(arith.Product(nums[inputs+i], unit), arith.Product(mean, mean)))
	}
	m.unit, m.square = unit, arith.Frac(arith.Sum(seconds), arith.Product(s.Total, sc.Scale, sc.Scale))
	return m
}

// Probe finds the smoother of any linear learner. Column j is the fit to labels that are all zero, but for one step on
// one row at input j.
func Probe(s *study.Study) study.Smoother {
	inputs, probe := len(s.Inputs), *s
	probe.Table = &study.Table{Inputs: s.Inputs, Classes: []*big.Rat{new(big.Rat), arith.Frac(arith.Int(1), s.NewScorer().Scale)}}
	for i := range inputs {
		probe.Input, probe.Class = append(probe.Input, i, i), append(probe.Class, 0, 1)
	}
	fitter, byRow := probe.NewFitter(false), make([]int, 2*inputs)
	return func(counts []int, hat []arith.Integer) error {
		entries := slices.Repeat([]*big.Rat{new(big.Rat)}, len(hat)-1)
		for j, count := range counts {
			byRow[2*j] = count
		}
		for j, count := range counts {
			if count == 0 {
				continue
			}
			byRow[2*j], byRow[2*j+1] = count-1, 1
			p, err := fitter.Fit(byRow, nil)
			if p == nil {
				return cmp.Or(err, study.ErrPromiseBroken)
			}
			byRow[2*j], byRow[2*j+1] = count, 0
			for i, v := range p.Big {
				entries[i*inputs+j] = arith.Frac(v, p.BigDen)
			}
		}
		nums, den := arith.CommonDenominator(entries)
		for i, num := range append(nums, den) {
			hat[i].SetBig(num)
		}
		return nil
	}
}

// A worker sums, over designs: the training loss less Σ y², the prediction at each input, and its square.
type worker struct {
	*labelMoments
	arith.Calculator
	smooth  study.Smoother
	weigher space.Weigher
	sums    *arith.Sums

	hat, terms []arith.Integer
	totals     []arith.Integer // the mean of each input's sum of labels, then the variances
	work       [3]arith.Integer
	step       arith.Integer // scale
	nums       []*big.Int
	spare      []*big.Int
}

func newWorker(s *study.Study, m *labelMoments) *worker {
	inputs, powers := len(m.weights), s.Powers()
	w := &worker{
		labelMoments: m, weigher: space.Weigher{Weights: m.weights}, sums: s.NewScorer().NewSums(powers...),
		hat: make([]arith.Integer, inputs*inputs+1), terms: make([]arith.Integer, len(powers)), totals: make([]arith.Integer, 2*inputs),
		nums: make([]*big.Int, len(powers)), spare: arith.Ints(len(powers) + 1),
	}
	w.step.SetBig(m.scale)
	if s.Learner.Smoother != nil {
		w.smooth = s.Learner.Smoother(s.Table)
	} else {
		w.smooth = Probe(s)
	}
	return w
}

// add takes the design with the given count of each input. With d the smoother's denominator, the predictions are over
// d·unit, their squares over (d·unit)², and the loss over (d·unit)²·scale.
func (w *worker) add(counts []int, weight *big.Int) error {
	if err := w.smooth(counts, w.hat); err != nil {
		return err
	}
	inputs := len(counts)
	loss, first, second := w.terms[:1], w.terms[1:][:inputs], w.terms[1+inputs:]
	means, variances, den := w.totals[:inputs], w.totals[inputs:], w.hat[inputs*inputs:]
	scaled, fitted, twiceDen := w.work[0:1], w.work[1:2], w.work[2:3]
	arith.SetZero(w.terms)
	arith.SetZero(w.totals)
	arith.SetZero(w.work[:])
	for j, count := range counts {
		times := arith.Integer{Word: int64(count)}
		w.AddScaled(means[j:], &times, w.means[j:j+1])
		w.AddScaled(variances[j:], &times, w.variances[j:j+1])
	}
	for i, count := range counts {
		row := w.hat[i*inputs:][:inputs]
		for j := range row {
			if row[j].Word != 0 {
				arith.SetZero(scaled)
				w.AddScaled(first[i:], &row[j], means[j:j+1])
				w.AddScaled(scaled, &row[j], variances[j:j+1])
				w.AddScaled(second[i:], &row[j], scaled)
			}
		}
		w.AddScaled(second[i:], &first[i], first[i:i+1])
		w.AddScaled(loss, &arith.Integer{Word: int64(count)}, second[i:i+1])
		w.AddScaled(fitted, &first[i], means[i:i+1])
		w.AddScaled(fitted, &row[i], variances[i:i+1])
	}
	w.AddScaled(twiceDen, &arith.Integer{Word: 2}, den)
	w.Cross(loss, &w.step, &twiceDen[0], fitted, &arith.One)
	for i := range w.terms {
		w.nums[i] = w.terms[i].Big(w.spare[i])
	}
	w.sums.Add(den[0].Big(w.spare[len(w.terms)]), weight, w.nums)
	return nil
}

// Merge adds another worker's share.
func (w *worker) Merge(other *worker) { w.sums.Merge(other.sums, arith.Int(1)) }

// Run carries out a study of a regressor that is linear in the labels, under squared loss.
func Run(ctx context.Context, s *study.Study) (*study.Moments, error) {
	m, inputs := newLabelMoments(s), len(s.Inputs)
	all, err := space.Gather(ctx, s.Pool, space.New(false, inputs, s.N), s.N, func() *worker { return newWorker(s, m) },
		func(w *worker, c *space.Cursor) error { return w.add(c.Counts, w.weigher.Weight(c)) })
	if err != nil {
		return nil, err
	}
	once := arith.Product(arith.Pow(s.Total, s.N), m.unit)
	twice := arith.Product(once, m.unit)
	means := all.sums.Totals(slices.Concat(
		[]*big.Int{arith.Product(twice, m.scale, arith.Int(s.N))}, slices.Repeat([]*big.Int{once}, inputs), slices.Repeat([]*big.Int{twice}, inputs)))
	return &study.Moments{
		Apparent: means[0].Plus(arith.Exactly(m.square)).NonNegative(), First: means[1:][:inputs], Second: means[1+inputs:],
	}, nil
}
