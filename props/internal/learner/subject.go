package learner

import (
	"fmt"
	"math/big"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/learner/classify"
	"github.com/fitcheck/fitcheck/props/internal/learner/linear"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

type (
	law = run.Law[*subject]

	familyFit = func(X [][]float64, y []float64, k int) (call.Predict, error)

	// A probabilityModel gives, for each row of X, the probabilities of the sample's classes in rising order.
	probabilityModel = func(X [][]float64) ([][]float64, error)
	probabilityFit   = func(X [][]float64, y []float64) (probabilityModel, error)

	// A summary makes one number of the probabilities p of the classes.
	summary func(classes, p []float64) float64
)

// claim is what a learner claims to be. At most one of linear, rule and logistic is set.
type claim struct {
	// The cases for the laws on values. For a classifier, the first two are well scaled.
	// A regressor has none unless it is linear.
	kinds []gen.Kind

	linear   *linear.Model
	rule     classify.Rule
	bayes    bool     // the rule has posterior probabilities
	logistic *big.Rat // the penalty
	learns   bool     // no formula is claimed, but the learner is no baseline
}

// subject is a learner or a family, as their laws see both.
type subject struct {
	*run.Prepared
	claim
}

func asSubject[F any](t *run.Typed[claim, F]) *subject { return &subject{t.Prepared, t.Meaning} }

func (s *subject) isFamily() bool     { return s.Role == "family" }
func (s *subject) isPolynomial() bool { return s.linear != nil && s.linear.Powers }

func claimedKinds(s *subject) []gen.Kind { return s.kinds }

// named reports whether the claim fixes the values of the predictions.
func (s *subject) named() bool { return s.linear != nil || s.rule != nil || s.logistic != nil }

// The methods below return a model even if the fit fails. Every call of that model then returns the fit's error.

// fit fits a learner that predicts labels, or member k of a family.
func (s *subject) fit(c data.Case, k int) call.Predict {
	if c = c.Expanded(); len(c.Y) == 0 || s.Classes() && data.Levels(c.Y) < 2 { // few classifiers take one class
		return orFailing[[]float64](nil, check.ErrSkip)
	} else if s.isFamily() {
		return orFailing(run.Bind[familyFit](s.Prepared, c)(c.X, c.Y, k))
	}
	return orFailing(run.Bind[call.Fit](s.Prepared, c)(c.X, c.Y))
}

// fitProbabilities checks that the model gives one probability for each class of the sample.
func (s *subject) fitProbabilities(c data.Case) probabilityModel {
	c, classes := c.Expanded(), data.Levels(c.Y)
	if classes < 2 {
		return orFailing[[][]float64](nil, check.ErrSkip)
	}
	model := orFailing(run.Bind[probabilityFit](s.Prepared, c)(c.X, c.Y))
	return func(X [][]float64) ([][]float64, error) {
		rows, err := model(X)
		if err != nil {
			return nil, err
		}
		for _, p := range rows {
			if len(p) != classes {
				return nil, check.Broken("the probabilities "+data.ShowAll(p), fmt.Sprint(classes, " of them"),
					"there is not one probability for each class of the sample")
			}
		}
		return rows, nil
	}
}

// model fits any subject, so that it gives one number for each row. Of a family it fits the member nearest to 2.
func (s *subject) model(c data.Case, summarise summary) call.Predict {
	if !s.Probabilities {
		return s.fit(c, min(2, c.Width()))
	}
	model, classes := s.fitProbabilities(c), data.Distinct(c.Y)
	return func(X [][]float64) ([]float64, error) {
		rows, err := model(X)
		return data.Map(rows, func(p []float64) float64 { return summarise(classes, p) }), err
	}
}

// predict fits on a case, and predicts its test rows.
func (s *subject) predict(c data.Case, summarise summary) ([]float64, error) {
	return s.model(c, summarise)(c.TestX)
}

// orFailing returns the model, or else one that returns err. Either skips the case if it is asked about no rows.
func orFailing[T any](model func([][]float64) (T, error), err error) func([][]float64) (T, error) {
	return func(X [][]float64) (none T, _ error) {
		if len(X) == 0 {
			return none, check.ErrSkip
		} else if err != nil {
			return none, err
		}
		return model(X)
	}
}

func likeliestClass(classes, p []float64) float64 { return classes[floats.MaxIdx(p)] }

// meanClass has no ties, unlike the likeliest class.
var meanClass summary = floats.Dot
