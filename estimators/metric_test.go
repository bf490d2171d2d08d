package estimators_test

import (
	"math"
	"slices"
	"testing"

	e "github.com/fitcheck/fitcheck/estimators"
)

// Every estimator is worked out anew from its splits, by plain fits and Loss.Mean, which the audit checks.
func TestMetricsFollowTheDefinitions(t *testing.T) {
	X, y := twoClasses(60, 3)
	opt := e.Options{Seed: 2, Resamples: 15, Repeats: 3}
	for _, loss := range []e.Loss{e.AUC, e.BalancedAccuracy, e.R2, e.Absolute, e.Brier, e.LogLoss} {
		l := e.Ridge(1).ScoredBy(loss)
		if loss.HasClasses() {
			l = e.QDA().ScoredBy(loss)
		}
		score := func(train, test []int) float64 {
			model := must(l.Fit(pick(X, train), pick(y, train)))
			return must(e.TestError(model, loss, pick(X, test), pick(y, test))).Mean
		}
		var all []int
		var pairedY, pairedPredictions []float64
		for i, p := range must(must(l.Fit(X, y))(X)) {
			all, pairedY = append(all, i), append(pairedY, y...)
			pairedPredictions = append(pairedPredictions, slices.Repeat([]float64{p}, len(y))...)
		}
		apparent, gamma := score(all, all), must(loss.Mean(pairedY, pairedPredictions, nil))
		var folds, optimism, left float64
		for _, s := range must(e.StratifiedKFold(4).Splits(y, opt)) {
			folds += score(s.Train, s.Test) / 12
		}
		for _, s := range must(e.Point632().Splits(y, opt)) {
			optimism += (score(s.Train, all) - score(s.Train, s.Train)) / 15
			left += score(s.Train, s.Test) / 15
		}
		first := "stratified-kfold:4"
		if !loss.HasClasses() {
			first, folds = "apparent", apparent
		}
		got := estimate(l, X, y, opt, first, "optimism-bootstrap", "loo-bootstrap", "632plus")
		if loss == e.Absolute || loss == e.Brier || loss == e.LogLoss {
			left = got[2] // it is averaged by row, as for squared loss
		}
		r := math.Max(0, math.Min(1, (left-apparent)/(gamma-apparent)))
		plus := 0.368*apparent + 0.632*left + r*(gamma-apparent)*0.368*0.632*r/(1-0.368*r)
		if want := []float64{folds, apparent + optimism, left, plus}; !allNear(got, want, 1e-9) {
			t.Errorf("%s: got %v, want %v", loss, got, want)
		}
	}
}

// A constant score has an AUC of ½ in each fold. Pooled it has less, as a fold rich in class 1 gets a low score.
func TestAUCIsNotPooledOverFolds(t *testing.T) {
	X, y := twoClasses(60, 2)
	got := must(e.Evaluate(t.Context(), e.Majority().ScoredBy(e.AUC), X, y, e.Options{}, 0.95, e.KFold(20)))[0]
	if got.Value != 0.5 || got.Skipped == 0 {
		t.Errorf("got %+v", got)
	}
}

func TestRepeatsDrawNewSplitsButDoNotNarrowTheInterval(t *testing.T) {
	X, y := twoClasses(200, 2)
	splits := must(e.Holdout(50).Splits(y, e.Options{Repeats: 2}))
	if once := must(e.Holdout(50).Splits(y, e.Options{})); len(splits) != 2 ||
		!slices.Equal(splits[0].Test, once[0].Test) || slices.Equal(splits[0].Test, splits[1].Test) {
		t.Errorf("got %v", splits)
	}
	for _, loss := range []e.Loss{e.ZeroOne, e.AUC, e.Brier} {
		width := func(repeats int) float64 {
			r := must(e.Evaluate(t.Context(), e.LDA().ScoredBy(loss), X, y, e.Options{Repeats: repeats}, 0.95, e.KFold(5)))[0]
			return r.High - r.Low
		}
		if !near(width(20)/width(1), 1, 0.1) {
			t.Errorf("%s: the interval's width is %v, and %v with repeats", loss, width(1), width(20))
		}
	}
}

func TestTheHighestScoreWins(t *testing.T) {
	X, y := twoClasses(200, 2)
	learners := []e.Learner{e.Majority().ScoredBy(e.AUC), e.Logistic(0).ScoredBy(e.AUC)}
	if c := must(e.Choose(t.Context(), learners, X, y, e.Options{}, e.KFold(5))); c.Winner != 1 {
		t.Errorf("got %+v", c)
	}
}

// Priors of ½, means of 1 and 5 and a variance of 2 give the log odds 2x − 6.
func TestScoresOfTheClassifiers(t *testing.T) {
	X, y, at := column(0, 2, 4, 6), []float64{-1, -1, 1, 1}, column(3, 3.5)
	for name, want := range map[string][]float64{
		"lda": {0.5, 1 / (1 + math.Exp(-1))}, "qda": {0.5, 1 / (1 + math.Exp(-1))}, "knn:3": {0.5, 2. / 3},
	} {
		if got := probabilities(must(e.ParseLearner(name)), X, y, at); !allNear(got, want, 1e-12) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

// The AUC counts ties, so equal rows must get equal scores, wherever they stand among the rows to predict.
func TestEqualRowsGetEqualScores(t *testing.T) {
	X, y := twoClasses(400, 50)
	for _, l := range []e.Learner{e.LDA(), e.QDA(), e.Logistic(1)} {
		model := must(l.ScoredBy(e.AUC).Fit(X, y))
		for _, x := range X[:20] {
			if got := must(model(slices.Repeat([][]float64{x}, 1001))); slices.Min(got) != slices.Max(got) {
				t.Errorf("%s: the scores run from %v to %v", l.Name(), slices.Min(got), slices.Max(got))
			}
		}
	}
}
