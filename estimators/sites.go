package estimators

import (
	"encoding/binary"
	"math"
)

// sites numbers the distinct rows of features, in order of first appearance.
type sites struct {
	points [][]float64
	number map[string]int
}

// newSites also returns the site of each row of X. The points share X's memory.
func newSites(X [][]float64) (sites, []int) {
	t, of := sites{number: make(map[string]int, len(X)/2)}, make([]int, len(X))
	var key []byte
	for i, x := range X {
		key = siteKey(key, x)
		site, ok := t.number[string(key)]
		if !ok {
			site = len(t.points)
			t.number[string(key)], t.points = site, append(t.points, x)
		}
		of[i] = site
	}
	return t, of
}

// siteKey overwrites key with bytes that are equal for equal rows.
func siteKey(key []byte, x []float64) []byte {
	key = key[:0]
	for _, v := range x {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(v+0)) // −0 + 0 is 0
	}
	return key
}
