package estimators

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Estimator is a way to estimate a learner's mean loss from one sample.
// A constructor given a bad parameter returns an Estimator whose every use fails
// with the reason.
type Estimator struct {
	name   string
	err    error
	caveat string

	// An estimator either has a formula, or holds rows out.
	formula   func(st *study) (float64, error)
	resamples bool // the formula needs the bootstrap
	draw      planner
	splits    int  // how many draw makes, or more if that is one a row
	shuffles  bool // draw depends on the seed
	keeps     structure
	fresh     int // the further rows of the population that it scores, in a simulation
}

// Name returns the estimator's name, which [ParseEstimator] reads.
func (e Estimator) Name() string { return e.name }

func (e Estimator) check() error {
	if e.name == "" {
		return errors.New("the estimator is empty: make one with ParseEstimator or a constructor")
	}
	return prefix(e.name, e.err)
}

// Folds returns how many test sets e holds out of so many rows: 0 for the bootstraps and the corrections.
func (e Estimator) Folds(rows int) int { return min(rows, e.splits) }

// A structure is what a kind of folds keeps together.
type structure int

const (
	independentRows structure = iota
	classShares
	givenSplits // whatever the user's own splits keep
	wholeGroups
	timeOrder
)

// HoldsOut reports whether e scores rows by fits that never saw them, as [KFold] does and the bootstraps do not.
func (e Estimator) HoldsOut() bool { return e.draw != nil }

// Resamples reports whether e is a bootstrap.
func (e Estimator) Resamples() bool { return e.resamples }

// Repeats reports whether [Options.Repeats] applies to e.
func (e Estimator) Repeats() bool { return e.shuffles }

// Leaks reports whether e fits on rows that the folds keep from its test rows: later ones, or those of the same group.
func (e Estimator) Leaks(folds Estimator) bool {
	return (e.HoldsOut() || e.resamples) && e.keeps < wholeGroups && folds.keeps >= wholeGroups
}

// Caveat completes a sentence that starts with e's name, with what a reader must know to use its figure. It may be
// empty.
func (e Estimator) Caveat() string { return e.caveat }

// plan draws e's splits of s, as often as opt says. They are drawn from the first row of each set of copies, and the
// others follow it.
func (e Estimator) plan(s sample, opt Options) (plan, error) {
	if s.copies != nil && e.keeps != givenSplits {
		firsts, sets := s.withoutCopies()
		p, err := e.plan(firsts, opt)
		return p.over(sets), err
	}
	p, err := e.draw(s, opt.Seed)
	for p.repeats = 1; err == nil && e.shuffles && p.repeats < opt.Repeats; p.repeats++ {
		var more plan
		more, err = e.draw(s, stream(opt.Seed, -1-p.repeats).Uint64())
		p.tests = append(p.tests, more.tests...)
	}
	return p, err
}

// Splits returns the splits that [Estimate] would use for e on rows with the
// labels y. A bootstrap gives one for each resample: Train holds the n rows
// drawn, with repeats, and Test those left out, which may be none.
func (e Estimator) Splits(y []float64, opt Options) ([]Split, error) {
	if err := cmp.Or(e.check(), checkLabels(y), opt.check(len(y))); err != nil {
		return nil, err
	}
	var splits []Split
	switch s := opt.sample(nil, y); {
	case e.HoldsOut():
		p, err := e.plan(s, opt)
		if err != nil {
			return nil, prefix(e.name, err)
		}
		for k := range p.tests {
			splits = append(splits, Split{slices.Clone(p.trainingRows(len(y), k)), slices.Clone(p.tests[k])})
		}
	case e.resamples:
		resample := s.resampler(opt.Seed)
		for b := range opt.resamples() {
			train := drawn(resample(b))
			splits = append(splits, Split{train, without(len(y), train)})
		}
	default:
		return nil, fmt.Errorf("%s does not split the rows", e.name)
	}
	return splits, nil
}
