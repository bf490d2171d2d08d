package exact

import (
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestParseNumber(t *testing.T) {
	for text, want := range map[string]string{
		"0.1": "1/10", "-1/3": "-1/3", "+6/4": "3/2", "010/08": "5/4", "010": "10", "2e-3": "1/500", ".5": "1/2", "5.": "5",
		"1E+2": "100", "1e1000": "1" + strings.Repeat("0", 1000), "1e-1000": "1/1" + strings.Repeat("0", 1000),
		strings.Repeat("7", MaxDigits): strings.Repeat("7", MaxDigits),
	} {
		wantText(t, want, must(ParseNumber(text)).RatString())
	}
	for text, want := range map[string]string{
		"": "not a number", "0x10": "not a number", "1_000": "not a number", "NaN": "not a number", "1/-2": "not a number",
		"1.5/2": "not a number", "1p9999999": "not a number", "1 2": "not a number", ".": "not a number", "1/0": "divides by zero",
		"1e999999": "past the limit", "1e1001": "past the limit", "1e-1001": "past the limit",
		"1e99999999999999999999": "past the limit", strings.Repeat("7", MaxDigits+1): "longer than the limit",
	} {
		wantError(t, errorOf(ParseNumber(text)), want)
	}
}

// nearPowers draws integers on both sides of every size at which arithmetic changes its path.
var nearPowers = rapid.Custom(func(t *rapid.T) *big.Int {
	z := new(big.Int).Lsh(intOf(1), rapid.SampledFrom([]uint{0, 1, 30, 31, 32, 33, 61, 62, 63, 64, 65, 127}).Draw(t, "bits"))
	if z.Add(z, intOf(rapid.IntRange(-2, 1).Draw(t, "offset"))); rapid.Bool().Draw(t, "negative") {
		z.Neg(z)
	}
	return z
})

func hybrid(values ...*big.Int) []integer {
	z := make([]integer, len(values))
	for i, v := range values {
		z[i].setBig(v)
	}
	return z
}

func TestIntegersNeverWrap(t *testing.T) {
	var m arithmetic
	rapid.Check(t, func(t *rapid.T) {
		for _, v := range rapid.SliceOfN(rapid.SliceOfN(nearPowers, 5, 5), 50, 50).Draw(t, "operands") {
			p, z, q, x, d := v[0], v[1], v[2], v[3], new(big.Int).Abs(v[4])
			h := hybrid(p, z, q, x)
			m.addScaled(h[1:], &h[2], h[3:])
			wantText(t, new(big.Int).Add(z, intProduct(q, x)).String(), h[1].big(new(big.Int)))

			want := new(big.Int).Sub(intProduct(p, z), intProduct(q, x))
			d.GCD(nil, nil, want, d.Add(d, intOf(1)))
			h = hybrid(p, z, q, x, d)
			m.cross(h[1:], &h[0], &h[2], h[3:4], &h[4])
			wantText(t, want.Quo(want, d).String(), h[1].big(new(big.Int)))

			h = hybrid(intProduct(z, d), d.Mul(d, intOf(6)))
			m.reduce(h)
			wantText(t, ratFrac(z, intOf(6)).String(), h[0].big(new(big.Int)).String()+"/"+h[1].big(new(big.Int)).String())
		}
	})
}

func TestFiguresEncloseTheirValues(t *testing.T) {
	number := rapid.Custom(func(t *rapid.T) *big.Rat {
		return big.NewRat(rapid.Int64Range(-40, 40).Draw(t, "num"), rapid.Int64Range(1, 12).Draw(t, "den"))
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b, r := number.Draw(t, "a"), number.Draw(t, "b"), number.Draw(t, "r")
		wantText(t, ratAdd(a, b).RatString(), exactly(a).plus(exactly(b)))
		wantText(t, ratSub(a, a).RatString(), exactly(a).minus(exactly(a)))
		wantText(t, ratMul(a, r).RatString(), exactly(a).times(r))
		wantText(t, ratMul(a, a).RatString(), exactly(a).squared())

		slack := new(big.Rat).Abs(r)
		f, g := exactly(ratAdd(a, r)).widened(slack), exactly(ratSub(b, r)).widened(slack)
		encloses(t, "sum", f.plus(g), ratAdd(a, b))
		encloses(t, "difference", f.minus(g), ratSub(a, b))
		encloses(t, "product", f.times(b), ratMul(a, b))
		encloses(t, "square", f.squared(), ratMul(a, a))
		encloses(t, "widened square", exactly(ratAdd(a, r)).squared().widenedSquare(slack), ratMul(a, a))
	})
}

func encloses(t failer, name string, f Figure, value *big.Rat) {
	t.Helper()
	if f.Low.Cmp(value) > 0 || f.High.Cmp(value) < 0 {
		t.Fatalf("%s: %v does not hold %v", name, f, value)
	}
}

func TestFigureForms(t *testing.T) {
	exact, bounded := exactly(big.NewRat(3, 8)), Figure{big.NewRat(1, 4), ratInt(1)}
	wantText(t, "3/8 true 3/8 0.375", exact, exact.Exact(), exact.Rat(), exact.Float64())
	wantText(t, "[1/4, 1] false <nil> 0.625", bounded, bounded.Exact(), bounded.Rat(), bounded.Float64())
	wantText(t, "<nil> false NaN", Figure{}, Figure{}.Exact(), Figure{}.Float64())
}
