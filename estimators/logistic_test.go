package estimators_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	e "github.com/fitcheck/fitcheck/estimators"
)

// twoClasses has normal features, and labels whose log odds are the first feature less the last.
func twoClasses(n, p int) (X [][]float64, y []float64) {
	X, _ = synthetic(e.LeastSquares(), n, p)
	r := rand.New(rand.NewPCG(3, 4))
	for _, x := range X {
		y = append(y, math.Ceil(1/(1+math.Exp(x[p-1]-x[0]))-r.Float64())+0)
	}
	return X, y
}

func probabilities(l e.Learner, X [][]float64, y []float64, at [][]float64) []float64 {
	return must(must(l.ScoredBy(e.Brier).Fit(X, y))(at))
}

// With a parameter for each distinct row, the fit gives the larger class's share at that row.
func TestLogisticOnTwoInputs(t *testing.T) {
	X, y := [][]float64{}, []float64{5, 5, 5, 8, 5, 8, 8}
	for _, x := range []float64{0, 0, 0, 0, 1, 1, 1} {
		X = append(X, []float64{1e9 + x, 1e-9 * x, 1 - x, 7})
	}
	if got := probabilities(e.Logistic(0), X, y, X[3:5]); !allNear(got, []float64{0.25, 2. / 3}, 1e-8) {
		t.Errorf("got %v", got)
	}
	if got := must(must(e.Logistic(0).Fit(X, y))(X[3:5])); !slices.Equal(got, []float64{5, 8}) {
		t.Errorf("the classes are %v", got)
	}
}

// The features' medians need not obey the relations between them: three indicators sum to 1, and their medians to 0.
func TestLogisticOnDependentFeatures(t *testing.T) {
	var X [][]float64
	var y []float64
	for i := range 12 {
		x := make([]float64, 3)
		x[i/4] = 1
		X, y = append(X, x), append(y, float64((i%4+i/4+1)/4))
	}
	got := probabilities(e.Logistic(0), X, y, pick(X, []int{0, 4, 8}))
	if !allNear(got, []float64{0.25, 0.5, 0.75}, 1e-8) {
		t.Errorf("three indicators: got %v", got)
	}

	l, opt := e.Logistic(1).ScoredBy(e.Brier), e.Options{}
	for _, features := range []int{25, 40, 90} {
		X, y = twoClasses(40, features)
		X[0][0] = 1e7
		// The intercept is free, so the mean probability is the larger class's share.
		if got := probabilities(l, X, y, X); !near(floats.Sum(got), floats.Sum(y), 1e-7) {
			t.Errorf("%d features: the probabilities sum to %v, and the labels to %v", features, floats.Sum(got), floats.Sum(y))
		}
		checkShortcuts(t, l, X, y, opt, 1e-6, "kfold:4")
	}
}

func TestSeparationIsNeverFitted(t *testing.T) {
	X, y := twoClasses(2000, 3)
	for name, spoil := range map[string]func(i int, x []float64){
		"complete":            func(i int, x []float64) { x[1] = x[2] + (y[i]-0.5)*1e-3 },
		"by a rare indicator": func(i int, x []float64) { x[1] = y[i] * float64(1-min(1, i%500)) },
		"but for a boundary":  func(i int, x []float64) { x[1] = (2*y[i] - 1) * float64(i%2) },
	} {
		for i, x := range X {
			spoil(i, x)
		}
		_, err := e.Logistic(0).Fit(X, y)
		if !errors.Is(err, e.ErrUndefined) || !strings.Contains(err.Error(), "a plane separates") {
			t.Errorf("%s: got the error %v", name, err)
		}
		if _, err := e.Logistic(1e-6).Fit(X, y); err != nil {
			t.Errorf("%s, with a penalty: %v", name, err)
		}
	}
}

// At the minimum the residuals are orthogonal to each feature.
func TestWhatOnlyLooksSeparatedIsFitted(t *testing.T) {
	for name, spoil := range map[string]func(X [][]float64, y []float64){
		"an outlier":                 func(X [][]float64, y []float64) { X[0][0], y[0] = 1e7, 1 },
		"an outlier on the far side": func(X [][]float64, y []float64) { X[0][0], y[0] = 1e7, 0 },
		"one pair overlaps": func(X [][]float64, y []float64) {
			for i, x := range X {
				x[0], x[1], y[i] = float64(i), 0, float64(i/100)
			}
			y[99], y[100] = 1, 0
		},
	} {
		X, y := twoClasses(200, 2)
		spoil(X, y)
		var gradient [2]float64
		for i, p := range probabilities(e.Logistic(0), X, y, X) {
			gradient[0], gradient[1] = gradient[0]+y[i]-p, gradient[1]+(y[i]-p)*X[i][0]
		}
		if math.Hypot(gradient[0], gradient[1]/1e3) > 1e-5 {
			t.Errorf("%s: the gradient is %v", name, gradient)
		}
	}
}

func TestShortcutsUnderOtherMetrics(t *testing.T) {
	for _, name := range []string{"logistic", "logistic:2", "lda", "qda", "knn:5", "majority"} {
		for _, loss := range []e.Loss{e.AUC, e.LogLoss, e.BalancedAccuracy} {
			l := must(e.ParseLearner(name)).ScoredBy(loss)
			X, y := twoClasses(120, 3)
			names := []string{"kfold:4", "forward:1", "632plus", "optimism-bootstrap"}
			if loss == e.LogLoss {
				names = append(names, "loo")
			}
			checkShortcuts(t, l, X, y, e.Options{Resamples: 10, Repeats: 2}, 1e-7, names...)
		}
	}
}

// A refit starts from the fit to all rows. If only held-out rows have a feature, its slope must not stay behind.
func TestLogisticRefitsForgetTheHeldOutRows(t *testing.T) {
	X, y := twoClasses(100, 3)
	rows := make([]int, len(y))
	for i, x := range X {
		rows[i], x[1] = i, float64(i/90)
	}
	l, split := e.Logistic(0).ScoredBy(e.LogLoss), e.OnSplits([]e.Split{{Train: rows[:90], Test: rows[90:]}})
	want := must(e.LogLoss.Mean(y[90:], probabilities(l, X[:90], y[:90], X[90:]), nil))
	if got := must(e.Estimate(t.Context(), l, X, y, e.Options{}, split))[0]; !near(got, want, 1e-8) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSeparatedResamplesAreCountedOrRefused(t *testing.T) {
	run := func(n int) ([]e.Result, error) {
		X, y := twoClasses(n, 4)
		return e.Evaluate(t.Context(), e.Logistic(0), X, y, e.Options{}, 0.95, e.OptimismBootstrap())
	}
	if got, err := run(40); err != nil || got[0].Skipped == 0 {
		t.Errorf("40 rows: %+v, %v", got, err)
	}
	if _, err := run(25); !errors.Is(err, e.ErrUndefined) || !strings.Contains(err.Error(), "of 200 resamples") {
		t.Errorf("25 rows: %v", err)
	}
}
