package arith

import (
	"math/big"
	"math/bits"
)

// The hottest loops hold natural numbers as 64-bit limbs, lowest first, in slices of a fixed length.
// That makes enumeration 9 times as fast as it is on big.Int.

const wordsPerLimb = 64 / bits.UintSize

// LimbsFor returns how many limbs hold so many bits.
func LimbsFor(bitLen int) int { return max(1, (bitLen+63)/64) }

// PutLimbs writes x, which must fit, to limbs.
func PutLimbs(limbs []uint64, x Integer) {
	clear(limbs)
	for i, word := range x.Big().Bits() {
		limbs[i/wordsPerLimb] |= uint64(word) << (i % wordsPerLimb * bits.UintSize)
	}
}

// FromLimbs returns the number in limbs.
func FromLimbs(limbs []uint64) Integer {
	words := make([]big.Word, len(limbs)*wordsPerLimb)
	for i := range words {
		words[i] = big.Word(limbs[i/wordsPerLimb] >> (i % wordsPerLimb * bits.UintSize))
	}
	return Wrap(new(big.Int).SetBits(words))
}

// MulAddLimbs sets z = x·c + y, which must fit. z may be x or y.
func MulAddLimbs(z, x []uint64, c uint64, y []uint64) {
	var carry uint64
	x, y = x[:len(z)], y[:len(z)]
	for i := range z {
		hi, lo := bits.Mul64(x[i], c)
		lo, over := bits.Add64(lo, y[i], 0)
		hi, _ = bits.Add64(hi, 0, over)
		z[i], over = bits.Add64(lo, carry, 0)
		carry, _ = bits.Add64(hi, 0, over)
	}
}

// MulLimbs sets z = x·y, which must fit. x is as long as z.
func MulLimbs(z, x, y []uint64) {
	clear(z)
	for j, limb := range y {
		MulAddLimbs(z[j:], x, limb, z[j:])
	}
}

var oneLimb = Int(2).Pow(64)

// A Wide is a sum of products of two words, as three limbs in two's complement. It holds 2⁶³ products.
type Wide struct{ low, middle, high uint64 }

// Plus returns w + limb·v.
func (w Wide) Plus(limb uint64, v int64) Wide {
	hi, lo := bits.Mul64(limb, uint64(v))
	hi, borrow := bits.Sub64(hi, limb&uint64(v>>63), 0) // a negative v was read as v + 2⁶⁴
	w.high -= borrow
	return w.plus(hi, lo)
}

// addWide adds limb times each term to its total. Inlined, its loop would not keep to registers.
//
//go:noinline
func addWide(totals []Wide, limb uint64, terms []int64) {
	totals = totals[:len(terms)]
	for j, term := range terms {
		totals[j] = totals[j].Plus(limb, term)
	}
}

// Integer returns the value.
func (w Wide) Integer() Integer {
	return FromLimbs([]uint64{w.low, w.middle}).Plus(Product(Int(int64(w.high)), oneLimb, oneLimb))
}

// WeighLimbs splits each word into its lowest bits and the rest, and returns the sums of both parts, each times a
// weight. The weights stand one after another, and each has so many limbs.
func WeighLimbs(words []uint64, lowBits int, weights []uint64, limbs int) (low, high Integer) {
	lows, highs := make([]uint64, 0, 8), make([]uint64, 0, 8)
	var a, b Wide
	for place := range limbs {
		a, b = weighLimb(a, b, words, uint(lowBits), weights[place:], limbs)
		lows, a = append(lows, a.low), Wide{a.middle, a.high, 0}
		highs, b = append(highs, b.low), Wide{b.middle, b.high, 0}
	}
	return FromLimbs(append(lows, a.low, a.middle)), FromLimbs(append(highs, b.low, b.middle))
}

func weighLimb(a, b Wide, words []uint64, lowBits uint, limbs []uint64, stride int) (_, _ Wide) {
	lowBits &= 63
	for i, word := range words {
		limb := limbs[i*stride]
		a = a.plus(bits.Mul64(limb, word&(1<<lowBits-1)))
		b = b.plus(bits.Mul64(limb, word>>lowBits))
	}
	return a, b
}

func (w Wide) plus(hi, lo uint64) Wide {
	w.low, lo = bits.Add64(w.low, lo, 0)
	w.middle, lo = bits.Add64(w.middle, hi, lo)
	w.high, _ = bits.Add64(w.high, 0, lo)
	return w
}
