package golibs

import (
	"github.com/sjwhitworth/golearn/base"
	"github.com/sjwhitworth/golearn/evaluation"
	"github.com/sjwhitworth/golearn/knn"
	"github.com/sjwhitworth/golearn/linear_models"

	"github.com/fitcheck/fitcheck/props"
)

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

// ofConfusion is a metric that reads golearn's confusion matrix. Its grids are slow to fill, so the rows are bounded.
func ofConfusion(name, claim string, f func(evaluation.ConfusionMatrix) float64) props.Subject {
	return props.Metric(name, claim, func(y, pred []float64) (float64, error) {
		X, _ := counting(len(y))
		s := forClasses(X)
		confusion, err := evaluation.GetConfusionMatrix(s.grid(X, y), s.grid(X, pred))
		return f(confusion), err
	}).Accepting(props.Shape{MaxRows: 1000})
}

func ofClassOne(f func(string, evaluation.ConfusionMatrix) float64) func(evaluation.ConfusionMatrix) float64 {
	return func(c evaluation.ConfusionMatrix) float64 { return f("1", c) }
}
