package estimators

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
)

func length(v []float64) float64 { return math.Sqrt(floats.Dot(v, v)) }

// blur bounds how far two computed squared distances, from a point of the given
// length, can differ and yet be ordered otherwise by [compareDistances].
func blur(squared, size float64) float64 {
	return 1e-12*squared + min(16*epsilon*size*math.Sqrt(squared), 8*maxNoise*squared)
}

// compareDistances compares ‖x − a‖ with ‖x − b‖. Whole numbers and short binary
// fractions are compared exactly, however the features' units differ. Any other
// value is taken to have been rounded, so that 0.2 lies midway between 0.1 and 0.3.
func compareDistances(x, a, b []float64) int {
	var buffer [8]float64
	gap, slack := expansion(buffer[:0]), 0.0
	for c, v := range x {
		if a[c] == b[c] {
			continue
		}
		da, db := math.Abs(a[c]-v), math.Abs(b[c]-v)
		if noise := roundingBetween(v, a[c]) + roundingBetween(v, b[c]); math.Abs(da-db) > noise {
			slack += noise * (da + db)
			gap = gap.plusProduct(da, da).plusProduct(db, -db)
		}
	}
	if sum := gap.value(); math.Abs(sum) > slack {
		return cmp.Compare(sum, 0)
	}
	return 0
}

// roundingBetween bounds the error in a − b that a and b came with.
func roundingBetween(a, b float64) float64 {
	if short(a) && short(b) {
		return 0
	}
	return min(epsilon*(math.Abs(a)+math.Abs(b)), maxNoise*math.Abs(a-b))
}

// short reports whether v has too few digits to be the result of rounding.
func short(v float64) bool {
	return math.Float64bits(v)<<(64-12) == 0 || v == math.Trunc(v) && math.Abs(v) < 1<<53
}
