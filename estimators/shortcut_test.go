package estimators_test

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/estimators"
)

func tryEstimate(
	l estimators.Learner, X [][]float64, y []float64, opt estimators.Options, names ...string,
) ([]float64, error) {
	var all []estimators.Estimator
	for _, name := range names {
		all = append(all, must(estimators.ParseEstimator(name)))
	}
	return estimators.Estimate(context.Background(), l, X, y, opt, all...)
}

func estimate(l estimators.Learner, X [][]float64, y []float64, opt estimators.Options, names ...string) []float64 {
	return must(tryEstimate(l, X, y, opt, names...))
}

func allNear(got, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return near(a, b, tolerance) })
}

// checkShortcuts holds some estimates to those that come from refitting l on every training set.
func checkShortcuts(
	t rapid.TB, l estimators.Learner, X [][]float64, y []float64, opt estimators.Options, tolerance float64,
	names ...string,
) {
	t.Helper()
	got, want := estimate(l, X, y, opt, names...), estimate(l.Plain(), X, y, opt, names...)
	if !allNear(got, want, tolerance) {
		t.Errorf("%s by %s on %d × %d: %v are %v, but %v by refitting", l.Name(), l.Loss(), len(X), len(X[0]), names,
			got, want)
	}
}

// synthetic returns normal features, with labels that follow the first two and suit l.
func synthetic(l estimators.Learner, n, p int) (X [][]float64, y []float64) {
	r := rand.New(rand.NewPCG(1, 2))
	flat := make([]float64, n*p)
	for i := range flat {
		flat[i] = r.NormFloat64()
	}
	X = slices.Collect(slices.Chunk(flat, p))
	for _, x := range X {
		label := x[0] - x[1] + r.NormFloat64()
		if l.Loss() == estimators.ZeroOne {
			label = max(-1, min(1, math.Round(label)))
		}
		y = append(y, label)
	}
	return X, y
}

var withShortcuts = []string{"least-squares", "ridge:2", "polynomial:3", "lda", "qda", "knn:1", "knn:4", "histogram",
	"majority"}

// The generator's rare columns give rows of leverage one, and its small samples
// give folds that lose a class or a rank.
func TestShortcutsEqualThePlainRefit(t *testing.T) {
	for _, name := range withShortcuts {
		t.Run(name, func(t *testing.T) {
			rapid.Check(t, func(t *rapid.T) {
				l := must(estimators.ParseLearner(name))
				units := mildUnits
				if l.Loss() == estimators.Squared {
					if units = wildUnits; rapid.IntRange(0, 4).Draw(t, "origin") == 0 {
						l, units = l.ThroughOrigin(), []string{"1e9"}
					}
				}
				if !strings.HasPrefix(name, "knn") && rapid.IntRange(0, 2).Draw(t, "standardized") == 0 {
					l = estimators.Standardized(l)
				}
				p := drawProblem(t, units, classes)
				if len(p.rows) < 3 {
					t.Skip()
				}
				X, y, _ := p.floats()
				opt := estimators.Options{Seed: rapid.Uint64().Draw(t, "seed"), Resamples: 3}
				checkShortcuts(t, l, X, y, opt, 1e-7, "loo", "kfold:3", "holdout:2", "optimism-bootstrap")
			})
		})
	}
}

func TestShortcutsOnLargerSamples(t *testing.T) {
	for _, name := range withShortcuts {
		l := must(estimators.ParseLearner(name))
		X, y := synthetic(l, 290, 3)
		for range 2 { // the second time, only the first row keeps the features independent
			checkShortcuts(t, l, X, y, estimators.Options{Resamples: 5}, 1e-12,
				"loo", "kfold:40", "632plus", "optimism-bootstrap")
			for _, x := range X[1:] {
				x[2] = 3 * x[1]
			}
		}
	}
}

// With many features, kNN searches around all the rows at once for all the folds.
func TestNeighboursOnManyFeatures(t *testing.T) {
	for name, change := range map[string]func(v float64) float64{
		"normal":         func(v float64) float64 { return v },
		"tied or copied": func(v float64) float64 { return math.Round(v/2) / 10 },
		"long-tailed":    func(v float64) float64 { return math.Exp(3 * v) },
	} {
		t.Run(name, func(t *testing.T) {
			X, y := twoClasses(1300, 17)
			for _, x := range X {
				for c, v := range x {
					x[c] = change(v)
				}
			}
			checkShortcuts(t, estimators.KNN(3).ScoredBy(estimators.LogLoss), X, y, estimators.Options{}, 0, "kfold:5")
		})
	}
}

// Wide rows are replaced by their coordinates in their affine hull, unless one row repeats another.
func TestShortcutsOnWideSamples(t *testing.T) {
	for _, name := range []string{"least-squares", "least-squares:40", "ridge:2", "lda", "qda"} {
		l := must(estimators.ParseLearner(name))
		X, y := synthetic(l, 33, 50)
		for range 2 {
			checkShortcuts(t, l, X, y, estimators.Options{Resamples: 3}, 1e-9, "loo", "kfold:4", "forward:2", "632plus")
			X[7] = X[3]
		}
	}
}

// From 64 features on, least squares and ridge solve the normal equations, unless those would lose digits.
func TestShortcutsOnManyFeatures(t *testing.T) {
	ridge := estimators.Ridge(2)
	for _, l := range []estimators.Learner{estimators.LeastSquares(), ridge, estimators.Standardized(ridge)} {
		for _, n := range []int{60, 200} {
			X, y := synthetic(l, n, 70)
			for range 3 {
				checkShortcuts(t, l, X, y, estimators.Options{Resamples: 3}, 1e-8, "kfold:4", "forward:2", "632plus")
				X[0][5] *= 1e4
				for _, x := range X {
					x[9] = 1e3*x[9] + 1e9
				}
			}
		}
	}
}

// Fit solves the dual equations when there are fewer rows than features. Coefficients never does, so it can check them.
func TestWideFitsMatchTheirCoefficients(t *testing.T) {
	for _, l := range []estimators.Learner{estimators.LeastSquares(), estimators.Ridge(2)} {
		X, y := synthetic(l, 41, 70)
		for range 3 {
			c := must(l.Coefficients(X[1:], y[1:]))
			want := c.Intercept + floats.Dot(c.Slopes, X[0])
			if got := must(must(l.Fit(X[1:], y[1:]))(X[:1]))[0]; !near(got, want, 1e-9) {
				t.Errorf("%s: got %v, want %v", l.Name(), got, want)
			}
			for _, x := range X {
				x[3] *= 300
			}
		}
	}
}

// The bounds on rounding grow with the features, and must not turn a clear lead into a tie.
func TestLDAOnManyFeatures(t *testing.T) {
	X, y := synthetic(estimators.LDA(), 300, 1500)
	rows := make([]int, len(y))
	for i := range rows {
		rows[i] = i
	}
	splits := []estimators.Split{{Train: rows[:180], Test: rows[180:]}}
	// Labelled by the fit on all 1,500 features, the test rows are no errors for the fit on their 299 coordinates.
	copy(y[180:], must(must(estimators.LDA().Fit(X[:180], y[:180]))(X[180:])))
	if got := must(estimators.Estimate(t.Context(), estimators.LDA(), X, y, estimators.Options{},
		estimators.OnSplits(splits))); got[0] != 0 {
		t.Errorf("the two fits differ on a share %v of the rows", got[0])
	}
}

// An outlier, or more features than rows, takes a leverage as near to 1 as one likes.
func TestLeaveOneOutAtHighLeverage(t *testing.T) {
	for _, name := range []string{"least-squares", "ridge:0.001", "polynomial:2"} {
		l := must(estimators.ParseLearner(name))
		for _, features := range []int{2, 20} {
			X, y := synthetic(l, 10, features)
			for range 9 {
				X[0][0] *= 10
				got := must(estimators.LeaveOneOutPredictions(l, X, y))
				want := must(estimators.LeaveOneOutPredictions(l.Plain(), X, y))
				if !allNear(got, want, 1e-8) {
					t.Errorf("%s on %d features, one of them %.0g: got %v, want %v", name, features, X[0][0], got, want)
				}
			}
		}
	}
}

// A mean loss can hide two rows that are wrong in opposite ways.
func TestDiscriminantsLeaveOneOutAgreesOnEveryRow(t *testing.T) {
	for _, l := range []estimators.Learner{estimators.LDA(), estimators.QDA(), estimators.Standardized(estimators.QDA())} {
		all, labels := synthetic(l, 1500, 3)
		for lo := 0; lo < len(all); lo += 20 {
			X, y := all[lo:lo+20], labels[lo:lo+20]
			// The third feature is free, constant, redundant, constant in a class, or dependent in a way that varies by class.
			for i, x := range X {
				x[2] = []float64{x[2], 0.1, x[0] - 3*x[1], y[i] * math.Round(x[2]), y[i] * math.Round(x[0]), y[i] * x[1]}[lo/20%6]
			}
			got := must(estimators.LeaveOneOutPredictions(l, X, y))
			want := must(estimators.LeaveOneOutPredictions(l.Plain(), X, y))
			if !slices.Equal(got, want) {
				t.Errorf("%s on X = %v, y = %v: got %v, want %v", l.Name(), X, y, got, want)
			}
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, name := range []string{"least-squares", "qda", "knn:3"} {
		l := must(estimators.ParseLearner(name))
		X, y := synthetic(l, 17000, 2)
		var answers [][]float64
		for _, threads := range []int{1, 7} {
			runtime.GOMAXPROCS(threads)
			answers = append(answers, estimate(l, X, y, estimators.Options{Resamples: 8}, "kfold:3", "632plus",
				"optimism-bootstrap"))
		}
		if !slices.Equal(answers[0], answers[1]) {
			t.Errorf("%s: %v on one thread, %v on seven", name, answers[0], answers[1])
		}
	}
}

func TestRepeatedRowsChangeNoFit(t *testing.T) {
	// A dummy trap, a constant, a copy in another unit, and a year.
	X := [][]float64{
		{1, 0, 1e9 + 0.1, 3e-9, 3e9, 2015}, {0, 1, 1e9 + 0.1, 1e-9, 1e9, 2016}, {1, 0, 1e9 + 0.1, 4e-9, 4e9, 2018},
		{0, 1, 1e9 + 0.1, 1e-9, 1e9, 2019}, {1, 0, 1e9 + 0.1, 5e-9, 5e9, 2021}, {0, 1, 1e9 + 0.1, 9e-9, 9e9, 2022},
	}
	y := []float64{0, 1, 1, 4, 2, 5}
	queries := append([][]float64{{1, 1, 0, 2e-9, 7e9, 2030}}, X...)
	for _, l := range []estimators.Learner{estimators.LeastSquares(), estimators.Polynomial(3), estimators.KNN(1)} {
		want := must(must(l.Fit(X, y))(queries))
		got := must(must(l.Fit(slices.Repeat(X, 50000), slices.Repeat(y, 50000)))(queries))
		if !allNear(got, want, 1e-10) {
			t.Errorf("%s predicts %v from 300,000 rows, and %v from the 6 that they repeat", l.Name(), got, want)
		}
	}
}

func BenchmarkEstimate(b *testing.B) {
	for _, size := range []struct {
		name string
		n, p int
	}{{"1000x10", 1000, 10}, {"100000x20", 100000, 20}, {"100000x3", 100000, 3}, {"30000x20", 30000, 20},
		{"100000x8", 100000, 8}} {
		for _, name := range []string{"least-squares", "ridge:1", "polynomial:5", "lda", "qda", "knn:5", "histogram"} {
			l := must(estimators.ParseLearner(name))
			X, y := synthetic(l, size.n, size.p)
			for _, by := range []string{"apparent", "kfold:10", "loo", "632plus"} {
				b.Run(size.name+"/"+name+"/"+by, func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						estimate(l, X, y, estimators.Options{}, by)
					}
				})
			}
		}
	}
}
