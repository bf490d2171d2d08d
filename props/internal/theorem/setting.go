package theorem

import (
	"context"
	"errors"
	"math/big"

	"github.com/google/go-cmp/cmp"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// Oracle is what the theorems ask of package exact. Tests put faults in, to see each theorem fail.
type Oracle struct {
	run          func(exact.Study, context.Context) (*exact.Result, error)
	polynomials  func(exact.Study, context.Context, ...string) ([]exact.Polynomial, error)
	choose       func(exact.Selection, context.Context) (*exact.Winner, error)
	parseLearner func(name string) (exact.Learner, error)
	fitLinear    func([]exact.Row, exact.LinearOptions) (*exact.LinearFit, error)
	riskOf       func(*exact.Population, exact.Model, exact.Loss) (*big.Rat, error)
}

// Exact is package exact as it is.
var Exact = Oracle{exact.Study.Run, exact.Study.Polynomials, exact.Selection.Run, exact.ParseLearner, exact.FitLinear, (*exact.Population).Risk}

// Theorem is a statement about statistics.
type Theorem struct {
	Name, Statement, Assumptions string

	Kinds   []gen.Kind
	Assumes func(setting) bool // nil if every setting will do
	Holds   func(setting) error
	Cases   int
}

// Check tests the theorem on one case. The oracle may not refuse one that meets the assumptions.
func (t Theorem) Check(o Oracle, c data.Case) error {
	s, err := o.setting(c)
	if err == nil && t.Assumes != nil && !t.Assumes(s) {
		return check.ErrSkip
	} else if err == nil {
		err = t.Holds(s)
	}
	var miss *check.Miss
	if err == nil || errors.As(err, &miss) || errors.Is(err, check.ErrSkip) {
		return err
	}
	return &check.Miss{Got: err.Error(), Want: "an answer", Cause: "the oracle refused a valid input"}
}

// setting is a case in exact terms.
type setting struct {
	Oracle
	data.Case
	rows       []exact.Row // equally likely, so a repeated row weighs more
	population *exact.Population
	learner    exact.Learner // named by Rule
}

// setting reads a case. One without rows stands for the population no-signal:Features.
func (o Oracle) setting(c data.Case) (s setting, err error) {
	if c.Rule == "" || len(c.Y) != len(c.X) || len(c.X)+c.Features == 0 {
		return s, check.ErrSkip
	}
	s = setting{Oracle: o, Case: c, rows: frac.Rows(c.X, c.Y)}
	if c.X == nil {
		s.population, err = exact.NoSignal(c.Features)
	} else {
		s.population, err = exact.NewPopulation(s.rows, nil)
	}
	if err != nil {
		return s, err
	}
	return s.under(c.Rule)
}

// under returns s with another learner. It skips one that cannot be used on the population.
func (s setting) under(rule string) (_ setting, err error) {
	var ordered bool
	if s.learner, ordered = orderedLearners[rule]; !ordered {
		s.learner, err = s.parseLearner(rule)
	}
	if err == nil && s.learner.Check != nil && s.learner.Check(s.population) != nil {
		err = check.ErrSkip
	}
	return s, err
}

// over returns s with another population.
func (s setting) over(rows []exact.Row) (_ setting, err error) {
	s.rows = rows
	s.population, err = exact.NewPopulation(rows, nil)
	return s, err
}

// frozen fits the learner on the first N rows. It returns that model, and s with a learner that always gives it.
func (s setting) frozen() (exact.Model, setting, error) {
	model, err := s.fit(s.rows[:min(s.N, len(s.rows))])
	s.learner = exact.Learner{
		Loss: s.learner.Loss, Symmetric: true,
		Fit: func([]exact.Row, []*big.Rat) (exact.Model, error) { return model, nil },
	}
	return model, s, err
}

func (s setting) fit(sample []exact.Row) (exact.Model, error) {
	return s.learner.Fit(sample, s.population.Classes())
}

// study asks the oracle about samples of n rows.
func (s setting) study(n int, estimators ...string) (*exact.Result, error) {
	study := exact.Study{Population: s.population, Learner: s.learner, N: n}
	for _, name := range estimators {
		e, err := exact.ParseEstimator(name)
		if err != nil {
			return nil, err
		}
		study.Estimators = append(study.Estimators, e)
	}
	return s.ask(study)
}

// joint asks the oracle about samples of N rows, and for each pair of a training error and a risk.
func (s setting) joint() (*exact.Result, error) {
	return s.ask(exact.Study{Population: s.population, Learner: s.learner, N: s.N, Joint: true})
}

func (s setting) ask(study exact.Study) (*exact.Result, error) {
	return s.run(study, context.Background())
}

// training is one sample, and the model fitted on it.
type training struct {
	sample []exact.Row
	model  exact.Model
}

// trainings fits every sample of N rows, with no help from the oracle's enumeration.
func (s setting) trainings() ([]training, error) {
	var all []training
	for _, sample := range data.Sequences(s.rows, s.N) {
		model, err := s.fit(sample)
		if err != nil {
			return nil, err
		}
		all = append(all, training{sample, model})
	}
	return all, nil
}

// lossOf returns a model's loss as a function of the row.
func (s setting) lossOf(model exact.Model) func(exact.Row) *big.Rat {
	return func(z exact.Row) *big.Rat { return s.learner.Loss.Of(z.Y, model(z.X)) }
}

// expected is the mean of f over equally likely outcomes.
func expected[T any](outcomes []T, f func(T) *big.Rat) *big.Rat {
	sum := new(big.Rat)
	for _, outcome := range outcomes {
		sum.Add(sum, f(outcome))
	}
	return sum.Quo(sum, frac.Int(len(outcomes)))
}

var equalFractions = cmp.Comparer(func(a, b *big.Rat) bool { return a == b || a != nil && b != nil && a.Cmp(b) == 0 })

// equal returns a finding with the given cause unless got = want.
func equal(got, want *big.Rat, cause string) error {
	if cmp.Equal(got, want, equalFractions) {
		return nil
	}
	return &check.Miss{Got: frac.String(got), Want: frac.String(want), Cause: cause}
}

// atMost returns a finding with the given cause unless got ≤ bound.
func atMost(got, bound *big.Rat, cause string) error {
	if got.Cmp(bound) <= 0 {
		return nil
	}
	return &check.Miss{Got: frac.String(got), Want: "at most " + frac.String(bound), Cause: cause}
}
