package plot

import (
	"math"
	"path/filepath"
	"slices"

	"github.com/fitcheck/fitcheck/internal/report"
)

// Estimate draws each estimate against the learner, or a single learner's estimates side by side.
func Estimate(r report.Estimate) Figure {
	p := panel{yLabel: r.Loss + " loss"}
	test := series{color: ink}
	var learners []string
	for _, result := range r.Results {
		learners = append(learners, result.Learner)
		if t := result.Test; t != nil {
			test.name = "test, with its interval"
			test.values, test.low, test.high = append(test.values, t.Value), append(test.low, t.Low), append(test.high, t.High)
		}
	}
	if len(learners) == 1 {
		p.title, p.axis = "Error of "+learners[0], axis{names: r.Estimators}
		estimates := series{color: blue}
		for k := range r.Estimators {
			estimates.addEstimate(r.Results[0], k)
		}
		p.series = []series{estimates}
		if r.Test != nil {
			p.axis.names = slices.Concat(r.Estimators, []string{"test"})
			gap := slices.Repeat([]float64{math.NaN()}, len(r.Estimators))
			test.values, test.low, test.high = slices.Concat(gap, test.values), slices.Concat(gap, test.low), slices.Concat(gap, test.high)
		}
	} else {
		p.title, p.axis = "Error of each learner", learnerAxis(learners)
		for k, name := range r.Estimators {
			estimates := series{name: name, color: palette[k%len(palette)]}
			for _, result := range r.Results {
				estimates.addEstimate(result, k)
			}
			p.series = append(p.series, estimates)
		}
	}
	if r.Test != nil {
		p.series = append(p.series, test)
	}
	if w := r.Winner; w != nil {
		p.series = append(p.series, series{name: "the winner, nested", color: vermilion, values: []float64{w.Nested}, level: true})
	}
	return Figure{title: "Estimates from " + filepath.Base(r.Data.Name), rows: [][]panel{{p}}}
}

// addEstimate appends a learner's estimate k, with its interval if it has one.
func (s *series) addEstimate(e report.Estimated, k int) {
	low, high := math.NaN(), math.NaN()
	if interval := e.Intervals[k]; interval != nil {
		low, high = interval.Low, interval.High
	}
	s.values, s.low, s.high = append(s.values, e.Values[k]), append(s.low, low), append(s.high, high)
}
