package neighbors

import (
	"encoding/binary"
	"math"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// Distinct returns the distinct rows of the first p columns of X, in order of first appearance, and each row's place
// among them.
func Distinct(X linalg.Rows, p int) (points linalg.Rows, of []int) {
	of, places := make([]int, len(X)), make(map[string]int, len(X)/2)
	var key []byte
	for i, x := range X {
		key = key[:0]
		for _, v := range x[:p] {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v+0)) // −0 + 0 is 0
		}
		place, ok := places[string(key)]
		if !ok {
			place = len(points)
			places[string(key)], points = place, append(points, x[:p])
		}
		of[i] = place
	}
	return points, of
}
