package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	Epsilon  = 0x1p-52 // the gap between 1 and the next float64
	MaxNoise = 1e-5    // the most of a difference between values that is ever put down to their rounding
)

// RoundingBetween bounds the error in a − b that a and b came with.
func RoundingBetween(a, b float64) float64 {
	if Exact(a) && Exact(b) {
		return 0
	}
	return min(Epsilon*(math.Abs(a)+math.Abs(b)), MaxNoise*math.Abs(a-b))
}

// Exact reports whether v has too few digits to be the result of rounding.
func Exact(v float64) bool {
	return math.Float64bits(v)<<(64-12) == 0 || v == math.Trunc(v) && math.Abs(v) < 1<<53
}

// Expansion is a sum kept exactly, as terms whose digits do not overlap
// (Shewchuk 1997). The zero value is 0. Like append, its methods reuse its memory.
type Expansion []float64

// Plus adds v.
func (e Expansion) Plus(v float64) Expansion {
	out := e[:0]
	for _, term := range e {
		total := v + term
		absorbed := total - v
		if lost := (v - (total - absorbed)) + (term - absorbed); lost != 0 {
			out = append(out, lost)
		}
		v = total
	}
	return append(out, v)
}

// PlusProduct adds a·b.
func (e Expansion) PlusProduct(a, b float64) Expansion {
	product := float64(a * b)
	return e.Plus(math.FMA(a, b, -product)).Plus(product)
}

// Value is the sum, rounded.
func (e Expansion) Value() float64 { return floats.Sum(e) }
