package exact

import (
	"math"
	"math/big"
)

// A space numbers the samples of up to some size from k rows, in lexicographic order: as sequences of rows if ordered
// is set, and otherwise as multisets, each a count for every row. A sample's number is its rank.
type space struct {
	ordered bool
	k       int
	ways    [][]int // ways[m][n] multisets of size n can be drawn from m rows
}

func newSpace(ordered bool, k, most int) *space {
	s, cells := &space{ordered, k, make([][]int, k+1)}, make([]int, (k+1)*(most+1))
	for m := range s.ways {
		s.ways[m] = cells[m*(most+1):][:most+1]
		s.ways[m][0] = 1
		for n := 1; m > 0 && n <= most; n++ {
			s.ways[m][n] = s.ways[m-1][n] + s.ways[m][n-1]
		}
	}
	return s
}

// of returns the like space on k ≤ s.k rows.
func (s *space) of(k int) *space { return &space{s.ordered, k, s.ways} }

// multisets returns the space of multisets on the same rows.
func (s *space) multisets() *space { return &space{false, s.k, s.ways} }

// size returns the number of samples of n rows.
func (s *space) size(n int) int {
	if !s.ordered {
		return s.ways[s.k][n]
	}
	size := 1
	for range n {
		size *= s.k
	}
	return size
}

// multisetCount returns C(n+k−1, n), roughly, at any size.
func multisetCount(k float64, n int) float64 {
	count, terms, top := 1.0, min(k-1, float64(n)), max(k-1, float64(n))
	for i := 1.0; i <= terms && !math.IsInf(count, 1); i++ {
		count = count * (top + i) / i
	}
	return count
}

// rank returns the rank of the multiset with the given counts, which sum to n.
func (s *space) rank(counts []int, n int) (rank int) {
	for i, count := range counts {
		if count > 0 {
			ways := s.ways[s.k-i]
			rank += ways[n] - ways[n-count]
			n -= count
		}
	}
	return rank
}

// extend returns the rank of a sequence followed by more rows.
func (s *space) extend(rank int, rows []int) int {
	for _, row := range rows {
		rank = rank*s.k + row
	}
	return rank
}

// A cursor steps through the samples of one size.
type cursor struct {
	rank   int
	counts []int
	order  []int    // the rows in turn; nil for a multiset
	weight *big.Int // the product of the rows' weights, summed over the sequences that the sample stands for

	weights          []*big.Int
	up, down, t, rem big.Int
}

// cursor starts at the sample of n rows that has the given rank. Nil weights are all 1.
func (s *space) cursor(n, rank int, weights []*big.Int) *cursor {
	c := &cursor{rank: rank, counts: make([]int, s.k), weight: intOf(1), weights: weights}
	if s.ordered {
		c.order = make([]int, n)
		for i := n - 1; i >= 0; i, rank = i-1, rank/s.k {
			c.order[i] = rank % s.k
			c.counts[c.order[i]]++
		}
	} else {
		for i := range s.k - 1 {
			for ways := s.ways[s.k-1-i]; rank >= ways[n]; n-- {
				rank -= ways[n]
				c.counts[i]++
			}
		}
		c.counts[s.k-1] = n
		c.weight = multinomial(c.counts)
	}
	for k, count := range c.counts {
		c.weigh(c.weight, k, count)
	}
	return c
}

// multinomial returns (Σ counts)! / Π counts!.
func multinomial(counts []int) *big.Int {
	ways, n := intOf(1), int64(0)
	for _, count := range counts {
		fewer := min(n, int64(count))
		if n += int64(count); fewer > 0 {
			ways.Mul(ways, new(big.Int).MulRange(n-fewer+1, n))
			ways.Quo(ways, new(big.Int).MulRange(1, fewer))
		}
	}
	return ways
}

// weigh multiplies z by the weight of row k, the given number of times.
func (c *cursor) weigh(z *big.Int, k, times int) {
	if c.weights == nil || c.weights[k].BitLen() == 1 {
		return
	}
	if times > 64 {
		z.Mul(z, intPower(c.weights[k], times))
		return
	}
	for range times {
		z.Set(c.t.Mul(z, c.weights[k]))
	}
}

// next moves to the following sample, and reports whether there is one.
func (c *cursor) next() bool {
	c.rank++
	last := len(c.counts) - 1
	c.up.SetInt64(1)
	c.down.SetInt64(1)
	if c.order != nil { // count in base k
		i := len(c.order) - 1
		for ; i >= 0 && c.order[i] == last; i-- {
			c.order[i] = 0
		}
		if i < 0 {
			return false
		}
		c.move(last, 0, len(c.order)-1-i)
		c.move(c.order[i], c.order[i]+1, 1)
		c.order[i]++
	} else { // of the last row present, one draw moves back a row, and the rest to the end
		k := last
		for k > 0 && c.counts[k] == 0 {
			k--
		}
		if k == 0 {
			return false
		}
		c.up.SetInt64(int64(c.counts[k]))
		c.down.SetInt64(int64(c.counts[k-1] + 1))
		if c.move(k, k-1, 1); k < last {
			c.move(k, last, c.counts[k])
		}
	}
	c.weight.QuoRem(c.t.Mul(c.weight, &c.up), &c.down, &c.rem)
	return true
}

// move replaces some draws of one row with another, and notes the change of weight in up/down.
func (c *cursor) move(from, to, draws int) {
	c.counts[from] -= draws
	c.counts[to] += draws
	c.weigh(&c.down, from, draws)
	c.weigh(&c.up, to, draws)
}
