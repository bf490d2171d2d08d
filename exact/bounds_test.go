package exact

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// With almost no room for fractions, every path gives bounds. They must hold the exact figure, be narrow, and not
// depend on the workers.
func TestBoundsHoldTheExactFigures(t *testing.T) {
	bounded := 0
	rapid.Check(t, func(t *rapid.T) {
		s := drawStudy(t, []string{"polynomial:1", "polynomial:2", "ridge:1/2", "histogram"}, 4, 4)
		if s.Method = "multisets"; rapid.Bool().Draw(t, "estimators") {
			s.Estimators = drawEstimators(t, s.N)
		}
		exact := figuresOf(mustRun(t, s))
		s.Limits.Bits = rapid.SampledFrom([]int{1, 8, 64}).Draw(t, "bits")
		result := mustRun(t, s)
		for name, figure := range figuresOf(result) {
			if want := exact[name].Rat(); want != nil {
				encloses(t, name, figure, want)
			}
			if !figure.Exact() {
				bounded++
			}
		}
		s.Workers += 2
		sameResult(t, mustRun(t, s), result)
	})
	if bounded == 0 {
		t.Error("no figure was bounded")
	}
}

func TestBoundsAreNarrow(t *testing.T) {
	for _, c := range []struct {
		estimators []Estimator
		width      string
	}{{nil, "1e-11"}, {mustEstimators("loo", "kfold:2", "test:2", "optimism-bootstrap", "632plus"), "1e-30"}} {
		s := workload("line", 4)
		s.Method, s.Estimators, s.Limits.Bits = "multisets", c.estimators, 8
		for name, f := range figuresOf(mustRun(t, s)) {
			if f.Exact() != strings.HasSuffix(name, "noise") || arith.Sub(f.High, f.Low).Cmp(must(ParseNumber(c.width))) > 0 {
				t.Errorf("%s is %v", name, f)
			}
		}
	}
}

func TestBoundsKeepTheirDigitsOnTinyLabels(t *testing.T) {
	for _, estimators := range [][]Estimator{nil, mustEstimators("loo")} {
		s := workload("line", 4)
		s.Population = parsePopulation("0 -1e-60; 1 0; 1 2e-60; 2 3e-60; 4 8e-60", "")
		s.Method, s.Estimators, s.Limits.Bits = "multisets", estimators, 8
		for name, f := range figuresOf(mustRun(t, s)) {
			if arith.Mul(arith.Sub(f.High, f.Low), arith.Rat(1e8)).Cmp(new(big.Rat).Abs(f.High)) > 0 {
				t.Errorf("%s is %v", name, f)
			}
		}
	}
}

func TestShortcutsBoundLongFractions(t *testing.T) {
	for method, learner := range map[string]Learner{"cells": byLabels(Squared, false, shrunkSquares), "linear": kernel} {
		s := workload("line", 6)
		if s.Method, s.Learner = method, learner; method == "cells" {
			s.Learner.Fit = byLabels(Squared, false, func(labels, classes, x []*big.Rat) *big.Rat {
				return arith.Quo(arith.Rat(1), arith.Add(shrunkSquares(labels, classes, x), arith.Rat(1)))
			}).Fit
			s.Estimators = mustEstimators("loo", "test:2")
		}
		want, bounded := mustRun(t, s), 0
		s.Limits.Bits = 16
		within := cmp.Comparer(func(a, b Figure) bool {
			if !a.Exact() || !b.Exact() {
				bounded++
			}
			return a.Low.Cmp(b.High) <= 0 && b.Low.Cmp(a.High) <= 0 && math.Abs(a.Float64()-b.Float64()) < 1e-15
		})
		if diff := cmp.Diff(want, mustRun(t, s), equalRats, within); diff != "" || bounded == 0 {
			t.Errorf("%s, with %d bounded figures:\n%s", method, bounded, diff)
		}
	}
}

func TestFigureForms(t *testing.T) {
	exact, bounded := Figure{Low: big.NewRat(3, 8), High: big.NewRat(3, 8)},
		Figure{Low: big.NewRat(1, 4), High: arith.Rat(1)}
	wantText(t, "3/8 true 3/8 0.375", exact, exact.Exact(), exact.Rat(), exact.Float64())
	wantText(t, "[1/4, 1] false <nil> 0.625", bounded, bounded.Exact(), bounded.Rat(), bounded.Float64())
	wantText(t, "<nil> false NaN", Figure{}, Figure{}.Exact(), Figure{}.Float64())
}
