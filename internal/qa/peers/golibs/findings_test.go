// golearn draws from the global generator; this makes it repeat.
//go:debug randautoseed=0

package golibs

// Each finding in docs/findings.md, confirmed without fitcheck.

import (
	"fmt"
	"math"
	"slices"

	"github.com/aclements/go-moremath/fit"
	"github.com/go-analyze/charts/chartdraw"
	"github.com/sjwhitworth/golearn/base"
	"github.com/sjwhitworth/golearn/evaluation"
	"github.com/sjwhitworth/golearn/knn"
	"github.com/sjwhitworth/golearn/linear_models"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// counting returns the rows (0), …, (n−1), labelled 0 and 1 in turn.
func counting(n int) (X [][]float64, y []float64) {
	for i := range n {
		X, y = append(X, []float64{float64(i)}), append(y, float64(i%2))
	}
	return X, y
}

// Solve reports a singular matrix only above a condition number of 1e16, and rounding leaves this one just below.
// The least MSE is 8/3.
func Example_solveMissesDummyTrap() {
	A := mat.NewDense(6, 3, slices.Repeat([]float64{1, 1, 0, 1, 0, 1}, 3))
	y := mat.NewDense(6, 1, []float64{0, 1, 2, 3, 4, 5})
	var w, residual mat.Dense
	err := w.Solve(A, y)
	residual.Mul(A, &w)
	residual.Sub(&residual, y)
	fmt.Printf("MSE %.2f, error %v", math.Pow(residual.Norm(2), 2)/6, err)
	// Output: MSE 6.29, error <nil>
}

// Where values tie, Kendall depends on the order of the rows. Both calls get the same three pairs, and 1/3 is right.
func Example_kendallDependsOnOrder() {
	y := []float64{0, 1, 1}
	fmt.Printf("%.2f %.2f", stat.Kendall([]float64{0, 0, 1}, y, nil), stat.Kendall([]float64{0, 1, 0}, y, nil))
	// Output: 1.00 0.33
}

// A value of weight 0 still counts in the interpolation. Both calls should give 0.2.
func Example_quantileCountsAWeightOfZero() {
	with := stat.Quantile(0.3, stat.LinInterp, []float64{0, 1, 1, 1, 1}, []float64{1, 0, 1, 1, 1})
	fmt.Printf("%.1f %.1f", with, stat.Quantile(0.3, stat.LinInterp, []float64{0, 1, 1, 1}, nil))
	// Output: 1.0 0.2
}

// The slope is 0/0, and the function has no error to return.
func Example_lineOnConstantInput() {
	fmt.Println(stat.LinearRegression([]float64{1, 1}, []float64{0, 1}, nil, false))
	// Output: NaN NaN
}

// LinearRegression divides by the pivots of its QR factors without looking at them. 1/2 or an error is right.
func Example_regressionOnSingularDesign() {
	X := [][]float64{{0}, {0}}
	predict, err := forRegression(X).fit(linear_models.NewLinearRegression(), X, []float64{0, 1})
	fmt.Println(must(predict(X)), err)
	// Output: [NaN NaN] <nil>
}

// The k-d tree takes its marker for a missing child to be a row at the origin. Class 0 is right.
func Example_kdTreeFindsRowAtOrigin() {
	X, y := [][]float64{{2, 3}, {2, 2}}, []float64{1, 0}
	for _, search := range []string{"linear", "kdtree"} {
		predict := must(forClasses(X).fit(knn.NewKnnClassifier("euclidean", search, 1), X, y))
		fmt.Println(search, must(predict([][]float64{{0, 0}})))
	}
	// Output:
	// linear [0]
	// kdtree [1]
}

// The default search adds up distances in single precision, so it cannot order two that agree to seven digits.
// The audit misses this, as it accepts any rule for such near ties.
func Example_distancesInFloat32() {
	X, y := [][]float64{{10000, 1}, {10000, 0}}, []float64{1, 0}
	for _, optimised := range []bool{false, true} {
		classifier := knn.NewKnnClassifier("euclidean", "linear", 1)
		classifier.AllowOptimisations = optimised
		predict := must(forClasses(X).fit(classifier, X, y))
		fmt.Println(optimised, must(predict([][]float64{{0, 0}})))
	}
	// Output:
	// false [0]
	// true [1]
}

// Predict takes the first k rows without checking that there are so many.
func Example_fewerRowsThanNeighbours() {
	defer func() { fmt.Println(recover()) }()
	X, y := counting(1)
	predict := must(forClasses(X).fit(knn.NewKnnClassifier("euclidean", "linear", 3), X, y))
	fmt.Println(predict(X))
	// Output: runtime error: slice bounds out of range [:3] with capacity 1
}

// A tied vote is settled differently from one row to the next.
func Example_tiedVoteChanges() {
	X, y := counting(2)
	predict := must(forClasses(X).fit(knn.NewKnnClassifier("euclidean", "linear", 2), X, y))
	guesses := must(predict(slices.Repeat([][]float64{{0}}, 1000)))
	fmt.Println(slices.Min(guesses), slices.Max(guesses))
	// Output: 0 1
}

// The shuffle of a view repeats some rows and loses others, so a second split of the training rows leaks.
func Example_splitOfViewRepeatsRows() {
	X, y := counting(3)
	s, leaks := forClasses(X), false
	for range 200 {
		view := base.NewInstancesViewFromRows(s.grid(X, y), nil)
		train, test := base.InstancesTrainTestSplit(view, 0.5)
		for _, x := range s.rows(test) {
			leaks = leaks || slices.ContainsFunc(s.rows(train), func(row []float64) bool { return row[0] == x[0] })
		}
	}
	fmt.Println("a row on both sides:", leaks)
	// Output: a row on both sides: true
}

// The share is only the chance that a row is tested.
func Example_splitSizeIsRandom() {
	X, y := counting(2)
	var sizes [3]bool
	for range 200 {
		_, test := base.InstancesTrainTestSplit(forClasses(X).grid(X, y), 0.5)
		_, n := test.Size()
		sizes[n] = true
	}
	fmt.Println("0, 1 and 2 test rows:", sizes)
	// Output: 0, 1 and 2 test rows: [true true true]
}

// echo predicts each row's own label, so its accuracy is 1.
type echo struct{ base.Classifier }

func (echo) Fit(base.FixedDataGrid) error { return nil }

func (echo) Predict(g base.FixedDataGrid) (base.FixedDataGrid, error) { return g, nil }

// Each row's fold is drawn independently, so a fold can be empty.
func Example_emptyFoldGivesNaN() {
	const runs = 5000
	X, y := counting(20)
	data, failed := forClasses(X).grid(X, y), 0.0
	for range runs {
		folds := must(evaluation.GenerateCrossFoldValidationConfusionMatrices(data, echo{}, 10))
		if accuracy, _ := evaluation.GetCrossValidatedMetric(folds, evaluation.GetAccuracy); math.IsNaN(accuracy) {
			failed++
		}
	}
	fmt.Printf("NaN in %.1f of the runs", failed/runs)
	// Output: NaN in 0.8 of the runs
}

// GetMicroPrecision does not count a prediction of a class that is missing from the true labels. 1/2 is right.
func Example_microPrecisionMissesErrors() {
	X, y := counting(2)
	s := forClasses(X)
	confusion := must(evaluation.GetConfusionMatrix(s.grid(X, y), s.grid(X, []float64{0, 2})))
	fmt.Println(evaluation.GetMicroPrecision(confusion), evaluation.GetAccuracy(confusion))
	// Output: 1 0.5
}

// From degree 3 on, PolynomialRegression builds each term with the wrong power. 27 is right.
func Example_cubicFitsFourthPower() {
	cubic := fit.PolynomialRegression([]float64{0, 1, 2, 3}, []float64{0, 1, 8, 27}, nil, 3)
	fmt.Printf("%.6g", cubic.F(3))
	// Output: 18
}

// PolynomialRegression ignores its solver's error. 1 and 0, or an error, is right.
func Example_normalEquationsLoseSlope() {
	x := []float64{1e9, 1e9 + 1}
	line := fit.PolynomialRegression(x, []float64{1, 0}, nil, 1)
	fmt.Println(line.F(x[0]), line.F(x[1]))
	// Output: 0 0
}

// LinearRegressionSeries fits every point but the last. At x = 2, 5 is right.
func Example_trendDropsLastPoint() {
	points := chartdraw.ContinuousSeries{XValues: []float64{0, 1, 2}, YValues: []float64{0, 0, 6}}
	trend := chartdraw.LinearRegressionSeries{InnerSeries: points}
	fmt.Println(trend.GetLastValues())
	// Output: 2 0
}
