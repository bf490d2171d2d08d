package estimators_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/exact"
)

// withErrors returns m rows, of which so many have the label 1 and the others 0.
func withErrors(errors, m int) ([][]float64, []float64) {
	return make([][]float64, m), append(slices.Repeat([]float64{1}, errors), make([]float64, m-errors)...)
}

func zero(X [][]float64) ([]float64, error) { return make([]float64, len(X)), nil }

func TestFortyErrorsInTwoHundred(t *testing.T) {
	X, y := withErrors(40, 200)
	score := must(estimators.TestError(zero, estimators.ZeroOne, X, y))
	low, high, err := score.Interval(estimators.Wald, 0.95)
	if got := fmt.Sprintf("%.2f ± %.4f, %.3f to %.3f", score.Mean, score.StdErr, low, high); err != nil ||
		got != "0.20 ± 0.0283, 0.145 to 0.255" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAKnownOptimismIsAdded(t *testing.T) {
	X, y := withErrors(12, 100)
	if got := estimate(estimators.Majority(), X, y, estimators.Options{}, "apparent", "corrected:0.06"); !allNear(got,
		[]float64{0.12, 0.18}, 1e-15) {
		t.Errorf("got %v, want 0.12 and 0.18", got)
	}
	// S₁ = 2 and S₂ = 0, so there is no training error, and the correction is all there is.
	X, y = [][]float64{{1, 1}, {-1, 1}}, []float64{1, -1}
	if got := estimate(estimators.BestPredictor(), X, y, estimators.Options{}, "corrected:3/8")[0]; got != 0.375 {
		t.Errorf("got %v, want 3/8", got)
	}
}

func TestSquaredLossGetsAChiSquaredInterval(t *testing.T) {
	score := must(estimators.TestError(zero, estimators.Squared, make([][]float64, 4), []float64{1, -1, 3, 3}))
	if score.Mean != 5 || score.StdErr != 2 || score.Rows != 4 {
		t.Errorf("got %+v", score)
	}
	// Four rows give 2 degrees of freedom below, where the tail of χ² is exp(−x/2).
	low, high, err := score.Interval(estimators.Wilson, 0.95)
	if err != nil || !allNear([]float64{low}, []float64{-5 / math.Log(0.025)}, 1e-9) || high < 100 {
		t.Errorf("got %v to %v, %v", low, high, err)
	}
}

// The oracle holds an interval as a test of membership, so probe each end from both sides.
func TestIntervalsMatchTheOracle(t *testing.T) {
	level := math.Erf(2 / math.Sqrt2)
	for method, contains := range map[estimators.IntervalMethod]exact.Interval{
		estimators.Wald:           must(exact.Wald(integer(2))),
		estimators.Wilson:         must(exact.Wilson(integer(2))),
		estimators.ClopperPearson: must(exact.ClopperPearson(new(big.Rat).SetFloat64(level))),
	} {
		for _, m := range []int{1, 2, 17} {
			for k := range m + 1 {
				low, high, err := method.Interval(k, m, level)
				if err != nil || low < 0 || high > 1 || k == 0 && low != 0 || k == m && high != 1 {
					t.Fatalf("%v, %d of %d: %v to %v, %v", method, k, m, low, high, err)
				}
				for _, p := range []float64{low - 1e-10, low + 1e-10, high - 1e-10, high + 1e-10} {
					if 0 < p && p < 1 && contains(k, m, new(big.Rat).SetFloat64(p)) != (low < p && p < high) {
						t.Errorf("%v, %d of %d: %v to %v is wrong about %v", method, k, m, low, high, p)
					}
				}
			}
		}
	}
}

func TestIntervalsAgreeOnManyRows(t *testing.T) {
	for _, m := range []int{1e5, 1e7, 1e9} {
		wantLow, wantHigh, _ := estimators.Wilson.Interval(m/5, m, 0.95)
		low, high, err := estimators.ClopperPearson.Interval(m/5, m, 0.95)
		if err != nil || !allNear([]float64{low, high}, []float64{wantLow, wantHigh}, 1/float64(m)) {
			t.Errorf("m = %d: %v to %v, where Wilson gives %v to %v", m, low, high, wantLow, wantHigh)
		}
	}
}
