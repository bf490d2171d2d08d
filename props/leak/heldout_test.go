package leak

import (
	"math"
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

func TestMoved(t *testing.T) {
	before := []float64{0, 1e6, 1, 1}
	if d := Moved(before, []float64{0.01, 1e6 + 9, 1, math.NaN()}, 0.01); d != nil {
		t.Errorf("rounding counts: %+v", d)
	}
	if d := Moved(before, []float64{0.02, 1e6 + 9, 0.5, 1}, 0.01); d == nil || *d != (Difference{2, 1, 0.5}) {
		t.Errorf("got %+v", d)
	}
}
