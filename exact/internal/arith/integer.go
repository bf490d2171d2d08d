// Package arith is the arithmetic under package exact: integers that stay in machine words while they fit, shorthand
// for fractions, proven bounds, and long sums of fractions.
package arith

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
)

// An Integer is a whole number of any length, which is copied and never changed, like an int. It takes a big.Int only
// if it does not fit an int64. The zero value is 0, and == is right if either side fits an int64.
type Integer struct {
	word int64 // math.MinInt64 if long is set, so that every overflow check sends it to the big.Int path
	long *big.Int
}

// Zero and One are those integers.
var Zero, One = Int(0), Int(1)

// Int returns v as an Integer.
func Int[T int | int64](v T) Integer { return Integer{word: int64(v)} }

// Wrap returns z as an Integer, which is valid for as long as z does not change.
func Wrap(z *big.Int) Integer {
	if z.IsInt64() {
		return Int(z.Int64())
	}
	return Integer{math.MinInt64, z}
}

// Big returns the value, which must not be changed.
func (a Integer) Big() *big.Int {
	if a.long != nil {
		return a.long
	}
	return big.NewInt(a.word)
}

// Short reports whether the value fits an int64.
func (a Integer) Short() bool { return a.long == nil }

// Word returns the value, if it is short.
func (a Integer) Word() int64 { return a.word }

// Float returns the nearest float64. It returns NaN past 300 bits, which leaves room for products and quotients.
func (a Integer) Float() float64 {
	if a.long == nil {
		return float64(a.word)
	}
	if a.BitLen() > 300 {
		return math.NaN()
	}
	f, _ := a.long.Float64()
	return f
}

// BitLen returns the length of |a| in bits.
func (a Integer) BitLen() int { return a.Big().BitLen() }

// Longest returns the greatest BitLen of the values.
func Longest(values []Integer) (length int) {
	for _, v := range values {
		length = max(length, v.BitLen())
	}
	return length
}

// Cmp returns the sign of a − b.
func (a Integer) Cmp(b Integer) int {
	if a.long == nil && b.long == nil {
		return cmp.Compare(a.word, b.word)
	}
	return a.Big().Cmp(b.Big())
}

// Magnitude returns |v|.
func Magnitude(v int64) uint64 { return uint64((v ^ v>>63) - v>>63) }

// AddProduct replaces z with z + a·b.
func (z *Integer) AddProduct(a, b Integer) {
	if hi, lo := bits.Mul64(Magnitude(a.word), Magnitude(b.word)); hi|(lo|Magnitude(z.word))>>62 == 0 {
		z.word += a.word * b.word
		return
	}
	sum := newLong().Mul(a.Big(), b.Big())
	*z = Wrap(sum.Add(sum, z.Big()))
}

// newLong returns a zero with room for a few words, which saves an allocation on most long results.
func newLong() *big.Int {
	v := new(struct {
		big.Int
		room [6]big.Word
	})
	return v.SetBits(v.room[:0])
}

// Plus returns a + b.
func (a Integer) Plus(b Integer) Integer {
	a.AddProduct(b, One)
	return a
}

// Minus returns a − b.
func (a Integer) Minus(b Integer) Integer {
	a.AddProduct(b, Int(-1))
	return a
}

// Times returns a·b.
func (a Integer) Times(b Integer) (product Integer) {
	product.AddProduct(a, b)
	return product
}

// Over returns a/b rounded down, for b > 0.
func (a Integer) Over(b Integer) Integer {
	switch {
	case a == Zero || b == One:
		return a
	case a.long == nil && b.long == nil:
		return Int(a.word/b.word + a.word%b.word>>63)
	}
	return Wrap(new(big.Int).Div(a.Big(), b.Big()))
}

// Squared returns a².
func (a Integer) Squared() Integer { return a.Times(a) }

// Pow returns aⁿ.
func (a Integer) Pow(n int) Integer {
	switch {
	case n == 0:
		return One
	case n%2 == 1:
		return a.Times(a.Pow(n - 1))
	}
	return a.Pow(n / 2).Squared()
}

// shifted returns a + 2³⁰, which is below 2³¹ only if |a| ≤ 2³⁰. Two products of such numbers add up within a word.
func (a Integer) shifted() uint64 { return uint64(a.word + 1<<30) }

// Cross returns a·b − c·d.
func Cross(a, b, c, d Integer) Integer {
	if (a.shifted()|b.shifted()|c.shifted()|d.shifted())>>31 == 0 {
		return Int(a.word*b.word - c.word*d.word)
	}
	return a.Times(b).Minus(c.Times(d))
}

// Dot returns Σ x[i]·y[i], over the entries of x.
func Dot(x, y []Integer) (sum Integer) {
	var sizes uint64
	for i, v := range x {
		sum.word += v.word * y[i].word
		sizes |= Magnitude(v.word) | Magnitude(y[i].word)
	}
	if 2*bits.Len64(sizes)+bits.Len(uint(len(x))) < 64 {
		return sum
	}
	sum = Zero
	for i, v := range x {
		sum.AddProduct(v, y[i])
	}
	return sum
}

// AddScaled adds c·x[i] to each z[i].
func AddScaled(z []Integer, c Integer, x []Integer) {
	for i, v := range x {
		z[i].AddProduct(c, v)
	}
}

// Scale multiplies each z[i] by c.
func Scale(z []Integer, c Integer) {
	for i, v := range z {
		z[i] = v.Times(c)
	}
}

// Sum returns the sum of the terms.
func Sum(terms []Integer) (sum Integer) {
	for _, term := range terms {
		sum = sum.Plus(term)
	}
	return sum
}

// Product returns the product of the factors.
func Product(factors ...Integer) Integer {
	product := factors[0]
	for _, factor := range factors[1:] {
		product = product.Times(factor)
	}
	return product
}

// GCD returns the greatest common divisor, which is not negative.
func GCD(a, b Integer) Integer {
	if a.word == math.MinInt64 || b.word == math.MinInt64 {
		return Wrap(new(big.Int).GCD(nil, nil, a.Big(), b.Big()))
	}
	for b.word != 0 {
		a.word, b.word = b.word, a.word%b.word
	}
	return Int(max(a.word, -a.word))
}

// LCM returns the least common multiple of two positive numbers.
func LCM(a, b Integer) Integer { return a.Times(b.Over(GCD(a, b))) }

// Cofactors returns the least common multiple of some positive numbers, and what it is when divided by each.
func Cofactors(values []Integer) (factors []Integer, multiple Integer) {
	multiple = One
	for _, v := range values {
		multiple = LCM(multiple, v)
	}
	return Map(values, multiple.Over), multiple
}

// Reduce divides some numbers, of which the last is positive, by their greatest common divisor.
func Reduce(z []Integer) {
	divisor := z[len(z)-1]
	for _, v := range z {
		if v != Zero && divisor != One {
			divisor = GCD(v, divisor)
		}
	}
	for i, v := range z {
		z[i] = v.Over(divisor)
	}
}

// Key returns a map key that differs between any two lists of integers.
func Key(values ...Integer) string {
	key := make([]byte, 0, 64)
	for _, v := range values {
		if key = binary.AppendVarint(key, v.word); v.word == math.MinInt64 {
			long := v.Big()
			key = append(binary.AppendVarint(key, int64(long.Sign()*long.BitLen())), long.Bytes()...)
		}
	}
	return string(key)
}

// Matrix returns a matrix of zeros.
func Matrix(rows, columns int) [][]Integer {
	cells, matrix := make([]Integer, rows*columns), make([][]Integer, rows)
	for i := range matrix {
		matrix[i] = cells[i*columns:][:columns]
	}
	return matrix
}
