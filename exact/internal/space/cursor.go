package space

import (
	"iter"
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A Cursor is at one sample. Callers must leave its fields as they find them.
type Cursor struct {
	Draws, Rank int
	Counts      []int
	Order       []int // the rows in turn; nil for a multiset

	weighed               []int // the counts at the last call to Weight
	weight, product, rest big.Int
}

// All yields every sample of n rows.
func (s *Space) All(n int) iter.Seq[*Cursor] { return s.between(n, 0, s.Size(n)) }

// between yields the samples of n rows whose ranks are in [from, to).
func (s *Space) between(n, from, to int) iter.Seq[*Cursor] {
	return func(yield func(*Cursor) bool) {
		for c := s.At(n, from); yield(c) && c.Rank+1 < to; {
			c.next()
		}
	}
}

// At returns a cursor at the sample of n rows that has the given rank.
func (s *Space) At(n, rank int) *Cursor {
	c := &Cursor{Draws: n, Rank: rank, Counts: make([]int, s.K)}
	if s.Ordered {
		c.Order = make([]int, n)
		for i := n - 1; i >= 0; i, rank = i-1, rank/s.K {
			c.Order[i] = rank % s.K
			c.Counts[c.Order[i]]++
		}
		return c
	}
	for i := range s.K - 1 {
		for ways := s.Ways[s.K-1-i]; rank >= ways[n]; n-- {
			rank -= ways[n]
			c.Counts[i]++
		}
	}
	c.Counts[s.K-1] = n
	return c
}

// next moves to the following sample, which must exist.
func (c *Cursor) next() {
	c.Rank++
	for i := len(c.Order) - 1; i >= 0; i-- { // a sequence counts in base K
		row := (c.Order[i] + 1) % len(c.Counts)
		c.Counts[c.Order[i]]--
		c.Counts[row]++
		if c.Order[i] = row; row > 0 {
			return
		}
	}
	// In a multiset, one draw of the last row present moves back a row, and the rest move to the end.
	last := len(c.Counts) - 1
	k := last
	for c.Counts[k] == 0 {
		k--
	}
	c.Counts[k-1]++
	c.Counts[k], c.Counts[last] = 0, c.Counts[k]-1
}

// Weight returns the number of sequences that the sample stands for, times Π weights[k]^Counts[k]. Nil weights are
// all 1. It works from the cursor's previous weight, so every call must give the same weights, and the result is valid
// only until the next.
func (c *Cursor) Weight(weights []arith.Integer) arith.Integer {
	if c.weighed == nil {
		c.weighed = make([]int, len(c.Counts))
		c.weight.Set(c.orders(0, c.Draws).Big())
	}
	up, down := arith.One, arith.One
	for k, count := range c.Counts {
		old := c.weighed[k]
		if count == old {
			continue
		}
		gain, loss := arith.One, c.orders(min(old, count), max(old, count))
		if weights != nil {
			gain = weights[k].Pow(max(count-old, old-count))
		}
		if count < old {
			gain, loss = loss, gain
		}
		up, down, c.weighed[k] = up.Times(gain), down.Times(loss), count
	}
	c.weight.QuoRem(c.product.Mul(&c.weight, up.Big()), down.Big(), &c.rest)
	return arith.Wrap(&c.weight)
}

// orders returns to!/from! for a multiset, and 1 for a sequence.
func (c *Cursor) orders(from, to int) arith.Integer {
	switch {
	case c.Order != nil || from == to:
		return arith.One
	case from+1 == to:
		return arith.Int(to)
	}
	middle := (from + to) / 2
	return c.orders(from, middle).Times(c.orders(middle, to))
}
