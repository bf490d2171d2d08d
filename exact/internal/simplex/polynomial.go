// Package simplex holds polynomials in k probabilities that sum to 1, and finds their greatest value
// with an exact witness and a proven bound. The proof is in docs/proofs.md.
package simplex

import (
	"iter"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
)

// A Polynomial is a homogeneous polynomial with rational coefficients. As the variables sum to 1,
// one function has a polynomial of every higher degree too. Only AddTerm changes a polynomial.
type Polynomial struct {
	basis
	coefficients []big.Rat
}

// A basis numbers the monomials of one degree in K variables. A monomial's exponents are the counts of a multiset.
type basis struct {
	*space.Space
	degree int
}

func (b basis) size() int                 { return b.Size(b.degree) }
func (b basis) index(exponents []int) int { return b.Rank(exponents, b.degree) }

// corner returns the number of the monomial that is a power of variable i.
func (b basis) corner(i int) int { return b.Ways[b.K-i][b.degree] - 1 }

// New returns zero, as a polynomial of the given degree in k ≥ 1 variables.
func New(k, degree int) *Polynomial {
	b := basis{space.New(false, k, degree), degree}
	return &Polynomial{b, make([]big.Rat, b.size())}
}

// Terms yields the exponents and the coefficient of each term that is not zero.
func (p *Polynomial) Terms() iter.Seq2[[]int, *big.Rat] {
	return func(yield func([]int, *big.Rat) bool) {
		for monomial := range p.All(p.degree) {
			if c := &p.coefficients[monomial.Rank]; c.Sign() != 0 && !yield(slices.Clone(monomial.Counts), c) {
				return
			}
		}
	}
}

// AddTerm adds c times the monomial with the given exponents, times any further variables. Their degree must be p's.
func (p *Polynomial) AddTerm(c *big.Rat, exponents []int, further ...int) {
	if c.Sign() == 0 {
		return
	}
	for _, i := range further {
		exponents[i]++
	}
	sum := &p.coefficients[p.index(exponents)]
	for _, i := range further {
		exponents[i]--
	}
	if sum.IsInt() && c.IsInt() { // Rat.Add would multiply by both denominators
		sum.Num().Add(sum.Num(), c.Num())
	} else {
		sum.Add(sum, c)
	}
}

// raised returns p times a power of the sum of the variables, which is the same function with a degree no lower.
func (p *Polynomial) raised(degree int) *Polynomial {
	for p.degree < degree {
		higher := New(p.K, p.degree+1)
		for exponents, c := range p.Terms() {
			for i := range exponents {
				higher.AddTerm(c, exponents, i)
			}
		}
		p = higher
	}
	return p
}

// Plus returns p + q, for a q in as many variables.
func (p *Polynomial) Plus(q *Polynomial) *Polynomial {
	p, q = p.raised(q.degree), q.raised(p.degree)
	sum := New(p.K, p.degree)
	for i := range sum.coefficients {
		sum.coefficients[i].Add(&p.coefficients[i], &q.coefficients[i])
	}
	return sum
}

// Times returns c·p.
func (p *Polynomial) Times(c *big.Rat) *Polynomial {
	product := New(p.K, p.degree)
	for i := range product.coefficients {
		product.coefficients[i].Mul(&p.coefficients[i], c)
	}
	return product
}

// IsZero reports whether p is 0 everywhere.
func (p *Polynomial) IsZero() bool {
	for range p.Terms() {
		return false
	}
	return true
}

// At returns the value at the probabilities that are in proportion to the point. Its sum must be positive.
func (p *Polynomial) At(point []*big.Rat) *big.Rat {
	weights, _ := arith.CommonDenominator(point)
	sum := arith.NewSums([]int{1}, math.MaxInt32, 0)
	sum.Add(arith.One, arith.Zero) // in case there is no term
	for exponents, c := range p.Terms() {
		monomial := arith.One
		for i, e := range exponents {
			monomial = monomial.Times(weights[i].Pow(e))
		}
		if num, den := arith.Parts(c); monomial != arith.Zero {
			sum.Add(den, monomial, num)
		}
	}
	return sum.Totals(arith.Sum(weights).Pow(p.degree))[0].Low
}

// bernstein returns each coefficient over its multinomial coefficient. The value at any point is a weighted mean
// of these, and that of a corner is the value there.
func (p *Polynomial) bernstein() (coefficients []*big.Rat) {
	for monomial := range p.All(p.degree) {
		num, den := arith.Parts(&p.coefficients[monomial.Rank])
		coefficients = append(coefficients, arith.Frac(num, den, monomial.Weight(nil)))
	}
	return coefficients
}
