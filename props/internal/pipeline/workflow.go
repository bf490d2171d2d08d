package pipeline

import (
	"errors"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

type (
	workflowFunc = func(X [][]float64, y []float64) (float64, error)
	workflow     = run.Typed[run.NoClaim, workflowFunc]
)

// Workflow is the role of a whole study, which returns the error or the metric that it would report.
var Workflow = run.Role[run.NoClaim, workflowFunc]{
	Name:      "workflow",
	Arguments: []call.Argument{call.X, call.Y},
	Results:   []string{"the reported error"},
	Options:   []string{"loss", "metric"},
	Varies:    []string{"groups", "time"},
	Laws:      run.Via(asStudy, noSignalLaw),
	Complete: func(s *workflow) error {
		if s.Loss == check.ZeroOne || s.Metric == "accuracy" {
			s.Unchecked = []string{
				"accuracy can hide oversampling before the split, which roc-auc and balanced-accuracy show",
			}
		}
		return nil
	},
}

func asStudy(s *workflow) *study {
	return &study{Prepared: s.Prepared, ownSplits: true, report: func(c data.Case) (float64, error) {
		score, err := s.On(c)(c.X, c.Y)
		if check.IsNotFinite(err) {
			err = errors.New("the score is NaN or infinite") // as scikit-learn's is when a fold lacks a class
		}
		return score, err
	}}
}
