package props

import (
	"errors"
	"slices"
	"testing"
)

// The designs on which released libraries miss the minimum are all within the laws' assumptions.
func TestKnownMinima(t *testing.T) {
	years := Case{X: slices.Collect(slices.Chunk([]float64{2015, 2016, 2017, 2018, 2019, 2020, 2021, 2022}, 1)), Y: []float64{0, 1, 1, 4, 2, 5, 3, 8}}
	degree := func(k int) linearModel { return linearModel{columns: k, powers: true} }
	for _, test := range []struct {
		model linearModel
		c     Case
		want  string
	}{
		{linearModel{columns: 2}, Case{X: [][]float64{{0, 1e6}, {1, 2e6}, {0, 3e6}}, Y: []float64{0, 1, 0}}, "0"},
		{linearModel{columns: 2}, Case{X: slices.Repeat([][]float64{{1, 0}, {0, 1}}, 3), Y: []float64{0, 1, 2, 3, 4, 5}}, "8/3"},
		{degree(2), Case{X: [][]float64{{2020}, {2021}, {2022}, {2023}}, Y: []float64{0, 1, 1, 0}}, "0"},
		{degree(2), years, "67/42"},
		{degree(3), years, "611/462"},
		{degree(4), years, "461/462"},
		{degree(5), years, "743/858"},
		{degree(6), years, "1369/1716"},
		{degree(7), years, "0"},
	} {
		fit, err := test.model.solve(test.c)
		if err != nil {
			t.Fatalf("%s: %v", test.c, err)
		}
		if got := fit.trainingError.RatString(); got != test.want {
			t.Errorf("%s: got %s, want %s", test.c, got, test.want)
		}
	}
}

func TestNearlySingularDesignIsSkipped(t *testing.T) {
	c := Case{X: [][]float64{{1, 0.1}, {2, 0.2}, {3, 0.3}, {7, 0.7}}, Y: []float64{0, 1, 0, 1}}
	if _, err := (linearModel{columns: 2}).solve(c); !errors.Is(err, ErrSkip) {
		t.Errorf("columns that differ by rounding alone gave %v", err)
	}
}
