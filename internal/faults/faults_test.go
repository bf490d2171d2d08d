package faults

import (
	"math"
	"testing"

	"github.com/fitcheck/fitcheck/props"
)

// These tests hold the catalogue to known answers, without the laws.

func subjects() []props.Subject {
	return each(append(Sound(), Faulty()...), func(e *Entry) props.Subject { return e.Subject })
}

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
		got, err := validation{plan: resubstitute, cost: squared}.estimate(polynomial(i+2), X, y)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "training error", got, want)
	}
}

func TestFormsOfErr1(t *testing.T) {
	X, y := asRows(0, 1, 2, 3, 4), []float64{0, 1, 1, 4, 2}
	given := func(table, []float64) []props.Split {
		return each([][]int{{0, 0, 1, 2, 3}, {1, 2, 2, 4, 4}, {0, 3, 3, 4, 4}, {0, 1, 1, 1, 4}}, func(rows []int) props.Split {
			return props.Split{Train: rows, Test: others(5, rows)}
		})
	}
	for want, form := range map[float64]formula{2.436863: trial.perRow, 3.013285: trial.perResample, 2.765378: trial.weighted, 2.612811: trial.perLoss} {
		got, err := bootstrap("", "loo-bootstrap", props.Squared, given, form).Func.(props.EstimatorFunc)(ols, X, y)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "Err1", got, want)
	}
}
