package neighbors

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// Points on a line through the query fill a lane as far as any can.
func TestSievePassesEveryPointWithinTheBoundAndFewOthers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, p := range []int{1, 3, 20, 21, 128, 129, 8193} {
		for trial := range 3 + 2000/p {
			const n = 6
			unit, far := math.Pow(10, 180*r.Float64()-90), math.Pow(10, 4*r.Float64()-2)
			x, points := make([]float64, p), make([]float64, n*p)
			for c := range x {
				direction := r.NormFloat64()
				x[c] = unit * far * direction
				for i := range n {
					points[i*p+c] = unit * (float64(trial%2)*r.NormFloat64() + float64(2*i-n+1)*direction)
				}
			}
			k := newPacking(p)
			s, q := k.newSieve(points, n), k.newProbe(n)
			q.multiply(s, x)
			for i := range n {
				squared := math.Pow(floats.Distance(x, points[i*p:(i+1)*p], 2), 2)
				if q.next(i, q.threshold(squared)) != i {
					t.Fatalf("%d features: point %d is ruled out at its own distance", p, i)
				}
				if q.next(i, q.threshold(squared-0.2*s.radius*max(s.radius, floats.Distance(x, s.centre, 2)))) == i {
					t.Fatalf("%d features: point %d passes a far smaller bound", p, i)
				}
			}
		}
	}
}
