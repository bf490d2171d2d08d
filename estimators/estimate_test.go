package estimators_test

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/estimators"
)

func pick[T any](values []T, rows []int) (out []T) {
	for _, i := range rows {
		out = append(out, values[i])
	}
	return out
}

func lossOf(l estimators.Learner, y, predicted float64) float64 {
	if l.Loss() == estimators.ZeroOne && y != predicted {
		return 1
	}
	return (y - predicted) * (y - predicted)
}

// losses returns every row's loss under a fit on the given rows.
func losses(l estimators.Learner, X [][]float64, y []float64, train []int) []float64 {
	out := must(must(l.Fit(pick(X, train), pick(y, train)))(X))
	for i := range out {
		out[i] = lossOf(l, y[i], out[i])
	}
	return out
}

func splits(name string, y []float64, opt estimators.Options) []estimators.Split {
	return must(must(estimators.ParseEstimator(name)).Splits(y, opt))
}

func TestHeldOutEstimatesArePooledOverTheirSplits(t *testing.T) {
	l := estimators.LDA()
	X, y := synthetic(l, 23, 2)
	opt := estimators.Options{Seed: 5, Groups: slices.Repeat([]float64{1, 2, 3, 4, 5, 5}, 4)[:23]}
	for _, name := range []string{"holdout:9", "kfold:4", "stratified-kfold:4", "group-kfold:3", "forward:3", "loo"} {
		var all []float64
		for _, split := range splits(name, y, opt) {
			all = append(all, pick(losses(l, X, y, split.Train), split.Test)...)
		}
		own := must(estimators.Estimate(t.Context(), l, X, y, opt, estimators.OnSplits(splits(name, y, opt))))
		if got, want := estimate(l, X, y, opt, name)[0], stat.Mean(all, nil); got != want || own[0] != want {
			t.Errorf("%s: got %v, and %v on its splits; want %v", name, got, own[0], want)
		}
	}
}

func TestBootstrapsFollowTheirDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := must(estimators.ParseLearner(rapid.SampledFrom([]string{"polynomial:0", "polynomial:1", "knn:1",
			"knn:3"}).Draw(t, "learner")))
		n := rapid.IntRange(4, 9).Draw(t, "n")
		small := rapid.SliceOfN(rapid.Map(rapid.IntRange(0, 3), func(v int) float64 { return float64(v) }), n, n)
		X, y := column(small.Draw(t, "x")...), small.Draw(t, "y")
		opt := estimators.Options{Seed: rapid.Uint64().Draw(t, "seed"), Resamples: 6}

		var apparent, gamma float64
		for i, predicted := range must(must(l.Fit(X, y))(X)) {
			apparent += lossOf(l, y[i], predicted) / float64(n)
			for _, label := range y {
				gamma += lossOf(l, label, predicted) / float64(n*n)
			}
		}
		var gaps, perRow []float64
		outOfBag := make([][]float64, n)
		for _, split := range splits("632", y, opt) {
			all := losses(l, X, y, split.Train)
			gaps = append(gaps, stat.Mean(all, nil)-stat.Mean(pick(all, split.Train), nil))
			for _, i := range split.Test {
				outOfBag[i] = append(outOfBag[i], all[i])
			}
		}
		for _, own := range outOfBag {
			if own != nil {
				perRow = append(perRow, stat.Mean(own, nil))
			}
		}
		err1 := stat.Mean(perRow, nil)
		e, r := min(err1, gamma), 0.0
		if e > apparent {
			r = (e - apparent) / (gamma - apparent)
		}
		blend := 0.368*apparent + 0.632*err1
		want := []float64{apparent, apparent + stat.Mean(gaps, nil), err1, blend,
			blend + (e-apparent)*0.368*0.632*r/(1-0.368*r)}
		if got := estimate(l, X, y, opt, "apparent", "optimism-bootstrap", "loo-bootstrap", "632", "632plus"); !allNear(got,
			want, 1e-12) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestTwoRowsAreEnoughToHoldOneOut(t *testing.T) {
	for _, l := range []estimators.Learner{estimators.LeastSquares(), estimators.Polynomial(100)} {
		if got := estimate(l, column(0, 1), []float64{1, 4}, estimators.Options{}, "loo", "kfold:2", "holdout:1",
			"forward:1"); !allNear(got, []float64{9, 9, 9, 9}, 0) {
			t.Errorf("%s on two rows: got %v", l.Name(), got)
		}
	}
}

func TestCpCountsTheRank(t *testing.T) {
	X, y := [][]float64{{1, 0}, {0, 1}, {1, 0}, {0, 1}, {1, 0}, {0, 1}}, []float64{0, 1, 2, 3, 4, 5}
	// RSS = 16 at rank 2, so σ̂² = 4.
	for _, l := range []estimators.Learner{estimators.LeastSquares(), estimators.LeastSquares().ThroughOrigin(),
		estimators.Polynomial(4)} {
		if got, want := estimate(l, X, y, estimators.Options{}, "cp")[0], 16./6+2*4*2./6; !near(got, want, 1e-14) {
			t.Errorf("%s: got %v, want %v", l.Name(), got, want)
		}
	}
}

func TestOwnLearnersShareFitsAndAreCalledOneAtATime(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var fits, inside atomic.Int64
	own := estimators.NewLearner("own", estimators.Squared, func(X [][]float64, y []float64) (estimators.Predict, error) {
		defer inside.Add(-1)
		inside.Add(1)
		if runtime.Gosched(); inside.Load() > 1 {
			t.Error("two fits at once")
		}
		fits.Add(1)
		return estimators.LeastSquares().Fit(X, y)
	})
	X, y := synthetic(own, 30, 2)
	names := []string{"apparent", "optimism-bootstrap", "loo-bootstrap", "632", "632plus", "kfold:7"}
	got := estimate(estimators.Standardized(own), X, y, estimators.Options{}, names...)
	if want := int64(1 + 200 + 7); fits.Load() != want {
		t.Errorf("%d fits, want %d", fits.Load(), want)
	}
	safe := estimators.NewLearner("safe", estimators.Squared, estimators.LeastSquares().Fit).Concurrent()
	for k, name := range names {
		if alone := estimate(safe, X, y, estimators.Options{}, name)[0]; !near(got[k], alone, 1e-12) {
			t.Errorf("%s is %v together and %v alone", name, got[k], alone)
		}
	}
	must(estimators.Nested(t.Context(), []estimators.Learner{own, safe}, X, y, estimators.Options{},
		estimators.LeaveOneOut(), estimators.KFold(3)))
}

// Each fit waits for the other, so this hangs unless they overlap.
func TestAConcurrentLearnerUsesTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var both sync.WaitGroup
	both.Add(2)
	own := estimators.NewLearner("own", estimators.Squared, func([][]float64, []float64) (estimators.Predict, error) {
		both.Done()
		both.Wait()
		return zero, nil
	})
	if got := estimate(own.Concurrent(), column(0, 1), []float64{1, 3}, estimators.Options{}, "loo")[0]; got != 5 {
		t.Errorf("got %v, want 5", got)
	}
}

func TestProgressRisesInSmallStepsToOne(t *testing.T) {
	X, y := synthetic(estimators.LDA(), 60, 2)
	learners := []estimators.Learner{estimators.LDA().Plain(), estimators.QDA().Plain()}
	for name, run := range map[string]func(opt estimators.Options){
		"estimate": func(opt estimators.Options) { estimate(learners[0], X, y, opt, "apparent", "loo", "632") },
		"folds":    func(opt estimators.Options) { estimate(estimators.LDA(), X, y, opt, "kfold:20") },
		"shortcut": func(opt estimators.Options) { estimate(estimators.LDA(), X, y, opt, "loo", "forward:20") },
		"choose": func(opt estimators.Options) {
			must(estimators.Choose(t.Context(), learners, X, y, opt, estimators.KFold(9)))
		},
		"nested": func(opt estimators.Options) {
			must(estimators.Nested(t.Context(), learners, X, y, opt, estimators.KFold(5), estimators.KFold(9)))
		},
		"decompose": func(opt estimators.Options) {
			must(estimators.Decompose(t.Context(), estimators.Ridge(1), X, y, X, y, opt))
		},
	} {
		seen := []float64{0}
		run(estimators.Options{Resamples: 30, Progress: func(done float64) { seen = append(seen, done) }})
		for k, done := range seen[1:] {
			if step := done - seen[k]; step < 0 || step > 0.11 {
				t.Errorf("%s: progress went from %v to %v", name, seen[k], done)
			}
		}
		if halfway, last := seen[len(seen)/2], seen[len(seen)-1]; last != 1 || math.Abs(halfway-0.5) > 0.3 {
			t.Errorf("%s: progress was %v halfway and %v at the end", name, halfway, last)
		}
	}
}

func TestNestedChoosesWithinEachTrainingSet(t *testing.T) {
	learners := []estimators.Learner{estimators.Polynomial(0), estimators.Polynomial(1), estimators.Polynomial(2)}
	X, y := synthetic(learners[0], 24, 2)
	opt, inner := estimators.Options{Seed: 3}, estimators.KFold(3)
	var all []float64
	winners := map[int]bool{}
	for _, split := range splits("kfold:5", y, opt) {
		c := must(estimators.Choose(t.Context(), learners, pick(X, split.Train), pick(y, split.Train), opt, inner))
		if c.Scores[c.Winner] != slices.Min(c.Scores) {
			t.Errorf("%d won with the scores %v", c.Winner, c.Scores)
		}
		winners[c.Winner] = true
		all = append(all, pick(losses(learners[c.Winner], X, y, split.Train), split.Test)...)
	}
	got := must(estimators.Nested(t.Context(), learners, X, y, opt, estimators.KFold(5), inner))
	if want := stat.Mean(all, nil); !near(got, want, 1e-13) || len(winners) < 2 {
		t.Errorf("got %v, want %v, with the winners %v", got, want, winners)
	}
}

func TestRoundingDoesNotChooseTheWinner(t *testing.T) {
	X, y := column(0, 0.1, 0.2, 0.3, 0.5, 0.7), []float64{0, 0.3, 0.6, 0.9, 1.5, 2.1}
	for _, degrees := range [][]int{{1, 2, 3}, {3, 2, 1}} {
		learners := []estimators.Learner{estimators.Polynomial(0)}
		for _, degree := range degrees {
			learners = append(learners, estimators.Polynomial(degree))
		}
		if c := must(estimators.Choose(t.Context(), learners, X, y, estimators.Options{},
			estimators.LeaveOneOut())); c.Winner != 1 {
			t.Errorf("%d won with the scores %v", c.Winner, c.Scores)
		}
	}
}

func TestOnlyTheWinnerSeesTheTestRows(t *testing.T) {
	type call struct {
		guess         float64
		fitted, asked []float64
	}
	var calls []call
	constant := func(guess float64) estimators.Learner {
		return estimators.NewLearner("constant", estimators.Squared,
			func(fitted [][]float64, _ []float64) (estimators.Predict, error) {
				return func(X [][]float64) ([]float64, error) {
					calls = append(calls, call{guess, slices.Concat(fitted...), slices.Concat(X...)})
					return slices.Repeat([]float64{guess}, len(X)), nil
				}, nil
			})
	}
	rows := []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	trial := must(estimators.TrainValidateTest(t.Context(), []estimators.Learner{constant(3), constant(2)},
		column(rows...), make([]float64, 10), estimators.Options{}, 3, 2))
	if !slices.Equal(trial.Scores, []float64{9, 4}) || trial.Winner != 1 ||
		trial.Test != (estimators.Score{Loss: estimators.Squared, Rows: 2, Mean: 4}) {
		t.Errorf("got %+v", trial)
	}
	sorted := func(sets ...[]float64) []float64 { return slices.Sorted(slices.Values(slices.Concat(sets...))) }
	if len(calls) != 3 || len(calls[0].asked) != 3 || !slices.Equal(calls[0].asked, calls[1].asked) ||
		calls[2].guess != 2 ||
		!slices.Equal(sorted(calls[0].fitted, calls[0].asked), calls[2].fitted) ||
		!slices.Equal(sorted(calls[2].fitted, calls[2].asked), rows) {
		t.Errorf("the calls were %+v", calls)
	}
}

func TestDecompositionFollowsItsDefinitions(t *testing.T) {
	X, y := column(0, 1, 2, 3, 4), []float64{0, 1, 1, 4, 2}
	testX, testY, means := column(1, 5, 1, 1, 2), []float64{0, 7, 1, 5, 3}, []float64{2, 7, 2, 2, 3}
	l, opt := estimators.LeastSquares(), estimators.Options{Resamples: 7}
	predictions := make([][]float64, len(testX))
	var want estimators.Terms
	for _, split := range splits("632", y, opt) {
		for i, p := range must(must(l.Fit(pick(X, split.Train), pick(y, split.Train)))(testX)) {
			predictions[i] = append(predictions[i], p)
			want.Total += lossOf(l, p, testY[i]) / 35
		}
	}
	for i, own := range predictions {
		mean, variance := stat.PopMeanVariance(own, nil)
		want.Noise += lossOf(l, testY[i], means[i]) / 5
		want.Bias2 += lossOf(l, mean, means[i]) / 5
		want.Variance += variance / 5
	}
	got := must(estimators.Decompose(t.Context(), l, X, y, testX, testY, opt))
	if !allNear([]float64{got.Total, got.Noise, got.Bias2, got.Variance},
		[]float64{want.Total, want.Noise, want.Bias2, want.Variance}, 1e-13) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
