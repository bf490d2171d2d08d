package plot

import (
	"path/filepath"

	"github.com/fitcheck/fitcheck/internal/report"
)

// Estimate draws each estimate against the learner, or a single learner's estimates side by side.
func Estimate(r report.Estimate) Figure {
	p := panel{title: "Error of ", yLabel: string(r.Loss) + " loss"}
	if r.HigherIsBetter {
		p = panel{title: "Score of ", yLabel: string(r.Loss)}
	}
	var learners []string
	for _, result := range r.Results {
		learners = append(learners, result.Learner)
		if result.Test != nil {
			result.Figures = append(result.Figures, *result.Test)
		}
		for _, f := range result.Figures {
			series := f.Estimator
			if len(r.Results) == 1 {
				series, p.axis.names = "", append(p.axis.names, f.Estimator)
			}
			if f.Bounds == nil {
				p.add(series, f.Value)
			} else {
				p.add(series, f.Value, f.Low, f.High)
			}
		}
	}
	if len(learners) == 1 {
		p.title += learners[0]
	} else {
		p.title, p.axis = p.title+"each learner", learnerAxis(learners)
	}
	if r.Winner != nil {
		p.add("the winner, nested", r.Winner.Nested).level = true
	}
	return Figure{"Estimates from " + filepath.Base(r.Data.Name), [][]panel{{p}}}
}
