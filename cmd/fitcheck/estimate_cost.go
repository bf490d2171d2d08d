package main

import (
	"errors"
	"fmt"

	"github.com/fitcheck/fitcheck/estimators"
)

// defaultEstimateWork is about an hour of one core. It is above the limit of exact, as the forecast is rougher.
const defaultEstimateWork = 4e12

// checkCost refuses an analysis that is past its limits, and names the costliest part.
func (o *estimateOptions) checkCost(a *analysis) error {
	if !(o.maxWork > 0 && o.maxGiB > 0) {
		return errors.New("--max-work and --max-memory must be positive")
	}
	shape := a.shape
	data := fmt.Sprintf("%d rows of %d features", shape.Rows, shape.Features)
	if shape.Classes > 0 {
		data += fmt.Sprintf(" and %d classes", shape.Classes)
	}
	var total, most float64
	var costliest string
	for i, learner := range a.learners {
		name := a.report.Results[i].Learner
		forecast := func(e ...estimators.Estimator) estimators.Cost {
			return estimators.Forecast(learner, shape, a.options, e...)
		}
		cost := forecast(a.estimators...)
		for _, e := range a.estimators {
			if work := forecast(e).Work; work > most {
				most, costliest = work, e.Name()+" of "+name
			}
		}
		if a.report.Winner != nil {
			choice := forecast(a.inner)
			nested := choice.Work * float64(1+a.outer.Folds(shape.Rows))
			if nested > most {
				most, costliest = nested, "nested cross-validation, which --choose-by none skips"
			}
			cost = estimators.Cost{Work: cost.Work + nested, Memory: max(cost.Memory, choice.Memory)}
		}
		if total += cost.Work; cost.Memory > o.maxGiB*(1<<30) {
			return fmt.Errorf("the run is too large: on %s, %s needs about %.2g GiB, and the limit is %g; --max-memory raises the limit",
				data, name, cost.Memory/(1<<30), o.maxGiB)
		}
	}
	if total > o.maxWork {
		return fmt.Errorf("the run is too large: on %s it needs about %.2g steps of work, and the limit is %g; the costliest part is %s; --max-work raises the limit",
			data, total, o.maxWork, costliest)
	}
	return nil
}
