package estimators

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// expansion is a sum kept exactly, as terms whose digits do not overlap
// (Shewchuk 1997). The zero value is 0. Like append, its methods reuse its memory.
type expansion []float64

func (e expansion) plus(v float64) expansion {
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

func (e expansion) plusProduct(a, b float64) expansion {
	product := float64(a * b)
	return e.plus(math.FMA(a, b, -product)).plus(product)
}

func (e expansion) value() float64 { return floats.Sum(e) }
