//go:build unix

package main

import (
	"context"
	"math/big"
	"os"
	"strings"
	"sync"

	"github.com/fitcheck/fitcheck/exact"
)

// A workload is a population with a learner, as fitcheck exact takes them.
type workload struct{ population, flags string }

// The first of these names are those that baseline.py takes.
// In zipf.csv, input i weighs 1/i in one class and 1/(9 − i) in the other.
var workloads = map[string]workload{
	"no-signal":      {"no-signal:2", "--learner best-predictor"},
	"histogram":      {"$FITCHECK_WORKLOADS/histogram.csv", "--weight w --learner histogram"},
	"line":           {"$FITCHECK_WORKLOADS/line.csv", "--learner polynomial:1"},
	"no-signal:1000": {"no-signal:1000", "--learner best-predictor"},
	"plane":          {"internal/qa/bench/plane.csv", ""},
	"zipf":           {"internal/qa/bench/zipf.csv", "--weight w --learner histogram"},
}

// expand replaces the environment variables in a path, all of which must be set.
func expand(path string) string {
	return os.Expand(path, func(variable string) string {
		if os.Getenv(variable) == "" {
			panic(variable + " is not set")
		}
		return os.Getenv(variable)
	})
}

func baseline(name string) measurement {
	return sync.OnceValue(func() figure { return command(python, expand("$FITCHECK_WORKLOADS/baseline.py"), name, "30") })
}

// study times fitcheck exact on a workload.
func study(name, flags string) measurement {
	w := workloads[name]
	return func() figure { return wholeCommand("exact", expand(w.population), w.flags+" "+flags) }
}

// ownFit times the histogram workload with the learner as a user would write it: a Fit, and no trait but Symmetric.
func ownFit() figure {
	var rows []exact.Row
	var weights []*big.Rat
	for k, weight := range []int64{4, 1, 3, 2, 2, 3, 1, 4} {
		rows = append(rows, exact.Row{X: []*big.Rat{big.NewRat(int64(k/2), 1)}, Y: big.NewRat(int64(k%2), 1)})
		weights = append(weights, big.NewRat(weight, 1))
	}
	fit := func(sample []exact.Row, classes []*big.Rat) (exact.Model, error) {
		var margins [4]int
		for _, row := range sample {
			margins[row.X[0].Num().Int64()] += 2*row.Y.Sign() - 1
		}
		return func(x []*big.Rat) *big.Rat {
			if margins[x[0].Num().Int64()] > 0 {
				return classes[1]
			}
			return classes[0]
		}, nil
	}
	learner := exact.Learner{Loss: exact.ZeroOne, Symmetric: true, Fit: fit}
	study := exact.Study{Population: must(exact.NewPopulation(rows, weights)), Learner: learner, N: 30}
	return best(func() { must(study.Run(context.Background())) })
}

func exactRows() []row {
	const (
		enumerate = "-n 30 --method multisets"
		linear    = " --estimator optimism-bootstrap,loo-bootstrap,632"
		knn       = "-n 20 --learner knn:3 --estimator "
	)
	histogram := baseline("histogram")
	rows := []row{
		{"exact multisets no-signal n=30", study("no-signal", enumerate), baseline("no-signal"), "baseline.py", 30},
		{"exact multisets histogram n=30", study("histogram", enumerate), histogram, "baseline.py", 30},
		{"exact multisets line n=30", study("line", enumerate), baseline("line"), "baseline.py", 15},
		{"exact own Fit histogram n=30", ownFit, histogram, "baseline.py", 3},
	}
	within := func(seconds float64, name, load, flags string) {
		rows = append(rows, row{"exact " + name, study(load, flags), fixed(figure{seconds: seconds}), "the limit", 1})
	}
	within(0.2, "lda plane n=15", "plane", "-n 15 --learner lda")
	within(0.2, "qda plane n=15", "plane", "-n 15 --learner qda")
	within(10, "knn:3 with kfold:5 plane n=20", "plane", knn+"kfold:5")
	within(10, "knn:3 with 632 plane n=20", "plane", knn+"632")
	within(10, "cells bootstraps zipf n=60", "zipf", "-n 60 --method cells"+linear)
	for _, name := range []string{"no-signal", "histogram", "line"} {
		within(10, "bootstraps "+name+" n=10", name, "-n 10"+linear+",632plus")
	}
	for _, reach := range []string{
		"no-signal -n 20000", "no-signal:1000 -n 200", "line -n 200",
		"histogram -n 2000", "histogram -n 500 --estimator loo",
	} {
		name, flags, _ := strings.Cut(reach, " ")
		rows = append(rows, row{"exact reach " + reach, study(name, flags), histogram, "baseline.py histogram 30", 1})
	}
	return rows
}
