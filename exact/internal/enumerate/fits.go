package enumerate

import (
	"context"
	"math/big"
	"slices"
	"sync/atomic"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Fits hold the learner's fit to every sample that a study's estimators need. Resampling needs only fits on other
// samples, so the learner is asked once about each. Nothing here depends on the rows' probabilities.
type Fits struct {
	*study.Scorer
	Space *space.Space
	Unit  arith.Integer // an [Evaluator] gives losses as integers over Unit

	// Slack is nil unless losses are rounded down to the unit. It then bounds how far that moves an estimate minus the
	// risk. Each mean loss moves by less than one unit, and no estimator moves five times as far as its mean losses do.
	Slack *big.Rat

	tables    map[int]*fitTable        // by sample size; nil without estimators
	factors   map[string]arith.Integer // by the key of a fit's denominator, what takes its losses to the unit
	splits    []split                  // by estimator
	bootstrap *bootstrap
	refusals  atomic.Bool // whether the learner refused any sample in the tables
}

// NewFits fits every sequence, or else multiset. With no estimators no fit is needed twice, and it keeps none.
func NewFits(ctx context.Context, s *study.Study, ordered bool) (_ *Fits, err error) {
	f := &Fits{Scorer: s.NewScorer(), Space: space.New(ordered, s.Counts(), s.N)}
	if len(s.Estimators) == 0 {
		return f, nil
	}
	f.tables = map[int]*fitTable{}
	for _, n := range study.FitSizes(s.N, s.Estimators) {
		if f.tables[n], err = f.newTable(ctx, n); err != nil {
			return nil, err
		}
	}
	f.setUnit()
	f.splits = arith.Map(s.Estimators, f.newSplit)
	if slices.ContainsFunc(s.Estimators, study.Estimator.Resamples) {
		f.bootstrap, err = f.newBootstrap(ctx)
	}
	return f, err
}

// Workers returns the pool for evaluators. More workers than cores help only if the evaluators call the learner.
func (f *Fits) Workers() space.Pool {
	if f.tables == nil || slices.ContainsFunc(f.Estimators, study.Estimator.IsOwn) {
		return f.Pool
	}
	return f.Pool.Computing()
}

// A fitTable keeps the fit on every sample of one size, by rank.
type fitTable struct {
	words []int64     // one fit after another; the denominator is 0 if it is refused or long
	long  []study.Fit // those that do not fit words; nil for a classifier
}

func (f *Fits) newTable(ctx context.Context, n int) (*fitTable, error) {
	t := &fitTable{words: make([]int64, f.Space.Size(n)*(len(f.Inputs)+1))}
	if f.Loss != study.ZeroOne {
		t.long = make([]study.Fit, f.Space.Size(n))
	}
	newWorker := func() *study.Fitter { return f.NewFitter(!f.Space.Ordered) }
	_, err := space.Walk(ctx, f.Pool, f.Space, n, newWorker, func(fitter *study.Fitter, c *space.Cursor) error {
		fit, err := fitter.Fit(c.Counts, c.Order)
		if fit == nil {
			f.refusals.Store(true)
		}
		for i, v := range fit {
			if !v.Short() {
				t.long[c.Rank] = slices.Clone(fit)
				break
			}
			t.words[c.Rank*len(fit)+i] = v.Word()
		}
		return err
	})
	return t, err
}

// get returns a fit, for which it may use the given space.
func (t *fitTable) get(rank int, fit study.Fit) study.Fit {
	for i, word := range t.words[rank*len(fit):][:len(fit)] {
		fit[i] = arith.Int(word)
	}
	switch {
	case fit.Den() != arith.Zero:
		return fit
	case t.long == nil:
		return nil
	}
	return t.long[rank]
}

// setUnit finds one denominator for the losses of all the fits, so that estimates add up as integers.
// If the study cannot afford the length of the least, it takes a power of two.
func (f *Fits) setUnit() {
	common, scratch := arith.One, make(study.Fit, len(f.Inputs)+1)
	f.factors = map[string]arith.Integer{}
	for _, t := range f.tables {
		for rank := range t.long {
			fit := t.get(rank, scratch)
			if fit == nil || f.factors[arith.Key(fit.Den())] != arith.Zero {
				continue
			}
			before := common
			f.factors[arith.Key(fit.Den())], common = fit.Den(), arith.LCM(common, fit.Den())
			if common.Cmp(before) > 0 && !affords(f.Study, f.Space.Ordered, 2*common.BitLen()) {
				f.Unit = arith.Int(2).Pow(arith.BoundPlaces + 2*f.Scale.BitLen())
				f.Slack = arith.Frac(arith.Int(8), f.Unit)
				return
			}
		}
	}
	for key, den := range f.factors {
		f.factors[key] = common.Over(den).Squared()
	}
	f.Unit = common.Times(f.Scale).Squared()
}

// toUnit takes a loss of a fit from the scorer's denominator to the unit.
func (f *Fits) toUnit(loss arith.Integer, fit study.Fit) arith.Integer {
	switch {
	case f.Loss == study.ZeroOne:
		return loss
	case f.Slack != nil:
		return loss.Times(f.Unit).Over(fit.Den().Times(f.Scale).Squared())
	}
	return loss.Times(f.factors[arith.Key(fit.Den())])
}
