package exact

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A Model is a func(x []*big.Rat) *big.Rat, which predicts the label at x.
type Model = study.Model

// ErrRefused, or an error that wraps it, is how [Learner.Fit] declines a sample. The study goes on, reports the
// probability of a refusal, and gives its figures conditional on none. Any other error stops the study.
// Refusals make holdout and K-fold far slower, since every way to split a sample into folds must then be listed.
var ErrRefused = study.ErrRefused

// A Learner is a rule that turns a sample into a model. Only Loss and Fit are required. The traits are promises that
// allow cheaper methods. A study tries each on up to 256 samples before it starts, unless its method is "sequences".
type Learner struct {
	Name string
	Loss Loss

	// Fit trains on a sample of at least one row. It is given the population's classes in increasing order, since the
	// sample may lack some. The same sample must give the same model. Calls may be concurrent. A study asks
	// the model at once and then reuses the slice, so Fit must copy a sample that it keeps for longer.
	Fit func(sample []Row, classes []*big.Rat) (Model, error)

	// Check, if set, reports why the learner cannot be used on a population.
	Check func(p *Population) error

	// Symmetric promises that the order of the rows does not matter. The method "multisets" then fits each multiset of
	// rows once, in the order of [Population.Rows].
	Symmetric bool

	// Local promises that the prediction at x depends only on the labels seen at x, and Blind that there is one
	// prediction for every x, which depends only on the labels. With Symmetric, either allows the method "cells".
	Local, Blind bool

	// Linear promises that predictions are linear in the labels, given the inputs. With Symmetric, it allows the method
	// "linear", which fits labels that the population lacks: all are 0 but one. These three traits also promise that
	// Fit refuses no sample.
	Linear bool

	// Fast, if set, returns a form of a symmetric learner that works on counts and integers, for samples of at most n
	// rows of p. It is called once for each worker, so the form may keep state, and it may return nil. It must predict
	// as Fit does. The method "sequences" ignores it.
	Fast func(p *Population, n int) FastFit

	// FitWork is the work of one call to Fit, in the steps of [Cost], if that is far from a few microseconds' worth.
	FitWork float64

	// solveCost, if set, is what any form of a fit needs beyond reading the sample.
	solveCost func(p *Population, n int) (work, bytes float64)

	// What else is known of a built-in learner. It holds only while Fast is set and Fit agrees with builtIn.
	builtIn func(sample []Row, classes []*big.Rat) (Model, error)
	bestOf  bool
}

// A FastFit is a learner's integer form, a func(counts []int, out *Predictions) bool. It fits the sample that holds row
// k of [Population.Rows] counts[k] times, and writes the model's predictions to out. If it returns false, the learner's
// Fit takes that sample. It must not change or keep its arguments.
type FastFit = study.FastFit

// Predictions hold what a model predicts at each of [Population.Inputs]. The slices come with the right length.
//
//	Values  []int64
//	Den     int64
//	Big     []*big.Int
//	BigDen  *big.Int
//
// A classifier sets Values[i] to the index of its prediction in [Population.Classes], or to -1 if it is none of them.
// A regressor predicts Values[i]/Den, where Den is positive. The fractions need not be in lowest terms. If its numbers
// overflow, it sets Den to 0, and predicts Big[i]/BigDen.
type Predictions = study.Predictions

// WithLoss returns the same learner, scored by another loss.
func (l Learner) WithLoss(loss Loss) Learner {
	if loss.Classifies() != l.Loss.Classifies() {
		l.Fast = nil // it answers in the wrong kind of label
	}
	l.Loss = loss
	return l
}

// Sorted returns a learner that sorts each sample by X and then by Y before l fits it, and so is symmetric. It suits a
// learner whose predictions depend on the order of the rows only through rounding.
func (l Learner) Sorted() Learner {
	fit := l.Fit
	l.Symmetric = true
	l.Fit = func(sample []Row, classes []*big.Rat) (Model, error) { return fit(sorted(sample), classes) }
	return l
}

func sorted(rows []Row) []Row { return slices.SortedFunc(slices.Values(rows), study.CompareRows) }

// internal returns the learner as the methods take it, for samples of n rows of p or of a table made from its rows.
func (l Learner) internal(p *Population, n int) study.Learner {
	features, inputs := float64(p.features+1), float64(len(p.Inputs()))
	var solve, bytes float64
	if l.solveCost != nil {
		solve, bytes = l.solveCost(p, n)
	}
	work := solve + cmp.Or(l.FitWork, 1000+500*inputs+float64(n)*features*(200+50*inputs))
	in := study.Learner{Fit: l.Fit, FitWork: work, FastWork: work, Bytes: bytes}
	if l.Fast != nil {
		in.FastWork, in.Smoothed = solve+3*float64(p.table.Rows()), l.Linear && l.builtIn != nil && l.Loss != ZeroOne
		in.Fast = func(t *study.Table, n int) FastFit {
			own := *t
			own.Total = arith.Sum(t.Weights) // a cell has the total of the whole population
			return l.Fast(newPopulation(&own, p.features, p.bits), n)
		}
	}
	return in
}

// learners is the table behind [ParseLearner]. A syntax with a colon takes an argument, optional if in brackets.
var learners = []named[Learner]{
	{"best-predictor", bare(bestPredictor())},
	{"majority", bare(majority())},
	{"histogram", bare(histogram())},
	{"knn:K", counted(1, maxCount, knn)},
	{"lda", bare(discriminant(DiscriminantOptions{}))},
	{"qda", bare(discriminant(DiscriminantOptions{Quadratic: true}))},
	{"ridge:L", withIntercept.ridge},
	{"least-squares[:P]", withIntercept.leastSquares},
	{"polynomial:K", counted(0, maxDegree, withIntercept.polynomial)},
	{"ridge-origin:L", throughOrigin.ridge},
	{"least-squares-origin[:P]", throughOrigin.leastSquares},
	{"polynomial-origin:K", counted(1, maxDegree, throughOrigin.polynomial)},
}

// ParseLearner returns a built-in learner by a name such as "histogram", "knn:3" or "ridge:1/2".
func ParseLearner(name string) (Learner, error) {
	learner, err := parseName("learner", learners, name)
	if err == nil {
		learner.Name, learner.builtIn = name, learner.Fit
	}
	return learner, err
}

// LearnerNames lists the forms that [ParseLearner] accepts.
func LearnerNames() []string { return syntaxes(learners) }
