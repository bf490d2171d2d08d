package exact

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// ownFolds is K-fold cross-validation as a user would write it, for a K that divides n.
func ownFolds(k int, loss Loss, options EstimatorOptions) Estimator {
	return NewEstimator(fmt.Sprint("kfold:", k), func(sample []Row, fit func([]Row) (Model, error)) (*big.Rat, error) {
		total, size := new(big.Rat), len(sample)/k
		for from := 0; from < len(sample); from += size {
			model, err := fit(slices.Concat(sample[:from], sample[from+size:]))
			if err != nil {
				return nil, err
			}
			total.Add(total, loss.Mean(model, sample[from:from+size]))
		}
		return total.Quo(total, arith.Rat(k)), nil
	}, options)
}

func TestOwnEstimatorsMatchTheBuiltInOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, k := drawStudy(t, builtIn, 3, 1), rapid.SampledFrom([]int{2, 4}).Draw(t, "folds")
		s.N, s.Estimators = 4, mustEstimators(fmt.Sprint("kfold:", k))
		maybeRefuse(t, &s)
		want, err := s.Run(background)
		if errors.Is(err, ErrRefused) {
			return
		}
		s.Estimators = []Estimator{ownFolds(k, s.Learner.Loss, EstimatorOptions{Symmetric: k == 4})}
		got := mustRun(t, s)
		sameResult(t, got, want)
		if k == 2 {
			wantText(t, "sequences", got.Method)
		}
	})
}

func TestOwnEstimatorsNameWhatIsWrong(t *testing.T) {
	own := func(estimate func([]Row, func([]Row) (Model, error)) (*big.Rat, error)) Estimator {
		return NewEstimator("mine", estimate, EstimatorOptions{})
	}
	type fit = func([]Row) (Model, error)
	for want, e := range map[string]Estimator{
		"kfold:2 is not Symmetric":     ownFolds(2, ZeroOne, EstimatorOptions{Symmetric: true}),
		"NewEstimator with a function": own(nil),
		"mine on 4 rows: broken":       own(func([]Row, fit) (*big.Rat, error) { return nil, errors.New("broken") }),
		"returned no estimate":         own(func([]Row, fit) (*big.Rat, error) { return nil, nil }),
		"mine on 4 rows: no rows":      own(func(_ []Row, fit fit) (*big.Rat, error) { return nil, errorOf(fit(nil)) }),
	} {
		s := workload("histogram", 4)
		s.Estimators = []Estimator{e}
		wantError(t, errorOf(s.Run(background)), want)
	}
}

// K-fold is described from moments, unless a refusal makes the study list every split. The two must agree, on samples
// that are too large for the method "sequences".
func TestFoldMomentsMatchListingEverySplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStudy(t, []string{"histogram", "knn:2", "polynomial:0", "ridge:1/2"}, 3, 1)
		s.N = rapid.IntRange(6, 9).Draw(t, "n")
		s.Method, s.Estimators = "multisets", mustEstimators(fmt.Sprint("kfold:", rapid.IntRange(2, 4).Draw(t, "folds")))
		got := mustRun(t, s).Estimates[0]

		// No K-fold training set has one row, so only the hold-out estimator meets this refusal.
		inner := s.Learner
		s.Learner = Learner{Loss: inner.Loss, Symmetric: true, Fit: func(sample []Row, classes []*big.Rat) (Model, error) {
			if len(sample) == 1 {
				return nil, ErrRefused
			}
			return inner.Fit(sample, classes)
		}}
		s.Estimators = append(s.Estimators, mustEstimators(fmt.Sprint("holdout:", s.N-1))...)
		if want := mustRun(t, s).Estimates[0]; !sameFractions(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// The figures come from independent code in fractions.
func TestFoldsOfAFairCoin(t *testing.T) {
	s := Study{Population: parsePopulation("0; 1", ""), Learner: mustLearner("majority"), N: 12}
	s.Estimators = mustEstimators("kfold:2", "kfold:3", "kfold:4", "kfold:6", "kfold:12")
	for _, s.Method = range []string{"sequences", "multisets", "cells"} {
		var mse []any
		for _, e := range mustRun(t, s).Estimates {
			mse = append(mse, e.MSE)
		}
		wantText(t, "203/6144 223/6144 1007/24576 571/12288 949/12288", mse...)
	}
}

// zipf has 8 inputs, whose probabilities go as 1/i in one class and as 1/(9 − i) in the other.
func zipf(n int, estimators ...string) Study {
	var rows, weights []string
	for i := 1; i <= 8; i++ {
		rows, weights = append(rows, fmt.Sprint(i, 0), fmt.Sprint(i, 1)), append(weights, fmt.Sprint("1/", i, " 1/", 9-i))
	}
	p := parsePopulation(strings.Join(rows, ";"), strings.Join(weights, " "))
	return Study{Population: p, Learner: mustLearner("histogram"), N: n, Estimators: mustEstimators(estimators...)}
}

func TestCellsOnAZipfPopulation(t *testing.T) {
	r := mustRun(t, zipf(20, "loo", "632", "loo-bootstrap", "optimism-bootstrap"))
	decimal := func(f Figure) string { return f.Rat().FloatString(6) }
	wantText(t, "cells 0.155798 0.304790 0.302131", r.Method, decimal(r.Apparent), decimal(r.Estimates[0].Mean),
		decimal(r.Risk))

	s := zipf(4, "632", "loo-bootstrap", "optimism-bootstrap")
	s.Method = "multisets"
	want := mustRun(t, s)
	s.Method = "cells"
	sameResult(t, mustRun(t, s), want)
}

func TestKFoldGivesItsMeanWhenItsVarianceIsOutOfReach(t *testing.T) {
	s := zipf(5, "kfold:2", "loo", "kfold:5")
	want := mustRun(t, s)
	s.Method = "cells"
	wantError(t, errorOf(s.Run(background)), "does not describe the estimator kfold:2")
	s.Limits.Work = 2e6
	got := mustRun(t, s)
	for _, i := range []int{0, 2} {
		e := &want.Estimates[i]
		e.Variance, e.MSE, e.OutOfReach = Figure{}, Figure{}, got.Estimates[i].OutOfReach
		wantError(t, errors.New(e.OutOfReach), "the variance and mse of "+e.Estimator+" are out of reach")
	}
	sameResult(t, got, want)

	for _, s := range []Study{zipf(60), workload("line", 41), workload("no-signal", 1001)} {
		s.Estimators = mustEstimators("kfold:10")
		if e := mustRun(t, s).Estimates[0]; !e.Bias.Exact() || e.MSE.Low != nil ||
			!strings.Contains(e.OutOfReach, "the largest n that fits") {
			t.Errorf("%s: %+v", s.Learner.Name, e)
		}
	}

	s = workload("histogram", 6)
	s.Learner, s.Estimators = refusing(s.Learner, s.Population.Rows()[0], 0), mustEstimators("kfold:3")
	s.Limits.Work = must(s.Cost()).Work
	wantError(t, errorOf(s.Run(background)), "every split into folds must be listed")
	s.Limits.Work--
	wantError(t, errorOf(s.Run(background)), "K-fold's mean is no mean of risks")
}

func TestPoint632(t *testing.T) {
	for rates, want := range map[string]string{
		"0.1 0.3 0.5":  "283/1250 13/51",    // R = 1/2
		"0.1 0.9 0.5":  "757/1250 941/1250", // E = gamma, R = 1
		"0.3 0.1 0.5":  "217/1250 217/1250", // Err1 < err
		"0.3 0.5 0.25": "533/1250 533/1250", // gamma < err
	} {
		r := parseNumbers(rates)
		wantText(t, want, Point632(big.NewRat(632, 1000), r[0], r[1]), Point632Plus(big.NewRat(632, 1000), r[0], r[1], r[2]))
	}
}
