package exact

import (
	"math/big"
	"math/bits"
)

// The hottest loops hold natural numbers as 64-bit limbs, lowest first, in slices of a fixed length.

const wordsPerLimb = 64 / bits.UintSize

func limbsFor(bitLen int) int { return max(1, (bitLen+63)/64) }

// putLimbs writes x, which must fit, to limbs.
func putLimbs(limbs []uint64, x *big.Int) {
	clear(limbs)
	for i, word := range x.Bits() {
		limbs[i/wordsPerLimb] |= uint64(word) << (i % wordsPerLimb * bits.UintSize)
	}
}

// setLimbs sets z to the number in limbs.
func setLimbs(z *big.Int, limbs []uint64) *big.Int {
	words := z.Bits()[:0]
	for _, limb := range limbs {
		for i := range wordsPerLimb {
			words = append(words, big.Word(limb>>(i*bits.UintSize)))
		}
	}
	return z.SetBits(words)
}

// mulAddLimbs sets z = x·c + y, and returns the limb that overflows. z may be x or y.
func mulAddLimbs(z, x []uint64, c uint64, y []uint64) (carry uint64) {
	x, y = x[:len(z)], y[:len(z)]
	for i := range z {
		hi, lo := bits.Mul64(x[i], c)
		lo, over := bits.Add64(lo, y[i], 0)
		hi, _ = bits.Add64(hi, 0, over)
		z[i], over = bits.Add64(lo, carry, 0)
		carry, _ = bits.Add64(hi, 0, over)
	}
	return carry
}

// mulLimbs returns x·y > 0, without leading zeros. It writes to z, whose length is the sum of theirs.
func mulLimbs(z, x, y []uint64) []uint64 {
	clear(z[:len(x)])
	for i, limb := range y {
		part := z[i : i+len(x)]
		z[i+len(x)] = mulAddLimbs(part, x, limb, part)
	}
	for z[len(z)-1] == 0 {
		z = z[:len(z)-1]
	}
	return z
}

// A wordSums adds up long weights times rows of words. Carries wait until the end: for each limb's place and each
// column it keeps a sum of three limbs, which holds 2⁶⁴ products.
type wordSums struct {
	columns int
	cells   [][3]uint64
}

func (s *wordSums) grow(places int) {
	if need := places * s.columns; need > len(s.cells) {
		s.cells = append(s.cells, make([][3]uint64, need-len(s.cells))...)
	}
}

// add adds weight·2^(64·place) times a row.
func (s *wordSums) add(place int, weight, row []uint64) {
	s.grow(place + len(weight))
	for i, limb := range weight {
		cells := s.cells[(place+i)*s.columns:][:len(row)]
		for j, v := range row {
			cell := &cells[j]
			hi, lo := bits.Mul64(limb, v)
			var carry uint64
			cell[0], carry = bits.Add64(cell[0], lo, 0)
			cell[1], carry = bits.Add64(cell[1], hi, carry)
			cell[2], _ = bits.Add64(cell[2], 0, carry)
		}
	}
}

// moveTo adds weight times s to other, and empties s. It overwrites row, which has a place for each column.
func (s *wordSums) moveTo(other *wordSums, weight, row []uint64) {
	for place := 0; place*s.columns < len(s.cells); place++ {
		cells := s.cells[place*s.columns:][:len(row)]
		for limb := range 3 {
			used := uint64(0)
			for j := range row {
				row[j] = cells[j][limb]
				used |= row[j]
			}
			if used != 0 {
				other.add(place+limb, weight, row)
			}
		}
	}
	clear(s.cells)
}

// addTo adds the first columns to totals.
func (s *wordSums) addTo(totals []*big.Int) {
	var column big.Int
	for j, total := range totals {
		total.Add(total, s.column(&column, j))
	}
}

// column sets z to the total of column j.
func (s *wordSums) column(z *big.Int, j int) *big.Int {
	var cell big.Int
	z.SetInt64(0)
	for i := len(s.cells) - s.columns + j; i >= 0; i -= s.columns {
		z.Add(z.Lsh(z, 64), setLimbs(&cell, s.cells[i][:]))
	}
	return z
}
