// Package metric gives the exact value of the common evaluation metrics.
//
// Every float64 stands for the fraction that it is. A whole weight equals that many
// copies of a row, and a weight of zero an absent row. Where released libraries
// read a metric's name in different ways, a score has one value for each reading.
package metric

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A Kind is the kind of prediction that a metric takes.
type Kind int

// The kinds of prediction. The labels of the last three are 0 and 1.
const (
	Numbers       Kind = iota // any numbers
	Classes                   // classes, each named by a number
	Binary                    // the classes 0 and 1
	Scores                    // any numbers, higher for class 1
	Probabilities             // the probability of class 1
)

// A Metric compares labels with a model's predictions. Get one from [Parse].
type Metric struct {
	Name           string // as given to Parse
	Takes          Kind
	HigherIsBetter bool
	Min, Max       float64 // the range of its values; either end may be infinite

	score func(rows []row) []Value
}

// A row is one prediction with its label and weight.
type row struct{ y, prediction, weight float64 }

// maxBins is the largest B in ece:B.
const maxBins = 1000

var inf = math.Inf(1)

// Which values of a metric are better.
const higher, lower = true, false

var metrics = []Metric{
	{"mse", Numbers, lower, 0, inf, mse},
	{"rmse", Numbers, lower, 0, inf, rmse},
	{"mae", Numbers, lower, 0, inf, mae},
	{"r2", Numbers, higher, -inf, 1, r2},
	{"accuracy", Classes, higher, 0, 1, accuracy},
	{"balanced-accuracy", Classes, higher, 0, 1, balancedAccuracy},
	{"macro-f1", Classes, higher, 0, 1, macroF1},
	{"mcc", Classes, higher, -1, 1, mcc},
	{"kappa", Classes, higher, -1, 1, kappa},
	{"precision", Binary, higher, 0, 1, ofClass(1, class.precision)},
	{"recall", Binary, higher, 0, 1, ofClass(1, class.recall)},
	{"specificity", Binary, higher, 0, 1, ofClass(0, class.recall)},
	{"f1", Binary, higher, 0, 1, f1},
	{"roc-auc", Scores, higher, 0, 1, rocAUC},
	{"average-precision", Scores, higher, 0, 1, averagePrecision},
	{"log-loss", Probabilities, lower, 0, inf, logLoss},
	{"brier", Probabilities, lower, 0, 1, mse},
}

// Names lists what [Parse] accepts. In the last, ece:B, B stands for a number of bins, up to 1,000.
func Names() []string {
	return append(arith.Map(metrics, func(m Metric) string { return m.Name }), "ece:B")
}

// Parse returns the metric with the given name, such as roc-auc or ece:10.
func Parse(name string) (Metric, error) {
	for _, m := range metrics {
		if m.Name == name {
			return m, nil
		}
	}
	kind, argument, _ := strings.Cut(name, ":")
	if kind != "ece" {
		return Metric{}, fmt.Errorf("unknown metric %.40q: the metrics are %s", name, strings.Join(Names(), ", "))
	}
	bins, err := strconv.Atoi(argument)
	if err != nil || bins < 1 || bins > maxBins {
		return Metric{}, fmt.Errorf("metric %.40q needs a number of bins from 1 to %d, as in ece:10", name, maxBins)
	}
	return Metric{name, Probabilities, lower, 0, 1, func(rows []row) []Value { return ece(rows, bins) }}, nil
}

// Score returns the metric of the predictions for the labels y. Nil weights are all 1.
// The error is for input of the wrong kind or with no weight; a metric that is
// undefined on proper input has a first value that says so.
func (m Metric) Score(y, predictions, weights []float64) (Score, error) {
	switch {
	case m.score == nil:
		return nil, errors.New("a metric must come from Parse")
	case len(predictions) != len(y):
		return nil, fmt.Errorf("%s: %d predictions for %d labels", m.Name, len(predictions), len(y))
	case weights != nil && len(weights) != len(y):
		return nil, fmt.Errorf("%s: %d weights for %d labels", m.Name, len(weights), len(y))
	}
	rows, weighted := make([]row, len(y)), false
	for i := range rows {
		rows[i] = row{y[i], predictions[i], 1}
		if weights != nil {
			rows[i].weight = weights[i]
		}
		if err := m.Takes.check(rows[i]); err != nil {
			return nil, fmt.Errorf("%s: row %d: %w", m.Name, i+1, err)
		}
		weighted = weighted || rows[i].weight > 0
	}
	if !weighted {
		return nil, fmt.Errorf("%s needs a row with a weight above 0", m.Name)
	}
	return m.score(rows), nil
}

func (k Kind) check(r row) error {
	switch {
	case !isFinite(r.weight) || r.weight < 0:
		return fmt.Errorf("the weight %v is not a finite number of at least 0", r.weight)
	case !isFinite(r.y):
		return fmt.Errorf("the label %v is not finite", r.y)
	case !isFinite(r.prediction):
		return fmt.Errorf("the prediction %v is not finite", r.prediction)
	case k >= Binary && r.y != 0 && r.y != 1:
		return fmt.Errorf("the label %v is neither 0 nor 1", r.y)
	case k == Binary && r.prediction != 0 && r.prediction != 1:
		return fmt.Errorf("the prediction %v is neither 0 nor 1", r.prediction)
	case k == Probabilities && (r.prediction < 0 || r.prediction > 1):
		return fmt.Errorf("the prediction %v is not a probability", r.prediction)
	}
	return nil
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
