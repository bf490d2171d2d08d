package study

import (
	"cmp"
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A Smoother describes a learner that is linear in the labels. Given the count of each input, it returns the matrix H
// for which the predictions are H·S, where S holds the sum of the labels at each input, times the labels' common
// denominator. H comes column by column and then its denominator, in lowest terms, and is valid until the next call.
type Smoother func(design []int) (Fit, error)

// NewSmoother finds column j of H as the fit to labels that are all 0, except for one unit on one row at input j.
func (s *Study) NewSmoother() Smoother {
	inputs, probe := len(s.Inputs), *s
	labels := []*big.Rat{new(big.Rat), arith.Frac(arith.One, s.NewScorer().Scale)}
	var rows []Row
	for _, x := range s.Inputs {
		rows = append(rows, Row{x, labels[0]}, Row{x, labels[1]})
	}
	probe.Table = NewTable(rows, nil, labels)
	probe.Learner.Smoothed = false
	probe.Learner.Fit = func(sample []Row, _ []*big.Rat) (Model, error) { return s.Learner.Fit(sample, s.Classes) }
	fitter, counts, hat := probe.NewFitter(true), make([]int, 2*inputs), make(Fit, inputs*inputs+1)
	return func(design []int) (Fit, error) {
		for j, count := range design {
			counts[2*j] = count
		}
		clear(hat)
		for j, count := range design {
			if count == 0 {
				continue
			}
			counts[2*j], counts[2*j+1] = count-1, 1
			fit, err := fitter.Fit(counts, nil)
			if fit == nil {
				return nil, cmp.Or(err, ErrPromiseBroken)
			}
			counts[2*j], counts[2*j+1] = count, 0
			if hat.Den() != arith.Zero && hat.Den().Cmp(fit.Den()) != 0 {
				forFit, forHat, _ := arith.Cancel(hat.Den(), fit.Den())
				arith.Scale(fit, forFit)
				arith.Scale(hat[:j*inputs], forHat)
			}
			copy(hat[j*inputs:], fit[:inputs])
			hat[inputs*inputs] = fit.Den()
		}
		arith.Reduce(hat)
		return hat, nil
	}
}
