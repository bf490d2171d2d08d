package table

import (
	"math"
	"math/bits"
)

// fives holds the powers of five that a number of 19 digits can need.
var fives = func() (powers [20]uint64) {
	powers[0] = 1
	for k := 1; k < len(powers); k++ {
		powers[k] = 5 * powers[k-1]
	}
	return powers
}()

// quickFloat reads a plain decimal of at most 19 digits, as nearly all cells are, and rounds it
// correctly. Through strconv, whose grammar is wider, they take most of the time of an estimate.
func quickFloat(s string) (v float64, ok bool) {
	var sign, m uint64
	if s != "" && s[0] == '-' {
		sign, s = 1<<63, s[1:]
	}
	digits, places := len(s), 0
	for i := range len(s) {
		if digit := s[i] - '0'; digit <= 9 {
			m = 10*m + uint64(digit)
		} else if s[i] == '.' && digits == len(s) {
			digits, places = digits-1, digits-1-i
		} else {
			return 0, false
		}
	}
	if digits == 0 || digits >= len(fives) {
		return 0, false
	}
	// m/10ᵏ is (m/5ᵏ)/2ᵏ. The quotient has at least 62 bits, and its last records any remainder,
	// so the conversion to 53 bits rounds as the true value would.
	up, down := bits.LeadingZeros64(m), bits.LeadingZeros64(fives[places])
	quotient, remainder := bits.Div64(m<<up>>2, m<<up<<62, fives[places]<<down)
	scale := math.Float64frombits(sign | uint64(1023-62-up+down-places)<<52)
	return float64(int64(quotient|min(remainder, 1))) * scale, true
}
