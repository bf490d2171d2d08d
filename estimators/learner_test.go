package estimators_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/fitcheck/fitcheck/estimators"
)

func column(values ...float64) [][]float64 { return slices.Collect(slices.Chunk(values, 1)) }

func TestKnownPredictions(t *testing.T) {
	for _, c := range []struct {
		name    string
		learner estimators.Learner
		X       [][]float64
		y, x    []float64
		want    float64
	}{
		{"least norm is in the original basis", estimators.Polynomial(2), column(0, 1), []float64{0, 1}, []float64{3}, 6},
		{"through the origin", estimators.Polynomial(2).ThroughOrigin(), column(1), []float64{1}, []float64{3}, 6},
		{"a large offset hides no feature", estimators.LeastSquares(), column(1e15, 1e15+1), []float64{0, 1},
			[]float64{1e15 + 5}, 5},
		{"no features", estimators.Polynomial(0), [][]float64{{}, {}}, []float64{1, 2}, []float64{}, 1.5},
		{"no features for knn", estimators.KNN(1), make([][]float64, 3), []float64{1, 2, 2}, []float64{}, 2},
		{"no features for lda", estimators.LDA(), make([][]float64, 3), []float64{1, 2, 2}, []float64{}, 2},
		{"no features for qda", estimators.QDA(), make([][]float64, 3), []float64{1, 2, 2}, []float64{}, 2},
		{"a rounded tie hides no small feature", estimators.KNN(1), [][]float64{{0.3, 2e-12}, {0.1, 1e-12}}, []float64{0, 1},
			[]float64{0.2, 0}, 1},
		{"an offset makes no tie", estimators.KNN(1), column(1e9-3*0x1p-23, 1e9+2*0x1p-23), []float64{0, 1}, []float64{1e9},
			1},
		{"nor does it for lda", estimators.LDA(), column(1e9-3*0x1p-23, 1e9+2*0x1p-23), []float64{0, 1}, []float64{1e9}, 1},
		{"only rounding makes a tie", estimators.KNN(1), column(0.1, 0.3-1e-14), []float64{0, 1}, []float64{0.2}, 1},
		{"0.2 lies midway", estimators.KNN(1), column(0.1, 0.3), []float64{0, 1}, []float64{0.2}, 0},
		{"0.2 lies midway for lda too", estimators.LDA(), column(200.3, 200.1), []float64{0, 1}, []float64{200.2}, 0},
		{"a small feature settles a large tie", estimators.KNN(1), [][]float64{{3e9, 4e9, 2e-9}, {5e9, 0, 1e-9}},
			[]float64{0, 1}, []float64{0, 0, 0}, 1},
		{"and does so for lda", estimators.LDA(), [][]float64{{1e9, 2e-9}, {1e9, 1e-9}}, []float64{0, 1}, []float64{0, 0}, 1},
		{"the lower rank wins on both spans", estimators.QDA(), column(-1, 0, 1, 0), []float64{0, 0, 0, 1}, []float64{0}, 1},
		{"an unseen input is a tie", estimators.Histogram().WithClasses(-5, 9), column(1), []float64{3}, []float64{2}, -5},
		{"zero has no sign", estimators.Histogram(), column(0, 1), []float64{3, 2}, []float64{math.Copysign(0, -1)}, 3},
		{"a tiny value is not zero", estimators.Histogram(), column(0, 1e-200, 1e-200, 1),
			[]float64{0, 1, 1, 1}, []float64{0}, 0},
		{"an absent class is never predicted", estimators.QDA().WithClasses(-5), column(1), []float64{3}, []float64{2}, 3},
		{"standardizing changes the nearest row", estimators.Standardized(estimators.KNN(1)),
			[][]float64{{0, 0, 7}, {100, 1, 7}}, []float64{0, 1}, []float64{40, 0.9, 8}, 1},
		{"the scale has divisor n", estimators.Standardized(estimators.Ridge(2)), column(10, 30), []float64{0, 4},
			[]float64{40}, 4},
		{"selection ignores units and signs", estimators.Selected(1, estimators.LeastSquares()),
			[][]float64{{0, 5, 3}, {900, 5, 2}, {800, 5, 1}}, []float64{1, 2, 3}, []float64{0, 0, -6}, 10},
		{"selection's ties go to the first", estimators.Selected(1, estimators.LeastSquares()),
			[][]float64{{0.1, 7}, {0.2, 14}, {0.4, 28}}, []float64{1, 2, 4}, []float64{1, 0}, 10},
		{"selection keeps the order", estimators.Selected(2, estimators.LeastSquaresOn(1)),
			[][]float64{{0, 0, 1}, {1, 0, 2}, {1, 0, 4}}, []float64{1, 2, 4}, []float64{2, 0, 0}, 5},
		{"selection treats classes as names", estimators.Selected(1, estimators.KNN(1)),
			[][]float64{{0, 0}, {1, 5}, {2, 0}, {3, 0}}, []float64{0, 1, 2, 2}, []float64{3, 5}, 1},
	} {
		if got := must(must(c.learner.Fit(c.X, c.y))([][]float64{c.x}))[0]; !near(got, c.want, 1e-12) {
			t.Errorf("%s: %s predicts %v, want %v", c.name, c.learner.Name(), got, c.want)
		}
	}
}

// Centring hides the offset that shows how coarsely a copy was rounded. The rounding must not become a feature.
func TestStepsKeepACopyRedundant(t *testing.T) {
	X, y := synthetic(estimators.LDA(), 20, 2)
	for _, x := range X {
		x[0] = 2e5 + math.Round(10*x[0])/10
		x[1] = 3 * x[0]
	}
	for _, l := range []estimators.Learner{estimators.LeastSquares(), estimators.LDA()} {
		want := estimate(l, X, y, estimators.Options{}, "apparent", "loo")
		for _, l := range []estimators.Learner{estimators.Standardized(l),
			estimators.Standardized(estimators.Selected(2, estimators.Standardized(l)))} {
			if got := estimate(l, X, y, estimators.Options{}, "apparent", "loo"); !allNear(got, want, 1e-9) {
				t.Errorf("%s: got %v, want %v", l.Name(), got, want)
			}
		}
	}
}

func TestPolynomialsAreAccurateOnCalendarYears(t *testing.T) {
	X, y := column(2015, 2016, 2017, 2018, 2019, 2020, 2021, 2022), []float64{0, 1, 1, 4, 2, 5, 3, 8}
	for k, want := range []float64{67. / 42, 611. / 462, 461. / 462, 743. / 858, 1369. / 1716, 0} {
		if got := estimate(estimators.Polynomial(k+2), X, y, estimators.Options{}, "apparent")[0]; !near(got, want, 1e-13) {
			t.Errorf("degree %d: got %v, want %v", k+2, got, want)
		}
	}
}

// The labels are a quintic plus a large residual that is orthogonal to every quintic.
func TestCoefficientsSurviveALargeResidual(t *testing.T) {
	X, y := column(10, 11, 12, 13, 14, 15, 16), []float64{1e9, -6e9, 15e9, -20e9, 15e9, -6e9, 1e9}
	for i, x := range powers(X, 5) {
		y[i] += 7 + x[0] + 2*x[1] + 3*x[2] + 4*x[3] + 5*x[4]
	}
	for _, c := range []estimators.Coefficients{
		must(estimators.Polynomial(5).Coefficients(X, y)), must(estimators.LeastSquares().Coefficients(powers(X, 5), y)),
	} {
		if !allNear(append(c.Slopes, c.Intercept), []float64{1, 2, 3, 4, 5, 7}, 1e-8) || c.Rank != 6 {
			t.Errorf("got %+v", c)
		}
	}
}

// Forming the normal equations here would cost ten digits.
func TestNearlyCollinearFeatures(t *testing.T) {
	X, y := synthetic(estimators.LeastSquares(), 300, 2)
	for i, x := range X {
		x[1] = x[0] + 1e-5*x[1]
		y[i] = 1e5*(x[1]-x[0]) + y[i]
	}
	got := must(must(estimators.LeastSquares().Fit(X, y))([][]float64{{0, 1e-5}}))[0]
	c := must(estimators.LeastSquares().Coefficients(X, y))
	if want := c.Intercept + 1e-5*c.Slopes[1]; !near(got, want, 1e-9) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNamesRoundTrip(t *testing.T) {
	filled := func(form string) string {
		if stem, _, ok := strings.Cut(form, ":"); ok {
			return stem + ":3"
		}
		return form
	}
	for _, form := range estimators.LearnerNames() {
		if got := must(estimators.ParseLearner(filled(form))).Name(); got != filled(form) {
			t.Errorf("%s is named %s", filled(form), got)
		}
	}
	for _, form := range estimators.EstimatorNames() {
		if got := must(estimators.ParseEstimator(filled(form))).Name(); got != filled(form) {
			t.Errorf("%s is named %s", filled(form), got)
		}
	}
	if got := must(estimators.ParseLearner("ridge:1/4")).Name(); got != "ridge:0.25" {
		t.Errorf("ridge:1/4 is named %s", got)
	}
}

func TestDataAreNeitherChangedNorKept(t *testing.T) {
	vandal := estimators.NewLearner("vandal", estimators.Squared,
		func(X [][]float64, y []float64) (estimators.Predict, error) {
			X[0][0], y[0] = 9, 9
			return func(X [][]float64) ([]float64, error) {
				X[0][0] = 9
				return make([]float64, len(X)), nil
			}, nil
		})
	learners := []estimators.Learner{vandal, estimators.Standardized(estimators.LDA()),
		estimators.Selected(1, estimators.KNN(1))}
	for _, name := range withShortcuts {
		learners = append(learners, must(estimators.ParseLearner(name)))
	}
	for _, l := range learners {
		X, y := synthetic(l, 40, 2)
		estimate(l, X, y, estimators.Options{Resamples: 5}, "632plus", "loo", "kfold:3")
		model := must(l.Fit(X, y))
		before := must(model(X))
		sameX, sameY := synthetic(l, 40, 2)
		if !slices.EqualFunc(X, sameX, slices.Equal) || !slices.Equal(y, sameY) {
			t.Errorf("%s changed its data", l.Name())
		}
		for i := range X {
			X[i][0], X[i][1], y[i] = 5, 5, 5
		}
		if !slices.Equal(must(model(sameX)), before) {
			t.Errorf("%s kept its data", l.Name())
		}
	}
}

func TestCancellation(t *testing.T) {
	for _, name := range withShortcuts {
		l := must(estimators.ParseLearner(name))
		X, y := synthetic(l, 40, 2)
		for _, l := range []estimators.Learner{l, l.Plain()} {
			ctx, cancel := context.WithCancel(t.Context())
			opt := estimators.Options{Resamples: 1 << 40, Progress: func(float64) { cancel() }}
			for _, e := range []estimators.Estimator{estimators.Point632(), estimators.LeaveOneOut(), estimators.KFold(2),
				estimators.Apparent()} {
				if _, err := estimators.Estimate(ctx, l, X, y, opt, e); !errors.Is(err, context.Canceled) {
					t.Errorf("%s, %s: got %v", name, e.Name(), err)
				}
			}
		}
	}
}
