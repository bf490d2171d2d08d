package report

import (
	"math/big"
	"strings"
	"testing"

	"github.com/fitcheck/fitcheck/exact"
)

// A conclusion must claim no more than the brackets prove, and a rounded bound must still be a bound.
func TestConclusions(t *testing.T) {
	for brackets, want := range map[string]string{ // bound, value, value, bound
		"0 0 0 0":           "loo is unbiased on every population of these rows.",
		"1/2 1/2 1/2 1/2":   "loo.bias is 1/2 on every population of these rows.",
		"0 0 0.33 1/3":      "loo.bias is never negative, and never above 0.333335.",
		"2/3 0.67 1 1":      "loo.bias is always positive, between 0.666663 and 1.",
		"-1 -1 0 0":         "loo.bias is never positive, and never below -1.",
		"-1 -1 -0.5 -0.499": "loo.bias is always negative, between -1 and -0.499.",
		"-0.00001 0 1/4 0.2501": "loo.bias is never below -1e-05, and whether it can be negative is undecided; " +
			"it is positive (1/4) at the weights 1/3 2/3.",
		"-0.2501 -1/4 -0.1 0.001": "loo.bias is negative (-1/4) at the weights 1/3 2/3; " +
			"it is never above 0.001, and whether it can be positive is undecided.",
	} {
		var v []*big.Rat
		for text := range strings.FieldsSeq(brackets + " 1/3 2/3") {
			r, _ := new(big.Rat).SetString(text)
			v = append(v, r)
		}
		low := end{"min", -1, exact.Extreme{Bound: v[0], Value: v[1], Weights: v[4:]}}
		high := end{"max", +1, exact.Extreme{Value: v[2], Bound: v[3], Weights: v[4:]}}
		if got := conclusion("loo.bias", low, high); got != want {
			t.Errorf("%s: got %q, want %q", brackets, got, want)
		}
	}
}
