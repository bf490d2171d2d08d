package leak

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestScopes(t *testing.T) {
	test, times := []int{5, 1, 3, 2}, []float64{0, 1, 2, 3, math.NaN(), 2}
	got := []Scope{
		LaterHalf(test, nil), LaterHalf(test, []float64{0, 7, 8, 9, 0, 8}),
		Future(HeldOutLabels, test, times, 2), Future(HeldOutFeatures, test, times, 2),
	}
	want := []Scope{{[]int{3, 2}, []int{5, 1}}, {[]int{3}, []int{5, 1, 2}}, {[]int{2, 3, 5}, []int{5, 1, 2}}, {[]int{3}, []int{5, 1, 2}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestMoves(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		move  Move
		reach float64
		want  []float64
	}{
		{Rotate, 0, []float64{1, 1, nan, 2}},
		{Raise, 0, []float64{1, 4, nan, 4}},
		{Raise, Far, []float64{1, 34, nan, 34}},
		{Lower, Far, []float64{1, -29, nan, -29}},
	} {
		column := []float64{1, 2, nan, 4}
		c.move.Apply(column, []int{1, 2, 3}, c.reach, nil)
		if !cmp.Equal(column, c.want, cmpopts.EquateNaNs()) {
			t.Errorf("move %d, reach %v: got %v, want %v", c.move, c.reach, column, c.want)
		}
	}
}

func TestOnlyTheChangeMakesADifferenceRecur(t *testing.T) {
	c, r, calls := Comparison{Repeats: 44}, rand.New(rand.NewPCG(1, 2)), 0.0
	for name, predict := range map[string]func(changed bool) float64{
		"random":      func(bool) float64 { return r.Float64() },
		"rising":      func(bool) float64 { return calls },
		"alternating": func(bool) float64 { return math.Mod(calls, 2) },
		"leaky": func(changed bool) float64 {
			if changed {
				return 2 + r.Float64()
			}
			return r.Float64()
		},
	} {
		recurs, _ := c.Recurs(Difference{Before: 0, After: 1}, func(changed bool) ([]float64, error) {
			calls++
			return []float64{predict(changed)}, nil
		}, r)
		if recurs != (name == "leaky") {
			t.Errorf("%s: got %v", name, recurs)
		}
	}
}
