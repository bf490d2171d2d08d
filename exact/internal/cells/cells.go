// Package cells is the method "cells". A cell is the rows at one input. A local learner's training loss, risk,
// leave-one-out loss and linear bootstraps are sums over the cells, of terms that each depend only on one cell's
// counts.
// So each cell is enumerated alone, once for each number of draws that may fall in it.
package cells

import (
	"cmp"
	"context"
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/enumerate"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// split returns a study of each cell, whose figures are that cell's share.
func split(s *study.Study) (cells []*study.Study) {
	for from, to := 0, 0; from < s.Rows(); from = to {
		for to < s.Rows() && s.Input[to] == s.Input[from] {
			to++
		}
		cell := *s
		cell.Unseen, cell.Table = make(study.Fit, 2), &study.Table{
			Inputs: s.Inputs[s.Input[from]:][:1], Input: make([]int, to-from),
			Classes: s.Classes, Class: s.Class[from:to], Weights: s.Weights[from:to], Total: s.Total,
		}
		cells = append(cells, &cell)
	}
	return cells
}

// pool returns the study with all its rows at the first input. That is the one cell of a learner blind to the inputs.
func pool(s *study.Study) *study.Study {
	pooled := *s
	moved := arith.Map(s.Labels(), func(y *big.Rat) study.Row { return study.Row{X: s.Inputs[0], Y: y} })
	pooled.Table = study.NewTable(moved, s.Weights, s.Classes)
	return &pooled
}

// PooledCost returns what [RunPooled] needs.
func PooledCost(s *study.Study) study.Cost { return enumerate.Cost(pool(s), false) }

// RunPooled carries out a study whose rows make one cell.
func RunPooled(ctx context.Context, s *study.Study) (*study.Moments, error) {
	m, err := enumerate.Run(ctx, pool(s), false)
	if err == nil && m.First != nil {
		m.First, m.Second = slices.Repeat(m.First, len(s.Inputs)), slices.Repeat(m.Second, len(s.Inputs))
	}
	return m, err
}

// Cost returns what [Run] needs. It enumerates each cell, and multiplies series of n terms for each estimator.
func Cost(s *study.Study) (cost study.Cost) {
	terms := float64(len(s.Estimators)*len(s.Inputs)) * float64(s.N)
	for _, cell := range split(s) {
		cell.Total = arith.Sum(cell.Weights) // for the length of a weight within the cell
		cost.Add(enumerate.Cost(cell, false))
	}
	cost.Work = cost.Work/4 + 2*terms*float64(s.N)*(30+s.WeightLimbs())
	cost.Memory += (float64(s.N) + 6*terms) * (50 + 8*s.WeightLimbs())
	return cost
}

// Run carries out a study of a local learner on two or more inputs.
func Run(ctx context.Context, s *study.Study) (*study.Moments, error) {
	cells := split(s)
	if err := predictUnseen(s, cells); err != nil {
		return nil, err
	}
	zero := arith.Exactly(new(big.Rat))
	all, shares := &study.Moments{Apparent: zero, Risk: zero}, make([]*share, len(cells))
	for i, cell := range cells {
		m, share, err := runCell(ctx, cell)
		if err != nil {
			return nil, err
		}
		shares[i], all.Apparent = share, all.Apparent.Plus(m.Apparent)
		all.First, all.Second = append(all.First, m.First...), append(all.Second, m.Second...)
		if m.First == nil {
			all.Risk = all.Risk.Plus(m.Risk)
		}
	}
	all.Estimates = describe(ctx, s, shares)
	return all, ctx.Err()
}

// predictUnseen learns what is predicted in each cell from a sample that misses it.
func predictUnseen(s *study.Study, cells []*study.Study) error {
	// The last row lies outside the first cell, and the first row outside every other.
	onLast, errLast := s.NewFitter(false).Fit(nil, []int{s.Rows() - 1})
	onFirst, errFirst := s.NewFitter(false).Fit(nil, []int{0})
	if onLast == nil || onFirst == nil {
		return cmp.Or(errLast, errFirst, study.ErrPromiseBroken)
	}
	for i, cell := range cells {
		cell.Unseen = study.Fit{onFirst[i], onFirst.Den()}
	}
	cells[0].Unseen = study.Fit{onLast[0], onLast.Den()}
	return nil
}

// runCell returns a cell's share of the main figures and of the estimates.
func runCell(ctx context.Context, cell *study.Study) (*study.Moments, *share, error) {
	fits, err := enumerate.NewFits(ctx, cell, false)
	if err != nil {
		return nil, nil, err
	}
	n, samples, estimates := cell.N, fits.Space.Of(cell.Rows()), newShare(cell, fits.Slack)
	var elsewhere []arith.Integer // by m, the weight of all ways for the other n − m draws to fall outside the cell
	for _, term := range arith.BinomialTerms(n, arith.One, estimates.outside) {
		elsewhere = append(elsewhere, term)
	}
	unrounded := *cell
	unrounded.Limits.Bits = math.MaxInt32 // the totals for one m are yet to be multiplied
	var mu sync.Mutex
	all := enumerate.NewTotals(cell)
	addSamples := func(ctx context.Context, e *enumerate.Evaluator, outside int) error {
		m, totals, counts := n-outside, enumerate.NewTotals(&unrounded), append(make([]int, samples.K), outside)
		for c := range samples.All(m) {
			copy(counts, c.Counts)
			fit, err := e.Load(counts, nil)
			if err != nil || c.Rank%1024 == 0 && ctx.Err() != nil {
				return err
			}
			weight := c.Weight(cell.Weights)
			totals.Add(counts, weight, fit)
			estimates.add(ctx, e, fit, m, weight)
		}
		cell.Pool.Meter.Add(samples.Size(m))
		mu.Lock()
		defer mu.Unlock()
		all.Merge(totals, elsewhere[m])
		return nil
	}
	if _, err := space.Share(ctx, fits.Workers(), n+1, fits.NewEvaluator, addSamples); err != nil {
		return nil, nil, err
	}
	m, err := all.Moments(nil)
	return m, estimates, err
}
