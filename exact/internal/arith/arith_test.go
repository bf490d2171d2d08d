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

// nearPowers draws integers on both sides of every size at which an operation changes its path.
var nearPowers = rapid.Custom(func(t *rapid.T) *big.Int {
	bits := rapid.SampledFrom([]uint{0, 1, 29, 30, 31, 32, 33, 61, 62, 63, 64, 65, 127}).Draw(t, "bits")
	z := new(big.Int).Lsh(big.NewInt(1), bits)
	if z.Add(z, big.NewInt(rapid.Int64Range(-2, 1).Draw(t, "offset"))); rapid.Bool().Draw(t, "negative") {
		z.Neg(z)
	}
	return z
})

func TestIntegersAgreeWithBigInts(t *testing.T) {
	mul := func(a, b *big.Int) *big.Int { return new(big.Int).Mul(a, b) }
	add := func(a, b *big.Int) *big.Int { return new(big.Int).Add(a, b) }
	rapid.Check(t, func(t *rapid.T) {
		same := func(want *big.Int, got Integer) {
			t.Helper()
			wantText(t, fmt.Sprint(want, want.IsInt64()), fmt.Sprint(got.Big(), got.Short()))
		}
		for _, v := range rapid.SliceOfN(rapid.SliceOfN(nearPowers, 4, 4), 50, 50).Draw(t, "operands") {
			a, b, c, d := Wrap(v[0]), Wrap(v[1]), Wrap(v[2]), Wrap(v[3])
			same(add(v[0], v[1]), a.Plus(b))
			same(new(big.Int).Sub(v[0], v[1]), a.Minus(b))
			same(mul(v[0], v[1]), a.Times(b))
			same(new(big.Int).Exp(v[0], big.NewInt(5), nil), a.Pow(5))
			same(new(big.Int).GCD(nil, nil, v[0], v[1]), GCD(a, b))
			same(new(big.Int).Sub(mul(v[0], v[1]), mul(v[2], v[3])), Cross(a, b, c, d))
			same(add(mul(v[0], v[1]), mul(big.NewInt(2), mul(v[2], v[3]))), Dot([]Integer{a, c, c}, []Integer{b, d, d}))
			wantText(t, v[0].Cmp(v[1]), a.Cmp(b))
			wantText(t, v[0].Cmp(v[1]) == 0 && v[2].Cmp(v[3]) == 0, Key(a, c) == Key(b, d))
			if v[1].Sign() > 0 {
				same(new(big.Int).Div(v[0], v[1]), a.Over(b))
				pair := []Integer{a.Times(b), b.Times(Int(6))}
				Reduce(pair)
				wantText(t, Frac(a, Int(6)), pair[0].Big().String()+"/"+pair[1].Big().String())
			}
			a.AddProduct(b, c)
			same(add(v[0], mul(v[1], v[2])), a)
		}
	})
}

func TestWordsAddUpAsIntegersDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		byWords, byIntegers := NewSums([]int{1, 2}, 1<<18, 0), NewSums([]int{1, 2}, 1<<18, 0)
		for range 20 {
			den, place := rapid.Int64Range(1, 3).Draw(t, "den"), rapid.IntRange(0, 1).Draw(t, "place")
			weight := rapid.SliceOfN(rapid.Uint64(), 1, 3).Draw(t, "weight")
			terms := rapid.SliceOfN(rapid.Int64(), 2, 2).Draw(t, "terms")
			byWords.AddWords(den, place, weight, terms)
			byIntegers.Add(Int(den), FromLimbs(weight).Times(Int(2).Pow(64*place)), Map(terms, Int)...)
		}
		wantText(t, byIntegers.Totals(One, One), byWords.Totals(One, One))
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
