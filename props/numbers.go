package props

import (
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact"
)

// rat is the exact value of a finite float.
func rat(v float64) *big.Rat {
	if v == math.Trunc(v) && math.Abs(v) < 1<<62 {
		return new(big.Rat).SetInt64(int64(v))
	}
	return new(big.Rat).SetFloat64(v)
}

func rats(values []float64) []*big.Rat {
	out := make([]*big.Rat, len(values))
	for i, v := range values {
		out[i] = rat(v)
	}
	return out
}

func exactRows(X [][]float64, y []float64) []exact.Row {
	rows := make([]exact.Row, len(X))
	for i := range rows {
		rows[i] = exact.Row{X: rats(X[i]), Y: rat(y[i])}
	}
	return rows
}

func float(r *big.Rat) float64 {
	f, _ := r.Float64()
	return f
}

func add(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) }
func sub(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func mul(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func quo(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }
func square(a *big.Rat) *big.Rat { return mul(a, a) }
func whole(n int) *big.Rat       { return big.NewRat(int64(n), 1) }

// average is a weighted mean under construction.
type average struct{ sum, weight big.Rat }

func (a *average) add(v *big.Rat) { a.addWeighted(v, whole(1)) }

func (a *average) addWeighted(v, weight *big.Rat) {
	a.sum.Add(&a.sum, mul(v, weight))
	a.weight.Add(&a.weight, weight)
}

func (a *average) empty() bool     { return a.weight.Sign() == 0 }
func (a *average) value() *big.Rat { return quo(&a.sum, &a.weight) }

// moments returns the mean of values and their variance, with divisor len(values).
func moments(values []*big.Rat) (mean, variance *big.Rat) {
	var first, second average
	for _, v := range values {
		first.add(v)
	}
	mean = first.value()
	for _, v := range values {
		second.add(square(sub(v, mean)))
	}
	return mean, second.value()
}

// near reports whether a sum of well-scaled terms came out right: the bound is
// far above rounding in float64, and below rounding in float32.
func near(got, want float64) bool {
	return math.Abs(got-want) <= 1e-9*math.Abs(want)+1e-12
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// of is the loss of one prediction. It is exact for the short binary fractions that probes use.
func (l Loss) of(prediction, label float64) float64 {
	switch {
	case l == Squared:
		return (prediction - label) * (prediction - label)
	case prediction == label:
		return 0
	default:
		return 1
	}
}

// cloneRows copies X into one block. No row can be appended to in place.
func cloneRows(X [][]float64) [][]float64 {
	if X == nil {
		return nil
	}
	block, out := slices.Concat(X...), make([][]float64, len(X))
	for i, x := range X {
		out[i], block = block[:len(x):len(x)], block[len(x):]
	}
	return out
}

func column(X [][]float64, j int) []float64 {
	values := make([]float64, len(X))
	for i, x := range X {
		values[i] = x[j]
	}
	return values
}

// distinct returns the values that occur, in order.
func distinct(values []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// multiples reports whether every value is a whole multiple of step.
func multiples(values []float64, step float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.Mod(v, step) != 0 })
}

// upTo returns 0, 1, …, n−1.
func upTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}
