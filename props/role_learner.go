package props

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props/internal/classify"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/linear"
)

// RoleLearner is the role of a [Learner].
const RoleLearner Role = "learner"

// Predict is a fitted model: one prediction for each row of X.
// Class labels are whole numbers held in float64.
type Predict = func(X [][]float64) ([]float64, error)

// PredictProbabilities is a fitted classifier that gives, for each row of X,
// the probabilities of the sample's classes in rising order.
type PredictProbabilities = func(X [][]float64) ([][]float64, error)

// Fit is a learning rule: it fits a model to the rows of X and their labels y.
type Fit = func(X [][]float64, y []float64) (Predict, error)

// EachRow turns a function of one row into a [Predict].
func EachRow(predict func(x []float64) float64) Predict {
	return func(X [][]float64) ([]float64, error) { return data.Map(X, predict), nil }
}

// Learner is a learning rule. The claim is "least-squares", "least-squares:P", "polynomial:K",
// "ridge:L", "majority", "histogram", "best-predictor", "knn:K", "lda" or "qda"; with Probabilities,
// "logistic" or "logistic:L"; or "regressor" or "classifier", for the general laws only.
func Learner(name, claim string, fit Fit) Subject {
	s := Subject{Name: name, Role: RoleLearner, Claim: claim, Func: fit}
	if r, err := s.read(); err == nil {
		s.Loss = r.Loss
	}
	return s
}

// WeightedLearner is a [Learner] with a weight for each row.
func WeightedLearner(name, claim string, fit func(X [][]float64, y, weights []float64) (Predict, error)) Subject {
	s := Learner(name, claim, nil)
	s.Weights, s.Func = true, fit
	return s
}

// learning is the meaning of a learner's claim. At most one of linear, rule and logistic is set.
type learning struct {
	loss  Loss
	kinds []gen.Kind // for a classifier, the first two are well scaled

	linear   *linear.Model
	rule     classify.Rule
	bayes    bool     // the rule has posterior probabilities
	logistic *big.Rat // the penalty
}

// named reports whether the claim fixes the values of the predictions.
func (l learning) named() bool { return l.linear != nil || l.rule != nil || l.logistic != nil }

var learnerRole = role{
	name:      RoleLearner,
	signature: reflect.TypeFor[Fit](),
	arguments: []string{"X", "y"},
	options:   []string{"probabilities"},
	claims: []claim{
		is("least-squares", leastSquares(linear.All)),
		counted("least-squares:P", 0, leastSquares),
		counted("polynomial:K", 0, polynomial),
		penalised("ridge:L", ridge),
		is("majority", learning{loss: ZeroOne, kinds: gen.Votes, rule: classify.Vote("majority")}),
		is("histogram", learning{loss: ZeroOne, kinds: gen.Votes, rule: classify.Vote("histogram")}),
		is("best-predictor", learning{loss: ZeroOne, kinds: gen.Signs, rule: classify.BestPredictor}),
		counted("knn:K", 1, func(k int) learning {
			return learning{loss: ZeroOne, kinds: gen.Neighbours(k), rule: classify.Neighbours(k)}
		}),
		is("lda", learning{loss: ZeroOne, kinds: gen.Discriminants, rule: classify.Discriminant(false), bayes: true}),
		is("qda", learning{loss: ZeroOne, kinds: gen.Discriminants, rule: classify.Discriminant(true), bayes: true}),
		is("logistic", logistic(new(big.Rat))),
		penalised("logistic:L", logistic),
		is("regressor", learning{loss: Squared}),
		is("classifier", learning{loss: ZeroOne, kinds: gen.Classifications}),
	},
	laws: slices.Concat(
		[]law{exactMinimum, repeatedRows, exactPrediction, exactDecision, knownClasses, probabilitiesAddUp, bayesProbabilities, logisticMinimum},
		stateLaws, []law{weightsRepeatRows}),
	complete: completeLearner,
	judges:   func(*subject) []string { return []string{"weights"} },
	unchecked: func(s *subject) []string {
		switch l := s.learning(); {
		case !l.named():
			return append(wholeWeights(s), s.Claim+": values are not checked")
		case s.Probabilities && !l.bayes && l.logistic == nil:
			return append(wholeWeights(s), s.Claim+": the values of the probabilities are not checked")
		}
		return wholeWeights(s)
	},
}

func (s *subject) learning() learning { return s.meaning.(learning) }

func leastSquares(features int) learning {
	return learning{loss: Squared, kinds: gen.Regressions, linear: &linear.Model{Columns: features}}
}

// polynomial gives a line the same inputs as least squares on one feature.
func polynomial(degree int) learning {
	l := learning{loss: Squared, kinds: gen.Curves(degree), linear: &linear.Model{Columns: degree, Powers: true}}
	if degree == 1 {
		l.kinds = gen.Regressions
	}
	return l
}

func ridge(penalty *big.Rat) learning {
	if penalty.Sign() == 0 {
		return leastSquares(linear.All)
	}
	return learning{loss: Squared, kinds: gen.Penalised, linear: &linear.Model{Columns: linear.All, Penalty: penalty}}
}

func logistic(penalty *big.Rat) learning {
	return learning{loss: ZeroOne, kinds: gen.Overlaps, logistic: penalty}
}

func completeLearner(s *subject) error {
	l := s.learning()
	s.Loss, s.measure = l.loss, losses[l.loss]
	switch {
	case s.Probabilities && !s.classes():
		return fmt.Errorf("%s predicts numbers, so it has no probabilities", s.Claim)
	case l.logistic != nil && !s.Probabilities:
		return fmt.Errorf("the claim %s is checked by its probabilities, so it needs that option", s.Claim)
	case l.logistic != nil:
		s.Shape.MaxClasses = 2
	case l.linear != nil && l.linear.Powers:
		s.Shape.MaxFeatures = max(s.Shape.MinFeatures, 1)
	case l.linear != nil:
		s.Shape.MinFeatures = max(s.Shape.MinFeatures, l.linear.Columns)
	}
	return nil
}

// fitOn fits a learner on a case, or the member of a family that is nearest to 2. If its model gives
// probabilities, reduce makes one number of each row of them.
func (s *subject) fitOn(c data.Case, reduce func(classes, probabilities []float64) float64) (Predict, error) {
	c = c.Expanded()
	if len(c.X) == 0 || len(c.Y) == 0 || s.classes() && len(data.Distinct(c.Y)) < 2 { // few classifiers take one class
		return nil, ErrSkip
	}
	if s.Role == RoleFamily {
		return bind[FamilyFunc](s, c)(c.X, c.Y, min(2, c.Width()))
	}
	if !s.Probabilities {
		return bind[Fit](s, c)(c.X, c.Y)
	}
	model, err := s.fitProbabilities(c)
	classes := data.Distinct(c.Y)
	return func(X [][]float64) ([]float64, error) {
		rows, err := model(X)
		if err != nil {
			return nil, err
		}
		return data.Map(rows, func(p []float64) float64 { return reduce(classes, p) }), nil
	}, err
}

// predictOn fits on a case, and predicts its test rows.
func (s *subject) predictOn(c data.Case, reduce func(classes, probabilities []float64) float64) (Predict, []float64, error) {
	if len(c.TestX) == 0 {
		return nil, nil, ErrSkip
	}
	model, err := s.fitOn(c, reduce)
	if err != nil {
		return nil, nil, err
	}
	predictions, err := model(c.TestX)
	return model, predictions, err
}

func likeliestClass(classes, p []float64) float64 { return classes[floats.MaxIdx(p)] }
