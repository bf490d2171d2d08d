package metric

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/probe"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

// Score is a scorer's answer.
type Score struct {
	Mean   float64
	StdErr *float64
}

type (
	scorerFunc = func(model call.Predict, X [][]float64, y []float64) (Score, error)
	scorer     = run.Typed[run.NoClaim, scorerFunc]
)

// Scorer is the role of a function that scores a fitted model on a test set.
var Scorer = run.Role[run.NoClaim, scorerFunc]{
	Name:      "scorer",
	Arguments: []call.Argument{call.Fixed("model", call.FirstFeature), call.X, call.Y},
	Results:   []string{"Mean", "StdErr"},
	Features:  []string{"prediction"},
	Options:   []string{"loss", "metric"},
	Varies:    Metric.Varies,
	Laws:      []run.Law[*scorer]{testErrorUnbiased, testErrorValue},
	Complete: func(s *scorer) error {
		if s.Graded() {
			s.Takes = metric.Probabilities
		}
		if s.RowLoss == nil {
			s.Unchecked = []string{"a metric's standard error, if any, is held only to the metric's range"}
		}
		return nil
	},
}

// scoreModel gives the scorer a model that predicts the first feature, so that a case shows the predictions.
func scoreModel(s *scorer, c data.Case) (Score, error) {
	var used atomic.Bool
	got, err := s.On(c)(func(X [][]float64) ([]float64, error) {
		used.Store(true)
		return call.FirstFeature(X)
	}, c.X, c.Y)
	if err == nil && !used.Load() {
		err = probe.ErrUnused
	}
	return got, err
}

func rowLosses(s *scorer, c data.Case) []*big.Rat {
	return data.Times(len(c.X), func(i int) *big.Rat { return frac.Of(s.RowLoss(c.Y[i], c.X[i][0])) })
}

var testErrorValue = run.Law[*scorer]{
	Name:        "test-error-value",
	Statement:   "The test error is the mean loss or the metric, and a mean loss has the standard error √(Var(loss)/m).",
	Assumptions: "The variance may be divided by m or by m − 1. A metric is defined.",
	Kinds:       predicted[scorerFunc],
	Cases:       48,
	Check: func(s *scorer, c data.Case) error {
		var got Score
		err := checkScore(s.Prepared, c, func(all data.Case) (_ float64, err error) {
			got, err = scoreModel(s, all)
			return got.Mean, err
		})
		switch {
		case err != nil || c.Rows() == 1: // one row has no variance under the divisor m − 1
		case got.StdErr != nil && s.RowLoss != nil:
			err = standardError(s, *got.StdErr, c)
		case got.StdErr != nil:
			err = boundedStandardError(s, *got.StdErr, c)
		case s.RowLoss != nil:
			s.Conventions = []string{"no standard error"}
		}
		return err
	},
}

// standardError accepts each way in which libraries count weighted rows, and either divisor for the variance.
func standardError(s *scorer, got float64, c data.Case) error {
	copies, weights := float64(max(c.Repeat, 1)), call.Weights.Of(c).([]float64)
	present := copies * float64(floats.Count(func(w float64) bool { return w > 0 }, weights))
	if present < 2 {
		return nil
	}
	losses, m := rowLosses(s, c), copies*floats.Sum(weights)
	mean := frac.Mean(losses, weights)
	squares := data.Map(losses, func(loss *big.Rat) float64 { return frac.Float(frac.Square(frac.Sub(loss, mean))) })
	squaredWeights := data.Map(weights, func(w float64) float64 { return w * w })
	variance, effective := stat.Mean(squares, weights), m*m/(copies*floats.Sum(squaredWeights))

	s.Conventions = nil
	var right, slips check.Candidates
	accept := func(name string, spread, rows float64) { // spread is the square of the standard error, with the divisor m
		for divisor, want := range []float64{spread, spread * rows / (rows - 1)} {
			name := "standard error with divisor " + []string{"m", "m − 1"}[divisor] + name
			// A variance from the mean square is good to rounding in that square.
			rounding := s.Tolerance.Margin(1e-9)*want + s.Tolerance.Margin(1e-12)*frac.Float(frac.Square(mean))/m
			if got >= 0 && math.Abs(got*got-want) <= rounding {
				s.Conventions = append(s.Conventions, name)
			}
			right.Add(name, frac.Of(math.Sqrt(want)))
		}
	}
	if !s.Weights {
		accept("", variance/m, m)
	} else {
		accept(", weights as counts", variance/m, m)
		accept(", Kish's effective rows", variance/effective, effective)
		for _, rows := range []float64{present, float64(c.Rows())} {
			accept(", sampling weights", copies*floats.Dot(squares, squaredWeights)/(m*m), rows)
			accept(", weights as precisions", variance/rows, rows)
		}
	}
	if s.Conventions != nil {
		return nil
	}
	if !data.Finite(got) {
		return check.Broken(fmt.Sprint("standard error ", got), frac.String(right[0].Value),
			"the standard error is not a finite number")
	}
	deviation := math.Sqrt(variance)
	slips.Add("the standard deviation is divided by m, not by √m", frac.Of(deviation/m))
	slips.Add("a root is taken once too often: the standard deviation stands for the variance",
		frac.Of(math.Sqrt(deviation/m)))
	slips.Add("the standard deviation is not divided by √m", frac.Of(deviation))
	return s.Match("standard error", got, right, slips...)
}

// boundedStandardError checks only that a metric's standard error is within its range, as it has no one formula. A mean
// of losses or its root is at most the largest value of one row.
func boundedStandardError(s *scorer, got float64, c data.Case) error {
	most := s.Formula.Max - s.Formula.Min
	if s.Formula.Min == 0 && math.IsInf(most, 1) {
		most = 0
		for i, x := range c.X {
			if one := value(s.Measure, c.Y[i:i+1], x[:1], nil); one != nil {
				most = max(most, frac.Float(one))
			}
		}
	}
	if got < 0 || got > most+s.Tolerance.Slack(most) {
		return check.Broken("standard error "+frac.Decimal(got), "from 0 to "+frac.Decimal(most),
			"the standard error is outside the range of the metric itself")
	}
	return nil
}

var testErrorUnbiased = run.Law[*scorer]{
	Name:        "test-error-unbiased",
	Statement:   "Over all test sets of m rows, the test error has the risk as its mean and Var(loss)/m as its variance.",
	Assumptions: "The model is fixed, and test rows are independent draws from the population.",
	Applies:     func(s *scorer) bool { return s.RowLoss != nil && s.Shape.MinRows <= 4 },
	Kinds: func(s *scorer) []gen.Kind {
		tiny := gen.Degenerate("a tiny population", gen.Predicted(s.Takes, gen.Between(2, 4), 2))
		return gen.Then([]gen.Kind{tiny}, func(r *gen.Source, c *data.Case) { c.M = r.Rows(gen.Between(1, 3)) })
	},
	Cases: 40,
	Check: func(s *scorer, c data.Case) error {
		if c.M < max(s.Shape.MinRows, 1) || len(c.Y) == 0 || !predictsClasses(s.Prepared, c) {
			return check.ErrSkip
		}
		var answers []*big.Rat
		for _, rows := range data.Sequences(data.UpTo(len(c.X)), c.M) {
			got, err := scoreModel(s, c.Take(rows))
			if err != nil {
				return err
			}
			answers = append(answers, frac.Of(got.Mean))
		}
		risk, spread := frac.Moments(rowLosses(s, c))
		mean, variance := frac.Moments(answers)
		return cmp.Or(
			s.Match("mean over all test sets", frac.Float(mean), check.Candidates{{Value: risk}}, check.Sum(risk, float64(c.M))),
			s.Match("variance over all test sets", frac.Float(variance),
				check.Candidates{{Value: frac.Quo(spread, frac.Int(c.M))}}))
	},
}
