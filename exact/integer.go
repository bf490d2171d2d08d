package exact

import (
	"math"
	"math/big"
	"math/bits"
)

// An integer lives in a machine word while it fits, and in a big.Int when it does not. Copy it with set.
type integer struct {
	word int64 // the value, or isLong
	long *big.Int
}

// isLong marks a value held in long. Its magnitude, 2⁶³, fails every test for a product that fits a word.
const isLong = math.MinInt64

var integerOne = integer{word: 1}

func magnitude(v int64) uint64 { return uint64((v ^ v>>63) - v>>63) }

func (z *integer) set(x *integer) {
	if z.word = x.word; x.word == isLong {
		z.setBig(x.long)
	}
}

func (z *integer) setBig(x *big.Int) {
	if z.word = x.Int64(); x.IsInt64() && z.word != isLong {
		return
	}
	if z.word = isLong; z.long == nil {
		z.long = new(big.Int)
	}
	z.long.Set(x)
}

// big returns the value, for reading only. It may use spare to hold it.
func (z *integer) big(spare *big.Int) *big.Int {
	if z.word == isLong {
		return z.long
	}
	return spare.SetInt64(z.word)
}

func setZero(z []integer) {
	for i := range z {
		z[i].word = 0
	}
}

func setAll(z, x []integer) {
	z, long := z[:len(x)], false
	for i := range x {
		z[i].word, long = x[i].word, long || x[i].word == isLong
	}
	for i := 0; long && i < len(x); i++ {
		z[i].set(&x[i])
	}
}

// arithmetic works on vectors of integers. It holds the room that long values need, so it seldom allocates.
type arithmetic struct{ a, b, t, u, rest big.Int }

// addScaled sets z += c·x. Like cross, it leaves long values to a second loop, so that the first keeps to registers.
func (m *arithmetic) addScaled(z []integer, c *integer, x []integer) {
	z, factor := z[:len(x)], c.word
	for i := range x {
		if (uint64(factor+1<<30)|uint64(x[i].word+1<<30))>>31|uint64(z[i].word+1<<62)>>63 != 0 {
			m.addScaledLong(z[i:], c, x[i:])
			return
		}
		z[i].word += factor * x[i].word
	}
}

func (m *arithmetic) addScaledLong(z []integer, c *integer, x []integer) {
	for i := range x {
		if hi, lo := bits.Mul64(magnitude(c.word), magnitude(x[i].word)); hi|(lo|magnitude(z[i].word))>>62 == 0 {
			z[i].word += c.word * x[i].word
			continue
		}
		m.t.Mul(c.big(&m.a), x[i].big(&m.b))
		z[i].setBig(m.t.Add(&m.t, z[i].big(&m.a)))
	}
}

// cross sets z = (p·z − q·x)/d, where d is positive and divides exactly.
func (m *arithmetic) cross(z []integer, p, q *integer, x []integer, d *integer) {
	z, sizes := z[:len(x)], uint64(p.word+1<<30)|uint64(q.word+1<<30)|uint64(d.word)
	for i := range x {
		if (sizes|uint64(z[i].word+1<<30)|uint64(x[i].word+1<<30))>>31 != 0 {
			m.crossLong(z[i:], p, q, x[i:], d)
			return
		}
		if z[i].word = p.word*z[i].word - q.word*x[i].word; d.word != 1 {
			z[i].word /= d.word
		}
	}
}

func (m *arithmetic) crossLong(z []integer, p, q *integer, x []integer, d *integer) {
	words := p.word != isLong && q.word != isLong && d.word != isLong
	for i := range x {
		if words && z[i].word != isLong && x[i].word != isLong {
			if v, ok := crossWords(p.word, z[i].word, q.word, x[i].word, d.word); ok {
				z[i].word = v
				continue
			}
		}
		m.t.Mul(p.big(&m.a), z[i].big(&m.b))
		m.t.Sub(&m.t, m.u.Mul(q.big(&m.a), x[i].big(&m.b)))
		m.u.QuoRem(&m.t, d.big(&m.a), &m.rest)
		z[i].setBig(&m.u)
	}
}

// crossWords returns (p·z − q·x)/d by way of 128 bits, and whether it fits a word.
func crossWords(p, z, q, x, d int64) (int64, bool) {
	hi, lo := mulSigned(p, z)
	hi2, lo2 := mulSigned(q, x)
	lo, borrow := bits.Sub64(lo, lo2, 0)
	hi -= hi2 + borrow
	sign := uint64(int64(hi) >> 63)
	lo, borrow = bits.Sub64(lo^sign, sign, 0)
	if hi = (hi ^ sign) - sign - borrow; hi >= uint64(d) {
		return 0, false
	}
	quotient, _ := bits.Div64(hi, lo, uint64(d))
	return int64((quotient ^ sign) - sign), quotient < 1<<63
}

// mulSigned returns a·b in two's complement.
func mulSigned(a, b int64) (hi, lo uint64) {
	hi, lo = bits.Mul64(uint64(a), uint64(b))
	return hi - uint64(a>>63&b) - uint64(b>>63&a), lo
}

// reduce divides z, whose last entry is positive, by its greatest common divisor.
func (m *arithmetic) reduce(z []integer) {
	var divisor integer
	divisor.set(&z[len(z)-1])
	for i := range z {
		if z[i].word == 0 {
			continue
		}
		if divisor.word == isLong || z[i].word == isLong {
			divisor.setBig(m.t.GCD(nil, nil, divisor.big(&m.a), z[i].big(&m.b)))
			continue
		}
		for rest := z[i].word % divisor.word; rest != 0; {
			rest = int64(magnitude(rest))
			divisor.word, rest = rest, divisor.word%rest
		}
	}
	for i := 0; divisor.word != 1 && i < len(z); i++ {
		if z[i].word != 0 { // most of a smoother is zero
			m.cross(z[i:], &integerOne, &integer{}, z[i:i+1], &divisor)
		}
	}
}
