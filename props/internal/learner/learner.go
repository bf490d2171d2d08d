// Package learner has the roles that fit a model, learner and family, with their laws.
package learner

import (
	"fmt"
	"math/big"
	"reflect"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/learner/classify"
	"github.com/fitcheck/fitcheck/props/internal/learner/linear"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

// Learner is the role of a learning rule.
var Learner = run.Role[claim, call.Fit]{
	Name:      "learner",
	Arguments: []call.Argument{call.X, call.Y},
	Options:   []string{"probabilities"},
	Varies:    []string{"weights"},
	Claims: []run.Claim[claim]{
		run.Is("least-squares", leastSquares(linear.All)),
		run.Counted("least-squares:P", 0, leastSquares),
		run.Counted("polynomial:K", 0, polynomial),
		run.Numbered("ridge:L", aPenalty, ridge),
		run.Is("majority", claim{kinds: gen.Votes, rule: classify.Vote("majority")}),
		run.Is("histogram", claim{kinds: gen.Votes, rule: classify.Vote("histogram")}),
		run.Is("best-predictor", claim{kinds: gen.Signs, rule: classify.BestPredictor}),
		run.Counted("knn:K", 1, neighbours),
		run.Is("lda", claim{kinds: gen.Discriminants, rule: classify.Discriminant(false), bayes: true}),
		run.Is("qda", claim{kinds: gen.Discriminants, rule: classify.Discriminant(true), bayes: true}),
		run.Is("logistic", claim{kinds: gen.Overlaps, logistic: new(big.Rat)}),
		run.Numbered("logistic:L", aPenalty, logistic),
		run.Is("regressor", claim{learns: true}),
		run.Is("classifier", claim{kinds: gen.Classifications, learns: true}),
		run.Is("baseline-regressor", claim{}),
		run.Is("baseline-classifier", claim{kinds: gen.Classifications}),
	},
	Laws: run.Via(asSubject[call.Fit],
		exactMinimum, repeatedRows, exactPrediction, exactDecision, knownClasses, plainSignal,
		probabilitiesAddUp, bayesProbabilities, logisticMinimum,
		independentModels, independentFits, independentRows, largeBatches, weightsRepeatRows),
	Complete: complete[call.Fit],
}

// Family is the role of a sequence of least-squares models, each holding the one before.
var Family = run.Role[claim, familyFit]{
	Name:      "family",
	Arguments: []call.Argument{call.X, call.Y, {Name: "k", Of: func(c data.Case) any { return c.Width() }}},
	Varies:    Learner.Varies,
	Claims:    []run.Claim[claim]{run.Is("polynomial", polynomial(maxDegree)), run.Is("nested", leastSquares(linear.All))},
	Laws: run.Via(asSubject[familyFit], exactMinimum, exactPrediction, nestedTrainingError,
		independentModels, independentFits, independentRows, largeBatches, weightsRepeatRows),
	Complete: complete[familyFit],
}

// maxDegree is the last member of a polynomial family that is tried.
const maxDegree = 7

func leastSquares(features int) claim {
	return claim{kinds: gen.Regressions, linear: &linear.Model{Columns: features}}
}

// polynomial gives a line the same inputs as least squares on one feature.
func polynomial(degree int) claim {
	l := leastSquares(degree)
	if l.linear.Powers = true; degree != 1 {
		l.kinds = gen.Curves(degree)
	}
	return l
}

const aPenalty = "a penalty of at least 0"

func ridge(penalty *big.Rat) (claim, bool) {
	l := leastSquares(linear.All)
	if penalty.Sign() > 0 {
		l.kinds, l.linear.Penalty = gen.Penalised, penalty
	}
	return l, penalty.Sign() >= 0
}

func logistic(penalty *big.Rat) (claim, bool) {
	return claim{kinds: gen.Overlaps, logistic: penalty}, penalty.Sign() >= 0
}

func neighbours(k int) claim { return claim{kinds: gen.Neighbours(k), rule: classify.Neighbours(k)} }

func complete[F any](t *run.Typed[claim, F]) error {
	s := asSubject(t)
	if s.Loss = check.Squared; s.linear == nil && s.kinds != nil {
		s.Loss = check.ZeroOne
	}
	s.Measure, s.Preserve = check.Losses[s.Loss], append(s.Preserve, data.Case.Varied, s.determined)
	if s.Probabilities {
		s.Signature.Func = reflect.TypeFor[probabilityFit]()
	}
	if !s.named() {
		s.Unchecked = []string{s.Claim + ": values are not checked"}
	} else if s.Probabilities && !s.bayes && s.logistic == nil {
		s.Unchecked = []string{s.Claim + ": the values of the probabilities are not checked"}
	}
	switch b := &s.Shape; {
	case s.Probabilities && !s.Classes():
		return fmt.Errorf("%s predicts numbers, so it has no probabilities", s.Claim)
	case s.logistic != nil && !s.Probabilities:
		return fmt.Errorf("the claim %s is checked by its probabilities, so it needs that option", s.Claim)
	case s.logistic != nil:
		b.MaxClasses = 2
	case s.isPolynomial():
		b.MaxFeatures = max(b.MinFeatures, 1)
	case s.linear != nil:
		b.MinFeatures = max(b.MinFeatures, s.linear.Columns)
	}
	return nil
}
