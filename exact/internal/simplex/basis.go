package simplex

import (
	"iter"
	"math/big"
)

// A basis numbers the monomials of one degree in k variables, in lexicographic order of their exponents.
type basis struct {
	k, degree int
	count     [][]int // count[m][d] monomials of degree d can be made of m variables
}

func newBasis(k, degree int) basis {
	count := make([][]int, k+1)
	for m := range count {
		count[m] = make([]int, degree+1)
		count[m][0] = 1
		for d := 1; m > 0 && d <= degree; d++ {
			count[m][d] = count[m-1][d] + count[m][d-1]
		}
	}
	return basis{k, degree, count}
}

func (b basis) size() int { return b.count[b.k][b.degree] }

// index returns the number of the monomial with the given exponents.
func (b basis) index(exponents []int) int {
	index, left := 0, b.degree
	for i, e := range exponents {
		index += b.count[b.k-i][left] - b.count[b.k-i][left-e]
		left -= e
	}
	return index
}

// exponents sets the exponents of the monomial with the given number.
func (b basis) exponents(index int, exponents []int) {
	left := b.degree
	for i := range b.k - 1 {
		exponents[i] = 0
		for index >= b.count[b.k-i-1][left] {
			index -= b.count[b.k-i-1][left]
			exponents[i]++
			left--
		}
	}
	exponents[b.k-1] = left
}

// all yields each monomial's number and exponents, in a slice that it reuses.
func (b basis) all() iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		exponents := make([]int, b.k)
		for index := range b.size() {
			b.exponents(index, exponents)
			if !yield(index, exponents) {
				return
			}
		}
	}
}

// corner returns the number of the monomial that is a power of variable i.
func (b basis) corner(i int) int { return b.count[b.k-i][b.degree] - 1 }

// powers returns 1, base, …, base^degree.
func (b basis) powers(base *big.Int) []*big.Int {
	powers := []*big.Int{big.NewInt(1)}
	for d := range b.degree {
		powers = append(powers, new(big.Int).Mul(powers[d], base))
	}
	return powers
}
