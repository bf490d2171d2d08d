package enumerate

import (
	"context"
	"errors"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// An Evaluator works out the estimates on one sample after another, for one worker. Its losses are integers over the
// Unit of its [Fits].
type Evaluator struct {
	*Fits
	fitter        *study.Fitter
	counts, order []int     // the loaded sample
	whole         study.Fit // its fit
	part          study.Fit // scratch space for the fit on another sample
}

// A Value describes an estimate on one sample. The sample does not always decide the estimate: a multiset can be split
// into folds in several ways, and fresh test rows are random. Of those equally likely ways, the estimate is defined in
// Ways. Over these, First sums the estimate and Second its square, as numerators over Den·Unit and its square.
type Value struct{ Ways, First, Second, Den arith.Integer }

// decided describes the estimate num/den, which the sample decides.
func decided(num, den arith.Integer) Value { return Value{arith.One, num, num.Squared(), den} }

// NewEvaluator returns an evaluator with no sample loaded.
func (f *Fits) NewEvaluator() *Evaluator {
	fitter := f.NewFitter(!f.Space.Ordered && f.tables == nil)
	return &Evaluator{Fits: f, fitter: fitter, part: make(study.Fit, len(f.Inputs)+1)}
}

// Load turns to a sample of N rows, whose order is nil for a multiset, and returns its fit.
// The other methods need a study with estimators, and a fit that was not refused.
func (e *Evaluator) Load(counts, order []int) (study.Fit, error) {
	if e.tables == nil {
		return e.fitter.Fit(counts, order)
	}
	rank := e.Space.Extend(0, order)
	if order == nil {
		rank = e.Space.Rank(counts, e.N)
	}
	e.counts, e.order, e.whole = counts, order, e.tables[e.N].get(rank, make(study.Fit, len(e.part)))
	return e.whole, nil
}

// fitAt returns the fit on another sample, whose size must be N, or N less a fold. It is valid until the
// next call.
func (e *Evaluator) fitAt(size, rank int) study.Fit { return e.tables[size].get(rank, e.part) }

// loss returns the loss of a fit on row k.
func (f *Fits) loss(fit study.Fit, k int) arith.Integer {
	return f.toUnit(f.Score(fit, k, f.Input[k]), fit)
}

// Losses returns the loss of a fit on each row.
func (f *Fits) Losses(fit study.Fit) []arith.Integer {
	losses := make([]arith.Integer, f.Rows())
	for k := range losses {
		losses[k] = f.loss(fit, k)
	}
	return losses
}

// Risk returns the risk of a fit, times the total weight.
func (f *Fits) Risk(fit study.Fit) arith.Integer { return f.toUnit(f.Scorer.Risk(fit), fit) }

// SquareRisk returns the expected square of a fit's loss, times the total weight.
func (f *Fits) SquareRisk(fit study.Fit) arith.Integer {
	return arith.Dot(f.Weights, arith.Map(f.Losses(fit), arith.Integer.Squared))
}

// SampleLoss returns the total loss of a fit on the sample with the given counts.
func (f *Fits) SampleLoss(fit study.Fit, counts []int) arith.Integer {
	return f.toUnit(f.Scorer.SampleLoss(fit, counts), fit)
}

// Ways returns the number of ways in which a sample can turn out for estimator i, whether it is defined or not.
func (f *Fits) Ways(i int) arith.Integer { return f.splits[i].ways }

// Estimate returns estimator i on the loaded sample. Only a test error depends on the rows' probabilities.
func (e *Evaluator) Estimate(ctx context.Context, i int) (Value, error) {
	switch estimator := e.Estimators[i]; {
	case e.splits[i].folds != nil:
		return e.holdOut(ctx, e.splits[i]), nil
	case estimator.Resamples():
		return e.resample(estimator.Kind), nil
	case estimator.Kind == study.Test: // m fresh rows count as m ways: E[T] = R, and m·E[T²] = (m − 1)·R² + E[loss²]
		m, risk := e.Ways(i), e.Risk(e.whole)
		second := arith.Product(m.Minus(arith.One), risk, risk).Plus(e.SquareRisk(e.whole).Times(e.Total))
		return Value{m, m.Times(risk), second, e.Total}, nil
	case estimator.IsOwn():
		value, err := e.Study.Estimate(estimator, e.fitter.Sample(e.counts, e.order))
		if errors.Is(err, study.ErrRefused) {
			return Value{}, nil
		} else if err != nil {
			return Value{}, err
		}
		num, den := arith.Parts(value)
		return decided(num.Times(e.Unit), den), nil
	}
	return decided(e.SampleLoss(e.whole, e.counts), arith.Int(e.N)), nil
}
