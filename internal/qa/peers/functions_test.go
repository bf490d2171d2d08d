package peers

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/props"
)

// inOrder sorts values with their weights, as gonum's quantiles and distances ask.
func inOrder(x, w []float64) (sorted, weights []float64) {
	sorted, weights = slices.Clone(x), slices.Clone(w)
	stat.SortWeighted(sorted, weights)
	return sorted, weights
}

func quantile(kind stat.CumulantKind) func(x, w []float64) float64 {
	return func(x, w []float64) float64 {
		x, w = inOrder(x, w)
		return stat.Quantile(0.3, kind, x, w)
	}
}

// gonumFunctions are those of gonum's package stat, each declared from its documentation alone.
var gonumFunctions = []props.Subject{
	props.Function("Mean", "numbers, weights -> number^1", stat.Mean),
	props.Function("Variance", "numbers, weights -> number^2", stat.Variance),
	props.Function("PopStdDev", "numbers, weights -> number^1", stat.PopStdDev),
	props.Function("Skew", "numbers, weights -> number^0", stat.Skew),
	props.Function("ExKurtosis", "numbers, weights -> number^0", stat.ExKurtosis),
	props.Function("GeometricMean", "positive, weights -> number", stat.GeometricMean),
	props.Function("HarmonicMean", "positive, weights -> number", stat.HarmonicMean),
	props.Function("CircularMean", "probabilities, weights -> number", stat.CircularMean),
	props.Function("Covariance", "numbers, numbers, weights -> number^2", stat.Covariance),
	props.Function("Correlation", "numbers, numbers, weights -> number^0", stat.Correlation),
	props.Function("Kendall", "numbers, numbers, weights -> number^0", stat.Kendall),
	props.Function("RSquaredFrom", "numbers, numbers, weights -> number^0", stat.RSquaredFrom),
	props.Function("Quantile-Empirical", "numbers, weights -> number^1", quantile(stat.Empirical)),
	props.Function("Quantile-LinInterp", "numbers, weights -> number^1", quantile(stat.LinInterp)),
	props.Function("LinearRegression", "numbers, numbers, weights -> number^1, number^0",
		func(x, y, w []float64) (alpha, beta float64) { return stat.LinearRegression(x, y, w, false) }),
	props.Function("StdErr", "numbers -> number^1, se", func(x []float64) (mean, se float64) {
		return stat.Mean(x, nil), stat.StdErr(stat.StdDev(x, nil), float64(len(x)))
	}),
	props.Function("KolmogorovSmirnov", "numbers, sample -> number^0", func(x, y []float64) float64 {
		return stat.KolmogorovSmirnov(slices.Sorted(slices.Values(x)), nil, slices.Sorted(slices.Values(y)), nil)
	}),
	props.Function("CovarianceMatrix", "features, weights -> per-feature", func(X [][]float64, w []float64) []float64 {
		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, mat.NewDense(len(X), len(X[0]), slices.Concat(X...)), w)
		return mat.Row(nil, 0, &covariance)
	}),
}

// TestGonumFunctions holds the two faults of docs/findings.md to be found, and every other function to pass.
func TestGonumFunctions(t *testing.T) {
	faulty := map[string]bool{"Kendall": true, "Quantile-LinInterp": true}
	for _, s := range gonumFunctions {
		if !faulty[s.Name] {
			props.Test(t, s)
		} else if report := props.Audit(t.Context(), s); report.Verdict != props.Fail {
			t.Errorf("%s: the verdict is %s", s.Name, report.Verdict)
		}
	}
}
