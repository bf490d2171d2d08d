package plot

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
)

// An axis holds the positions at which a panel has values.
type axis struct {
	label   string
	names   []string
	numbers []float64 // the positions' coordinates, or nil for equal steps
	ordered bool      // whether a line joins the points
}

var argumentLabels = map[string]string{
	"polynomial": "degree of the polynomial", "knn": "number of neighbours",
	"ridge": "ridge penalty", "least-squares": "features in least squares",
}

// learnerAxis runs over the argument, such as the degree, where the learners differ in nothing else.
func learnerAxis(learners []string) axis {
	family, _, _ := strings.Cut(learners[0], ":")
	a := axis{label: cmp.Or(argumentLabels[family], family+" argument"), ordered: true}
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

func (a axis) at(i int) float64 {
	if a.numbers != nil {
		return a.numbers[i]
	}
	return float64(i)
}

// fit sets the range and the ticks of the horizontal axis. It labels as many positions as there is room for.
func (a axis) fit(x *plot.Axis) {
	first, last := a.at(0), a.at(len(a.names)-1)
	pad, maxTicks := 0.6, 24.0
	if a.ordered {
		pad, maxTicks = 0.04*(last-first), 12
	}
	x.Min, x.Max = first-pad, last+pad
	var ticks plot.ConstantTicks
	letters := 0
	for i, name := range a.names {
		if i == 0 || a.at(i)-ticks[len(ticks)-1].Value >= (last-first)/maxTicks {
			ticks = append(ticks, plot.Tick{Value: a.at(i), Label: label(name, 24)})
			letters = max(letters, len(name))
		}
	}
	x.Tick.Marker = ticks
	if letters*len(ticks) > 54 {
		x.Tick.Label.Rotation, x.Tick.Label.XAlign, x.Tick.Label.YAlign = math.Pi/6, text.XRight, text.YTop
	}
}

// fitValues starts the vertical axis at zero, unless that would flatten the curves.
func (p panel) fitValues(y *plot.Axis) {
	y.Tick.Marker = plot.TickerFunc(roundTicks)
	switch {
	case y.Min > 0 && y.Max > 200*y.Min && y.Min > 1e-9*y.Max && !p.stacked:
		y.Scale, y.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
		y.Label.Text += " (log scale)"
	case !p.axis.ordered || y.Min <= y.Max/2 || y.Max-y.Min <= y.Max/1e4:
		y.Min, y.Max = 1.06*min(y.Min, 0), 1.06*max(y.Max, 0)
	}
	if y.Max-y.Min < 1e-300 {
		y.Max = 1
	}
}

// roundTicks marks about five multiples of 1, 2 or 5 times a power of ten. The library's own ticks can
// miss zero, which a plot of bias needs: it marks the range from -14 to 2.5 at -12.50, -5.00 and 2.50.
func roundTicks(low, high float64) (ticks []plot.Tick) {
	rough := high/7 - low/7
	step := math.Pow10(int(math.Floor(math.Log10(rough))))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < rough {
			step *= factor
		}
	}
	for k := int(math.Ceil(low / step)); float64(k)*step <= high; k++ {
		v := float64(k) * step
		ticks = append(ticks, plot.Tick{Value: v, Label: fmt.Sprintf("%.6g", v)})
	}
	return ticks
}
