package plot

import (
	"fmt"
	"image/color"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/report"
)

// Exact draws apparent error and risk, the bias-variance terms and the estimators. Of the learners and
// the sample sizes, the longer list runs along the axis, and each of the other gets a row of panels.
func Exact(r report.Exact) Figure {
	var learners []string
	var sizes []int
	for _, s := range r.Studies {
		learners = append(learners, s.Learner)
		if s.Learner == learners[0] {
			sizes = append(sizes, s.N)
		}
	}
	learners = slices.Compact(learners)
	f := Figure{title: "Exact figures for " + filepath.Base(r.Population.Name)}
	if len(sizes) > 1 && len(sizes) >= len(learners) {
		a := axis{label: "sample size n", ordered: true}
		for _, n := range sizes {
			a.names, a.numbers = append(a.names, strconv.Itoa(n)), append(a.numbers, float64(n))
		}
		for studies := range slices.Chunk(r.Studies, len(sizes)) {
			f.rows = append(f.rows, studyPanels(studies, a, studies[0].Learner))
		}
	} else {
		for _, n := range sizes {
			studies := slices.DeleteFunc(slices.Clone(r.Studies), func(s report.Study) bool { return s.N != n })
			f.rows = append(f.rows, studyPanels(studies, learnerAxis(learners), fmt.Sprintf("n = %d", n)))
		}
	}
	if len(f.rows) == 1 && len(f.rows[0]) == 4 {
		f.rows = slices.Collect(slices.Chunk(f.rows[0], 2))
	}
	return f
}

// learnerAxis runs over the argument, such as the degree, where the learners differ in nothing else.
func learnerAxis(learners []string) axis {
	family, _, _ := strings.Cut(learners[0], ":")
	a := axis{label: family + " argument", ordered: true}
	if label, ok := map[string]string{
		"polynomial": "degree of the polynomial", "knn": "number of neighbours", "ridge": "ridge penalty", "least-squares": "features in least squares",
	}[family]; ok {
		a.label = label
	}
	if learner, ok := strings.CutSuffix(family, " select"); ok {
		a.label = "features selected for " + learner
	}
	for _, name := range learners {
		argument, ok := strings.CutPrefix(name, family+":")
		if !ok || len(learners) == 1 || strings.Contains(argument, " ") {
			return axis{names: learners}
		}
		a.names = append(a.names, argument)
	}
	return a
}

func value(f exact.Figure) float64 {
	if f.Low == nil {
		return math.NaN()
	}
	return f.Float64()
}

func seriesOf[T any](name string, c color.Color, items []T, value func(T) float64) series {
	s := series{name: name, color: c}
	for _, item := range items {
		s.values = append(s.values, value(item))
	}
	return s
}

func studyPanels(studies []report.Study, a axis, at string) []panel {
	panels := []panel{{title: "Apparent error and risk, " + at, yLabel: "expected loss", axis: a, series: []series{
		seriesOf("risk", vermilion, studies, func(s report.Study) float64 { return value(s.Risk) }),
		seriesOf("apparent error", blue, studies, func(s report.Study) float64 { return value(s.Apparent) }),
	}}}
	if slices.ContainsFunc(studies, func(s report.Study) bool { return s.Decomposition != nil }) {
		term := func(name string, c color.Color, of func(exact.Terms) exact.Figure) series {
			return seriesOf(name, c, studies, func(s report.Study) float64 {
				if s.Decomposition == nil {
					return math.NaN()
				}
				return value(of(s.Decomposition.Terms))
			})
		}
		panels = append(panels, panel{title: "Parts of the risk, " + at, yLabel: "squared loss", axis: a, kind: stacks, series: []series{
			term("noise", grey, func(t exact.Terms) exact.Figure { return t.Noise }),
			term("squared bias", green, func(t exact.Terms) exact.Figure { return t.Bias2 }),
			term("variance", orange, func(t exact.Terms) exact.Figure { return t.Variance }),
		}})
	}
	switch {
	case len(studies[0].Estimates) == 0:
		return panels
	case len(studies) == 1:
		return append(panels[1:], sideBySide(studies[0], studies[0].Learner+", "+at)...)
	}
	bias := panel{title: "Bias of each estimator, " + at, yLabel: "mean estimate minus risk", axis: a}
	mse := panel{title: "Error of each estimator, " + at, yLabel: "root mean squared error", axis: a}
	for k, e := range studies[0].Estimates {
		c := palette[k%len(palette)]
		bias.series = append(bias.series, seriesOf(e.Estimator, c, studies, func(s report.Study) float64 { return value(s.Estimates[k].Bias) }))
		mse.series = append(mse.series, seriesOf(e.Estimator, c, studies, func(s report.Study) float64 { return rootMSE(s.Estimates[k]) }))
	}
	return append(panels, bias, mse)
}

func rootMSE(e exact.Estimate) float64 { return math.Sqrt(value(e.MSE)) }

// sideBySide compares the estimators of one study.
func sideBySide(s report.Study, at string) []panel {
	var a axis
	means := seriesOf("mean ± standard deviation", blue, s.Estimates, func(e exact.Estimate) float64 { return value(e.Mean) })
	for i, e := range s.Estimates {
		deviation := math.Sqrt(value(e.Variance))
		a.names = append(a.names, e.Estimator)
		means.low, means.high = append(means.low, means.values[i]-deviation), append(means.high, means.values[i]+deviation)
	}
	risk := series{name: "risk", color: vermilion, values: []float64{value(s.Risk)}, level: true}
	return []panel{
		{title: "Estimates of the risk, " + at, yLabel: "estimated loss", axis: a, series: []series{means, risk}},
		{title: "Error of each estimator, " + at, yLabel: "root mean squared error", axis: a, kind: stacks, series: []series{seriesOf("", blue, s.Estimates, rootMSE)}},
	}
}
