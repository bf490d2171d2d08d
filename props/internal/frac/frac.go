// Package frac is arithmetic on fractions that reads like formulas. No function changes its arguments.
package frac

import (
	"fmt"
	"math/big"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
)

// Of is the exact value of a float, or nil if it is not finite.
func Of(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

// Each is the exact value of each float.
func Each(values []float64) []*big.Rat { return data.Map(values, Of) }

// Rows is a sample as the oracle takes it.
func Rows(X [][]float64, y []float64) []exact.Row {
	return data.Times(len(X), func(i int) exact.Row { return exact.Row{X: Each(X[i]), Y: Of(y[i])} })
}

// Float is the float nearest to r.
func Float(r *big.Rat) float64 {
	f, _ := r.Float64()
	return f
}

func Int(n int) *big.Rat         { return big.NewRat(int64(n), 1) }
func Add(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) }
func Sub(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func Mul(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func Quo(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }
func Square(a *big.Rat) *big.Rat { return Mul(a, a) }

// Average is a weighted mean under construction.
type Average struct{ Sum, Weight big.Rat }

func (a *Average) Add(v *big.Rat) { a.AddWeighted(v, Int(1)) }

func (a *Average) AddWeighted(v, weight *big.Rat) {
	a.Sum.Add(&a.Sum, Mul(v, weight))
	a.Weight.Add(&a.Weight, weight)
}

// Value is the mean, or nil if nothing has any weight.
func (a *Average) Value() *big.Rat {
	if a.Weight.Sign() == 0 {
		return nil
	}
	return Quo(&a.Sum, &a.Weight)
}

// Mean is the weighted mean. Nil weights are equal. It is nil if a value is, or if nothing has any weight.
func Mean(values []*big.Rat, weights []float64) *big.Rat {
	var a Average
	for i, v := range values {
		if v == nil {
			return nil
		}
		if weights == nil {
			a.Add(v)
		} else {
			a.AddWeighted(v, Of(weights[i]))
		}
	}
	return a.Value()
}

// Moments returns the mean of values and their variance, with divisor len(values).
func Moments(values []*big.Rat) (mean, variance *big.Rat) {
	mean = Mean(values, nil)
	return mean, Mean(data.Map(values, func(v *big.Rat) *big.Rat { return Square(Sub(v, mean)) }), nil)
}

// String prints r as a fraction and a decimal, or as a decimal alone if the fraction is too long to read.
func String(r *big.Rat) string {
	switch s := r.RatString(); {
	case r.IsInt():
		return s
	case len(s) > 24:
		return Decimal(Float(r))
	default:
		return s + " = " + Decimal(Float(r))
	}
}

// Decimal prints ten digits of v.
func Decimal(v float64) string { return fmt.Sprintf("%.10g", v) }
