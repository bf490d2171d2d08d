package exact

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
)

// MaxDigits limits both the length and the decimal exponent of a number in text. Every float64 fits.
const MaxDigits = 1000

var numberSyntax = regexp.MustCompile(`^(?:([+-]?\d+)/(\d+)|[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE]([+-]?\d+))?)$`)

// ParseNumber reads a decimal, such as -0.1 or 2e-3, or a fraction, such as 1/3, without rounding.
func ParseNumber(text string) (*big.Rat, error) {
	if len(text) > MaxDigits {
		return nil, fmt.Errorf("the number %.20q... is longer than the limit of %d characters", text, MaxDigits)
	}
	parts := numberSyntax.FindStringSubmatch(text)
	if parts == nil {
		return nil, fmt.Errorf("%q is not a number", text)
	}
	if parts[1] != "" { // Rat.SetString would read 010/3 as octal
		num, _ := new(big.Int).SetString(parts[1], 10)
		den, _ := new(big.Int).SetString(parts[2], 10)
		if den.Sign() == 0 {
			return nil, fmt.Errorf("%q divides by zero", text)
		}
		return new(big.Rat).SetFrac(num, den), nil
	}
	if parts[3] != "" {
		if e, err := strconv.Atoi(parts[3]); err != nil || e < -MaxDigits || e > MaxDigits {
			return nil, fmt.Errorf("the exponent of %q is past the limit of ±%d", text, MaxDigits)
		}
	}
	r, _ := new(big.Rat).SetString(text)
	return r, nil
}

// parseCount reads the whole number in a name such as knn:3.
func parseCount(text string, least, most int) (int, error) {
	k, err := strconv.Atoi(text)
	if err != nil || k < least || k > most {
		return 0, fmt.Errorf("want a whole number from %d to %d, not %.20q", least, most, text)
	}
	return k, nil
}

func ratInt(k int) *big.Rat         { return new(big.Rat).SetInt64(int64(k)) }
func ratAdd(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) }
func ratSub(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func ratMul(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func ratQuo(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }

func ratFrac(num, den *big.Int) *big.Rat { return new(big.Rat).SetFrac(num, den) }

// compareRats is [big.Rat.Cmp], without its allocations when the denominators are equal.
func compareRats(a, b *big.Rat) int {
	if a.IsInt() && b.IsInt() || a.Denom().Cmp(b.Denom()) == 0 {
		return a.Num().Cmp(b.Num())
	}
	return a.Cmp(b)
}

func compareInputs(a, b []*big.Rat) int { return slices.CompareFunc(a, b, compareRats) }

// integers writes values over their least common denominator.
func integers(values []*big.Rat) (nums []*big.Int, den *big.Int) {
	den = big.NewInt(1)
	var t, rest big.Int
	for _, v := range values {
		if v.IsInt() {
			continue
		}
		if t.QuoRem(den, v.Denom(), &rest); rest.Sign() != 0 {
			den.Mul(den, t.Quo(v.Denom(), t.GCD(nil, nil, &rest, v.Denom())))
		}
	}
	nums = newInts(len(values))
	for i, v := range values {
		if v.IsInt() {
			nums[i].Mul(den, v.Num())
		} else {
			nums[i].Mul(t.Quo(den, v.Denom()), v.Num())
		}
	}
	return nums, den
}

func newMatrix(rows, columns int) [][]*big.Int {
	cells, matrix := newInts(rows*columns), make([][]*big.Int, rows)
	for i := range matrix {
		matrix[i] = cells[i*columns : (i+1)*columns]
	}
	return matrix
}

// newInts returns n zeros.
func newInts(n int) []*big.Int {
	store, ints := make([]big.Int, n), make([]*big.Int, n)
	for i := range ints {
		ints[i] = &store[i]
	}
	return ints
}
