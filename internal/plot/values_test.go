package plot

import (
	"image/color"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/report"
)

// plotted returns the values of each series of a figure, by its panel's title and its own name.
func plotted(f Figure) map[string][]float64 {
	values := map[string][]float64{}
	for _, row := range f.rows {
		for _, p := range row {
			for _, s := range p.series {
				values[p.title+": "+s.name] = s.values
			}
		}
	}
	return values
}

// The mean of n fair signs has variance 1/n, so its risk is 1 + 1/n, and its training error 1 − 1/n.
func TestExactPlotsTheFigures(t *testing.T) {
	population, _ := exact.NoSignal(1)
	mean, _ := exact.ParseLearner("polynomial:0")
	apparent, _ := exact.ParseEstimator("apparent")
	var r report.Studies
	sizes := []int{1, 2}
	for _, n := range sizes {
		study := exact.Study{Population: population, Learner: mean, N: n, Estimators: []exact.Estimator{apparent}}
		result, err := study.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		r.Studies = append(r.Studies, &report.Study{Learner: "mean", N: n})
		r.Studies[n-1].SetExact(result, false)
	}
	want := map[string][]float64{
		"Apparent error and risk, mean: risk":           {2, 1.5},
		"Apparent error and risk, mean: apparent error": {0, 0.5},
		"Parts of the risk, mean: noise":                {1, 1},
		"Parts of the risk, mean: squared bias":         {0, 0},
		"Parts of the risk, mean: variance":             {1, 0.5},
		"Bias of each estimator, mean: apparent":        {-2, -1},
		"Error of each estimator, mean: apparent":       {2, math.Sqrt2},
	}
	if diff := cmp.Diff(want, plotted(Studies(r, sizes))); diff != "" {
		t.Error(diff)
	}
}

func TestEstimatePlotsEachValueWithItsInterval(t *testing.T) {
	figures := func(apparent, loo, low, high float64) []report.Figure {
		interval := &report.Bounds{Low: low, High: high}
		return []report.Figure{{Estimator: "apparent", Value: apparent}, {Estimator: "loo", Value: loo, Bounds: interval}}
	}
	r := report.Estimate{Results: []report.Estimated{
		{Learner: "knn:1", Figures: figures(0, 0.3, 0.2, 0.5)},
		{Learner: "knn:3", Figures: figures(0.1, 0.2, 0.1, 0.4)},
	}}
	check := func(s *series, want ...[]float64) {
		t.Helper()
		if diff := cmp.Diff(want, append([][]float64{s.values}, s.intervals...)); diff != "" {
			t.Error(diff)
		}
	}
	check(Estimate(r).rows[0][0].series[1], []float64{0.3, 0.2}, []float64{0.2, 0.5}, []float64{0.1, 0.4})
	r.Results = r.Results[:1]
	check(Estimate(r).rows[0][0].series[0], []float64{0, 0.3}, nil, []float64{0.2, 0.5})
}

// drawn reads a panel back as a viewer would: the top of each filled shape, by its colour,
// against the grid lines at 0 and 1.
func drawn(p panel) map[color.Color][]float64 {
	var canvas recorder.Canvas
	p.draw(draw.NewCanvas(&canvas, panelWidth, panelHeight))
	var pen color.Color
	var grid []vg.Length
	heights := map[color.Color][]float64{}
	for _, action := range canvas.Actions {
		switch a := action.(type) {
		case *recorder.SetColor:
			pen = a.Color
		case *recorder.Stroke:
			if pen == faint {
				grid = append(grid, a.Path[0].Pos.Y)
			}
		case *recorder.Fill:
			if len(grid) > 1 {
				var top vg.Length
				for _, part := range a.Path {
					top = max(top, part.Pos.Y)
				}
				heights[pen] = append(heights[pen], float64((top-grid[0])/(grid[1]-grid[0])))
			}
		}
	}
	return heights
}

func TestMarksStandAtTheirValues(t *testing.T) {
	p := panel{axis: axis{names: []string{"a", "b", "c"}}}
	for _, v := range []float64{1, 4.5, 2} {
		p.add("", v)
	}
	near := cmpopts.EquateApprox(0, 1e-9)
	want := map[color.Color][]float64{palette[0]: {1, 4.5, 2}}
	if diff := cmp.Diff(want, drawn(p), near); diff != "" {
		t.Error("points:", diff)
	}
	p.stacked = true
	for _, v := range []float64{2, 0.5, math.NaN()} {
		p.add("second", v)
	}
	want[palette[1]] = []float64{3, 5, 2} // a missing value adds no height
	if diff := cmp.Diff(want, drawn(p), near); diff != "" {
		t.Error("stacked bars:", diff)
	}
}
