package golibs

import (
	"errors"
	"slices"
	"testing"

	"github.com/sjwhitworth/golearn/base"
	"github.com/sjwhitworth/golearn/evaluation"
	"github.com/sjwhitworth/golearn/knn"
	"github.com/sjwhitworth/golearn/linear_models"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/props"
)

var errRefused = errors.New("the wrapper refuses this input")

func denseSolve(X [][]float64, y []float64) (props.Predict, error) {
	A := mat.NewDense(len(X), 1+len(X[0]), nil)
	for i, x := range X {
		A.SetRow(i, append([]float64{1}, x...))
	}
	var w mat.Dense
	if err := w.Solve(A, mat.NewVecDense(len(y), y)); err != nil {
		return nil, err
	}
	b := mat.Col(nil, 0, &w)
	return props.EachRow(func(x []float64) float64 { return b[0] + floats.Dot(b[1:], x) }), nil
}

func line(X [][]float64, y []float64) (props.Predict, error) {
	var x []float64
	for _, row := range X {
		x = append(x, row[0])
	}
	alpha, beta := stat.LinearRegression(x, y, nil, false)
	return props.EachRow(func(x []float64) float64 { return alpha + beta*x[0] }), nil
}

func lineOnVaryingInput(X [][]float64, y []float64) (props.Predict, error) {
	if !slices.ContainsFunc(X, func(x []float64) bool { return x[0] != X[0][0] }) {
		return nil, errRefused
	}
	return line(X, y)
}

func regression(X [][]float64, y []float64) (props.Predict, error) {
	return forRegression(X).fit(linear_models.NewLinearRegression(), X, y)
}

func neighbours(search string, k int, optimised bool) props.Fit {
	return func(X [][]float64, y []float64) (props.Predict, error) {
		classifier := knn.NewKnnClassifier("euclidean", search, k)
		classifier.AllowOptimisations = optimised
		return forClasses(X).fit(classifier, X, y)
	}
}

// holdout reports the error of 1-NN on a split of data.
func holdout(s schema, data base.FixedDataGrid) (float64, error) {
	train, test := base.InstancesTrainTestSplit(data, 0.3)
	X, testX := s.rows(train), s.rows(test)
	if len(X) == 0 || len(testX) == 0 {
		return 0, errRefused
	}
	guesses := must(must(neighbours("linear", 1, true)(X, s.labels(train)))(testX))
	return 1 - evaluation.GetAccuracy(must(evaluation.GetConfusionMatrix(test, s.grid(testX, guesses)))), nil
}

func splitOnce(X [][]float64, y []float64) (float64, error) {
	s := forClasses(X)
	return holdout(s, s.grid(X, y))
}

// splitTwice sets a test set aside, and validates on a split of the rest.
func splitTwice(X [][]float64, y []float64) (float64, error) {
	s := forClasses(X)
	rest, _ := base.InstancesTrainTestSplit(s.grid(X, y), 0.2)
	return holdout(s, rest)
}

// probe makes a golearn classifier of a learning rule.
type probe struct {
	base.Classifier
	schema
	learn   props.Fit
	predict props.Predict
}

func (p *probe) Fit(g base.FixedDataGrid) (err error) {
	p.predict, err = p.learn(p.rows(g), p.labels(g))
	return err
}

func (p *probe) Predict(g base.FixedDataGrid) (base.FixedDataGrid, error) {
	y, err := p.predict(p.rows(g))
	return p.grid(p.rows(g), y), err
}

func crossValidate(model props.Fit, X [][]float64, y []float64) (float64, error) {
	p := &probe{schema: forClasses(X), learn: model}
	folds, err := evaluation.GenerateCrossFoldValidationConfusionMatrices(p.grid(X, y), p, 3)
	accuracy, _ := evaluation.GetCrossValidatedMetric(folds, evaluation.GetAccuracy)
	return 1 - accuracy, err
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		subject props.Subject
		want    props.Verdict
	}{
		{props.Learner("gonum-solve", "least-squares", denseSolve), props.Fail},
		{props.Learner("gonum-line", "polynomial:1", line), props.Fail},
		{props.Learner("gonum-line-varying-input", "polynomial:1", lineOnVaryingInput), props.Pass},
		// The regression builds an n × n matrix.
		{props.Learner("golearn-regression", "least-squares", regression).Accepting(props.Shape{MaxRows: 1000}), props.Fail},
		// The laws miss this one's float32 distances; see Example_distancesInFloat32.
		{props.Learner("golearn-knn", "knn:1", neighbours("linear", 1, true)), props.Pass},
		{props.Learner("golearn-knn-plain", "knn:1", neighbours("linear", 1, false)), props.Pass},
		{props.Learner("golearn-knn-kdtree", "knn:1", neighbours("kdtree", 1, true)), props.Fail},
		{props.Learner("golearn-knn-3", "knn:3", neighbours("linear", 3, false)), props.Fail},
		{props.Workflow("golearn-split", props.ZeroOne, splitOnce), props.Pass},
		{props.Workflow("golearn-split-twice", props.ZeroOne, splitTwice), props.Fail},
		{props.Estimator("golearn-cross-validation", "kfold:3", props.ZeroOne, crossValidate), props.Fail},
	} {
		t.Run(c.subject.Name, func(t *testing.T) {
			report := props.Audit(t.Context(), c.subject)
			for _, result := range report.Laws {
				t.Log(result.Verdict, result)
			}
			if report.Verdict != c.want {
				t.Errorf("got %s, want %s", report.Verdict, c.want)
			}
		})
	}
}
