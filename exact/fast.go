package exact

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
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
	sample := make([]Row, 0, min(f.study.N, 64))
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

// spotCheckFast compares the integer form with Fit on a few small samples. Above all, that catches a built-in learner
// whose Fit was replaced and whose Fast was not. A population that takes long to list is let pass.
func (s *Study) spotCheckFast() error {
	if s.Learner.Fast == nil || s.Population.size() > 1024 {
		return nil
	}
	fast, plain, random := s.fitter(true), s.fitter(false), rand.New(rand.NewPCG(1, 1))
	for n := min(s.N, 7); n > max(0, min(s.N, 7)-4) && fast.fast != nil; n-- {
		counts := make([]int, len(s.Population.Rows()))
		for range n {
			counts[random.IntN(len(counts))]++
		}
		if !fast.fast(counts, fast.Predictions) {
			continue
		}
		want, err := plain.fit(counts, nil)
		if err = errors.Join(err, fast.check()); err != nil {
			return err
		}
		if want == nil || !fast.equal(want, s.Learner.Loss) {
			return fmt.Errorf("the learner's Fast and Fit disagree on the sample with the row counts %v; mend or clear Fast", counts)
		}
	}
	return nil
}

func (p *Predictions) equal(q *Predictions, loss Loss) bool {
	if loss == ZeroOne {
		return slices.Equal(p.Values, q.Values)
	}
	p.widen()
	q.widen()
	return slices.EqualFunc(p.Big, q.Big, func(a, b *big.Int) bool { return intProduct(a, q.BigDen).Cmp(intProduct(b, p.BigDen)) == 0 })
}
