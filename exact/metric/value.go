package metric

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A Score holds a metric's value under each accepted convention. It is never empty.
// The first is the textbook's, and the others appear only where they may differ from it.
type Score []Value

// Match returns the first value that lies within tolerance of got. Anything matches a
// score whose first value is undefined. Only NaN matches a later undefined value.
func (s Score) Match(got, tolerance float64) (Value, bool) {
	if !s[0].Defined() {
		return s[0], true
	}
	for _, v := range s {
		if !v.Defined() {
			if math.IsNaN(got) {
				return v, true
			}
			continue
		}
		low, _ := v.Low.Float64()
		high, _ := v.High.Float64()
		if low-tolerance <= got && got <= high+tolerance {
			return v, true
		}
	}
	return Value{}, false
}

// A Value is a fraction, a proven bracket, or undefined. Its numbers must not be changed.
type Value struct {
	// Convention says how the metric was read. It is empty if there is one reading.
	Convention string
	// Low ≤ value ≤ High. They are equal for a fraction, and nil if the value is
	// undefined: 0/0, the logarithm of 0, or a comparison of classes where there is one.
	// The bracket about a root, a logarithm or a very long fraction is narrower than 10⁻¹⁴
	// of the value. A convention that leaves a choice open spans every choice.
	Low, High *big.Rat
}

// Defined reports whether the value is a number.
func (v Value) Defined() bool { return v.Low != nil }

// Exact reports whether the value is the fraction Low.
func (v Value) Exact() bool { return arith.Bounds{Low: v.Low, High: v.High}.Exact() }

// Float64 returns the middle of the bracket, or NaN if the value is undefined.
func (v Value) Float64() float64 { return arith.Bounds{Low: v.Low, High: v.High}.Float64() }

// String gives a short fraction as such, and any other value to 12 digits.
func (v Value) String() string {
	if !v.Defined() {
		return "undefined"
	}
	if v.Exact() && v.Low.Num().BitLen()+v.Low.Denom().BitLen() <= 64 {
		return v.Low.RatString()
	}
	low, high := digits(v.Low), digits(v.High)
	if low == high {
		return low
	}
	return low + " to " + high
}

func digits(r *big.Rat) string {
	f, _ := r.Float64()
	return fmt.Sprintf("%.12g", f)
}

func (v Value) under(convention string) Value {
	v.Convention = convention
	return v
}

// undefined is the value of 0/0.
var undefined Value

// conventions keeps the first value, and each later one that differs from those before it.
func conventions(values ...Value) []Value {
	var kept []Value
	for _, v := range values {
		if !slices.ContainsFunc(kept, v.equal) {
			kept = append(kept, v)
		}
	}
	if len(kept) == 1 {
		kept[0].Convention = ""
	}
	return kept
}

func (v Value) equal(w Value) bool {
	if !v.Defined() || !w.Defined() {
		return v.Defined() == w.Defined()
	}
	return v.Low.Cmp(w.Low) == 0 && v.High.Cmp(w.High) == 0
}
