package report

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
)

// A Study is the result for one learner at one sample size. The name of its row is the method.
type Study struct {
	Learner string
	N       int
	Notes   []string
	Row
	Estimators []Row
	OutOfReach []string // notes on the figures that were asked for, but are past a limit

	inputs  []input
	joint   []Figures
	verdict []string // which estimator a simulation shows to be best
}

// A Row holds the figures of a learner or of an estimator.
type Row struct {
	Name    string
	Figures Figures

	extra   Figures // those that JSON and CSV give, but not the text's table
	refusal string  // the probability of a refusal, unless it is zero

	// The rest is for an estimator.
	points     []Figures // of its distribution
	outOfReach string    // why its variance and mse are undefined
	best       bool      // it is shown to have the least mse of several
}

// An input holds the terms of the risk at one x.
type input struct {
	x       []string
	figures Figures
}

// A Selection is the result of fitting several learners on N rows, and choosing among them on M more.
type Selection struct {
	Study  // only its name, size and row
	M      int
	chosen Figures // the probability that each learner wins, under its name
}

func exactRow(name string, refused *big.Rat, figures ...figure) Row {
	row := Row{Name: name, Figures: figures}
	if refused != nil && refused.Sign() > 0 {
		row.extra, row.refusal = Figures{exactly("refused", refused)}, inSentence(refused)
	}
	return row
}

// SetExact fills in the study from an exact result. It keeps the terms at each input only if perInput is set.
func (s *Study) SetExact(r *exact.Result, perInput bool) {
	s.Row = exactRow(r.Method, r.Refused,
		bounded("apparent", r.Apparent), bounded("risk", r.Risk), bounded("optimism", r.Optimism))
	if r.Decomposition != nil {
		s.Figures = withTerms(r.Decomposition.Terms, s.Figures...)
	}
	if perInput {
		s.inputs = data.Map(r.Decomposition.At, func(at exact.InputTerms) input {
			return input{data.Map(at.X, (*big.Rat).RatString), withTerms(at.Terms, exactly("probability", at.Probability),
				exactly("mean_label", at.MeanLabel), bounded("mean_prediction", at.MeanPrediction))}
		})
	}
	for _, o := range r.Joint {
		s.joint = append(s.joint, point("apparent", o.Apparent, o.Risk, o.Probability))
	}
	for _, e := range r.Estimates {
		row := exactRow(e.Estimator, e.Refused,
			bounded("mean", e.Mean), bounded("bias", e.Bias), bounded("variance", e.Variance), bounded("mse", e.MSE))
		if row.outOfReach = e.OutOfReach; e.OutOfReach != "" {
			s.OutOfReach = append(s.OutOfReach, fmt.Sprintf("at n = %d, %s.", s.N, e.OutOfReach))
		}
		// An estimator is best if no other's mse is proven less, and none is out of reach.
		row.best = len(r.Estimates) > 1 && e.MSE.Low != nil && data.All(r.Estimates, func(other exact.Estimate) bool {
			return other.OutOfReach == "" && (other.MSE.High == nil || other.MSE.High.Cmp(e.MSE.Low) >= 0)
		})
		s.Estimators = append(s.Estimators, row)
	}
}

// AddDistribution adds to an estimator the points of its distribution and its interval's coverage. Either may be nil.
func (s *Study) AddDistribution(estimator string, points []exact.Point, coverage *big.Rat) {
	e := &s.Estimators[slices.IndexFunc(s.Estimators, func(e Row) bool { return e.Name == estimator })]
	for _, p := range points {
		e.points = append(e.points, point("estimate", p.Estimate, p.Risk, p.Probability))
	}
	if coverage != nil {
		e.Figures = append(e.Figures, exactly("coverage", coverage))
	}
}

// SetExact fills in the selection from an exact result.
func (s *Selection) SetExact(w *exact.Winner, learners []exact.Learner) {
	s.Row = exactRow("", w.Refused, bounded("score", w.Score), bounded("risk", w.Risk), bounded("optimism", w.Optimism))
	for i, learner := range learners {
		s.chosen = append(s.chosen, bounded(learner.Name, w.Chosen[i]))
	}
}

func withTerms(t exact.Terms, figures ...figure) Figures {
	return append(figures, bounded("noise", t.Noise), bounded("bias2", t.Bias2), bounded("variance", t.Variance))
}

func point(name string, value, risk, probability *big.Rat) Figures {
	return Figures{exactly(name, value), exactly("risk", risk), exactly("probability", probability)}
}
