package exact

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// byLabels returns a user's learner, which predicts from the labels that are at x or, if it is blind, from all of them.
func byLabels(loss Loss, blind bool, rule func(labels, classes, x []*big.Rat) *big.Rat) Learner {
	learner := Learner{Name: "by labels", Loss: loss, Symmetric: true, Local: !blind, Blind: blind}
	learner.Fit = func(sample []Row, classes []*big.Rat) (Model, error) {
		return func(x []*big.Rat) *big.Rat {
			var labels []*big.Rat
			for _, row := range sample {
				if blind || arith.CmpVectors(row.X, x) == 0 {
					labels = append(labels, row.Y)
				}
			}
			if blind {
				x = []*big.Rat{arith.Rat(7)}
			}
			return rule(labels, classes, x)
		}, nil
	}
	return learner
}

// shrunkSquares is not linear, and differs from one input to the next even with no labels.
func shrunkSquares(labels, _, x []*big.Rat) *big.Rat {
	total := x[0]
	for _, y := range labels {
		total = arith.Add(total, arith.Mul(y, y))
	}
	return arith.Quo(total, arith.Rat(len(labels)+2))
}

// roulette predicts any class or none of them, with no regard for the vote.
func roulette(labels, classes, x []*big.Rat) *big.Rat {
	spin := 1 + x[0].Sign()
	for _, y := range labels {
		spin += 1 + study.ClassOf(classes, y)
	}
	if spin %= len(classes) + 1; spin < len(classes) {
		return classes[spin]
	}
	return big.NewRat(1, 77)
}

// kernel is a user's linear learner: a weighted sum of the labels, by weights that do not add up to 1.
var kernel = Learner{Name: "kernel", Loss: Squared, Symmetric: true, Linear: true,
	Fit: func(sample []Row, _ []*big.Rat) (Model, error) {
		return func(x []*big.Rat) *big.Rat {
			total, mass := new(big.Rat), arith.Rat(1)
			for _, row := range sample {
				weight := big.NewRat(1, int64(2+arith.CmpVectors(row.X, x)))
				total, mass = arith.Add(total, arith.Mul(weight, row.Y)), arith.Add(mass, weight)
			}
			return arith.Quo(total, mass)
		}, nil
	}}

func drawCellEstimators(t *rapid.T, n int) []Estimator {
	names := []string{"test:3", "apparent", "optimism-bootstrap"}
	if n > 1 {
		names = append(names, "loo", "loo-bootstrap", "632")
	}
	return mustEstimators(rapid.SliceOfN(rapid.SampledFrom(names), 0, 3).Draw(t, "estimators")...)
}

// matchesSequences compares a method with "sequences", and checks that its progress reaches the total.
func matchesSequences(t *rapid.T, s Study, method string) {
	s.Method = "sequences"
	want := mustRun(t, s)
	if rapid.Bool().Draw(t, "no fast form") && method != "best-of" {
		s.Learner.Fast = nil
	}
	done, total := int64(0), int64(-1)
	s.Method, s.Progress = method, func(d, t int64) { done, total = d, t }
	sameResult(t, mustRun(t, s), want)
	if done != total {
		t.Fatalf("progress ends at %d of %d", done, total)
	}
}

func TestCellsMatchesSequences(t *testing.T) {
	for _, learner := range []Learner{
		mustLearner("histogram"), mustLearner("majority"), mustLearner("polynomial:0"),
		byLabels(Squared, false, shrunkSquares), byLabels(Squared, true, shrunkSquares), byLabels(ZeroOne, false, roulette),
		byLabels(Absolute, false, shrunkSquares),
	} {
		rapid.Check(t, func(t *rapid.T) {
			s := drawStudy(t, []string{"histogram"}, 5, 3)
			s.Learner, s.Estimators = learner, drawCellEstimators(t, s.N)
			matchesSequences(t, s, "cells")
		})
	}
}

func TestLinearMatchesSequences(t *testing.T) {
	regressors := []string{
		"ridge:1/2", "ridge:3", "least-squares", "least-squares:1", "polynomial:0", "polynomial:1", "polynomial:3",
		"ridge-origin:2", "least-squares-origin", "polynomial-origin:2",
	}
	rapid.Check(t, func(t *rapid.T) {
		s := drawStudy(t, regressors, 5, 3)
		matchesSequences(t, s, "linear")
		s.Learner = kernel
		matchesSequences(t, s, "linear")
	})
}

// The method linear reads a built-in learner's integer form, and must also be right for one that declines every sample.
func TestLinearFallsBackOnFit(t *testing.T) {
	s := workload("line", 12)
	want := mustRun(t, s)
	s.Learner.Fast = func(*Population, int) FastFit { return func([]int, *Predictions) bool { return false } }
	for _, s.Method = range []string{"linear", "multisets"} {
		sameResult(t, mustRun(t, s), want)
	}
}

func TestBestOfMatchesSequences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.IntRange(1, 3).Draw(t, "features")
		s := Study{
			Population: must(NoSignal(d)), Learner: mustLearner("best-predictor"), N: rapid.IntRange(1, 5-d).Draw(t, "n"),
			Estimators: mustEstimators("apparent", "test:3"), Joint: rapid.Bool().Draw(t, "joint"),
			Workers: rapid.IntRange(1, 3).Draw(t, "workers"),
		}
		if s.N > 1 {
			s.Estimators = append(s.Estimators, mustEstimators(fmt.Sprint("holdout:",
				rapid.IntRange(1, s.N-1).Draw(t, "held out")))...)
		}
		if rapid.Bool().Draw(t, "listed") {
			s.Population = must(NewPopulation(s.Population.Rows(), nil))
		}
		matchesSequences(t, s, "best-of")
	})
}

// shortcutStudies has a study of n rows for each of three methods, by name. It leaves Method unset.
func shortcutStudies(n int) map[string]Study {
	studies := map[string]Study{
		"cells": workload("histogram", n), "linear": workload("line", n), "best-of": workload("no-signal", n),
	}
	local := studies["cells"]
	local.Estimators = mustEstimators("loo", "apparent", "test:2")
	studies["cells"] = local
	return studies
}

func TestShortcutsMatchMultisetsOnAnyNumberOfWorkers(t *testing.T) {
	for method, s := range shortcutStudies(9) {
		s.Method = "multisets"
		want := mustRun(t, s)
		for _, workers := range []int{1, 2, 7} {
			s.Method, s.Workers = method, workers
			sameResult(t, mustRun(t, s), want)
		}
	}
}

func TestAutoTakesShortcutsAndRefusesInTime(t *testing.T) {
	for method, s := range shortcutStudies(100) {
		if got := must(s.Cost()).Method; got != method {
			t.Errorf("auto takes %s, want %s", got, method)
		}
		s.N = 1 << 30
		var past *LimitError
		if _, err := s.Run(background); !errors.As(err, &past) || past.MaxN < 200 {
			t.Errorf("%s at n = 2³⁰: %v", method, err)
		}
	}
}

func TestShortcutsCanBeCancelled(t *testing.T) {
	for method, s := range shortcutStudies(400) {
		ctx, cancel := context.WithCancel(background)
		s.Progress = func(int64, int64) { cancel() }
		if _, err := s.Run(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", method, err)
		}
		cancel()
	}
}

func TestShortcutsSayWhyTheyDoNotApply(t *testing.T) {
	refuse := func([]Row, []*big.Rat) (Model, error) { return nil, ErrRefused }
	for _, c := range []struct {
		method, want string
		change       func(*Study)
	}{
		{"cells", "labels seen at x", func(s *Study) { s.Learner = mustLearner("knn:1") }},
		{"cells", "order of the rows", func(s *Study) { s.Learner.Symmetric = false }},
		{"cells", "estimator 632plus", func(s *Study) { s.Estimators = mustEstimators("632plus") }},
		{"cells", "must not", func(s *Study) { s.Learner.Fit, s.Learner.Fast = refuse, nil }},
		{"linear", "joint", func(s *Study) { s.Joint = true }},
		{"linear", "linear in the labels", func(s *Study) { s.Learner.Linear = false }},
		{"linear", "must not", func(s *Study) { s.Learner.Fit, s.Learner.Fast = refuse, nil }},
		{"best-of", "built-in", func(s *Study) { s.Learner.Fast = nil }},
		{"best-of", "estimator loo", func(s *Study) { s.Estimators = mustEstimators("loo") }},
		{"best-of", "not no-signal", func(s *Study) { s.Population = parsePopulation("1 1; -1 -1; 1 -1", "") }},
		{"best-of", "not no-signal", func(s *Study) { s.Population = parsePopulation("1 1; -1 -1; 1 -1; -1 1", "1 1 1 2") }},
	} {
		s := shortcutStudies(3)[c.method]
		s.Method = c.method
		c.change(&s)
		wantError(t, errorOf(s.Run(background)), c.want)
	}
}

// BenchmarkShortcuts runs the studies on which the reach of the three methods is stated.
func BenchmarkShortcuts(b *testing.B) {
	wide, loo := workload("no-signal", 200), workload("histogram", 500)
	wide.Population, loo.Estimators = must(NoSignal(1000)), mustEstimators("loo")
	for _, c := range []struct {
		name  string
		study Study
	}{
		{"no-signal:2", workload("no-signal", 20000)}, {"no-signal:1000", wide},
		{"histogram", workload("histogram", 2000)}, {"histogram-loo", loo}, {"line", workload("line", 200)},
	} {
		b.Run(fmt.Sprintf("%s/n=%d", c.name, c.study.N), func(b *testing.B) { benchmarkStudy(b, c.study) })
	}
}
