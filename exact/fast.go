package exact

import (
	"errors"
	"fmt"
	"math/big"
)

// A FastFit is a learner's integer form; see [Learner.Fast]. It fits the sample that holds row k of [Population.Rows]
// counts[k] times, and writes the model's predictions to out. If it returns false, [Learner.Fit] takes that sample.
// It must not change or keep its arguments.
type FastFit func(counts []int, out *Predictions) bool

// Predictions hold what a model predicts at each of [Population.Inputs]. The slices come with the right length.
type Predictions struct {
	// A classifier sets Values[i] to the index of its prediction in [Population.Classes], or to -1 if it is none of them.
	// A regressor predicts Values[i]/Den, where Den is positive. The fractions need not be in lowest terms.
	Values []int64
	Den    int64

	// A regressor whose numbers overflow sets Den to 0, and predicts Big[i]/BigDen.
	Big    []*big.Int
	BigDen *big.Int
}

func newPredictions(inputs int) *Predictions {
	return &Predictions{Values: make([]int64, inputs), Den: 1, Big: newInts(inputs), BigDen: new(big.Int)}
}

// widen makes Big and BigDen hold a regressor's predictions.
func (p *Predictions) widen() {
	if p.Den != 0 {
		p.BigDen.SetInt64(p.Den)
		for i, v := range p.Values {
			p.Big[i].SetInt64(v)
		}
	}
}

// narrow copies Big and BigDen to Values and Den if they fit.
func (p *Predictions) narrow() {
	fits := p.BigDen.IsInt64()
	for i, v := range p.Big {
		fits, p.Values[i] = fits && v.IsInt64(), v.Int64()
	}
	if p.Den = 0; fits {
		p.Den = p.BigDen.Int64()
	}
}

// A fitter calls a study's learner for one worker, and leaves the answer in its Predictions.
type fitter struct {
	*Predictions
	study *Study
	fast  FastFit // may be nil
}

// fitter returns a fitter that tries the integer form first, if fast is set and the learner has one.
func (s *Study) fitter(fast bool) *fitter {
	f := &fitter{Predictions: newPredictions(len(s.Population.Inputs())), study: s}
	if fast && s.Learner.Fast != nil {
		f.fast = s.Learner.Fast(s.Population, s.N)
	}
	return f
}

// fit trains on the sample with the given counts of each row, and returns the predictions, or nil on a refusal.
// The rows come in the given order, or sorted if it is nil.
func (f *fitter) fit(counts, order []int) (*Predictions, error) {
	if f.fast != nil && f.fast(counts, f.Predictions) {
		return f.Predictions, f.check()
	}
	if accepted, err := f.fitRows(counts, order); !accepted {
		return nil, err
	}
	return f.Predictions, nil
}

// check reports what is wrong with the answer of the integer form.
func (f *fitter) check() error {
	if f.study.Learner.Loss == Squared {
		if f.Den < 0 || f.Den == 0 && f.BigDen.Sign() <= 0 {
			return errors.New("the learner's fast form gave a denominator that is not positive")
		}
		return nil
	}
	for _, class := range f.Values {
		if class < -1 || class >= int64(len(f.study.Population.classes)) {
			return fmt.Errorf("the learner's fast form predicted %d, which is not the index of a class", class)
		}
	}
	return nil
}

func (f *fitter) fitRows(counts, order []int) (accepted bool, err error) {
	l, classes, learner := f.study.Population.list(), f.study.Population.classes, &f.study.Learner
	sample := make([]Row, 0, f.study.N)
	for _, k := range order {
		sample = append(sample, l.rows[k])
	}
	for k := 0; order == nil && k < len(counts); k++ {
		for range counts[k] {
			sample = append(sample, l.rows[k])
		}
	}
	model, err := learner.Fit(sample, classes)
	if errors.Is(err, ErrRefused) {
		return false, nil
	}
	var predictions []*big.Rat
	if err == nil {
		predictions, err = l.predict(model)
	}
	if err != nil {
		return false, fmt.Errorf("fitting %d rows: %w", len(sample), err)
	}
	if learner.Loss == ZeroOne {
		for i, prediction := range predictions {
			f.Values[i] = int64(classIndex(classes, prediction))
		}
		return true, nil
	}
	f.Big, f.BigDen = integers(predictions)
	f.narrow()
	return true, nil
}
