package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// A fault in the quick factorization would otherwise show only as lost speed.
func TestCholeskyIsUsedOnlyWhereItIsAccurate(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for gap, accepted := range map[float64]bool{1: true, 0.05: true, 0.005: false, 0: false} {
		X := Zeros(300, 2)
		for _, x := range X {
			x[0] = r.NormFloat64()
			x[1] = 1e6 * (x[0] + gap*r.NormFloat64())
		}
		a, _ := Table{X: X, P: 2}.Design()
		quick := safeCholesky(Gram(parallel.New(t.Context(), nil, false), a))
		careful := Triangulate(a)
		if (quick != nil) != accepted {
			t.Errorf("columns %v apart: got %v", gap, quick)
		}
		for c, column := range quick {
			for k := range column { // the rows' signs are arbitrary
				careful[c][k], column[k] = math.Abs(careful[c][k]), math.Abs(column[k])
			}
			if !floats.EqualApprox(column, careful[c], 1e-11) {
				t.Errorf("columns %v apart: got %v, want %v", gap, column, careful[c])
			}
		}
	}
}
