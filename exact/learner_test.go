package exact

import (
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

func TestLearnersFollowTheirRules(t *testing.T) {
	for _, c := range []struct{ learner, sample, x, want string }{
		{"best-predictor", "1 -1 1; 1 1 -1", "1 1", "-1"}, // S = (0, −2)
		{"best-predictor", "-1 1 1", "1 1", "-1"},         // a tie goes to the first feature
		{"best-predictor", "1 1 1; 1 1 -1", "-1 1", "-1"}, // sign(0) = +1
		{"majority", "0 2; 1 2; 2 1", "2", "2"},
		{"majority", "0 2; 2 1", "0", "1"},
		{"histogram", "0 2; 0 2; 0 1; 1 1; 1 1", "0", "2"},
		{"histogram", "0 2; 0 1", "0", "1"},
		{"histogram", "0 2", "1", "0"},              // unseen: the smallest class, though the sample lacks it
		{"knn:1", "-1 1; 1 2; 1 2; 2 1", "0", "2"},  // all three at distance 1 vote
		{"knn:2", "0 2; 1 1; 2 2", "0", "1"},        // a tie
		{"knn:9", "0 1; 5 2; 6 2", "0", "2"},        // fewer than K
		{"knn:1", "0 3 1; 2 2 2", "0 0", "2"},       // Euclidean, not by blocks
		{"polynomial:0", "0 1; 5 2", "9", "3/2"},    // the mean
		{"polynomial:2", "0 0; 1 1", "3", "6"},      // least norm in the original basis
		{"polynomial:2", "0 0; 1/2 1", "1", "12/5"}, // and not in scaled columns
		{"polynomial:1", "0 7 0; 1 9 2", "3 0", "6"},
		{"least-squares", "0 0 0; 1 2 5", "1 0", "1"},
		{"least-squares:1", "0 0 0; 1 2 5", "1 0", "5"},
		{"least-squares:0", "0 0; 1 5", "1", "5/2"},
		{"least-squares-origin", "1 1; 2 1", "5", "3"},
		{"least-squares-origin", "0 4", "5", "0"},
		{"least-squares-origin:1", "1 7 2", "3 0", "6"},
		{"polynomial-origin:2", "1 1", "3", "6"},
		{"ridge-origin:1", "1 1; 2 1", "2", "1"},
		{"ridge:1/2", "0 0; 1 1", "1", "3/4"},
		{"ridge:0.5", "0 0; 1/2 1", "1/2", "3/5"},
	} {
		model := must(mustLearner(c.learner).Fit(parseRows(c.sample), parseNumbers("0 1 2")))
		wantText(t, c.learner+" "+c.want, c.learner, model(parseNumbers(c.x)).RatString())
	}
}

func TestNamesAreChecked(t *testing.T) {
	for name, want := range map[string]string{
		"tree": `unknown learner "tree"; choose from best-predictor, majority`, "knn": "write it as knn:K",
		"knn:": "write it as knn:K", "histogram:2": "write it as histogram", "least-squares:": "least-squares[:P]",
		"knn:0": "from 1 to", "knn:x": "whole number", "polynomial:-1": "from 0 to 100", "polynomial:101": "from 0 to 100",
		"least-squares:-1": "from 0 to", "polynomial-origin:0": "from 1 to", "ridge:-1": "negative",
		"ridge:1e999999": "past the limit",
	} {
		wantError(t, errorOf(ParseLearner(name)), want)
	}
	for name, want := range map[string]string{
		"cp": `unknown estimator "cp"; choose from apparent, test:M`, "kfold:1": "from 2 to", "holdout:0": "from 1 to",
		"test:0": "from 1 to", "loo:2": "write it as loo",
	} {
		wantError(t, errorOf(ParseEstimator(name)), want)
	}
	wantText(t, "polynomial:100 kfold:2", mustLearner("polynomial:100").Name, must(ParseEstimator("kfold:2")))
	wantText(t, "apparent best-predictor auto", EstimatorNames()[0], LearnerNames()[0], MethodNames()[0])
	for _, syntax := range LearnerNames() {
		if head := syntax[:strings.IndexAny(syntax+":", "[:")]; !slices.ContainsFunc(builtIn, func(name string) bool {
			return strings.HasPrefix(name, head)
		}) {
			t.Errorf("the property tests lack %s", syntax)
		}
	}
}

func TestLearnersRefuseBadSamples(t *testing.T) {
	for _, name := range builtIn {
		wantError(t, errorOf(mustLearner(name).Fit(nil, nil)), "no rows")
	}
	fit := func(name, sample string) error {
		return errorOf(mustLearner(name).Fit(parseRows(sample), parseNumbers("0 1")))
	}
	for _, sample := range []string{"1", "1 0", "2 1", "1/2 1"} {
		wantError(t, fit("best-predictor", sample), "must be -1 or 1")
	}
	wantError(t, fit("histogram", "0 2"), "the label 2 is not one of the classes")
	wantError(t, fit("polynomial:1", "1"), "the rows have 0 features, and the learner needs 1")
}

func drawSample(t *rapid.T, p *Population, n int) []Row {
	return rapid.SliceOfN(rapid.SampledFrom(p.Rows()), n, n).Draw(t, "sample")
}

func TestStatedTraitsHold(t *testing.T) {
	for _, name := range builtIn {
		rapid.Check(t, func(t *rapid.T) {
			s := drawStudy(t, []string{name}, 5, 5)
			sample, x := drawSample(t, s.Population, s.N), rapid.SampledFrom(s.Population.Inputs()).Draw(t, "x")
			at := func(sample []Row) *big.Rat { return must(s.Learner.Fit(sample, s.Population.Classes()))(x) }
			want := at(sample)
			if s.Learner.Symmetric {
				wantText(t, want.String(), at(rapid.Permutation(sample).Draw(t, "shuffled")))
			}
			if s.Learner.Local {
				others := slices.DeleteFunc(drawSample(t, s.Population, 3), func(r Row) bool {
					return arith.CmpVectors(r.X, x) == 0
				})
				wantText(t, want.String(), at(append(others, sample...)))
			}
			if s.Learner.Blind {
				moved := slices.Clone(sample)
				for i := range moved {
					moved[i].X = rapid.SampledFrom(s.Population.Inputs()).Draw(t, "moved to")
				}
				wantText(t, want.String(), at(moved))
			}
			if s.Learner.Linear {
				other, mixed := slices.Clone(sample), slices.Clone(sample)
				for i := range other {
					other[i].Y = arith.Rat(rapid.IntRange(-3, 3).Draw(t, "label"))
					mixed[i].Y = arith.Add(arith.Mul(arith.Rat(3), sample[i].Y), other[i].Y)
				}
				wantText(t, arith.Add(arith.Mul(arith.Rat(3), want), at(other)).String(), at(mixed))
			}
		})
	}
}

// An integer form keeps state, so one is led through several samples, some of which differ only in their labels.
func TestFastFormsPredictAsFitDoes(t *testing.T) {
	for _, name := range builtIn {
		rapid.Check(t, func(t *rapid.T) {
			s := drawStudy(t, []string{name}, 7, 6)
			sample := rapid.SliceOfN(rapid.IntRange(0, len(s.Population.Rows())-1), s.N, s.N).Draw(t, "sample")
			s.N = rapid.SampledFrom([]int{s.N, 200, 1 << 20}).Draw(t, "room") // a large n brings in the cache of smoothers
			fast := s.internal().NewFitter(true)
			if fast.Fast == nil {
				t.Fatalf("%s has no integer form", name)
			}
			s.N = len(sample)
			for range 3 {
				counts := make([]int, len(s.Population.Rows()))
				for _, k := range sample {
					counts[k]++
				}
				got, want := must(fast.Fit(counts, nil)), must(s.internal().NewFitter(false).Fit(counts, nil))
				if !samePredictions(got, want) {
					t.Fatalf("%s on the counts %v: got %v, want %v", name, counts, got, want)
				}
				sample[0] = (sample[0] + 1) % len(counts)
			}
		})
	}
}

func samePredictions(p, q study.Fit) bool {
	return slices.EqualFunc(p, q, func(a, b arith.Integer) bool {
		return arith.Cross(a, q.Den(), b, p.Den()) == arith.Zero
	})
}
