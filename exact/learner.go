package exact

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
)

// A Model predicts the label at x.
type Model func(x []*big.Rat) *big.Rat

// ErrRefused, or an error that wraps it, is how [Learner.Fit] declines a sample. The study goes on, reports the
// probability of a refusal, and gives its figures conditional on none. Any other error stops the study.
var ErrRefused = errors.New("the learner refused the sample")

// A Learner is a rule that turns a sample into a model. Only Loss and Fit are required. The traits are promises, which
// open cheaper methods; a false promise gives wrong figures, so compare once with the method "sequences".
type Learner struct {
	Name string
	Loss Loss

	// Fit trains on a sample of at least one row. It is given the population's classes in increasing order, since the
	// sample may lack some. The same sample must give the same model. Calls may be concurrent.
	Fit func(sample []Row, classes []*big.Rat) (Model, error)

	// Check, if set, reports why the learner cannot be used on a population.
	Check func(p *Population) error

	// Symmetric promises that the order of the rows does not matter. The method "multisets" then fits each multiset of
	// rows at most once, in the order of [Population.Rows].
	Symmetric bool

	// Local promises that the prediction at x depends only on the labels seen at x, and Blind that there is one
	// prediction for every x, which depends only on the labels. With Symmetric, either opens the method "cells".
	Local, Blind bool

	// Linear promises that predictions are linear in the labels, given the inputs. With Symmetric, it opens the method
	// "linear". These three traits also promise that Fit refuses no sample.
	Linear bool

	// Fast, if set, returns a form of a symmetric learner that works on counts and integers, for samples of at most n
	// rows of p. It is called once for each worker, so the form may keep state, and it may return nil. It must predict
	// as Fit does, which a study tries on a few samples before it starts. The method "sequences" ignores it.
	Fast func(p *Population, n int) FastFit

	// FitWork is the work of one call to Fit, in the steps of [Cost], if that is far from a few microseconds' worth.
	FitWork float64

	// moreWork, if set, is the work of a fit beyond that of reading the sample and the inputs.
	moreWork func(p *Population, n int, fast bool) float64

	// fitBytes, if set, is the memory that one worker's fits take.
	fitBytes func(p *Population, n int) float64

	// What else is known of a built-in learner. It holds only while Fast is set.
	bestOf bool
	form   *linearForm
}

// learners is the table behind [ParseLearner]. A syntax with a colon takes an argument, optional if in brackets.
var learners = []named[Learner]{
	{"best-predictor", plain(bestPredictor)},
	{"majority", plain(majority)},
	{"histogram", plain(histogram)},
	{"knn:K", counted(1, maxCount, knn)},
	{"lda", plain(discriminant(DiscriminantOptions{}))},
	{"qda", plain(discriminant(DiscriminantOptions{Quadratic: true}))},
	{"ridge:L", parseRidge},
	{"least-squares[:P]", parseLeastSquares},
	{"polynomial:K", counted(0, maxDegree, polynomial)},
}

// ParseLearner returns a built-in learner by a name such as "histogram", "knn:3" or "ridge:1/2".
func ParseLearner(name string) (Learner, error) {
	learner, err := parseName("learner", learners, name)
	if err == nil {
		learner.Name = name
	}
	return learner, err
}

// LearnerNames lists the forms that [ParseLearner] accepts.
func LearnerNames() []string { return syntaxes(learners) }

// maxCount limits the whole numbers in names.
const maxCount = 1_000_000_000

// A named is a row in a table of learners or estimators. The argument of build is the text after the colon.
type named[T any] struct {
	syntax string
	build  func(argument string) (T, error)
}

func plain[T any](build func() T) func(string) (T, error) {
	return func(string) (T, error) { return build(), nil }
}

func counted[T any](least, most int, build func(int) T) func(string) (T, error) {
	return func(argument string) (none T, err error) {
		k, err := parseCount(argument, least, most)
		if err != nil {
			return none, err
		}
		return build(k), nil
	}
}

func parseName[T any](kind string, table []named[T], name string) (none T, err error) {
	head, argument, colon := strings.Cut(name, ":")
	for _, row := range table {
		prefix, _, takes := strings.Cut(row.syntax, ":")
		prefix, optional := strings.CutSuffix(prefix, "[")
		if head != prefix {
			continue
		}
		if colon != takes && !optional || colon && argument == "" {
			return none, fmt.Errorf("%s %.40q: write it as %s", kind, name, row.syntax)
		}
		value, err := row.build(argument)
		if err != nil {
			return none, fmt.Errorf("%s %.40q: %w", kind, name, err)
		}
		return value, nil
	}
	return none, fmt.Errorf("unknown %s %.40q; choose from %s", kind, name, strings.Join(syntaxes(table), ", "))
}

func syntaxes[T any](table []named[T]) []string {
	names := make([]string, len(table))
	for i, row := range table {
		names[i] = row.syntax
	}
	return names
}
