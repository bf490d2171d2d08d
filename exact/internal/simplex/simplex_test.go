package simplex

import (
	"context"
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

func randomPolynomial(r *rand.Rand, k, degree int) *Polynomial {
	p := New(k, degree)
	for monomial := range p.All(degree) {
		exponents := monomial.Counts
		ways := new(big.Int).MulRange(1, int64(degree))
		for _, e := range exponents {
			ways.Quo(ways, new(big.Int).MulRange(1, int64(e)))
		}
		c := big.NewRat(r.Int64N(41)-20, 1+r.Int64N(6))
		if slices.Contains(exponents, degree) {
			c.SetInt64(-1) // low corners keep most maxima away from them
		}
		p.AddTerm(c.Mul(c, new(big.Rat).SetInt(ways)), exponents)
	}
	return p
}

func ignore(int) {}

func randomWeights(r *rand.Rand, k int) []*big.Rat {
	weights := make([]*big.Rat, k)
	for i := range weights {
		weights[i] = big.NewRat(max(0, r.Int64N(40)-10), 1)
	}
	weights[r.IntN(k)].SetInt64(1 + r.Int64N(30))
	return weights
}

func TestArithmeticAgreesWithValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		k := 1 + r.IntN(4)
		p, q, at := randomPolynomial(r, k, 1+r.IntN(4)), randomPolynomial(r, k, 1+r.IntN(4)), randomWeights(r, k)
		want := new(big.Rat).Sub(p.At(at), q.At(at))
		if got := p.Plus(q.Times(big.NewRat(-1, 1))).At(at); got.Cmp(want) != 0 {
			t.Fatalf("p − q is %v at %v, want %v", got, at, want)
		}
		if p.IsZero() || !p.Plus(p.raised(6).Times(big.NewRat(-1, 1))).IsZero() {
			t.Fatal("a polynomial is zero, or differs from itself at a higher degree")
		}
	}
}

// The bound must hold however little work it is given.
func TestBoundHoldsEverywhere(t *testing.T) {
	r, gap := rand.New(rand.NewPCG(2, 2)), big.NewRat(1, 1000)
	for range 60 {
		k := 1 + r.IntN(4)
		p := randomPolynomial(r, k, 1+r.IntN(6))
		best, _ := p.Max(t.Context(), Goal{Gap: big.NewRat(1, 1e9), Work: 1e9, Spent: ignore})
		for _, work := range []float64{0, 1e4, 1e9} {
			m, err := p.Max(t.Context(), Goal{Gap: gap, Work: work, Spent: ignore})
			if err != nil || m.Value.Cmp(p.At(m.Weights)) != 0 {
				t.Fatalf("the value %v is not that at the witness %v: %v", m.Value, m.Weights, err)
			}
			if width := new(big.Rat).Sub(m.Bound, m.Value); work == 1e9 && width.Cmp(gap) > 0 {
				t.Fatalf("the bracket from %v to %v is wider than the gap", m.Value, m.Bound)
			}
			points := [][]*big.Rat{best.Weights, m.Weights}
			for range 20 {
				points = append(points, randomWeights(r, k))
			}
			for _, at := range points {
				if v := p.At(at); v.Cmp(m.Bound) > 0 || v.Cmp(best.Bound) > 0 {
					t.Fatalf("the value %v at %v is above the bound %v or %v", v, at, m.Bound, best.Bound)
				}
			}
		}
	}
}

// Each half's whole numbers must stay at or above the true coefficients, or a bound could fall below the maximum.
func TestHalvingRoundsUp(t *testing.T) {
	s := newSearch(New(2, 2).basis, []int64{0, 3, -2}, 1, Goal{Spent: ignore})
	nearFirst, nearSecond := s.newCell(), s.newCell()
	s.halve(s.root, nearFirst, nearSecond)
	// The true coefficients are (1, 1/2, −2) and (0, 3/2, 1).
	if !slices.Equal(nearFirst.coefficients, []int64{2, 1, -2}) ||
		!slices.Equal(nearSecond.coefficients, []int64{0, 2, 2}) {
		t.Errorf("got the halves %v and %v", nearFirst.coefficients, nearSecond.coefficients)
	}
}

func polynomialOf(coefficients ...int64) *Polynomial {
	p := New(2, len(coefficients)-1)
	for power, c := range coefficients {
		p.AddTerm(big.NewRat(c, 1), []int{power, p.degree - power})
	}
	return p
}

func TestKnownMaxima(t *testing.T) {
	for name, c := range map[string]struct {
		p            *Polynomial
		value, bound string
	}{
		"zero":             {polynomialOf(0, 0), "0", "0"},
		"a corner":         {polynomialOf(1, 0, 3).Times(big.NewRat(1, 7)), "3/7", "3/7"},
		"27·x²y, 4 at 2/3": {polynomialOf(0, 0, 27, 0), "4", "400001/100000"},
		"never above 0":    {polynomialOf(0, -1, 1, -1, 0), "0", "0"}, // −xy·(x² − xy + y²) has a positive coefficient
		"above 0, by little": {
			polynomialOf(0, -100000, 200001, -100000, 0).Times(big.NewRat(1, 1e9)), "1/16000000000", "1/100000",
		},
	} {
		m, err := c.p.Max(t.Context(), Goal{Gap: big.NewRat(1, 1000), Work: 1e9, Spent: ignore})
		if err != nil || m.Value.RatString() != c.value || m.Bound.RatString() != c.bound {
			t.Errorf("%s: got %v at %v and the bound %v, %v; want %s and %s", name, m.Value, m.Weights, m.Bound, err,
				c.value, c.bound)
		}
	}
}

func TestMaxStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := polynomialOf(0, 1, 0).Max(ctx, Goal{Gap: big.NewRat(1, 1000), Work: 1e9, Spent: ignore})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
