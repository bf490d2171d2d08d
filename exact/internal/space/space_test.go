package space

import (
	"fmt"
	"testing"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

func TestSteppingReachesTheSampleOfEachRank(t *testing.T) {
	for _, c := range []struct {
		ordered bool
		n       int
	}{{true, 4}, {false, 70}} {
		// Nil weights are all 1.
		for total, weights := range map[int][]arith.Integer{10: arith.Map([]int{2, 1, 7}, arith.Int), 3: nil} {
			s, sum := New(c.ordered, 3, c.n), arith.Zero
			for at := range s.All(c.n) {
				placed := s.At(c.n, at.Rank)
				got, want := fmt.Sprint(at.Counts, at.Order, at.Weight(weights).Big()),
					fmt.Sprint(placed.Counts, placed.Order, placed.Weight(weights).Big())
				if got != want || !c.ordered && s.Rank(at.Counts, c.n) != at.Rank {
					t.Fatalf("at rank %d: stepped to %s, placed at %s", at.Rank, got, want)
				}
				sum = sum.Plus(placed.Weight(weights))
			}
			if want := arith.Int(total).Pow(c.n); sum.Cmp(want) != 0 {
				t.Errorf("%+v: the weights add up to %v, want %v", c, sum.Big(), want.Big())
			}
		}
	}
}
