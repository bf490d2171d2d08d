package check

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// Digits is the number of significant digits that a subject declares. Zero means those of float64.
type Digits int

// Margin is the relative error that the digits allow, and no less than least.
func (d Digits) Margin(least float64) float64 {
	if d == 0 {
		return least
	}
	return max(least, math.Pow10(1-int(d)))
}

// Slack is how far a sum of terms near 1 may be from want. With no digits
// declared, it is far above rounding in float64 and below rounding in float32.
func (d Digits) Slack(want float64) float64 {
	return d.Margin(1e-9)*math.Abs(want) + max(d.Margin(0)/10, 1e-12)
}

// Near reports whether got is within the slack of want.
func (d Digits) Near(got, want float64) bool { return math.Abs(got-want) <= d.Slack(want) }

// Candidate is a right value under one accepted convention, or the value that one known slip gives.
type Candidate struct {
	Name  string
	Value *big.Rat
}

// Named returns a candidate.
func Named(name string, value *big.Rat) Candidate { return Candidate{name, value} }

// Candidates is a list of them, with the textbook's first.
type Candidates []Candidate

// Add appends one.
func (c *Candidates) Add(name string, value *big.Rat) { *c = append(*c, Candidate{name, value}) }

// Under follows a wanted value that is only one of several accepted.
func Under(convention string) string {
	return fmt.Sprintf(" (convention: %s; your answer matches no accepted convention)", convention)
}

// Nearest returns the right answer to show beside a wrong one: the first, which is the textbook's, unless another is
// much nearer.
func Nearest[T any](right []T, distance func(T) float64) T {
	want := slices.MinFunc(right, func(a, b T) int { return cmp.Compare(distance(a), distance(b)) })
	if 2*distance(want) > distance(right[0]) {
		return right[0]
	}
	return want
}

// Match returns the conventions under which got, the value of what, is right.
// Otherwise it returns a miss against the nearest, with the slips that give got.
func (d Digits) Match(what string, got float64, right []Candidate, slips ...Candidate) ([]string, error) {
	var matched []string
	for _, c := range right {
		if d.Near(got, frac.Float(c.Value)) {
			matched = append(matched, c.Name)
		}
	}
	if matched != nil {
		return matched, nil
	}
	want := Nearest(right, func(c Candidate) float64 { return math.Abs(got - frac.Float(c.Value)) })
	miss := &Finding{
		Got: what + " " + frac.Decimal(got), Want: frac.String(want.Value), Miss: Distance(got, frac.Float(want.Value)),
		Cause: "the " + what + " is not what its definition gives",
	}
	if want.Name != "" {
		miss.Want += Under(want.Name)
	}
	for _, c := range right {
		slips = append(slices.Clip(slips), commonSlips(frac.Float(c.Value))...)
	}
	for _, slip := range slips {
		if slip.Value != nil && d.Near(got, frac.Float(slip.Value)) {
			miss.Slips = append(miss.Slips, slip.Name)
		}
	}
	return nil, miss
}

// commonSlips can befall any mean.
func commonSlips(want float64) []Candidate {
	return []Candidate{
		{"the sign is reversed, as in a score", frac.Of(-want)},
		{"it is 1 less the right value: a score for an error, or the other class for class 1", frac.Of(1 - want)},
		{"a root is taken once too often", frac.Of(math.Sqrt(math.Abs(want)))},
		{"it is the square of the right value: a root is missing", frac.Of(want * want)},
		{"it is a percentage, where a share is right", frac.Of(100 * want)},
	}
}

// Sum is the slip of adding up so many terms where their mean is right. The mean may be nil.
func Sum(mean *big.Rat, terms float64) Candidate {
	c := Candidate{Name: "it is a sum for a mean"}
	if mean != nil {
		c.Value = frac.Mul(mean, frac.Of(terms))
	}
	return c
}
