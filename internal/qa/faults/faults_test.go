package faults

import (
	"math"
	"testing"

	"github.com/fitcheck/fitcheck/props"
)

// These tests hold the catalogue to known answers, without the laws.

func subjects() []props.Subject {
	return each(append(Sound(), Faulty()...), func(e Entry) props.Subject { return e.Subject })
}

func asRows(x ...float64) matrix { return columns(matrix{x}) }

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-6) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestNamesAreDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range subjects() {
		if seen[s.Name] {
			t.Errorf("two subjects are called %s", s.Name)
		}
		seen[s.Name] = true
	}
}

func TestPolynomialsOnCalendarYears(t *testing.T) {
	X, y := asRows(2015, 2016, 2017, 2018, 2019, 2020, 2021, 2022), []float64{0, 1, 1, 4, 2, 5, 3, 8}
	for i, want := range []float64{67. / 42, 611. / 462, 461. / 462, 743. / 858, 1369. / 1716, 0} {
		near(t, "training error", mse.of(y, polynomial(i+2).fitted(X, y)), want)
	}
}

func TestFormsOfErr1(t *testing.T) {
	X, y := asRows(0, 1, 2, 3, 4), []float64{0, 1, 1, 4, 2}
	given := plan(func(vector) []split {
		drawn := [][]int{{0, 0, 1, 2, 3}, {1, 2, 2, 4, 4}, {0, 3, 3, 4, 4}, {0, 1, 1, 1, 4}}
		return each(drawn, func(rows []int) split { return split{rows, others(5, rows)} })
	})
	for want, form := range map[float64]formula{
		2.436863: resampled.perRow, 3.013285: resampled.perResample,
		2.765378: resampled.weighted, 2.612811: resampled.perLoss,
	} {
		near(t, "Err1", given.bootstrap(squared, form)(ols, X, y), want)
	}
}

// The faults from public bug reports give the values reported, and their sound forms the right ones.
func TestReportedMistakes(t *testing.T) {
	byName := map[string]props.Subject{}
	for _, s := range subjects() {
		byName[s.Name] = s
	}
	for _, test := range []struct {
		sound, mistake string
		right, wrong   float64
		y, p, w        vector
	}{
		{"auc", "ties-apart", 7. / 8, 1, vector{1, 0, 1, 0}, vector{0.4, 0.1, 0.7, 0.4}, filled(4, 1)},
		{"auc", "ties-apart", 7. / 8, 3. / 4, vector{0, 1, 0, 1}, vector{0.4, 0.7, 0.1, 0.4}, filled(4, 1)},
		{"macro-f1", "of-means", 2. / 3, 3. / 4, vector{0, 0, 1}, vector{0, 1, 1}, filled(3, 1)},
		{"specificity", "unweighted-total", 3. / 4, 1. / 2, vector{0, 0, 1}, vector{0, 1, 1}, vector{3, 1, 1}},
		{"rmse", "rooted-twice", 4, 2, vector{0, 1}, vector{4, 5}, filled(2, 1)},
	} {
		for name, want := range map[string]float64{test.sound: test.right, test.sound + "-" + test.mistake: test.wrong} {
			var got float64
			switch f := byName["metric-"+name].Func.(type) {
			case func(y, p vector) (float64, error):
				got, _ = f(test.y, test.p)
			case func(y, p, w vector) (float64, error):
				got, _ = f(test.y, test.p, test.w)
			}
			near(t, name, got, want)
		}
	}
}

// With one binary feature and no penalty, a logistic fit gives each cell its share of class 1.
func TestLogisticFitsCellShares(t *testing.T) {
	probabilities := logistic(0)(asRows(0, 0, 0, 0, 1, 1, 1), vector{0, 0, 0, 1, 0, 1, 1})
	near(t, "at 0", probabilities(vector{0})[1], 1./4)
	near(t, "at 1", probabilities(vector{1})[1], 2./3)
}
