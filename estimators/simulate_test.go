package estimators_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/exact"
)

func simulate(s estimators.Simulation, l estimators.Learner, names ...string) (*estimators.Simulated, error) {
	var asked []estimators.Estimator
	for _, name := range names {
		asked = append(asked, must(s.ParseEstimator(name)))
	}
	return s.Run(context.Background(), l, asked...)
}

// normals is a population of two classes. The first is standard normal, and the second has these means and variances.
func normals(rows int, means, variances []float64) (s estimators.Simulation) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		x, y := make([]float64, len(means)), float64(i%2)
		for j := range x {
			x[j] = y*means[j] + r.NormFloat64()*math.Pow(variances[j], y/2)
		}
		s.X, s.Y = append(s.X, x), append(s.Y, y)
	}
	return s
}

// randomPopulation returns the same small weighted population in floats and in fractions.
func randomPopulation(r *rand.Rand, labels int) (s estimators.Simulation, _ *exact.Population) {
	var rows []exact.Row
	var weights []*big.Rat
	for i := range 4 + r.IntN(2) {
		x, y, w := r.Int64N(3), int64(i%2)+r.Int64N(int64(labels-1)), 2+r.Int64N(4)
		s.X, s.Y, s.Weights = append(s.X, []float64{float64(x)}), append(s.Y, float64(y)), append(s.Weights, float64(w))
		rows = append(rows, exact.Row{X: []*big.Rat{big.NewRat(x, 1)}, Y: big.NewRat(y, 1)})
		weights = append(weights, big.NewRat(w, 1))
	}
	return s, must(exact.NewPopulation(rows, weights))
}

// Every simulated figure must lie within 6.5 standard errors of the exact one. Where a figure is normal, its error over
// its standard error follows Student's t with 99 degrees of freedom, and passes 6.5 with probability 3.3e-9. The test
// makes under 1,500 comparisons, so a new seed raises a false alarm with probability about 5e-6. The floor allows for
// outcomes so rare that no sample shows them, and for the simulation's finite number of resamples.
func TestSimulationAgreesWithExact(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(3, 4))
	var scores []float64
	learners := []string{"majority", "histogram", "knn:1", "knn:3", "lda", "qda",
		"polynomial:0", "polynomial:1", "ridge:1", "least-squares-origin"}
	for trial, name := range slices.Repeat(learners, 2) {
		l, oracle := must(estimators.ParseLearner(name)), must(exact.ParseLearner(name))
		names := []string{"apparent", "test:3", "holdout:2", "kfold:2", "kfold:3", "loo"}
		s, population := randomPopulation(r, 2+trial%3)
		s.N, s.Samples, s.Seed = 4+r.IntN(3), 2000, r.Uint64()
		floor := 0.0
		if trial%7 == 3 {
			names, s.Samples, floor = []string{"optimism-bootstrap", "loo-bootstrap", "632", "632plus"}, 500, 0.02
		}
		if l.Loss() == estimators.ZeroOne {
			s.Interval = new(estimators.IntervalMethod)
		} else if trial%4 == 1 {
			l, oracle = l.ScoredBy(estimators.Absolute), oracle.WithLoss(exact.Absolute)
		}
		study := exact.Study{Population: population, Learner: oracle, N: s.N}
		for _, name := range names {
			study.Estimators = append(study.Estimators, must(exact.ParseEstimator(name)))
		}
		got, want := must(simulate(s, l, names...)), must(study.Run(t.Context()))
		check := func(figure string, got estimators.Figure, want float64) {
			slack := (floor + 5/float64(s.Samples)) * max(math.Abs(want), 0.1)
			if !(math.Abs(got.Value-want) <= 6.5*got.StdErr+slack) {
				t.Errorf("%s on %v %v, n = %d: %s is %+v, want %v", name, s.X, s.Y, s.N, figure, got, want)
			}
			if got.StdErr > 1e-9 && floor == 0 {
				scores = append(scores, (got.Value-want)/got.StdErr)
			}
		}
		check("apparent", got.Apparent, want.Apparent.Float64())
		check("risk", got.Risk, want.Risk.Float64())
		check("optimism", got.Optimism, want.Optimism.Float64())
		if d := want.Decomposition; d != nil {
			check("noise", got.Noise, d.Noise.Float64())
			check("bias2", got.Bias2, d.Bias2.Float64())
			check("variance", got.Variance, d.Variance.Float64())
		}
		for k, e := range want.Estimates {
			check(e.Estimator+".mean", got.Estimates[k].Mean, e.Mean.Float64())
			check(e.Estimator+".bias", got.Estimates[k].Bias, e.Bias.Float64())
			check(e.Estimator+".variance", got.Estimates[k].Variance, e.Variance.Float64())
			check(e.Estimator+".mse", got.Estimates[k].MSE, e.MSE.Float64())
		}
		for k := 1; s.Interval != nil && floor == 0 && k < len(names); k++ {
			study.Estimators = []exact.Estimator{must(exact.ParseEstimator(names[k]))}
			wilson := must(exact.ParseInterval("wilson", big.NewRat(95, 100)))
			coverage, _ := must(must(study.Distributions(t.Context()))[0].Coverage(wilson)).Float64()
			check(names[k]+".coverage", got.Estimates[k].Coverage, coverage)
		}
	}
	// Standard errors that were too large would make the comparisons hollow.
	if spread := stat.StdDev(scores, nil); len(scores) > 1500 || spread < 0.7 || spread > 1.4 {
		t.Errorf("%d errors have a spread of %.2f standard errors, want about 1", len(scores), spread)
	}
}

func TestSimulatedWinnerAgreesWithExact(t *testing.T) {
	s, population := randomPopulation(rand.New(rand.NewPCG(5, 6)), 3)
	s.N, s.Samples = 4, 5000
	for _, names := range [][]string{{"knn:1", "majority"}, {"polynomial:0", "polynomial:1"}} {
		selection := exact.Selection{Population: population, N: s.N, M: 2}
		var learners []estimators.Learner
		for _, name := range names {
			learners = append(learners, must(estimators.ParseLearner(name)))
			selection.Learners = append(selection.Learners, must(exact.ParseLearner(name)))
		}
		got, want := must(s.Select(t.Context(), learners, 2)), must(selection.Run(t.Context()))
		for figure, want := range map[estimators.Figure]exact.Figure{
			got.Apparent: want.Score, got.Risk: want.Risk, got.Optimism: want.Optimism, got.Chosen[1]: want.Chosen[1],
		} {
			if math.Abs(figure.Value-want.Float64()) > 5*figure.StdErr {
				t.Errorf("%v: got %+v, want %v", names, figure, want.Float64())
			}
		}
	}
}

func TestSimulationIsTheSameOnAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	s := normals(300, []float64{1, 0}, []float64{1, 1})
	s.N, s.Samples, s.Resamples, s.Repeats = 20, 130, 10, 2
	var results []*estimators.Simulated
	for _, threads := range []int{1, 7} {
		runtime.GOMAXPROCS(threads)
		l := estimators.Logistic(0).ScoredBy(estimators.AUC)
		results = append(results, must(simulate(s, l, "stratified-kfold:3", "optimism-bootstrap", "test:10")))
	}
	byText := cmp.Comparer(func(a, b error) bool { return fmt.Sprint(a) == fmt.Sprint(b) })
	if diff := cmp.Diff(results[0], results[1], cmpopts.EquateNaNs(), byText); diff != "" {
		t.Error(diff)
	}
	if r := results[0]; r.Optimism.Value <= 0 || r.Apparent.Value <= r.Risk.Value {
		t.Errorf("the apparent AUC must be too high, and that must count as optimism: %+v", r)
	}
}

func TestAnEstimatorIsBestOnlyByASignificantLead(t *testing.T) {
	s := normals(500, []float64{1, 0, 0}, []float64{1, 1, 1})
	s.N, s.Samples = 12, 600
	for want, names := range map[string][]string{
		"[1]":   {"holdout:1", "test:100", "apparent"},
		"[0 1]": {"loo", "kfold:12", "holdout:1"},    // the first two are the same estimator
		"[1 2]": {"holdout:1", "test:40", "test:40"}, // the last two are equally good, on different rows
	} {
		if got := must(simulate(s, estimators.LDA(), names...)).Best; fmt.Sprint(got) != want {
			t.Errorf("%v: the best are %v, want %s", names, got, want)
		}
	}
}

// On a fair coin, a sample of 4 has one class with probability 1/8, and leaving out a row never leaves both to score.
func TestUndefinedSamplesAreCounted(t *testing.T) {
	s := estimators.Simulation{N: 4, Samples: 1000}
	s.NoSignal(10)
	r := must(simulate(s, estimators.KNN(1).ScoredBy(estimators.AUC), "apparent", "loo"))
	if math.Abs(r.Refused.Value-1.0/8) > 5*r.Refused.StdErr || r.Estimates[0].Refused != r.Refused ||
		r.Estimates[1].Refused.Value != 1 || !errors.Is(r.Refusal, estimators.ErrUndefined) || r.Risk.Value != 0.5 {
		t.Errorf("got %+v", r)
	}
}

func TestSimulationNamesWhatIsWrong(t *testing.T) {
	for want, change := range map[string]func(*estimators.Simulation){
		"number of samples":    func(s *estimators.Simulation) { s.Samples = 1 },
		"sample size":          func(s *estimators.Simulation) { s.N = 0 },
		"cannot fill 3 folds":  func(s *estimators.Simulation) { s.N = 2 },
		"weight":               func(s *estimators.Simulation) { s.Weights = []float64{1, -1} },
		"no sample could be":   func(s *estimators.Simulation) { s.Weights = []float64{1, 0} },
		"there are no rows":    func(s *estimators.Simulation) { s.X, s.Y = nil, nil },
		"is for an error rate": func(s *estimators.Simulation) { s.Interval = new(estimators.IntervalMethod) },
	} {
		s := estimators.Simulation{X: [][]float64{{0}, {1}}, Y: []float64{0, 1}, N: 5, Samples: 20}
		change(&s)
		_, err := simulate(s, estimators.LDA().ScoredBy(estimators.AUC), "kfold:3")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}

// The heap is measured while the simulation runs. Keeping even one number for each sample would add 400 kB.
func TestSimulationKeepsNothingPerSample(t *testing.T) {
	heap := func(samples int) (bytes uint64) {
		s := estimators.Simulation{X: [][]float64{{0}, {1}}, Y: []float64{0, 1}, N: 2, Samples: samples}
		s.Progress = func(done float64) {
			if done > 0.95 && bytes == 0 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				bytes = stats.HeapAlloc
			}
		}
		must(simulate(s, estimators.Majority(), "apparent"))
		return bytes
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if few, many := heap(200), heap(50_000); many > few+200_000 {
		t.Errorf("the heap grew from %d to %d bytes", few, many)
	}
}

// The manual compares a table of Fukunaga's, in which leave-one-out averages 18.54% on exactly 12 rows of each class.
func TestLeaveOneOutOnTwelveOfEachClass(t *testing.T) {
	const samples, n = 2000, 24
	p := normals(samples*n, []float64{3.86, 3.10, 0.84, 0.84, 1.64, 1.08, 0.26, 0.01},
		[]float64{8.41, 12.06, 0.12, 0.22, 1.49, 1.77, 0.35, 2.73})
	mean := 0.0
	for i := 0; i < len(p.Y); i += n {
		mean += must(estimators.Estimate(t.Context(), estimators.QDA(), p.X[i:i+n], p.Y[i:i+n],
			estimators.Options{}, estimators.LeaveOneOut()))[0] / samples
	}
	if mean < 0.18 || mean > 0.19 {
		t.Errorf("the mean is %v", mean)
	}
}

func BenchmarkSimulation(b *testing.B) {
	s := normals(2000, []float64{1, 1, 0, 0, 0}, []float64{1, 1, 1, 1, 1})
	s.N, s.Samples = 40, 1000
	for b.Loop() {
		must(simulate(s, estimators.LDA(), "stratified-kfold:5"))
	}
}
