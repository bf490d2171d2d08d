package golibs

import (
	"slices"

	"github.com/aclements/go-moremath/fit"
	moremath "github.com/aclements/go-moremath/stats"
	"github.com/go-analyze/charts/chartdraw"
	"github.com/montanaflynn/stats"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/props"
)

func denseSolve(X [][]float64, y []float64) (props.Predict, error) {
	A := mat.NewDense(len(X), 1+len(X[0]), nil)
	for i, x := range X {
		A.SetRow(i, append([]float64{1}, x...))
	}
	var w mat.Dense
	if err := w.Solve(A, mat.NewVecDense(len(y), y)); err != nil {
		return nil, err
	}
	b := mat.Col(nil, 0, &w)
	return props.EachRow(func(x []float64) float64 { return b[0] + floats.Dot(b[1:], x) }), nil
}

// firstColumn refuses a constant column, through which no one line is best.
func firstColumn(X [][]float64) ([]float64, error) {
	var x []float64
	for _, row := range X {
		x = append(x, row[0])
	}
	if slices.Min(x) == slices.Max(x) {
		return nil, errRefused
	}
	return x, nil
}

func curve(f func(x float64) float64) props.Predict {
	return props.EachRow(func(x []float64) float64 { return f(x[0]) })
}

func gonumLine(X [][]float64, y, w []float64) (props.Predict, error) {
	x, err := firstColumn(X)
	if err != nil {
		return nil, err
	}
	alpha, beta := stat.LinearRegression(x, y, w, false)
	return curve(func(x float64) float64 { return alpha + beta*x }), nil
}

func moremathPolynomial(degree int) props.Fit {
	return func(X [][]float64, y []float64) (props.Predict, error) {
		x, err := firstColumn(X)
		if err != nil {
			return nil, err
		}
		return curve(fit.PolynomialRegression(x, y, nil, degree).F), nil
	}
}

func chartsLine(X [][]float64, y []float64) (props.Predict, error) {
	x, err := firstColumn(X)
	if err != nil {
		return nil, err
	}
	series := chartdraw.LinearRegressionSeries{InnerSeries: chartdraw.ContinuousSeries{XValues: x, YValues: y}}
	slope, intercept, spread, mean := series.Coefficients()
	return curve(func(x float64) float64 { return intercept + slope*(x-mean)/spread }), nil
}

// flynnLine reads the line off the two outermost fitted points, as only fitted points are returned.
func flynnLine(X [][]float64, y []float64) (props.Predict, error) {
	x, err := firstColumn(X)
	if err != nil {
		return nil, err
	}
	var points stats.Series
	for i := range x {
		points = append(points, stats.Coordinate{X: x[i], Y: y[i]})
	}
	fitted, err := stats.LinearRegression(points)
	if err != nil {
		return nil, err
	}
	a, b := fitted[slices.Index(x, slices.Min(x))], fitted[slices.Index(x, slices.Max(x))]
	return curve(func(x float64) float64 { return a.Y + (b.Y-a.Y)*(x-a.X)/(b.X-a.X) }), nil
}

func areaUnderROC(y, scores, w []float64) (float64, error) {
	var positive []bool
	for _, label := range y {
		positive = append(positive, label == 1)
	}
	scores, w = slices.Clone(scores), slices.Clone(w)
	stat.SortWeightedLabeled(scores, positive, w)
	tpr, fpr, _ := stat.ROC(nil, scores, positive, w)
	return integrate.Trapezoidal(fpr, tpr), nil
}

func rSquared(y, pred, w []float64) (float64, error) { return stat.RSquaredFrom(pred, y, w), nil }

// percentiles makes an interval of a quantile function of sorted values.
func percentiles(quantile func(sorted []float64, p float64) float64) sampleIntervalFunc {
	return func(values []float64, level float64) (low, high float64, err error) {
		sorted := slices.Sorted(slices.Values(values))
		return quantile(sorted, (1-level)/2), quantile(sorted, (1+level)/2), nil
	}
}

func gonumQuantile(kind stat.CumulantKind) sampleIntervalFunc {
	return percentiles(func(x []float64, p float64) float64 { return stat.Quantile(p, kind, x, nil) })
}

func moremathQuantile(x []float64, p float64) float64 { return moremath.Sample{Xs: x}.Quantile(p) }

func flynnQuantile(x []float64, p float64) float64 { return must(stats.Percentile(x, 100*p)) }

func meanInterval(values []float64, level float64) (low, high float64, err error) {
	_, low, high = moremath.MeanCI(values, level)
	return low, high, nil
}

type sampleIntervalFunc = func(values []float64, level float64) (low, high float64, err error)
