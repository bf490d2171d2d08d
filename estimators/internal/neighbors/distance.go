package neighbors

import (
	"cmp"
	"math"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// tolerance bounds how far two computed squared distances, from a point of the given
// length, can differ and yet be ordered otherwise by [compareDistances].
func tolerance(squared, size float64) float64 {
	return 1e-12*squared + min(16*linalg.Epsilon*size*math.Sqrt(squared), 8*linalg.MaxNoise*squared)
}

// compareDistances compares ‖x − a‖ with ‖x − b‖. Whole numbers and short binary
// fractions are compared exactly, however the features' units differ. Any other
// value is taken to have been rounded, so that 0.2 lies midway between 0.1 and 0.3.
func compareDistances(x, a, b []float64) int {
	var buffer [8]float64
	gap, slack := linalg.Expansion(buffer[:0]), 0.0
	for c, v := range x {
		if a[c] == b[c] {
			continue
		}
		da, db := math.Abs(a[c]-v), math.Abs(b[c]-v)
		if noise := linalg.RoundingBetween(v, a[c]) + linalg.RoundingBetween(v, b[c]); math.Abs(da-db) > noise {
			slack += noise * (da + db)
			gap = gap.PlusProduct(da, da).PlusProduct(db, -db)
		}
	}
	if sum := gap.Value(); math.Abs(sum) > slack {
		return cmp.Compare(sum, 0)
	}
	return 0
}
