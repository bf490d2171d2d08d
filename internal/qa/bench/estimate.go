//go:build unix

package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/fitcheck/fitcheck/estimators"
)

var learners = []string{"least-squares", "ridge:1", "lda", "qda"}

// An estimate is an estimator of a learner's error, on data of some size.
type estimate struct {
	estimator, learner string
	size               size
}

func (e estimate) String() string { return fmt.Sprintf("%s %s %v", e.estimator, e.learner, e.size) }

// inMemory times a call of package estimators.
func (e estimate) inMemory() figure {
	l, estimator := parseLearner(e.learner), must(estimators.ParseEstimator(e.estimator))
	var X [][]float64
	var y []float64
	e.size.draw(l.Loss(), func(x []float64, label float64) { X, y = append(X, x), append(y, label) })
	return best(func() { must(estimators.Estimate(context.Background(), l, X, y, estimators.Options{}, estimator)) })
}

// fromFile measures the whole command.
func (e estimate) fromFile() figure {
	return wholeCommand("estimate", e.size.file(e.learner), "--learner "+e.learner+" --estimator "+e.estimator)
}

// byPeer has a peer time a job with the same learner and data.
func (e estimate) byPeer(job string) measurement {
	return func() figure { return peer(job, e.learner, e.size.file(e.learner)) }
}

// simulation times 10,000 samples of 40 rows, as a whole command.
func (e estimate) simulation() figure {
	flags := "-n 40 --samples 10000 --learner " + e.learner + " --estimator " + e.estimator
	return wholeCommand("simulate", e.size.file(e.learner), flags)
}

func estimatorRows() []row {
	lda := estimate{"stratified-kfold:5", "lda", size{2000, 5, 0}}
	rows := []row{
		{"simulate lda n=40 2000x5", lda.simulation, lda.byPeer("simulate"), "the same loop in scikit-learn", 100},
	}
	// against returns the function that adds rows for an estimator, beside one of the peers' jobs.
	against := func(estimator, job, other string) func(learner string, target float64, sizes ...size) {
		return func(learner string, target float64, sizes ...size) {
			for _, s := range sizes {
				e := estimate{estimator, learner, s}
				rows = append(rows, row{"estimate " + e.String(), e.inMemory, e.byPeer(job), other, target})
			}
		}
	}
	kfold, loo := against("kfold:10", "kfold", "cross_val_score"), against("loo", "loo", "cross_val_score")
	point632 := against("632plus", "632", "mlxtend's cheaper .632")
	validate := against("optimism-bootstrap", "validate", "rms::validate")
	study, tall, wide := size{10000, 10, 0}, size{5000, 200, 0}, size{200, 2000, 0}

	for _, l := range learners {
		kfold(l, 5, sizes...)
		loo(l, 100, sizes...)
		point632(l, 10, sizes...)
		for _, s := range sizes {
			e := estimate{"kfold:10", l, s}
			rows = append(rows,
				row{"estimate csv " + e.String(), e.fromFile, e.byPeer("csv"), "pandas and cross_val_score", 3})
		}
	}
	against("loo", "ridgecv", "RidgeCV")("ridge:1", 2, sizes...)
	validate("least-squares", 10, sizes...)
	validate("logistic,roc-auc", 10, study)
	kfold("logistic,roc-auc", 10, study)
	kfold("logistic,roc-auc", 1, tall)
	kfold("logistic", 1, size{2000, 200, 0})
	kfold("logistic:1", 1, size{1000, 500, 0})
	kfold(standardized+"ridge:1", 5, large)
	kfold(standardized+"ridge:1", 1, wide)
	kfold("ridge:1", 0, size{1000, 1000, 0}, tall, wide)
	kfold("lda", 0, tall, wide)
	loo("lda", 100, size{10000, 20, 1})
	kfold("knn:5", 0, small, size{100000, 3, 0}, size{30000, 8, 0}, size{30000, 20, 0}, tall)
	kfold("knn:5", 1, size{5000, 50, 0})
	point632("knn:5", 0, small, size{30000, 20, 0})
	return rows
}

// memoryRows hold peak memory to its limit, and show the growth at ten times the rows.
func memoryRows() (rows []row) {
	for _, l := range learners {
		e := estimate{"632plus", l, large}
		rows = append(rows, row{"memory " + e.String(), memory(e.fromFile), fixed(figure{megabytes: 500}), "the limit", 1})
	}
	for _, e := range []estimate{
		{"kfold:10", "lda", large}, {"loo", "qda", large}, {"632plus", "least-squares", large},
		{"loo", "knn:5", size{100000, 3, 0}},
	} {
		const other = "fitcheck on ten times the rows"
		tenfold := e
		tenfold.size.n *= 10
		name, ours, theirs := "growth "+e.String(), sync.OnceValue(e.fromFile), sync.OnceValue(tenfold.fromFile)
		rows = append(rows, row{name, ours, theirs, other, 0}, row{name, memory(ours), memory(theirs), other, 0})
	}
	return rows
}
