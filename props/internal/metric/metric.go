// Package metric has the roles that score predictions, metric and scorer, with their laws.
package metric

import (
	"fmt"
	"iter"
	"slices"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

type (
	metricFunc    = func(y, predictions []float64) (float64, error)
	metricSubject = run.Typed[run.NoClaim, metricFunc]
)

// Metric is the role of a function of labels and predictions. Its claim names a metric of package exact/metric.
var Metric = run.Role[run.NoClaim, metricFunc]{
	Name:      "metric",
	Arguments: []call.Argument{call.Y, call.Column("predictions", call.Predictions, 0)},
	Results:   []string{"the metric"},
	Features:  []string{"prediction"},
	Claims:    data.Map(metric.Names(), func(form string) run.Claim[run.NoClaim] { return run.Is(form, run.NoClaim{}) }),
	Options:   []string{"probabilities"},
	Varies:    []string{"weights"},
	Laws:      []run.Law[*metricSubject]{metricValue},
	Complete:  completeMetric,
}

func completeMetric(s *metricSubject) (err error) {
	s.Shape.MinFeatures, s.Shape.MaxFeatures = 0, 1
	switch s.Measure, err = check.ParseMetric(s.Claim); {
	case err != nil:
		return err
	case s.Probabilities && !s.Graded():
		return fmt.Errorf("the metric %s takes no probabilities", s.Claim)
	case s.Probabilities:
		s.Takes = metric.Probabilities
	case s.Takes == metric.Classes && s.Shape.MaxClasses == 2: // code for two classes takes 0 and 1
		s.Takes = metric.Binary
	}
	s.Every = func(r *gen.Source) (iter.Seq[data.Case], string) { return patterns(s, r) }
	s.Advice = func(refused data.Case) string {
		if s.Takes == metric.Scores && !inUnitInterval(data.Column(refused.X, 0)) {
			return "It has scores outside [0, 1]. If the metric takes only probabilities, declare probabilities."
		}
		return ""
	}
	return nil
}

var metricValue = run.Law[*metricSubject]{
	Name:        "metric-value",
	Statement:   "A metric equals its exact value. A whole weight counts as that many rows.",
	Assumptions: "The value is defined. Each convention of released libraries is accepted.",
	Kinds:       predicted[metricFunc],
	Check: func(s *metricSubject, c data.Case) error {
		return checkScore(s.Prepared, c, func(all data.Case) (float64, error) {
			return s.On(all)(all.Y, data.Column(all.X, 0))
		})
	},
}

// predicted are cases whose first feature is a prediction of the label.
func predicted[F any](s *run.Typed[run.NoClaim, F]) []gen.Kind {
	return gen.Then(gen.Predictions(s.Takes), func(r *gen.Source, c *data.Case) {
		if s.Weights {
			c.Weights = r.Weights(len(c.X))
		}
	})
}

// patterns gives a weighted metric each pattern with positive weights, and the smaller ones again with zeros.
func patterns(s *metricSubject, r *gen.Source) (iter.Seq[data.Case], string) {
	rows := min(gen.PatternRows(s.Takes), s.Shape.MostRows())
	if rows < s.Shape.MinRows {
		return slices.Values([]data.Case{}), ""
	}
	return func(yield func(data.Case) bool) {
		for c := range gen.Patterns(r, s.Takes, rows) {
			for _, r.On = range []string{data.Ordinary, data.Degenerate} {
				if s.Weights {
					c.Weights = r.Weights(len(c.X))
				}
				if (r.On == data.Ordinary || s.Weights && len(c.X) <= 4) && !yield(c) {
					return
				}
			}
		}
	}, fmt.Sprintf("every pattern of labels and ties up to %d rows", rows)
}
