package neighbors

import (
	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// With many features no tree prunes, and the time goes to inner products. A sieve takes those of a query with all the
// points of a leaf at once, in float32 and with vector instructions. It only rules points out, and those that pass are
// measured in full. It makes 10-fold twice as fast on 30,000 × 8, and 3.5 times with the join on 5,000 × 200.
//
// A point is held as its offset v from the leaf's first, in units of the longest offset.
type sieve struct {
	origin []float64
	unit   float64
	matrix []float32 // a column (−2v, ‖v‖²) for each point, so that (u, 1) times it is ‖u − v‖² − ‖u‖²
}

func newSieve(points linalg.Rows) *sieve {
	s, offsets := &sieve{origin: points[0], unit: 1e-140}, linalg.Offsets(points) // that unit's square does not underflow
	for _, v := range offsets {
		s.unit = max(s.unit, linalg.Norm(v))
	}
	p, width := len(s.origin), (len(points)+31)/32*32 // the vector instructions take 32 columns at a time
	s.matrix = make([]float32, (p+1)*width)
	for i, v := range offsets {
		floats.Scale(1/s.unit, v)
		for c, value := range v {
			s.matrix[c*width+i+1] = float32(-2 * value)
		}
		s.matrix[p*width+i+1] = float32(floats.Dot(v, v))
	}
	return s
}

// sift bounds from below the squared distance of x from each point of a leaf, as (product + offset)·scale. That is
// −∞ or NaN where x is too far for a float32. The next call overwrites the products.
func (s *searcher) sift(leaf *kdNode, x []float64) (products []float32, offset, scale float64) {
	squared, inverse := 0.0, 1/leaf.unit
	for c, v := range x {
		u := (v - leaf.origin[c]) * inverse
		s.query[c], squared = float32(u), squared+u*u
	}
	s.sifted += leaf.hi - leaf.lo
	rounding := 0x1p-22 * float32(len(x)+4) * float32(1+squared)
	products = linalg.Combine(vek32.MatMul_Into, s.products, s.query, leaf.matrix)
	return products[:leaf.hi-leaf.lo], squared - float64(rounding), leaf.unit * leaf.unit
}
