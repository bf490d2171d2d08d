// Package space lists the samples that can be drawn from k rows, and shares a walk through them among goroutines.
// A walk knows nothing of probabilities, and [Cursor.Weight] adds them.
package space

import (
	"math"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A Space numbers the samples of up to some size from K rows, in lexicographic order: as sequences of rows if Ordered
// is set, and otherwise as multisets, each a count for every row. A sample's number is its rank.
type Space struct {
	Ordered bool
	K       int
	Ways    [][]int // Ways[m][n] multisets of size n can be drawn from m rows
}

// New returns the space of samples of up to most draws.
func New(ordered bool, k, most int) *Space {
	s := &Space{ordered, k, make([][]int, k+1)}
	for m := range s.Ways {
		s.Ways[m] = make([]int, most+1)
		s.Ways[m][0] = 1
		for n := 1; m > 0 && n <= most; n++ {
			s.Ways[m][n] = s.Ways[m-1][n] + s.Ways[m][n-1]
		}
	}
	return s
}

// Of returns the space of multisets from k ≤ s.K rows.
func (s *Space) Of(k int) *Space { return &Space{false, k, s.Ways} }

// Size returns the number of samples of n rows.
func (s *Space) Size(n int) int {
	if !s.Ordered {
		return s.Ways[s.K][n]
	}
	return int(arith.Int(s.K).Pow(n).Word())
}

// Multisets returns C(n+k−1, n), roughly, at any size.
func Multisets(k, n int) float64 {
	count, top := 1.0, float64(max(k-1, n))
	for i := 1; i <= min(k-1, n) && !math.IsInf(count, 1); i++ {
		count = count * (top + float64(i)) / float64(i)
	}
	return count
}

// Count returns the number of sequences, or else multisets, of n draws from k rows, roughly, at any size.
func Count(ordered bool, k, n int) float64 {
	if ordered {
		return math.Pow(float64(k), float64(n))
	}
	return Multisets(k, n)
}

// Rank returns the rank of the first multiset of n draws that begins with the given counts.
func (s *Space) Rank(counts []int, n int) (rank int) {
	for i, count := range counts {
		ways := s.Ways[s.K-i]
		rank += ways[n] - ways[n-count]
		n -= count
	}
	return rank
}

// RankWith returns the rank of a multiset of n draws after a change in the count of row k.
func (s *Space) RankWith(counts []int, n, k, change int) int {
	counts[k] += change
	rank := s.Rank(counts, n+change)
	counts[k] -= change
	return rank
}

// Extend returns the rank of a sequence followed by more rows.
func (s *Space) Extend(rank int, rows []int) int {
	for _, row := range rows {
		rank = rank*s.K + row
	}
	return rank
}

// Take moves each multiset of the given size in turn out of rest, which has n draws. It calls visit with the counts
// taken and the number of ways to choose them. It leaves rest as it was.
func (s *Space) Take(rest []int, n, size int, visit func(taken []int, ways arith.Integer)) {
	taken := make([]int, s.K)
	var from func(k, left, size int, before arith.Integer) // takes size of the draws that are left in rows k and later
	from = func(k, left, size int, before arith.Integer) {
		if size == 0 {
			visit(taken, before)
			return
		}
		for ; left >= size; k++ {
			count, ways := rest[k], before
			left -= count
			for take := 1; take <= min(count, size); take++ {
				ways = ways.Times(arith.Int(count - take + 1)).Over(arith.Int(take))
				rest[k], taken[k] = count-take, take
				from(k+1, left, size-take, ways)
			}
			rest[k], taken[k] = count, 0
		}
	}
	from(0, n, size, arith.One)
}
