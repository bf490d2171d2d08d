// Package simplex holds polynomials in k probabilities that sum to 1, and finds their greatest value
// with an exact witness and a proven bound. The proof is in docs/extremes.md.
package simplex

import (
	"iter"
	"math/big"
	"slices"
)

// A Polynomial is a homogeneous polynomial with rational coefficients. As the variables sum to 1,
// one function has a polynomial of every higher degree too. Only AddTerm changes a polynomial.
type Polynomial struct {
	basis
	coefficients []big.Rat
}

// New returns zero, as a polynomial of the given degree in k ≥ 1 variables.
func New(k, degree int) *Polynomial {
	b := newBasis(k, degree)
	return &Polynomial{b, make([]big.Rat, b.size())}
}

// Variables returns the number of variables.
func (p *Polynomial) Variables() int { return p.k }

// Terms yields the exponents and the coefficient of each term that is not zero. It reuses the exponents.
func (p *Polynomial) Terms() iter.Seq2[[]int, *big.Rat] {
	return func(yield func([]int, *big.Rat) bool) {
		for index, exponents := range p.all() {
			if c := &p.coefficients[index]; c.Sign() != 0 && !yield(exponents, c) {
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
		higher := New(p.k, p.degree+1)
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
	sum := New(p.k, p.degree)
	for i := range sum.coefficients {
		sum.coefficients[i].Add(&p.coefficients[i], &q.coefficients[i])
	}
	return sum
}

// Times returns c·p.
func (p *Polynomial) Times(c *big.Rat) *Polynomial {
	product := New(p.k, p.degree)
	for i := range product.coefficients {
		product.coefficients[i].Mul(&p.coefficients[i], c)
	}
	return product
}

// IsZero reports whether p is 0 everywhere.
func (p *Polynomial) IsZero() bool {
	return !slices.ContainsFunc(p.coefficients, func(c big.Rat) bool { return c.Sign() != 0 })
}

// At returns the value at the probabilities that are in proportion to the weights. Their sum must be positive.
func (p *Polynomial) At(weights []*big.Int) *big.Rat {
	total, powers := new(big.Int), make([][]*big.Int, p.k)
	for i, w := range weights {
		total.Add(total, w)
		powers[i] = p.powers(w)
	}
	sums, term := map[string]*big.Int{}, new(big.Int) // by denominator, which spares a gcd for each term
	for exponents, c := range p.Terms() {
		term.Set(c.Num())
		for i, e := range exponents {
			if e > 0 {
				term.Mul(term, powers[i][e])
			}
		}
		if term.Sign() == 0 {
			continue
		}
		key := string(c.Denom().Bytes())
		if sums[key] == nil {
			sums[key] = new(big.Int)
		}
		sums[key].Add(sums[key], term)
	}
	var terms []*big.Rat
	for den, num := range sums {
		terms = append(terms, new(big.Rat).SetFrac(num, new(big.Int).SetBytes([]byte(den))))
	}
	value := sum(terms)
	return value.Quo(value, new(big.Rat).SetInt(p.powers(total)[p.degree]))
}

// sum adds by halves, so that few of the denominators are long. It overwrites the terms.
func sum(terms []*big.Rat) *big.Rat {
	switch len(terms) {
	case 0:
		return new(big.Rat)
	case 1:
		return terms[0]
	}
	left := sum(terms[:len(terms)/2])
	return left.Add(left, sum(terms[len(terms)/2:]))
}

// bernstein returns each coefficient over its multinomial coefficient. The value at any point is a weighted mean
// of these, and that of a corner is the value there.
func (p *Polynomial) bernstein() []big.Rat {
	factorials := []*big.Int{big.NewInt(1)}
	for d := range p.degree {
		factorials = append(factorials, new(big.Int).Mul(factorials[d], big.NewInt(int64(d+1))))
	}
	coefficients := make([]big.Rat, p.size())
	var num, den big.Int
	for index, exponents := range p.all() {
		c := &p.coefficients[index]
		num.Set(c.Num())
		for _, e := range exponents {
			num.Mul(&num, factorials[e])
		}
		coefficients[index].SetFrac(&num, den.Mul(c.Denom(), factorials[p.degree]))
	}
	return coefficients
}
