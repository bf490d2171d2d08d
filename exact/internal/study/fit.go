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

// A Model predicts the label at x.
type Model func(x []*big.Rat) *big.Rat

// PredictAll asks the model about every input.
func (m Model) PredictAll(predictions []*big.Rat, inputs [][]*big.Rat) error {
	if m == nil {
		return errors.New("the model is nil")
	}
	for i, x := range inputs {
		if predictions[i] = m(x); predictions[i] == nil {
			return fmt.Errorf("the model has no prediction at x = %v", x)
		}
	}
	return nil
}

// A Learner holds the ways to fit a sample. Fast may be nil, and a function that it returns serves one worker.
type Learner struct {
	Fit  func(sample []Row, classes []*big.Rat) (Model, error)
	Fast func(t *Table, n int) FastFit // may return nil

	Smoothed bool // whether it is known to be linear in the labels, so that a [Smoother] may stand in for Fast

	FitWork, FastWork float64 // of one fit, by Fit and by the quickest form
	Bytes             float64 // what a fit needs, if that may be much
}

// A FastFit predicts from the count of each row, or returns false to leave the sample to Fit.
type FastFit func(counts []int, out *Predictions) bool

// Predictions hold what a model predicts at each input. Under zero-one loss, Values are indices of classes, or -1.
// Otherwise they are numerators over Den, or Den is 0 and the predictions are Big[i]/BigDen.
type Predictions struct {
	Values []int64
	Den    int64
	Big    []*big.Int
	BigDen *big.Int
}

// A Fit holds what a model predicts at each input, as a class's index or a numerator, and last the denominator, which
// for a classifier is 1. A nil Fit stands for a refusal.
type Fit []arith.Integer

// Den returns the denominator.
func (f Fit) Den() arith.Integer { return f[len(f)-1] }

// Export writes a regressor's fit as an integer form must.
func (f Fit) Export(out *Predictions) {
	short := f.Den().Short()
	for i, v := range f[:len(out.Values)] {
		out.Values[i], short = v.Word(), short && v.Short()
	}
	if out.Den = f.Den().Word(); !short {
		out.Den = 0
		for i, v := range append(out.Big, out.BigDen) {
			v.Set(f[i].Big())
		}
	}
}

// A Fitter calls a study's learner for one worker. What it returns is valid until its next call.
type Fitter struct {
	*Predictions         // the latest answer
	Fast         FastFit // may be nil

	study        *Study
	rows, sample []Row
	predicted    []*big.Rat
	fit          Fit
}

// NewFitter returns a fitter that tries the integer form first, if fast is set and the learner has one.
func (s *Study) NewFitter(fast bool) *Fitter {
	inputs := len(s.Inputs)
	f := &Fitter{
		Predictions: &Predictions{Values: make([]int64, inputs), Den: 1, BigDen: big.NewInt(1)},
		study:       s, rows: s.List(), predicted: make([]*big.Rat, inputs), fit: make(Fit, inputs+1),
	}
	for range inputs {
		f.Big = append(f.Big, new(big.Int))
	}
	if fast && s.Learner.Fast != nil {
		f.Fast = s.Learner.Fast(s.Table, s.N)
	}
	if f.Fast != nil && s.Learner.Smoothed {
		f.Fast = s.bySmoothers(f.Fast)
	}
	return f
}

// Fit trains on the sample with the given counts of each row. They come in the given order, or sorted if it is nil.
func (f *Fitter) Fit(counts, order []int) (Fit, error) {
	if f.study.Unseen != nil {
		counts = counts[:f.study.Rows()]
		if slices.Max(counts) == 0 {
			return f.study.Unseen, nil
		}
	}
	if f.Fast != nil && f.Fast(counts, f.Predictions) {
		return f.Answer()
	}
	return f.FitRows(counts, order)
}

// Answer checks what the integer form predicted, and returns it as a Fit.
func (f *Fitter) Answer() (Fit, error) {
	if f.study.Loss == ZeroOne {
		f.Den = 1
	}
	for i, v := range f.Values {
		if f.study.Loss == ZeroOne && (v < -1 || v >= int64(len(f.study.Classes))) {
			return nil, fmt.Errorf("the learner's fast form predicted %d, which is not the index of a class", v)
		}
		f.fit[i] = arith.Int(v)
	}
	if f.fit[len(f.Values)] = arith.Int(f.Den); f.Den == 0 {
		for i, v := range append(f.Big, f.BigDen) {
			f.fit[i] = arith.Wrap(new(big.Int).Set(v))
		}
	}
	if f.fit.Den().Cmp(arith.Zero) <= 0 {
		return nil, errors.New("the learner's fast form gave a denominator that is not positive")
	}
	return f.fit, nil
}

// FitRows trains without the integer form. It leaves a classifier's predictions in Values too.
func (f *Fitter) FitRows(counts, order []int) (Fit, error) {
	err := f.study.Predict(f.predicted, f.Sample(counts, order), f.study.Inputs)
	switch {
	case errors.Is(err, ErrRefused) && f.study.Unseen != nil:
		return nil, ErrPromiseBroken
	case errors.Is(err, ErrRefused):
		return nil, nil
	case err != nil:
		return nil, err
	case f.study.Loss != ZeroOne:
		nums, den := arith.CommonDenominator(f.predicted)
		return append(nums, den), nil
	}
	for i, prediction := range f.predicted {
		f.Values[i] = int64(ClassOf(f.study.Classes, prediction))
	}
	return f.Answer()
}

// Predict fits the learner on a sample, and sets its prediction at each of some inputs.
func (s *Study) Predict(predictions []*big.Rat, sample []Row, inputs [][]*big.Rat) error {
	model, err := s.Learner.Fit(sample, s.Classes)
	if err != nil {
		return fmt.Errorf("fitting %d rows: %w", len(sample), err)
	}
	return model.PredictAll(predictions, inputs)
}

// Sample returns the rows in the given order or, if that is nil, each as often as its count. The result is valid until
// the next call, and the caller may reorder it.
func (f *Fitter) Sample(counts, order []int) []Row {
	sample := f.sample[:0]
	for _, k := range order {
		sample = append(sample, f.rows[k])
	}
	for k := 0; order == nil && k < len(counts); k++ {
		row, from := f.rows[k], len(sample)
		sample = slices.Grow(sample, counts[k])[:from+counts[k]]
		// Most places still hold the right row. Writing only the others makes a cheap learner 1.5 times as fast.
		for i := from; i < len(sample); i++ {
			old := &sample[i]
			if old.Y != row.Y || len(old.X) != len(row.X) || len(row.X) > 0 && &old.X[0] != &row.X[0] {
				*old = row
			}
		}
	}
	f.sample = sample
	return slices.Clip(sample)
}
