package theorem

import (
	"context"
	"math/big"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// The terms in which the theorems are written.
type (
	fraction = *big.Rat
	vector   = []fraction
	row      = exact.Row
)

// Oracle is what the theorems ask of package exact. Tests put faults in, to see each theorem fail.
type Oracle struct {
	run          func(exact.Study, context.Context) (*exact.Result, error)
	polynomials  func(exact.Study, context.Context, ...string) ([]exact.Polynomial, error)
	choose       func(exact.Selection, context.Context) (*exact.Winner, error)
	parseLearner func(name string) (exact.Learner, error)
	fitLinear    func([]row, exact.LinearOptions) (*exact.LinearFit, error)
	riskOf       func(*exact.Population, exact.Model, exact.Loss) (fraction, error)
}

// Exact is package exact as it is.
var Exact = Oracle{
	exact.Study.Run, exact.Study.Polynomials, exact.Selection.Run, exact.ParseLearner, exact.FitLinear,
	(*exact.Population).Risk,
}

// setting is a case in exact terms.
type setting struct {
	Oracle
	data.Case
	rows       []row // equally likely, so a repeated row weighs more
	population *exact.Population
	learner    exact.Learner // named by Rule
}

// setting reads a case. One without rows stands for the population no-signal:Features.
func (o Oracle) setting(c data.Case) setting {
	assume(c.Rule != "" && len(c.Y) == len(c.X) && len(c.X)+c.Features > 0)
	s := setting{Oracle: o, Case: c}
	if c.X != nil {
		return s.over(frac.Rows(c.X, c.Y)).under(c.Rule)
	}
	s.population = must(exact.NoSignal(c.Features))
	return s.under(c.Rule)
}

// under returns s with another learner. It skips one that cannot be used on the population.
func (s setting) under(rule string) setting {
	var ordered bool
	if s.learner, ordered = orderedLearners[rule]; !ordered {
		s.learner = must(s.parseLearner(rule))
	}
	assume(s.learner.Check == nil || s.learner.Check(s.population) == nil)
	return s
}

// over returns s with another population.
func (s setting) over(rows []row) setting {
	s.rows, s.population = rows, must(exact.NewPopulation(rows, nil))
	return s
}

// fixModel fits a model on the first N rows, and makes the learner give that model whatever its sample.
func (s *setting) fixModel() exact.Model {
	model := s.fit(s.rows[:min(s.N, len(s.rows))])
	s.learner = exact.Learner{
		Loss: s.learner.Loss, Symmetric: true, Fit: func([]row, vector) (exact.Model, error) { return model, nil },
	}
	return model
}

func (s setting) fit(sample []row) exact.Model {
	return must(s.learner.Fit(sample, s.population.Classes()))
}

// design is the study of samples of n rows.
func (s setting) design(n int, estimators ...string) exact.Study {
	study := exact.Study{Population: s.population, Learner: s.learner, N: n}
	for _, name := range estimators {
		study.Estimators = append(study.Estimators, must(exact.ParseEstimator(name)))
	}
	return study
}

func (s setting) ask(study exact.Study) *exact.Result {
	return must(s.run(study, context.Background()))
}

// study asks the oracle about samples of N rows.
func (s setting) study(estimators ...string) *exact.Result {
	return s.ask(s.design(s.N, estimators...))
}

// joint also asks for the probability of each pair of a training error and a risk.
func (s setting) joint() *exact.Result {
	study := s.design(s.N)
	study.Joint = true
	return s.ask(study)
}

// models fits every sample of N rows, with no help from the oracle's enumeration.
func (s setting) models() []exact.Model { return data.Map(data.Sequences(s.rows, s.N), s.fit) }

// losses are those of a model on the rows.
func (s setting) losses(model exact.Model, rows ...row) vector {
	return data.Map(rows, func(z row) fraction { return s.learner.Loss.Of(z.Y, model(z.X)) })
}

// risk is a model's mean loss on the population.
func (s setting) risk(model exact.Model) fraction { return mean(s.losses(model, s.rows...)) }

func mean(values vector) fraction { return frac.Mean(values, nil) }

func variance(values vector) fraction {
	_, v := frac.Moments(values)
	return v
}

// expected is the mean of f over equally likely outcomes.
func expected[T any](outcomes []T, f func(T) fraction) fraction { return mean(data.Map(outcomes, f)) }

// divided is v/n.
func divided(v fraction, n int) fraction { return frac.Quo(v, frac.Int(n)) }
