package linear

import (
	"errors"
	"slices"
	"testing"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
)

// The designs on which released libraries miss the minimum are all within the laws' assumptions.
func TestKnownMinima(t *testing.T) {
	years := data.Case{
		X: data.AsRows([]float64{2015, 2016, 2017, 2018, 2019, 2020, 2021, 2022}),
		Y: []float64{0, 1, 1, 4, 2, 5, 3, 8},
	}
	unequalUnits := data.Case{X: [][]float64{{0, 1e6}, {1, 2e6}, {0, 3e6}}, Y: []float64{0, 1, 0}}
	dummyTrap := data.Case{X: slices.Repeat([][]float64{{1, 0}, {0, 1}}, 3), Y: []float64{0, 1, 2, 3, 4, 5}}
	degree := func(k int) Model { return Model{Columns: k, Powers: true} }
	for _, test := range []struct {
		model Model
		c     data.Case
		want  string // the least training error
	}{
		{Model{Columns: 2}, unequalUnits, "0"},
		{Model{Columns: 2}, dummyTrap, "8/3"},
		{degree(2), data.Case{X: [][]float64{{2020}, {2021}, {2022}, {2023}}, Y: []float64{0, 1, 1, 0}}, "0"},
		{degree(2), years, "67/42"},
		{degree(3), years, "611/462"},
		{degree(4), years, "461/462"},
		{degree(5), years, "743/858"},
		{degree(6), years, "1369/1716"},
		{degree(7), years, "0"},
	} {
		fit, err := test.model.Solve(test.c, 0)
		if err != nil {
			t.Fatalf("%v: %v", test.c, err)
		}
		if got := fit.TrainingError.RatString(); got != test.want {
			t.Errorf("%v: got %s, want %s", test.c, got, test.want)
		}
	}
}

func TestNearlySingularDesignIsSkipped(t *testing.T) {
	c := data.Case{X: [][]float64{{1, 0.1}, {2, 0.2}, {3, 0.3}, {7, 0.7}}, Y: []float64{0, 1, 0, 1}}
	if _, err := (Model{Columns: 2}).Solve(c, 0); !errors.Is(err, check.ErrSkip) {
		t.Errorf("columns that differ by rounding alone gave %v", err)
	}
}
