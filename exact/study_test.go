package exact

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/fitcheck/fitcheck/exact/internal/study"
)

func TestStudiesNameWhatIsWrong(t *testing.T) {
	broken := errors.New("broken")
	fitting := func(model Model, err error) func(*Study) {
		return func(s *Study) {
			s.Learner = Learner{Loss: Squared, Symmetric: true, Fit: func([]Row, []*big.Rat) (Model, error) {
				return model, err
			}}
		}
	}
	answering := func(name string, value, den int64, estimators ...string) func(*Study) {
		return func(s *Study) {
			s.Learner, s.Method, s.Estimators = mustLearner(name), "multisets", mustEstimators(estimators...)
			s.Learner.Fast = func(*Population, int) FastFit {
				return func(counts []int, out *Predictions) bool {
					out.Values[0], out.Den = value, den
					out.BigDen.SetInt64(den)
					return counts[7] == s.N // a sample that the spot check does not try
				}
			}
		}
	}
	replacing := func(name string, fit Learner) func(*Study) {
		return func(s *Study) {
			s.Learner = mustLearner(name)
			s.Learner.Fit = fit.Fit
		}
	}
	for _, c := range []struct {
		want   string
		change func(*Study)
	}{
		{"no population", func(s *Study) { s.Population = nil }},
		{"no population", func(s *Study) { s.Population = new(Population) }},
		{"no learner", func(s *Study) { s.Learner = Learner{} }},
		{"no loss is given", func(s *Study) { s.Learner.Loss = 0 }},
		{"no loss is given", func(s *Study) { s.Learner.Loss = 7 }},
		{"at least 1, not 0", func(s *Study) { s.N = 0 }},
		{"workers is negative", func(s *Study) { s.Workers = -1 }},
		{"a limit is negative", func(s *Study) { s.Limits.Work = math.NaN() }},
		{"a limit is negative", func(s *Study) { s.Limits.Memory = -1 }},
		{"a limit is negative", func(s *Study) { s.Limits.Bits = -1 }},
		{"from ParseEstimator", func(s *Study) { s.Estimators = []Estimator{{}} }},
		{"holdout:2 needs n of at least 3, not 2", func(s *Study) { s.Estimators = mustEstimators("holdout:2") }},
		{"kfold:3 needs n of at least 3, not 2", func(s *Study) { s.Estimators = mustEstimators("kfold:3") }},
		{"632 needs n of at least 2, not 1", func(s *Study) { s.N, s.Estimators = 1, mustEstimators("632") }},
		{`unknown method "guess"; choose from auto, sequences`, func(s *Study) { s.Method = "guess" }},
		{"multisets does not apply: the learner may depend on the order", func(s *Study) {
			s.Method, s.Learner.Symmetric = "multisets", false
		}},
		{"no-signal:1000 has too many rows", func(s *Study) { s.Population = must(NoSignal(1000)) }},
		{"must be -1 or 1", func(s *Study) { s.Learner = mustLearner("best-predictor") }},
		{"the learner needs 2", func(s *Study) { s.Learner = mustLearner("least-squares:2") }},
		{"the limit is 4.61e+18", func(s *Study) { s.N, s.Method, s.Limits.Work = 100, "sequences", math.Inf(1) }},
		{"fitting 2 rows: broken", fitting(nil, broken)},
		{"the model is nil", fitting(nil, nil)},
		{"no sample of 2 rows could be fitted", fitting(nil, ErrRefused)},
		{"Fast and Fit disagree", replacing("polynomial:1", mustLearner("ridge:1"))},
		{"Fast and Fit disagree", replacing("histogram", mustLearner("majority"))},
		{"Fast and Fit disagree", replacing("histogram", refusing(mustLearner("histogram"), parseRows("9 9")[0], 0))},
		{"the study is too large", func(s *Study) {
			s.Population, s.Learner = parsePopulation("1e1000 0; 1e-1000 1; 1 1; 2 0", ""), mustLearner("polynomial:100")
			s.N, s.Method = 4, "multisets"
		}},
		{"denominator that is not positive", answering("polynomial:1", 0, -1)},
		{"denominator that is not positive", answering("polynomial:1", 0, 0, "loo")},
		{"predicted 8, which is not the index of a class", answering("majority", 8, 1)},
		{"predicted -2, which is not the index of a class", answering("majority", -2, 1, "loo")},
	} {
		s := workload("line", 2)
		c.change(&s)
		wantError(t, errorOf(s.Run(background)), c.want)
	}
}

var everyEstimator = mustEstimators(
	"apparent", "test:5", "holdout:2", "kfold:2", "loo", "optimism-bootstrap", "loo-bootstrap", "632", "632plus")

// A learner in another process is slow, so no sample may be fitted twice, and all workers must call it at once.
// The count of calls starts below zero, so that the trials of the promises are left out.
func TestASlowLearnerIsAskedOncePerMultiset(t *testing.T) {
	for _, estimators := range [][]Estimator{nil, everyEstimator} {
		s := workload("line", 5)
		s.Population = parsePopulation("2 3; 0 1; 1 2; 0 -1", "")
		var (
			asked     sync.Map
			calls     atomic.Int64
			inner     = s.Learner
			firstFour = make(chan struct{})
		)
		s.Workers, s.Estimators = 4, estimators
		s.Learner = Learner{Loss: Squared, Symmetric: true, Fit: func(sample []Row, classes []*big.Rat) (Model, error) {
			call := calls.Add(1)
			if call <= 0 { // a trial of the promise
				return inner.Fit(sample, classes)
			}
			if call == 4 {
				close(firstFour)
			}
			<-firstFour
			if _, again := asked.LoadOrStore(fmt.Sprint(sample), true); again {
				t.Errorf("asked again about %v", sample)
			}
			if !slices.IsSortedFunc(sample, study.CompareRows) {
				t.Errorf("%v is not sorted", sample)
			}
			return inner.Fit(sample, classes)
		}}
		const plenty = 1000
		calls.Store(-plenty)
		if err := s.tryPromises(background, must(s.Cost())); err != nil {
			t.Fatal(err)
		}
		calls.Store(-plenty - calls.Load())
		got := mustRun(t, s)
		wantText(t, fmt.Sprint("multisets ", calls.Load()), got.Method, math.Round(must(s.Cost()).Fits))
		s.Learner = inner
		sameResult(t, got, mustRun(t, s))
	}
}

func TestRefusalsMakeFiguresConditional(t *testing.T) {
	s := Study{
		Population: parsePopulation("0 0; 0 1", "1 2"), N: 2, Estimators: mustEstimators("holdout:1", "loo", "loo-bootstrap"),
	}
	s.Learner = refusing(mustLearner("polynomial:0"), s.Population.Rows()[0], 0) // it needs a label 0
	r := mustRun(t, s)
	wantText(t, "4/9 1/5 1/3", r.Refused, r.Apparent, r.Risk)
	wantText(t, "2/3 2/3, 8/9 0, 4/9 4/5", r.Estimates[0].Refused, r.Estimates[0].Mean.String()+",",
		r.Estimates[1].Refused, r.Estimates[1].Mean.String()+",", r.Estimates[2].Refused, r.Estimates[2].Mean)
}

func TestLimitsRefuseAtOnce(t *testing.T) {
	for _, c := range []struct {
		method, resource string
		limits           Limits
		estimators       []Estimator
	}{
		{"multisets", "work", Limits{}, nil},
		{"sequences", "work", Limits{Work: 1e9}, nil},
		{"auto", "work", Limits{}, everyEstimator},
		{"multisets", "memory", Limits{Work: math.Inf(1), Memory: 1e8}, mustEstimators("loo")},
	} {
		s := workload("line", math.MaxInt32)
		if c.resource == "memory" {
			s.N = 200
		}
		s.Method, s.Limits, s.Estimators = c.method, c.limits, c.estimators
		s.Progress = func(int64, int64) { t.Error("the study started") }
		var limit *LimitError
		ok := errors.As(errorOf(s.Run(background)), &limit)
		if !ok || limit.Resource != c.resource || limit.Need <= limit.Limit {
			t.Fatalf("%+v: got %v", c, limit)
		}
		s.N = limit.MaxN
		must(s.Cost())
		s.N++
		wantError(t, errorOf(s.Cost()), fmt.Sprintf("the largest n that fits is %d", limit.MaxN))
	}
	s := workload("line", 400)
	s.Method, s.Limits.Work = "sequences", 1
	wantText(t, "the study is too large: by the method sequences it needs over 1e+300 steps of work, "+
		"and the limit is 1; no n fits", errorOf(s.Cost()))
	wantText(t, "the study is too large: by the method m it needs about 5 bytes of memory, "+
		"and the limit is 4; the largest n that fits is 1",
		&LimitError{"memory", 5, 4, "m", 1})
}

// eachPath returns a study for each way through the enumeration.
func eachPath() []Study {
	blocks, rounded := workload("histogram", 6), workload("line", 6)
	joint, estimated, ordered := workload("line", 3), workload("line", 3), workload("histogram", 3)
	rounded.Limits.Bits, joint.Joint = 64, true
	estimated.Estimators, ordered.Estimators = everyEstimator, everyEstimator
	studies := []Study{blocks, rounded, joint, estimated, ordered}
	for i := range studies {
		studies[i].Method, studies[i].Workers = "multisets", 3
	}
	studies[4].Method = "sequences"
	return studies
}

func TestProgressRisesToItsTotal(t *testing.T) {
	for _, s := range eachPath() {
		var last, end, calls int64
		s.Progress = func(done, total int64) {
			if done <= last || done > total {
				t.Errorf("%d of %d follows %d", done, total, last)
			}
			last, end, calls = done, total, calls+1
		}
		if mustRun(t, s); last != end || calls < 10 {
			t.Errorf("%d calls ended at %d of %d", calls, last, end)
		}
	}
}

func TestStudiesStopWhenCancelled(t *testing.T) {
	for _, s := range eachPath() {
		for tenths := range int64(9) {
			ctx, cancel := context.WithCancel(background)
			s.Workers = 1
			s.Progress = func(done, total int64) {
				if done > total*tenths/10 {
					cancel()
				}
			}
			if _, err := s.Run(ctx); !errors.Is(err, context.Canceled) {
				t.Errorf("cancelled at %d tenths: got %v", tenths, err)
			}
			cancel()
		}
	}
}

// Large folds take tables of long numbers, and leaving one row out does not.
func TestFoldsCountTheirMemory(t *testing.T) {
	s := Study{Population: parsePopulation("0; 1", ""), Learner: mustLearner("majority"), N: 20_000, Method: "multisets"}
	s.Limits, s.Estimators = Limits{Work: math.Inf(1), Memory: 2e7}, mustEstimators("loo")
	must(s.Cost())
	s.Estimators = mustEstimators("holdout:10000")
	wantError(t, errorOf(s.Cost()), "bytes of memory")
}

func TestFastFormsDeclineTablesTooLargeToKeep(t *testing.T) {
	if mustLearner("knn:1").Fast(must(NoSignal(11)), 1) != nil {
		t.Error("a form was built")
	}
}
