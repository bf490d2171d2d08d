package study

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// Errors of a fit.
var (
	ErrRefused       = errors.New("the learner refused the sample")
	ErrPromiseBroken = errors.New("the learner refused a sample, which one that is Local, Blind or Linear must not do")
)

// A Learner makes the functions that fit samples of a table's rows. Each serves one worker. Only Fit is required.
type Learner struct {
	Fit      func(t *Table) Fit
	Fast     func(t *Table, n int) FastFit // may return nil
	Smoother func(t *Table) Smoother

	FitWork   float64 // of a call to Fit
	SolveWork float64 // that any form spends beyond reading the sample
}

// A Fit returns the prediction at each input of the fit on a sample, given as to [Fitter.Fit].
// The result is valid until the next call.
type Fit func(counts, order []int) ([]*big.Rat, error)

// A FastFit predicts from the count of each row, or returns false to leave the sample to a [Fit].
type FastFit func(counts []int, out *Predictions) bool

// A Smoother sets hat, row by row, to the matrix that takes the sum of the labels at each input, times the labels' common
// denominator, to the prediction at each input. The last entry is the matrix's denominator.
type Smoother func(countsByInput []int, hat []arith.Integer) error

// FitWork returns the work of one fit, by the integer form if fast is set and there is one.
func (s *Study) FitWork(fast bool) float64 {
	if fast && s.Learner.Fast != nil {
		return 3*float64(s.Rows()) + s.Learner.SolveWork
	}
	return s.Learner.FitWork + s.Learner.SolveWork
}

// Predictions hold what a model predicts at each input. Under zero-one loss, Values are indices of classes, or -1.
// Otherwise they are numerators over Den, or Den is 0 and the predictions are Big[i]/BigDen.
type Predictions struct {
	Values []int64
	Den    int64
	Big    []*big.Int
	BigDen *big.Int
}

// NewPredictions returns room for the predictions at so many inputs.
func NewPredictions(inputs int) *Predictions {
	return &Predictions{Values: make([]int64, inputs), Den: 1, Big: arith.Ints(inputs), BigDen: arith.Int(1)}
}

// Widen makes Big and BigDen hold a regressor's predictions.
func (p *Predictions) Widen() {
	if p.Den != 0 {
		p.BigDen.SetInt64(p.Den)
		for i, v := range p.Values {
			p.Big[i].SetInt64(v)
		}
	}
}

// Narrow copies Big and BigDen to Values and Den if they fit.
func (p *Predictions) Narrow() {
	p.Den = 0
	for i, v := range p.Big {
		if !v.IsInt64() {
			return
		}
		p.Values[i] = v.Int64()
	}
	if p.BigDen.IsInt64() {
		p.Den = p.BigDen.Int64()
	}
}

// Expand multiplies the numerators and the denominator of widened predictions by a factor.
func (p *Predictions) Expand(factor *big.Int) {
	for _, v := range p.Big {
		v.Mul(v, factor)
	}
	p.BigDen.Mul(p.BigDen, factor)
	p.Narrow()
}

// A Fitter calls a study's learner for one worker, and leaves the answer in its Predictions.
type Fitter struct {
	*Predictions
	Fast FastFit // may be nil

	study  *Study
	fit    Fit
	scorer *Scorer
}

// NewFitter returns a fitter that tries the integer form first, if fast is set and the learner has one.
func (s *Study) NewFitter(fast bool) *Fitter {
	f := &Fitter{Predictions: NewPredictions(len(s.Inputs)), study: s, fit: s.Learner.Fit(s.Table), scorer: s.NewScorer()}
	if fast && s.Learner.Fast != nil {
		f.Fast = s.Learner.Fast(s.Table, s.N)
	}
	return f
}

// Fit trains on the sample with the given counts of each row, and returns the predictions, or nil on a refusal.
// The rows come in the given order, or sorted if it is nil.
func (f *Fitter) Fit(counts, order []int) (*Predictions, error) {
	if f.study.Unseen != nil {
		counts = counts[:f.study.Rows()]
		if slices.Max(counts) == 0 {
			return f.study.Unseen, nil
		}
	}
	if f.Fast == nil || !f.Fast(counts, f.Predictions) {
		if accepted, err := f.FitRows(counts, order); !accepted {
			return nil, err
		}
	} else if err := f.Check(); err != nil {
		return nil, err
	}
	f.scorer.Prepare(f.Predictions)
	return f.Predictions, nil
}

// Check reports what is wrong with the answer of the integer form.
func (f *Fitter) Check() error {
	if f.study.Loss.Tuning != ZeroOne {
		if f.Den < 0 || f.Den == 0 && f.BigDen.Sign() <= 0 {
			return errors.New("the learner's fast form gave a denominator that is not positive")
		}
		return nil
	}
	for _, class := range f.Values {
		if class < -1 || class >= int64(len(f.study.Classes)) {
			return fmt.Errorf("the learner's fast form predicted %d, which is not the index of a class", class)
		}
	}
	return nil
}

// FitRows trains without the integer form.
func (f *Fitter) FitRows(counts, order []int) (accepted bool, err error) {
	predictions, err := f.fit(counts, order)
	switch {
	case errors.Is(err, ErrRefused) && f.study.Unseen != nil:
		return false, ErrPromiseBroken
	case errors.Is(err, ErrRefused):
		return false, nil
	case err != nil:
		return false, err
	case f.study.Loss.Tuning == ZeroOne:
		for i, prediction := range predictions {
			f.Values[i] = int64(ClassOf(f.study.Classes, prediction))
		}
	default:
		f.Big, f.BigDen = arith.CommonDenominator(predictions)
		f.Narrow()
	}
	return true, nil
}
