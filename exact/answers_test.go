package exact

import (
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// figuresOf names every figure of a result.
func figuresOf(r *Result) map[string]Figure {
	figures := map[string]Figure{"apparent": r.Apparent, "risk": r.Risk, "optimism": r.Optimism}
	addTerms := func(prefix string, t Terms) {
		figures[prefix+"noise"], figures[prefix+"bias2"], figures[prefix+"variance"] = t.Noise, t.Bias2, t.Variance
	}
	if d := r.Decomposition; d != nil {
		addTerms("", d.Terms)
		for _, at := range d.At {
			addTerms(fmt.Sprint(at.X, "."), at.Terms)
			figures[fmt.Sprint(at.X, ".mean")] = at.MeanPrediction
		}
	}
	for _, e := range r.Estimates {
		for name, figure := range map[string]Figure{
			"mean": e.Mean, "bias": e.Bias, "variance": e.Variance, "mse": e.MSE,
		} {
			figures[e.Estimator+"."+name] = figure
		}
	}
	return figures
}

// checkAnswers holds a method to the answers of independent programs, on the studies that it is chosen for.
func checkAnswers(t *testing.T, method string, chosen func(workload string, n int) bool) {
	type key struct {
		workload string
		n        int
	}
	answers := map[key]map[string]string{}
	text := must(os.ReadFile(filepath.Join(dataFolder(t, "FITCHECK_WORKLOADS"), "answers.tsv")))
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		fields := strings.Fields(line)
		if k := (key{fields[0], must(strconv.Atoi(fields[1]))}); chosen(k.workload, k.n) {
			if answers[k] == nil {
				answers[k] = map[string]string{}
			}
			answers[k][fields[2]] = fields[3]
		}
	}
	if len(answers) == 0 {
		t.Fatal("no answers were chosen")
	}
	for k, wants := range answers {
		s := workload(k.workload, k.n)
		s.Method = method
		for name := range wants {
			if estimator, ok := strings.CutSuffix(name, ".mean"); ok {
				s.Estimators = append(s.Estimators, must(ParseEstimator(estimator)))
			}
		}
		figures := figuresOf(mustRun(t, s))
		for name, want := range wants {
			if got := figures[name].String(); got != want {
				t.Errorf("%s, n = %d, %s: got %.60s, want %.60s", k.workload, k.n, name, got, want)
			}
		}
	}
}

func TestEveryMethodGivesTheWorkloadAnswers(t *testing.T) {
	checkAnswers(t, "multisets", func(_ string, n int) bool { return n <= 20 })
	checkAnswers(t, "sequences", func(_ string, n int) bool { return n <= 4 })
	// The answers at the smallest sizes include estimators that these methods leave to "multisets".
	for name, method := range map[string]string{"no-signal": "best-of", "histogram": "cells", "line": "linear"} {
		checkAnswers(t, method, func(workload string, n int) bool { return workload == name && n > 4 })
	}
}

// Loog, Viering and Mey's example: least squares through the origin can get worse with every further row.
func TestRiskCanRiseWithEveryRow(t *testing.T) {
	s := Study{Population: parsePopulation("1 1; 1/10 1", "1 99999"), Learner: mustLearner("least-squares-origin")}
	var risks []*big.Rat
	for s.N = 1; s.N <= 41; s.N++ {
		risks = append(risks, mustRun(t, s).Risk.Rat())
	}
	wantText(t, "818091819/1000000000000", risks[0])
	for n := 1; n < len(risks); n++ {
		if risks[n].Cmp(risks[n-1]) <= 0 {
			t.Errorf("the risk does not rise from %d rows to %d", n, n+1)
		}
	}
}
