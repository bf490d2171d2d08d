package exact

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// orderDependent wraps a learner so that it drops the second row of a sample and repeats the last.
func orderDependent(inner Learner) Learner {
	return Learner{Name: "order-dependent " + inner.Name, Loss: inner.Loss,
		Fit: func(sample []Row, classes []*big.Rat) (Model, error) {
			rows := append([]Row{sample[0], sample[len(sample)-1]}, sample[min(2, len(sample)):]...)
			return inner.Fit(rows, classes)
		}}
}

// refusing wraps a learner so that it refuses the samples that hold a given row so many times.
func refusing(inner Learner, row Row, times int) Learner {
	learner := Learner{Name: "refusing " + inner.Name, Loss: inner.Loss, Symmetric: inner.Symmetric}
	learner.Fit = func(sample []Row, classes []*big.Rat) (Model, error) {
		count := 0
		for _, r := range sample {
			if arith.CmpVectors(r.X, row.X) == 0 && r.Y.Cmp(row.Y) == 0 {
				count++
			}
		}
		if count == times {
			return nil, ErrRefused
		}
		return inner.Fit(sample, classes)
	}
	return learner
}

// maybeRefuse makes the learner refuse some samples, in half of the cases.
func maybeRefuse(t *rapid.T, s *Study) {
	if rapid.Bool().Draw(t, "refuses") {
		s.Learner = refusing(s.Learner, rapid.SampledFrom(s.Population.Rows()).Draw(t, "row"),
			rapid.IntRange(0, s.N).Draw(t, "times"))
	}
}

func TestSequencesFollowsTheDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStudy(t, builtIn, 3, 3)
		s.Method, s.Joint, s.Estimators = "sequences", true, drawEstimators(t, s.N)
		if rapid.Bool().Draw(t, "order-dependent") {
			s.Learner = orderDependent(s.Learner)
		}
		maybeRefuse(t, &s)
		want, err := runByDefinition(&s)
		if err != nil {
			if _, err := s.Run(background); !errors.Is(err, ErrRefused) {
				t.Fatalf("every sample is refused, but got %v", err)
			}
			return
		}
		sameResult(t, mustRun(t, s), want)
		s.Estimators, want.Estimates = nil, nil
		sameResult(t, mustRun(t, s), want)
	})
}

func TestMultisetsMatchesSequences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStudy(t, builtIn, 3, 5)
		s.Method, s.Joint, s.Estimators = "sequences", true, drawEstimators(t, s.N)
		maybeRefuse(t, &s)
		want, err := s.Run(background)
		if errors.Is(err, ErrRefused) {
			return
		}
		s.Method = "multisets"
		sameResult(t, mustRun(t, s), want)
		s.Joint, s.Estimators, want.Joint, want.Estimates = false, nil, nil, nil
		sameResult(t, mustRun(t, s), want)
	})
}

// runWithoutBlocks has the method "multisets" take one sample at a time, which it does for a joint distribution.
// That is the reference for blocks, which need larger studies than the method "sequences" can reach.
func runWithoutBlocks(t failer, s Study) *Result {
	s.Joint = true
	result := mustRun(t, s)
	result.Joint = nil
	return result
}

func TestBlocksMatchTheGeneralLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStudy(t, []string{"best-predictor", "histogram", "knn:2", "ridge:1/2", "polynomial:1", "polynomial:2"}, 6, 9)
		s.Method, s.Limits.Bits = "multisets", 1<<14
		if fast := s.Learner.Fast; rapid.Bool().Draw(t, "declines and refuses") {
			s.Learner = refusing(s.Learner, s.Population.Rows()[0], rapid.IntRange(0, s.N-1).Draw(t, "times"))
			s.Learner.Fast = func(p *Population, n int) FastFit {
				fit := fast(p, n)
				return func(counts []int, out *Predictions) bool { return counts[0] == n && fit(counts, out) }
			}
		}
		if got, want := mustRun(t, s), runWithoutBlocks(t, s); want.Risk.Exact() {
			sameResult(t, got, want)
		}
	})
}

func TestBlocksOfSeveralRows(t *testing.T) {
	const line = "0 -1; 0 1; 1 0; 1 2; 2 3; 2 5"
	for _, c := range []struct{ rows, weights, learner string }{
		{line, "1e12 999999999989 3 1e12 7e11 5", "polynomial:1"},
		{line, "1e12 999999999989 3 1e12 7e11 5", "knn:3"},
		{line, "576460752303423482 1 1 1 1 1", "knn:3"}, // the greatest total that shares a word with a count to 11
		{line, "1e30 1 1 1 1 1", "polynomial:3"},
		{"0 -1; 1 1; 2 0; 3 2; 4 3; 5 5", "1 2 3 4 5 6", "polynomial:1"},
		{"0 -4e9; 0 4e9; 1 0; 1 2e9; 2 3e9; 2 1", "", "polynomial:1"},
		{"4000000000 -1; 4000000000 1; 4000000001 0; 4000000001 2; -4e9 3; -4e9 5", "", "polynomial:1"},
		{"0 -1e15; 0 1e15; 1 0; 1 2e14; 2 3; 2 1", "", "polynomial:1"},
	} {
		s := Study{
			Population: parsePopulation(c.rows, c.weights), Learner: mustLearner(c.learner), N: 11, Method: "multisets",
		}
		joint := s
		joint.Joint = true
		if 1.5*must(s.Cost()).Work > must(joint.Cost()).Work {
			t.Fatalf("%s: the study is too small for blocks", c.rows)
		}
		sameResult(t, mustRun(t, s), runWithoutBlocks(t, s))
	}
}

// The worst fit for word arithmetic has every residual as large as its terms allow, on a sample of 2ᵏ − 1 rows.
func TestBlocksAtTheEdgeOfAWord(t *testing.T) {
	for bits := 54; bits < 64; bits++ {
		y := int64(math.MaxInt64 >> (63 - bits))
		contrary := Learner{
			Loss:      Squared,
			Symmetric: true,
			Fit: func([]Row, []*big.Rat) (Model, error) {
				return func([]*big.Rat) *big.Rat { return big.NewRat(-y, 1) }, nil
			},
			Fast: func(*Population, int) FastFit {
				return func(_ []int, out *Predictions) bool { out.Values[0], out.Den = -y, 1; return true }
			},
		}
		population := parsePopulation(fmt.Sprint(y, ";", y-1), "")
		result := mustRun(t, Study{Population: population, Learner: contrary, N: 7})
		want := must(population.Risk(must(contrary.Fit(nil, nil)), Squared)).RatString()
		wantText(t, want+" "+want, result.Apparent, result.Risk)
	}
}
