package leak

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fitcheck/fitcheck/internal/data"
)

func TestWhichRowsChangeAndStay(t *testing.T) {
	y := []float64{0, 1, 2, 3, 4, 5}
	table := func(groups, times []float64) *Table {
		return &Table{Labels: y, Groups: groups, Times: times, Column: func(int) Column { return Column{Values: y} }}
	}
	times := []float64{0, 1, 2, 3, math.NaN(), 2}
	for _, c := range []struct {
		law           string
		table         *Table
		changed, kept []int
	}{
		{HeldOutFeatures, table(nil, nil), []int{3, 2}, []int{5, 1}},
		{HeldOutFeatures, table([]float64{0, 7, 8, 9, 0, 8}, nil), []int{3}, []int{5, 1, 2}},
		{HeldOutLabels, table(nil, times), []int{2, 3, 5}, []int{5, 1, 2}},
		{HeldOutFeatures, table(nil, times), []int{3}, []int{5, 1, 2}},
	} {
		got := Changes{Table: c.table, Rand: rand.New(rand.NewPCG(1, 1)), Test: []int{5, 1, 3, 2}}.Attempts(c.law)[0][0]()
		if !slices.Equal(got.Changed, c.changed) || !slices.Equal(got.Kept, c.kept) {
			t.Errorf("%s: changed %v and kept %v, want %v and %v", c.law, got.Changed, got.Kept, c.changed, c.kept)
		}
	}
}

func TestMoves(t *testing.T) {
	nan := math.NaN()
	for i, c := range []struct {
		move move
		want []float64
	}{
		{rotate, []float64{1, 1, nan, 2}},
		{push(1, 0), []float64{1, 4, nan, 4}},
		{push(1, far), []float64{1, 34, nan, 34}},
		{push(-1, far), []float64{1, -29, nan, -29}},
	} {
		old := []float64{1, 2, nan, 4}
		values := slices.Clone(old)
		c.move(values, []int{1, 3})
		got := Edit{0: rewrite(old, values)}.Apply(0, old)
		if !cmp.Equal(got, c.want, cmpopts.EquateNaNs()) {
			t.Errorf("move %d: got %v, want %v", i, got, c.want)
		}
	}
}

// TestNumberingTheValuesIsNoLeak numbers whole-number codes as they first appear, and measurements by their rank.
func TestNumberingTheValuesIsNoLeak(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		values  []float64
		numbers func(values []float64) map[float64]int
	}{
		"codes": {data.Times(400, func(int) float64 { return float64(r.IntN(150)) }), FirstRows},
		"measurements": {data.Times(400, func(int) float64 { return r.NormFloat64() }), func(v []float64) map[float64]int {
			return FirstRows(Levels(v))
		}},
	} {
		table := &Table{Features: []int{0}, Column: func(int) Column { return Numbers(c.values) }}
		order := r.Perm(400)
		rows, others := order[:50], order[50:]
		numbered := func(side, reach float64) []int {
			values := table.Borrow(rows, others, side, reach, []Kind{Measurement, Count}, r).Apply(0, c.values)
			if slices.Max(values) <= slices.Max(c.values) {
				t.Errorf("%s: no value leaves the range", name)
			}
			numbers := c.numbers(values)
			return data.Map(others, func(row int) int { return numbers[values[row]] })
		}
		if !slices.Equal(numbered(1, 1), numbered(-1, 3)) {
			t.Errorf("%s: the other rows get different numbers under the two edits", name)
		}
	}
}

func TestCompare(t *testing.T) {
	rows := []int{0, 1, 2, 3}
	series := func(input float64, values ...float64) []Series {
		fit := Series{Rows: []int{-1}, Values: []float64{input}}
		return []Series{{Rows: rows, Values: values, Tolerance: 0.01, Inputs: []Series{fit}}}
	}
	moved := func(after []Series, kept []int) *Difference {
		d, err := Compare(Record{HeldOut: series(7, 0, 1e6, 1, 1)}, Record{HeldOut: after}, kept)
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	if d := moved(series(7, 0.01, 1e6+9, 1, math.NaN()), rows); d != nil {
		t.Errorf("rounding counts: %+v", d)
	}
	if d := moved(series(7, 0.02, 1e6+9, 0.5, 9), rows[:3]); d.Gap() != -0.5 || d.Row() != 2 {
		t.Errorf("got %+v", d)
	}
	if refit := series(8, 0, 1e6, 1, 1); moved(refit, rows[:1]).Gap() != 1 || moved(refit, nil) != nil {
		t.Error("the inputs must stay if and only if one of the rows must")
	}
	if _, err := Compare(Record{HeldOut: series(7)}, Record{HeldOut: []Series{{Rows: rows[1:]}}}, rows); err == nil {
		t.Error("runs that hold out different rows were compared")
	}
}
