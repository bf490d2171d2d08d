package enumerate

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A Winner describes the model that has the least loss on some validation rows.
type Winner struct {
	Score, Risk, Optimism arith.Bounds
	Chosen                []arith.Bounds // the probability that each learner wins
	Refused               *big.Rat
}

// SelectionCost returns what [Select] needs: every fit, and a comparison on each multiset of validation rows.
func SelectionCost(studies []*study.Study, m int, ordered bool) (cost study.Cost) {
	s, learners := studies[0], float64(len(studies))
	for _, each := range studies {
		cost.Add(Cost(each, ordered))
	}
	cost.Visits /= learners
	comparisons, distinct := cost.Visits, math.Pow(float64(len(s.Classes)), learners*float64(len(s.Inputs)))
	if s.Loss == study.ZeroOne && distinct <= maxRemembered {
		comparisons = min(comparisons, distinct)
	}
	cost.Work += (cost.Visits + comparisons*space.Multisets(s.Rows(), m)) * (150 + float64(m) + 70*learners)
	return cost
}

// Select weighs every training sample with every multiset of m validation rows. The studies differ only in the learner.
func Select(ctx context.Context, studies []*study.Study, m int, ordered bool) (*Winner, error) {
	s, learners := studies[0], len(studies)
	w, err := space.Gather(ctx, s.Pool, space.New(ordered, s.Rows(), s.N), s.N,
		func() *selector { return newSelector(studies, m, ordered) },
		func(w *selector, c *space.Cursor) error { return w.add(ctx, c) })
	if err != nil {
		return nil, err
	}
	accepted, refused, err := w.accepted()
	if err != nil {
		return nil, err
	}
	accepted = accepted.Times(s.Total.Pow(m))
	unit := accepted.Times(w.Scale.Squared())
	means := w.sums.Totals(append(slices.Repeat([]arith.Integer{accepted}, learners),
		unit.Times(arith.Int(m)), unit.Times(s.Total))...)
	score, risk := means[learners], means[learners+1]
	return &Winner{score, risk, risk.Minus(score).NonNegative(), means[:learners], refused}, nil
}

// A selector sums, over its share of the training samples: the weight of each learner's wins, the winner's total
// loss on the validation rows, and its risk.
type selector struct {
	*Totals
	m       int
	fitters []*study.Fitter
	known   map[string][]arith.Integer // what compare returned for classifiers, by their fits
}

func newSelector(studies []*study.Study, m int, ordered bool) *selector {
	w := &selector{Totals: NewTotals(studies[0]), m: m, known: map[string][]arith.Integer{}}
	for _, s := range studies {
		w.fitters = append(w.fitters, s.NewFitter(!ordered))
	}
	w.sums = w.NewSums(append(make([]int, len(studies)), 2, 2)...)
	return w
}

// Merge adds another selector's share.
func (w *selector) Merge(other *selector) { w.Totals.Merge(other.Totals, arith.One) }

func (w *selector) add(ctx context.Context, training *space.Cursor) error {
	weight, fits := training.Weight(w.Weights), make([]study.Fit, len(w.fitters))
	for i, f := range w.fitters {
		var err error
		if fits[i], err = f.Fit(training.Counts, training.Order); fits[i] == nil {
			w.refused = w.refused.Plus(weight)
			return err
		}
	}
	factors, den := arith.Cofactors(arith.Map(fits, study.Fit.Den))
	for i, fit := range fits {
		arith.Scale(fit, factors[i])
	}
	key := arith.Key(slices.Concat(fits...)...)
	terms := w.known[key]
	if terms == nil {
		terms = w.compare(ctx, fits)
		if w.Loss == study.ZeroOne && len(w.known) < maxRemembered {
			w.known[key] = terms
		}
	}
	w.sums.Add(den, weight, terms...)
	return ctx.Err()
}

// maxRemembered limits how many comparisons a selector remembers. Remembering them makes a choice between two
// kNN rules on 8 rows 14 times as fast.
const maxRemembered = 1 << 16

// compare returns the selector's columns for fits with one denominator, summed over every multiset of validation rows.
func (w *selector) compare(ctx context.Context, fits []study.Fit) []arith.Integer {
	losses := arith.Matrix(w.Rows(), len(fits))
	for k, input := range w.Input {
		for i, fit := range fits {
			losses[k][i] = w.Score(fit, k, input)
		}
	}
	wins, scores, counts := make([]arith.Integer, len(fits)), make([]arith.Integer, len(fits)), make([]int, w.Rows())
	var score arith.Integer
	for c := range space.New(false, w.Rows(), w.m).All(w.m) {
		if ctx.Err() != nil {
			break
		}
		for k, count := range c.Counts {
			if count != counts[k] {
				arith.AddScaled(scores, arith.Int(count-counts[k]), losses[k])
				counts[k] = count
			}
		}
		best, weight := slices.Index(scores, slices.MinFunc(scores, arith.Integer.Cmp)), c.Weight(w.Weights)
		wins[best] = wins[best].Plus(weight)
		score.AddProduct(weight, scores[best])
	}
	return append(wins, score, arith.Dot(wins, arith.Map(fits, w.Risk)))
}
