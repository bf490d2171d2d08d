package neighbors

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// The points crowd around a few centres, where float32 cannot tell them apart, and a query may be too far for it.
func TestSieveLosesNoNeighbor(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 600 {
		const n = 70
		p, unit := []int{5, 20, 129}[trial%3], math.Pow(10, 100*r.Float64()-50)
		crowd, far := math.Pow(10, -9*r.Float64()), math.Pow(10, float64(trial%5/4)*45*r.Float64())
		points := linalg.Zeros(n+1, p)
		for i, x := range points {
			for c := range x {
				if x[c] = unit * r.NormFloat64(); i >= 3 {
					x[c] = points[i%3][c] + crowd*x[c]
				}
			}
		}
		query := points[n]
		query[0] *= far
		ix := New(3, p, points[:n], make([]int, n), []float64{0}, false)
		sifted := ix.searcher(ix.weigh(nil), 3).nearest(query)
		ix.nodes[0].sieve = nil
		measured := ix.searcher(ix.weigh(nil), 3).nearest(query)
		if len(ix.nodes) > 1 || !slices.Equal(sifted.found, measured.found) {
			t.Fatalf("trial %d: found %v, want %v", trial, sifted.found, measured.found)
		}
	}
}
