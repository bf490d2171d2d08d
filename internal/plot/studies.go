package plot

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/report"
)

// A wording names the figures, since "error", "risk" and "loss" do not suit a score such as the AUC.
type wording struct{ both, apparent, risk, loss string }

// Studies draws apparent error and risk, the bias-variance terms and the estimators. Of the learners and
// the sample sizes, the longer list runs along the axis, and each of the other gets a row of panels.
func Studies(r report.Studies, sizes []int) Figure {
	name, metric := filepath.Base(r.Population.Name), string(r.Loss)
	f := Figure{title: "Exact figures for " + name}
	if r.Samples > 0 {
		f.title = fmt.Sprintf("%d simulated samples from %s", r.Samples, name)
	}
	w := wording{"Apparent error and risk", "apparent error", "risk", "loss"}
	if r.Loss.HigherIsBetter() {
		w = wording{"Apparent and true " + metric, "apparent " + metric, "true " + metric, metric}
	} else if metric != "" {
		w.loss = "loss (" + metric + ")"
	}
	byLearner := slices.Collect(slices.Chunk(r.Studies, len(sizes)))
	if len(sizes) > 1 && len(sizes) >= len(byLearner) {
		a := axis{"sample size n", data.Map(sizes, strconv.Itoa), data.Floats(sizes), true}
		for _, studies := range byLearner {
			f.rows = append(f.rows, w.panels(studies, a, studies[0].Learner))
		}
	} else {
		for _, n := range sizes {
			studies := data.Filter(r.Studies, func(s *report.Study) bool { return s.N == n })
			a := learnerAxis(data.Map(studies, func(s *report.Study) string { return s.Learner }))
			f.rows = append(f.rows, w.panels(studies, a, fmt.Sprint("n = ", n)))
		}
	}
	if len(f.rows) == 1 && len(f.rows[0]) == 4 {
		f.rows = slices.Collect(slices.Chunk(f.rows[0], 2))
	}
	return f
}

// panels draws one row of the figure. The subtitle says what its studies have in common.
func (w wording) panels(studies []*report.Study, a axis, subtitle string) []panel {
	risk := panel{title: w.both + ", " + subtitle, yLabel: "expected " + w.loss, axis: a}
	parts := panel{title: "Parts of the risk, " + subtitle, yLabel: "squared loss", axis: a, stacked: true}
	bias := panel{title: "Bias of each estimator, " + subtitle, yLabel: "mean estimate minus " + w.risk, axis: a}
	mse := panel{title: "Error of each estimator, " + subtitle, yLabel: "root mean squared error", axis: a}
	for _, s := range studies {
		risk.add(w.apparent, s.Figures.Value("apparent"))
		risk.add(w.risk, s.Figures.Value("risk"))
		parts.add("noise", s.Figures.Value("noise"))
		parts.add("squared bias", s.Figures.Value("bias2"))
		parts.add("variance", s.Figures.Value("variance"))
		for _, e := range s.Estimators {
			bias.add(e.Name, e.Figures.Value("bias"))
			mse.add(e.Name, math.Sqrt(e.Figures.Value("mse")))
		}
	}
	panels := []panel{risk}
	if !data.All(parts.series[0].values, math.IsNaN) {
		panels = append(panels, parts)
	}
	switch {
	case bias.series == nil:
		return panels
	case len(studies) == 1:
		return append(panels[1:], w.sideBySide(studies[0], studies[0].Learner+", "+subtitle)...)
	}
	return append(panels, bias, mse)
}

// sideBySide compares the estimators of one study.
func (w wording) sideBySide(s *report.Study, subtitle string) []panel {
	means := panel{title: "Estimates of the " + w.risk + ", " + subtitle, yLabel: "estimated " + w.loss}
	mse := panel{title: "Error of each estimator, " + subtitle, yLabel: "root mean squared error", stacked: true}
	for _, e := range s.Estimators {
		mean, deviation := e.Figures.Value("mean"), math.Sqrt(e.Figures.Value("variance"))
		means.axis.names = append(means.axis.names, e.Name)
		means.add("mean ± standard deviation", mean, mean-deviation, mean+deviation)
		mse.add("", math.Sqrt(e.Figures.Value("mse")))
	}
	means.add(w.risk, s.Figures.Value("risk")).level = true
	mse.axis = means.axis
	return []panel{means, mse}
}
