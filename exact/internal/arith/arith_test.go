package arith

import (
	"errors"
	"flag"
	"fmt"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes rapid's cases. Pass -rapid.seed=0 for fresh ones.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

// wantText compares values by their printed form.
func wantText(t *rapid.T, want, got any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// nearPowers draws integers on both sides of every size at which Calculator changes its path.
var nearPowers = rapid.Custom(func(t *rapid.T) *big.Int {
	z := new(big.Int).Lsh(Int(1), rapid.SampledFrom([]uint{0, 1, 30, 31, 32, 33, 61, 62, 63, 64, 65, 127}).Draw(t, "bits"))
	if z.Add(z, Int(rapid.IntRange(-2, 1).Draw(t, "offset"))); rapid.Bool().Draw(t, "negative") {
		z.Neg(z)
	}
	return z
})

func hybrid(values ...*big.Int) []Integer {
	z := make([]Integer, len(values))
	for i, v := range values {
		z[i].SetBig(v)
	}
	return z
}

func TestIntegersNeverWrap(t *testing.T) {
	var m Calculator
	rapid.Check(t, func(t *rapid.T) {
		for _, v := range rapid.SliceOfN(rapid.SliceOfN(nearPowers, 5, 5), 50, 50).Draw(t, "operands") {
			p, z, q, x, d := v[0], v[1], v[2], v[3], new(big.Int).Abs(v[4])
			h := hybrid(p, z, q, x)
			m.AddScaled(h[1:], &h[2], h[3:])
			wantText(t, new(big.Int).Add(z, Product(q, x)).String(), h[1].Big(new(big.Int)))

			want := new(big.Int).Sub(Product(p, z), Product(q, x))
			d.GCD(nil, nil, want, d.Add(d, Int(1)))
			h = hybrid(p, z, q, x, d)
			m.Cross(h[1:], &h[0], &h[2], h[3:4], &h[4])
			wantText(t, want.Quo(want, d).String(), h[1].Big(new(big.Int)))

			h = hybrid(Product(z, d), d.Mul(d, Int(6)))
			m.Reduce(h)
			wantText(t, Frac(z, Int(6)).String(), h[0].Big(new(big.Int)).String()+"/"+h[1].Big(new(big.Int)).String())
		}
	})
}

func TestBoundsEncloseTheirValues(t *testing.T) {
	number := rapid.Custom(func(t *rapid.T) *big.Rat {
		return big.NewRat(rapid.Int64Range(-40, 40).Draw(t, "num"), rapid.Int64Range(1, 12).Draw(t, "den"))
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b, r := number.Draw(t, "a"), number.Draw(t, "b"), number.Draw(t, "r")
		wantText(t, Exactly(Add(a, b)), Exactly(a).Plus(Exactly(b)))
		wantText(t, Exactly(Sub(a, a)), Exactly(a).Minus(Exactly(a)))
		wantText(t, Exactly(Mul(a, r)), Exactly(a).Times(r))
		wantText(t, Exactly(Mul(a, a)), Exactly(a).Squared())

		slack := new(big.Rat).Abs(r)
		f, g := Exactly(Add(a, r)).Widened(slack), Exactly(Sub(b, r)).Widened(slack)
		encloses(t, "sum", f.Plus(g), Add(a, b))
		encloses(t, "difference", f.Minus(g), Sub(a, b))
		encloses(t, "product", f.Times(b), Mul(a, b))
		encloses(t, "square", f.Squared(), Mul(a, a))
		encloses(t, "widened square", Exactly(Add(a, r)).Squared().WidenedSquare(slack), Mul(a, a))
	})
}

func encloses(t *rapid.T, name string, f Bounds, value *big.Rat) {
	t.Helper()
	if f.Low.Cmp(value) > 0 || f.High.Cmp(value) < 0 {
		t.Fatalf("%s: %v does not hold %v", name, f, value)
	}
}
